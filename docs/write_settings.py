"""Write the tables of study-file.md from the schema: `python docs/write_settings.py`."""

import json
from collections.abc import Iterator
from inspect import getdoc
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from smhd_core.adapter import Adapter
from smhd_core.datasets.registry import adapter_names, load_adapter
from smhd_core.study.columns import Column
from smhd_core.study.schema import Comparison, Dataset, Study

PAGE = Path(__file__).with_name("study-file.md")
MARK = "<!-- Written from the schema by docs/write_settings.py. -->\n"


def page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    sections = [
        _section("## The study", Study.model_fields),
        _section("## A comparison", Comparison.model_fields),
        *_parts(),
        _section("## A dataset", Dataset.model_fields | Adapter.model_fields),
        _section("### `columns`", Column.model_fields, Column),
        *_adapters(),
    ]
    return introduction + MARK + "\n" + "\n".join(sections)


def _parts() -> Iterator[str]:
    for name, field in Comparison.model_fields.items():
        for model in dict.fromkeys(_leaves(field.annotation)):
            if isinstance(model, type) and issubclass(model, BaseModel):
                yield _section(f"### `{name}`", model.model_fields, model)


def _adapters() -> Iterator[str]:
    """Each setting once: under the adapters that share it, or beside the one that has it."""
    takers: dict[str, list[str]] = {}
    for adapter in adapter_names():
        for name, field in load_adapter(adapter).model_fields.items():
            if name not in Adapter.model_fields:
                takers.setdefault(_row(name, field), []).append(f"`{adapter}`")
    shared: dict[str, list[str]] = {}
    for row, adapters in takers.items():
        if len(adapters) > 1:
            shared.setdefault(", ".join(adapters), []).append(row)
    yield "## An adapter's settings\n"
    for adapters, rows in shared.items():
        yield f"Of {adapters}:\n\n{_table(rows)}"
    own = [f"| {adapters[0]} {row}" for row, adapters in takers.items() if len(adapters) == 1]
    yield f"Of one adapter:\n\n| Adapter | Setting | Meaning |\n|---|---|---|\n{''.join(own)}"


def _section(heading: str, fields: dict[str, FieldInfo], model: type | None = None) -> str:
    about = f"{getdoc(model)}\n\n" if model and model.__doc__ else ""
    required_first = sorted(fields.items(), key=lambda item: not item[1].is_required())
    return f"{heading}\n\n{about}{_table([_row(*item) for item in required_first])}"


def _table(rows: list[str]) -> str:
    return "| Setting | Meaning |\n|---|---|\n" + "".join(rows)


def _row(name: str, field: FieldInfo) -> str:
    meaning = field.description or ""
    choices = [f"`{leaf}`" for leaf in _leaves(field.annotation) if isinstance(leaf, str)]
    if not all(choice in meaning for choice in choices):
        meaning += f" One of {', '.join(choices)}."
    return f"| {_setting(field.alias or name, field)} | {meaning} |\n"


def _setting(name: str, field: FieldInfo) -> str:
    if field.is_required():
        return f"**`{name}`**"
    if isinstance(field.default, str) and field.default:
        return f"`{name}: {field.default}`"
    if isinstance(field.default, int | float):
        return f"`{name}: {json.dumps(field.default)}`"
    return f"`{name}`"


def _leaves(annotation: Any) -> Iterator[Any]:
    """The models and literal values that an annotation is made of."""
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif arguments := get_args(annotation):
        for argument in arguments:
            yield from _leaves(argument)
    elif isinstance(annotation, type):
        yield annotation


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
