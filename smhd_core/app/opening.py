"""A study file, or an error's mend, as choices."""

from collections.abc import Mapping
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from smhd_core.app import comparisons, sources
from smhd_core.app.comparisons import ANY_SHEET, comparison_form
from smhd_core.app.controls import Choices, Control
from smhd_core.app.dataset import BOTH, FILE, Recognised, dataset_form
from smhd_core.app.entering import Form, as_choice, entered
from smhd_core.app.lenders import DATASET, as_chosen
from smhd_core.app.question import ROLES, STUDY, steering
from smhd_core.app.sources import UPLOAD, Operator
from smhd_core.datasets.registry import PLAIN_TABLE, load_adapter
from smhd_core.errors import InputError, InvalidSettings, Mend, listing
from smhd_core.study.loading import validate
from smhd_core.study.schema import Comparison
from smhd_core.study.settings import as_list

_ELSEWHERE = "Run it with `smhd report`."


def choices_of(settings: dict[str, Any], operator: Operator) -> Choices:
    """All or nothing: to leave a setting out would change the question."""
    study = {name: value for name, value in settings.items() if name != "format"}
    datasets, entries = study.pop("datasets", None), study.pop("comparisons", None)
    is_a_study = isinstance(datasets, dict) and isinstance(entries, list) and datasets and entries
    if not is_a_study or not all(isinstance(x, dict) for x in (*datasets.values(), *entries)):
        raise InputError("It is not a study file, which lists datasets and comparisons.")
    own = str(entries[0].get("dataset") or next(iter(datasets)))
    if own not in datasets or any(each.get("dataset", own) != own for each in entries):
        raise InputError("The app makes all its comparisons in one dataset.", _ELSEWHERE)
    if len(entries) > comparisons.MOST_COMPARISONS:
        raise InputError(f"The app takes {comparisons.MOST_COMPARISONS} comparisons.", _ELSEWHERE)
    dataset = dict(datasets[own])
    adapter = str(dataset.get("adapter") or PLAIN_TABLE)
    load_adapter(adapter)
    roles = {x: dataset.pop(x) for x in sources.role_controls(adapter) if x in dataset}
    choices, lost = _of_the_dataset(dataset, adapter, operator)
    choices = {**choices, comparisons.ADDED: len(entries)}
    renamed = {own: DATASET}
    for name in datasets.keys() - {own}:  # only a public source can lend, and only as it comes
        renamed[name] = source = str(datasets[name].get("adapter"))
        given = datasets[name].keys() - {"adapter", "mirror", *operator.settings.get(source, ())}
        lost += [*given] if source in sources.public_sources() else [name]
    for number, entry in enumerate(entries, 1):
        steered, rest = steering(tidied(entry))
        rest.pop("dataset", None)
        lenders, rest["borrow"] = as_chosen(rest.get("borrow") or False, renamed)
        steered |= lenders
        choices = {**choices, **{comparisons.prefix(number) + x: steered[x] for x in steered}}
        form = partial(comparison_form, number, ANY_SHEET, adapter)
        choices, more = entered(form, {**rest, ROLES: roles, STUDY: study}, choices)
        lost += more
    if lost:
        names = listing(dict.fromkeys(lost))
        raise InputError(f"The app cannot take its {names} as written there.", _ELSEWHERE)
    return choices


def tidied(comparison: dict[str, Any]) -> dict[str, Any]:
    """With numbers as numbers and no short forms, if it is complete. Otherwise as it is."""
    try:
        valid = validate(Comparison, comparison)
    except InvalidSettings:
        return comparison
    settings = valid.model_dump(mode="json", by_alias=True, exclude_unset=True)
    return {name: settings[name] for name in [*comparison, *settings] if name in settings}


def mending(
    mend: Mend, source: str, adapter: str, choices: Choices, found: Mapping[str, Recognised]
) -> Control | None:
    """A button that makes the mend: in the dataset, or else in every comparison."""
    settings: dict[str, Any] = {mend.setting: mend.value}
    if mend.column:
        settings = {"columns": {mend.column: settings}}
    asked = [partial(comparison_form, n, ANY_SHEET, adapter) for n in comparisons.numbers(choices)]
    places: list[tuple[list[Form], dict[str, Any]]] = [
        ([lambda made: dataset_form(source, made, found, {}).reading], settings),
        ([asked[0]], {ROLES: settings}),
        ([*asked], settings),
    ]
    for forms, given in places:
        made, lost = choices, list[str]()
        for form in forms:
            made, lost = entered(form, given, made)
        if not lost:
            changes = {key: each for key, each in made.items() if each != choices.get(key)}
            return Control("", mend.label, mend.label, "button", sets=changes) if changes else None
    return None


def _of_the_dataset(
    dataset: dict[str, Any], adapter: str, operator: Operator
) -> tuple[Choices, list[str]]:
    fixed = operator.settings.get(adapter, {})
    places = {x: dataset.pop(x) for x in sorted(sources.file_settings(adapter)) if x in dataset}
    files = {x: at for x, at in places.items() if at and x not in (*fixed, "mirror")}
    source = adapter if adapter in sources.public_sources() and "abundance" not in files else UPLOAD
    if source == UPLOAD:
        fixed = {}
    elif files and not sources.takes_sheets(source):
        return {"source": source}, list(files)
    if source != UPLOAD or "abundance" not in files:
        dataset.pop("adapter", None)
    choices = {"source": source}
    for role, given in files.items():
        for path in as_list(given):
            key = FILE + PureWindowsPath(str(path)).name  # which splits at either kind of slash
            choices[key] = "" if source != UPLOAD else BOTH if key in choices else role
    differing = [x for x in fixed if x in dataset and as_choice(dataset.pop(x)) != fixed[x]]
    made, lost = entered(lambda x: dataset_form(source, x, {}, fixed).reading, dataset, choices)
    return made, differing + lost
