"""A commented study file, drafted from the user's own files."""

import os
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from pydantic import BaseModel

from smhd_core.adapter import Adapter
from smhd_core.cohort.groups import find_level
from smhd_core.cohort.outcome import outcome_levels
from smhd_core.cohort.proxies import outcome_proxies
from smhd_core.cohort.screening import OUTCOME_PROXY
from smhd_core.cohort.visits import as_times
from smhd_core.columns.cells import as_labels, fold, is_categorical
from smhd_core.datasets.columns import Suggestions, how_it_is_read, plain_variable, suggest_columns
from smhd_core.datasets.inspection import loss_in_words
from smhd_core.datasets.registry import open_files
from smhd_core.errors import InputError
from smhd_core.study.schema import Comparison, Dataset, Study
from smhd_core.table import ROLES, Samples

OPEN_CHOICE = "CHOOSE"

_DATASET = "cohort"
_WIDTH = 100
_MOST_LISTED = 12
_BARE = re.compile(r"(?!(null|true|false|yes|no|on|off|y|n)$)[A-Za-z][\w./-]*", re.I | re.ASCII)


def draft_study(
    abundance: str | Path,
    metadata: str | Path | None = None,
    *,
    folder: Path,
    adapter: str | None = None,
    taxonomy: str | Path | None = None,
    group: str | None = None,
    reference: str | None = None,
    comparison: str | None = None,
    outcome: str | None = None,
    subject: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> str:
    """The text of a study file in `folder`. What was not given is marked CHOOSE, never guessed.

    `settings` are further ones of the adapter's.
    """
    files = {"abundance": abundance, "metadata": metadata, "taxonomy": taxonomy}
    name, reader = open_files({**files, "subject": subject, **(settings or {})}, adapter)
    samples = reader.samples()
    if samples.sheet.columns.empty:
        raise InputError(
            f"{Path(abundance).name} holds no data on its samples, such as their groups. "
            "Give the sample sheet too, as `metadata`."
        )
    found = suggest_columns(samples, None if samples.subject else reader.read_table(samples))
    question = _question(samples, found, group, reference, comparison, outcome)
    is_open = any(f": {OPEN_CHOICE}-" in line for line in question)
    task = f"Replace each {OPEN_CHOICE}-…, then run" if is_open else "Run"
    lines = [
        *_comment(f"{task} `smhd report` on this file. Remove a setting's # to use it."),
        "",
        *_setting(Study, "title", Study.model_fields["title"].default),
        *_setting(Study, "seed", Study.model_fields["seed"].default),
        "",
        "datasets:",
        f"  {_DATASET}:",
        *_indented(_dataset(name, reader, samples, _without(found, group, outcome), folder)),
        "",
        "comparisons:",
        "  - name: main",
        *_indented([f"dataset: {_DATASET}", *question, ""]),
        *_indented(_options(reader, samples, _covariates(samples, found, group, outcome))),
    ]
    return "\n".join(lines) + "\n"


def _dataset(
    name: str, reader: Adapter, samples: Samples, found: Suggestions, folder: Path
) -> list[str]:
    kind = type(reader)
    losses = " ".join(map(loss_in_words, samples.losses))
    lines = _comment(f"{len(samples.sheet):,} samples were found. {losses}")
    lines += _setting(Dataset, "adapter", name)
    for setting, value in reader:
        if setting in reader.model_fields_set and setting not in ROLES:
            lines += _setting(kind, setting, _with_relative_paths(value, folder))
    for role in ROLES:
        if columns := getattr(found, role):
            # Without people there are no visits to order, and visits that cannot be stop a run.
            used = role != "time" or bool(
                samples.time or (found.subject and _orders(samples, columns[0]))
            )
            hint = _possible(columns) if len(columns) > 1 else ""
            lines += _setting(kind, role, columns[0], hint, used=used)
    return lines


def _without(found: Suggestions, *taken: str | None) -> Suggestions:
    """No column is offered for a role of the dataset if the question uses it."""
    used = {fold(name) for name in taken if name}
    free: dict[str, Any] = {
        role: tuple(name for name in getattr(found, role) if fold(name) not in used)
        for role in ROLES
    }
    return replace(found, **free)


def _orders(samples: Samples, time: str) -> bool:
    try:
        as_times(samples.column(time))
    except InputError:
        return False
    return True


def _covariates(
    samples: Samples, found: Suggestions, group: str | None, outcome: str | None
) -> list[str]:
    """Those without a role, and that do not restate the outcome, as waist does BMI."""
    roles = [group, outcome, *(name for role in ROLES for name in getattr(found, role)[:1])]
    names = [name for name in found.covariates if fold(name) not in map(fold, roles)]
    if outcome is None:
        return names
    for subject in found.subject[:1]:
        people = samples.column(subject)
        samples = samples.only(people.index[~people.duplicated() | people.isna()])
    values = plain_variable(samples.column(outcome)).dropna()
    if values.empty:
        return names
    if is_categorical(values):
        values = (values == values.mode().iloc[0]).astype(float)
    known = pd.DataFrame({name: plain_variable(samples.column(name)) for name in names})
    proxies = outcome_proxies(known.reindex(values.index), values, OUTCOME_PROXY)
    return [name for name in names if name not in proxies]


def _question(
    samples: Samples,
    found: Suggestions,
    group: str | None,
    reference: str | None,
    comparison: str | None,
    outcome: str | None,
) -> list[str]:
    if group is None:
        lines = _setting(
            Comparison, "group", _open("group"), "Possible, with samples at each level:"
        )
        lines[-1:-1] = _groups(found.groups)
        hint, has_two = "", False
    else:
        named = [level for level in (reference, comparison) if level is not None]
        labels = as_labels(samples.column(group), literal=["NA", *named])
        for level in named:
            find_level(level, labels)
        lines = _setting(Comparison, "group", group, f"Missing: {labels.isna().sum():,}.")
        hint = f"Levels: {_sizes(labels.value_counts().to_dict())}."
        has_two = labels.nunique() == 2
    lines += _setting(Comparison, "reference", reference or _open("reference"), hint)
    if comparison or not has_two:
        lines += _setting(Comparison, "comparison", comparison or _open("comparison"))
    return lines + _outcome(samples, [name for name in found.outcomes if name != group], outcome)


def _outcome(samples: Samples, possible: list[str], outcome: str | None) -> list[str]:
    if outcome is None:
        lines = _setting(Comparison, "outcome", _open("outcome"), _possible(possible))
    else:
        lines = _setting(Comparison, "outcome", outcome, _read(samples, outcome))
    if outcome and _needs_an_event(samples, outcome):
        hint = f"Levels: {_sizes(as_labels(samples.column(outcome)).value_counts().to_dict())}."
        return lines + _setting(Comparison, "event", _open("event"), hint)
    return lines + _setting(Comparison, "event", {"at_least": 30}, used=False)


def _needs_an_event(samples: Samples, outcome: str) -> bool:
    try:
        return outcome_levels(samples.column(outcome), samples.declared(outcome)) not in (
            (),
            ("0", "1"),
        )
    except InputError:  # the comment on the outcome says why
        return False


def _read(samples: Samples, name: str) -> str:
    return f"{_written(name)}: {how_it_is_read(samples, name)}"


def _options(reader: Adapter, samples: Samples, covariates: list[str]) -> list[str]:
    first = covariates[:2] or ["age"]
    age = next((name for name in covariates if name.casefold().startswith("age")), "age")
    read = " ".join(_read(samples, name) for name in covariates[:2])
    rule = {"column": age, "at_least": 18}
    options = {
        "adjust": (
            first,
            f"Start here: adjusting keeps every subject. {_possible(covariates)} {read}",
        ),
        "match": (
            {"covariates": first},
            "Matching discards subjects, which widens the intervals most where the groups differ "
            "in size. Prefer `adjust`.",
        ),
        "include": (next(iter(reader.presets), [rule]), ""),
        "taxa": ({"top": 25}, ""),
        "unit": ("kg/m²", ""),
    }
    return [
        line
        for name, (example, hint) in options.items()
        for line in _setting(Comparison, name, example, hint, used=False)
    ]


def _open(choice: str) -> str:
    return f"{OPEN_CHOICE}-{choice.upper()}"


def _setting(
    model: type[BaseModel], name: str, value: Any, hint: str = "", *, used: bool = True
) -> list[str]:
    description = model.model_fields[name].description or ""
    return [
        *_comment(f"{description} {hint.strip()}"),
        f"{'' if used else '# '}{name}: {_written(value)}",
    ]


def _groups(groups: Mapping[str, Mapping[str, int]]) -> list[str]:
    lines = []
    for name in list(groups)[:_MOST_LISTED]:
        lines += _comment(f"{_written(name)} has {_sizes(groups[name])}", "  ")
    if rest := list(groups)[_MOST_LISTED:]:
        lines += _comment(f"Also {_few(map(_written, rest))}", "  ")
    return lines


def _sizes(levels: Mapping[str, int]) -> str:
    return _few(f"{_written(level)} ({size:,})" for level, size in levels.items())


def _possible(columns: Iterable[str]) -> str:
    return f"Possible: {_few(map(_written, columns)) or 'none was found'}."


def _few(items: Iterable[str]) -> str:
    shown = list(items)
    rest = f" and {len(shown) - _MOST_LISTED:,} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + rest


def _written(value: Any) -> str:
    """A value as YAML on one line, which reads back as it is whatever characters it holds."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_written(k)}: {_written(v)}" for k, v in value.items()) + "}"
    if not isinstance(value, str):
        return str(value).lower()
    if _BARE.fullmatch(value):
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=2**30).strip()


def _comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH - 4,
        initial_indent=f"# {indent}",
        subsequent_indent=f"# {indent * 2}",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}".rstrip() for line in lines]


def _with_relative_paths(value: Any, folder: Path) -> Any:
    if isinstance(value, list | tuple):
        return [_with_relative_paths(each, folder) for each in value]
    return _relative(value, folder) if isinstance(value, Path) else value


def _relative(path: Path, folder: Path) -> str:
    target = path.parent.resolve() / path.name
    try:
        relative = Path(os.path.relpath(target, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return target.as_posix()
    return f"./{relative}" if relative.startswith("~") else relative
