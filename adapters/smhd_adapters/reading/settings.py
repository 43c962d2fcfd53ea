"""The types of the settings that say how to read a file."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, PlainValidator, TypeAdapter, ValidationInfo

from smhd_core.study.settings import DataFile

Axis = Literal["rows", "columns"]
Mark = Literal[".", ","]


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is no text encoding. Try utf-8 or cp1252.") from None
    return name


def _one_or_several(given: Any, info: ValidationInfo) -> Path | tuple[Path, ...]:
    kind: Any = tuple[DataFile, ...] if isinstance(given, list | tuple) else DataFile
    return TypeAdapter(kind).validate_python(given, context=info.context)


def as_paths(setting: object) -> tuple[Path, ...]:
    """The files that a setting names: none, one or several."""
    given = setting if isinstance(setting, tuple) else (setting,)
    return tuple(each for each in given if isinstance(each, Path))


DataFiles = Annotated[
    Path | tuple[Path, ...], PlainValidator(_one_or_several, json_schema_input_type=str | list[str])
]
Encoding = Annotated[str, AfterValidator(_known_encoding)]
