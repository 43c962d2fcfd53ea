"""A commented study file, drafted from the user's own files."""

import os
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from smhd_core.adapter import Adapter
from smhd_core.cohort.groups import find_level
from smhd_core.columns.cells import as_labels, is_categorical
from smhd_core.datasets.columns import Suggestions, plain_variable, suggest_columns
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
    found = suggest_columns(samples)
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
        *_indented(_dataset(name, reader, samples, found, folder)),
        "",
        "comparisons:",
        "  - name: main",
        *_indented([f"dataset: {_DATASET}", *question, ""]),
        *_indented(_options(reader, found, (group, outcome))),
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
            given = _relative(value, folder) if isinstance(value, Path) else value
            lines += _setting(kind, setting, given)
    for role in ROLES:
        if columns := getattr(found, role):
            # A person who recurs must count once, or the study will not run.
            used = getattr(samples, role) is not None or role == "subject"
            hint = _possible(columns) if len(columns) > 1 else ""
            if role == "time" and found.subject and not used:
                hint += " Set it to take each person's first visit, and not an arbitrary one."
            lines += _setting(kind, role, columns[0], hint, used=used)
    return lines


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
        lines = _setting(Comparison, "group", group)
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
        lines = _setting(Comparison, "outcome", outcome)
    if outcome and is_categorical(values := plain_variable(samples.column(outcome))):
        hint = f"Levels: {_sizes(values.value_counts().to_dict())}."
        return lines + _setting(Comparison, "event", _open("event"), hint)
    return lines + _setting(Comparison, "event", {"at_least": 30}, used=False)


def _options(reader: Adapter, found: Suggestions, taken: tuple[str | None, ...]) -> list[str]:
    roles = {name.casefold() for name in taken if name}
    covariates = [name for name in found.covariates if name.casefold() not in roles]
    first = covariates[:2] or ["age"]
    age = next((name for name in covariates if name.casefold().startswith("age")), "age")
    rule = {"column": age, "at_least": 18}
    options = {
        "adjust": (first, f"Start here: adjusting keeps every subject. {_possible(covariates)}"),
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


def _relative(path: Path, folder: Path) -> str:
    target = path.parent.resolve() / path.name
    try:
        relative = Path(os.path.relpath(target, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return target.as_posix()
    return f"./{relative}" if relative.startswith("~") else relative
