"""A visit's comparisons. Each keeps its choices under a prefix, and the form shows one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from smhd_core.app.controls import Choices, Control, gather, in_use
from smhd_core.app.lenders import DATASET, as_written, is_a_file
from smhd_core.app.question import ROLES, STUDY, question_form
from smhd_core.app.summary import SheetSummary

ADDED, EDITED = "comparisons.added", "comparisons.edited"
MOST_COMPARISONS = 50  # added one by one; each may stand for many

ANY_SHEET = SheetSummary()


def numbers(choices: Choices) -> list[int]:
    """Of the comparisons that have not been removed."""
    return [n for n in range(1, _added(choices) + 1) if not choices.get(f"{n}/removed")] or [1]


def edited(choices: Choices) -> int:
    return next((n for n in numbers(choices) if str(n) == choices.get(EDITED)), numbers(choices)[0])


def prefix(number: int) -> str:
    return "" if number == 1 else f"{number}/"


def name_of(number: int, choices: Choices) -> str:
    return str(choices.get(f"{prefix(number)}name") or "").strip() or _default_name(number)


def comparison_form(
    number: int, sheet: SheetSummary, adapter: str, choices: Choices
) -> tuple[Control, ...]:
    start = prefix(number)
    own = {key.removeprefix(start): each for key, each in choices.items() if key.startswith(start)}
    form = question_form(sheet, adapter, own, _default_name(number))
    return _under(start, form)


def study_settings(choices: Choices, dataset: dict[str, Any]) -> dict[str, Any]:
    """What the study file of these choices holds, whether or not they are complete and fit."""
    comparisons, lending = [], dict[str, Any]()
    for number in numbers(choices):
        own = gather(comparison_form(number, ANY_SHEET, dataset["adapter"], choices), choices)
        study, roles = own.pop(STUDY, {}), own.pop(ROLES, {})
        if "outcomes" in own and "outcome" in own:
            own["outcomes"].insert(0, own["outcome"])
        if chosen := own.get("borrow"):
            lending |= {x: {"adapter": x} for x in chosen if x != DATASET and not is_a_file(x)}
            own["borrow"] = as_written(chosen)
        comparisons.append({"name": name_of(number, choices), "dataset": DATASET, **own})
    datasets = {DATASET: {**dataset, **roles}, **lending}
    return {**study, "datasets": datasets, "comparisons": comparisons}


def lent_files(settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The entries of `borrow` that name a file."""
    for comparison in settings["comparisons"]:
        if isinstance(lenders := comparison.get("borrow"), list):
            yield from (lender for lender in lenders if "file" in lender)


def with_the_others(form: tuple[Control, ...], choices: Choices) -> Iterator[Control]:
    """The form of the edited comparison, and the controls that add, choose and remove one."""
    number, new = edited(choices), _added(choices) + 1
    if len(numbers(choices)) > 1:
        options = [(str(n), name_of(n, choices)) for n in numbers(choices)]
        options[0] = ("", options[0][1])
        which = Control("", EDITED, "Comparison to edit", "one", options=tuple(options))
        gone = {f"{number}/removed": True, EDITED: ""}
        remove = Control("", "remove", "Remove this comparison", "button", sets=gone)
        yield Control("", "comparisons", "", "group", parts=(which, remove))
    yield from form
    if new <= MOST_COMPARISONS:
        keys = (x.key for x in in_use(form, choices) if x.key in choices)
        copy = {prefix(new) + key.removeprefix(prefix(number)): choices[key] for key in keys}
        copy |= {f"{prefix(new)}name": "", ADDED: new, EDITED: str(new)}
        about = "It starts as a copy of this one."
        yield Control("", "add", "Add a comparison", "button", about, sets=copy)


def way_to(number: int, choices: Choices) -> Control:
    chosen = "" if number == numbers(choices)[0] else str(number)
    return Control("", f"to.{number}", name_of(number, choices), "button", sets={EDITED: chosen})


def _added(choices: Choices) -> int:
    added = choices.get(ADDED)
    return min(added, MOST_COMPARISONS) if isinstance(added, int) else 1


def _default_name(number: int) -> str:
    return "main" if number == 1 else f"comparison {number}"


def _under(start: str, controls: Iterable[Control]) -> tuple[Control, ...]:
    """A section or a fold keeps its key, so that it stays open from one comparison to the next."""
    return tuple(
        x
        if x.name in (ROLES, STUDY)
        else replace(
            x, key=(start if x.name or not x.parts else "") + x.key, parts=_under(start, x.parts)
        )
        for x in controls
    )
