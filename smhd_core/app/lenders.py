"""Whom a comparison borrows slopes from: its own dataset, a public source, or a lent file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from smhd_core.app.controls import Choices, Control, controls_of
from smhd_core.app.sources import DEMO, TITLES, public_sources
from smhd_core.app.summary import SheetSummary
from smhd_core.app.uploads import MOST_FILES
from smhd_core.study.borrowing import LENT_SUFFIX, Lending

DATASET = "cohort"  # the visit's own. A public source that lends goes by its adapter's name
_KEY = "borrow/"
_LABELS = {"include": "Who lends", "adjust": "Its covariates"}


def borrowing(sheet: SheetSummary, adapter: str, choices: Choices) -> Control:
    return Control("borrow", "borrow", "", "group", parts=(*_lenders(sheet, adapter, choices),))


def as_written(chosen: Mapping[str, dict[str, Any]]) -> bool | list[dict[str, Any]]:
    """The setting `borrow`, from each chosen lender's own settings."""
    if chosen == {DATASET: {}}:
        return True
    return [{"file" if is_a_file(name) else "dataset": name, **chosen[name]} for name in chosen]


def as_chosen(borrow: Any, datasets: Mapping[str, str]) -> tuple[Choices, Any]:
    """The reverse, with the choices that bring its files into the form. `datasets` renames."""
    if str(borrow).casefold() in ("true", "false"):
        return {}, {DATASET: str(borrow)}
    if not (isinstance(borrow, list) and all(isinstance(each, dict) for each in borrow)):
        return {}, borrow
    chosen = {}
    for lender in map(dict, borrow):
        file, dataset = lender.pop("file", None), str(lender.pop("dataset", None))
        chosen[PureWindowsPath(str(file)).name if file else datasets.get(dataset, "")] = lender
    if len(chosen) < len(borrow):
        return {}, borrow
    return {_KEY + name: True for name in chosen}, {x: each or True for x, each in chosen.items()}


def is_a_file(name: str) -> bool:
    return name.casefold().endswith(LENT_SUFFIX)


def _lenders(sheet: SheetSummary, adapter: str, choices: Choices) -> Iterator[Control]:
    own = _lender(DATASET, "The other people in these data", "Those who pass the rules.")
    parts = (sheet.with_columns(x, "groups") if x.name == "cohorts" else x for x in own.parts)
    yield replace(own, parts=tuple(parts))
    for name in sorted(public_sources().keys() - {adapter, DEMO}):
        yield _lender(name, TITLES.get(name, name), "This may start a download.")
    on = (
        key.removeprefix(_KEY) for key in choices if key.startswith(_KEY) and choices[key] is True
    )
    for name in [*dict.fromkeys(filter(is_a_file, (*sheet.lent, *on)))][:MOST_FILES]:
        lender = _lender(name, name, "A file that another study has lent.")
        yield replace(
            lender, parts=tuple(x for x in lender.parts if x.name in ("outcome", "event"))
        )


def _lender(name: str, label: str, about: str) -> Control:
    plain = controls_of(Lending, f"{_KEY}{name}.")
    del plain["dataset"]
    plain["event"] = replace(plain["event"], kind="text", parts=())
    plain["include"] = replace(
        plain["include"], help="Its presets. By default, as above.", parts=()
    )
    # Their columns are the lender's, which are not known here.
    parts = (
        replace(each, label=_LABELS.get(each.name, f"Its {each.name}"), names_columns=False)
        for each in plain.values()
    )
    return Control(name, _KEY + name, label, "optional", about, parts=tuple(parts))
