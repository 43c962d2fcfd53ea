"""Why a visit's choices do not yet lead to an analysis, in the words of its form."""

from collections.abc import Sequence

from smhd_core.app.controls import Choices, Control, in_use
from smhd_core.errors import InputError, InvalidSettings, listing


class Incomplete(Exception):
    """The visitor has more to choose. Without words, there is only a step to wait for."""


class Unfit(InputError):
    """Choices to mend, each with its control where that is known."""

    def __init__(self, faults: Sequence[tuple[Control | None, str]]) -> None:
        super().__init__(" ".join(text for _, text in faults))
        self.faults = faults


def check(form: Sequence[Control], choices: Choices) -> None:
    """Stop at a choice that no longer fits, and then at one that is still to be made."""
    controls = list(in_use(form, choices))
    if faults := [(x, _misfit(x, values)) for x in controls if (values := x.misfits(choices))]:
        raise Unfit(faults)
    if unanswered := [x for x in controls if x.required and x.chosen(choices) is None]:
        labels = ", ".join(x.label for x in unanswered).lower()
        causes = (x.why for x in unanswered if x.why)
        raise Incomplete(" ".join([f"Still to choose: {labels}.", *causes]))


def in_the_form(error: InvalidSettings, form: Sequence[Control], choices: Choices) -> Unfit:
    """The schema's refusals, by control and not by their place in a study file."""
    used = [x for x in in_use(form, choices) if choices.get(x.key)]

    def control(path: tuple[str, ...]) -> Control | None:
        namesakes = [x for x in used if (x.name,) == path[-1:]]
        return namesakes[0] if len(namesakes) == 1 else None

    return Unfit([(control(x.place), x.text) for x in error.mistakes])


def _misfit(control: Control, values: list[str]) -> str:
    if taken := [value for value in values if value in control.taken]:
        return f"You have also chosen {listing(taken)} for something else. Change one of the two."
    return f"The data have no {listing(values)}. Choose again, or mend the file."
