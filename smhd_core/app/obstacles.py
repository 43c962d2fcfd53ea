"""Why a visit's choices do not yet lead to an analysis, in the words of its form."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from smhd_core.app import sources
from smhd_core.app.controls import Choices, Control, gather, in_use
from smhd_core.app.dataset import DatasetForm
from smhd_core.app.sources import UPLOAD
from smhd_core.errors import InputError, InvalidSettings, Mistake, listing

Fault = tuple[Control | None, str]


class Incomplete(Exception):
    """The visitor has more to choose. Without words, there is only a step to wait for."""


class Unfit(InputError):
    """Choices to mend, each with its control where that is known."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(" ".join(text for _, text in faults))
        self.faults = faults


def check(form: Sequence[Control], choices: Choices) -> None:
    """Stop at a choice that no longer fits, and then at one that is still to be made."""
    controls = list(in_use(form, choices))
    if faults := [(x, text) for x in controls if (text := _misfit(x, choices))]:
        raise Unfit(faults)
    if unanswered := [x for x in controls if x.required and x.chosen(choices) is None]:
        labels = ", ".join(x.label for x in unanswered).lower()
        causes = (x.why for x in unanswered if x.why)
        raise Incomplete(" ".join([f"Still to choose: {labels}.", *causes]))


def check_files(form: DatasetForm, source: str, here: Collection[str], choices: Choices) -> None:
    if absent := [x.label for x in form.files if x.label not in here]:
        raise Incomplete(f"Add {listing(absent)}, or remove what you no longer use from the list.")
    if source != UPLOAD:
        return
    if unknown := [x.label for x in form.files if x.required and not x.chosen(choices)]:
        raise Incomplete(f"Say what {listing(unknown)} holds, beside its name.")
    if not form.names("abundance"):
        hint = " If a file in the list holds them, say so beside its name." if form.files else ""
        raise Incomplete(f"Add a table of abundances.{hint}")
    taken = sources.file_settings(form.adapter)
    for role in form.roles:
        rivals = form.names(role)
        if role not in taken:
            raise InputError(f"This format takes no {role} file. Remove {listing(rivals)}.")
        if role != "metadata" and len(rivals) > 1:
            advice = "Remove one, or say what it holds beside its name."
            raise InputError(f"{listing(rivals)} cannot all be the {role} table.", advice)
    # A public source's adapter would download what was not uploaded.
    if form.adapter in sources.public_sources() and taken - {*form.roles}:
        raise Incomplete(f"To read files as {form.adapter!r}, add the sample sheet too.")


@contextmanager
def in_the_form(form: Sequence[Control], choices: Choices) -> Iterator[None]:
    """Tell the schema's refusals by control, and not by their place in a study file."""
    try:
        yield
    except InvalidSettings as error:
        used = [x for x in in_use(form, choices) if choices.get(x.key)]
        raise Unfit([_refusal(each, used, choices) for each in error.mistakes]) from error


def _refusal(mistake: Mistake, used: Sequence[Control], choices: Choices) -> Fault:
    given = mistake.given
    if given is None:  # the schema has words of its own for it
        namesakes = [x for x in used if (x.name,) == mistake.place[-1:]]
        return namesakes[0] if len(namesakes) == 1 else None, mistake.text
    holders = (x for x in used if given == x.chosen(choices) or given in x.lines(choices))
    control = next((x for x in holders if x.name in mistake.place), None)
    takes = f" Give {control.takes}." if control and control.takes else ""
    return control, f"{str(given)[:60]!r} will not do.{takes}"


def _misfit(control: Control, choices: Choices) -> str:
    if control.kind == "lines" and control.lines(choices) and gather(control.parts, choices):
        return "Give either values or a range."
    if not (values := control.misfits(choices)):
        return ""
    if taken := [value for value in values if value in control.taken]:
        return f"You have also chosen {listing(taken)} for something else. Change one of the two."
    return f"The data have no {listing(values)}. Choose again, or mend the file."
