"""What every part of the schema shares."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    model_validator,
)

from smhd_core.errors import unknown


class Settings(BaseModel):
    """An immutable group of settings that refuses names it does not know."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        populate_by_name=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for name in given:
                if name not in known and name not in cls.model_fields:
                    raise unknown("setting", name, known)
        return given


def as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | int | float) else given


def beside_study(path: Path, info: ValidationInfo) -> Path:
    """Paths in a study file are relative to the folder that holds it, with either slash."""
    folder = (info.context or {}).get("folder", Path())
    if (folder / path).exists():
        return folder / path
    if any(character < " " for character in str(path)):
        raise ValueError(
            "In double quotes, a backslash starts an escape such as \\t. Write the path with /."
        )
    return folder / Path(str(path).replace("\\", "/")).expanduser()


def _existing(path: Path) -> Path:
    if not path.is_file():
        nearby = [entry.name for entry in path.parent.glob("*") if entry.is_file()]
        raise unknown(f"file in {str(path.parent)!r} named", path.name, sorted(nearby))
    return path


Names = Annotated[tuple[str, ...], BeforeValidator(as_list)]  # one name, or a list of them
NAMES_A_COLUMN = "column"  # marks a setting, so that the app offers the sample sheet's columns
ColumnName = Annotated[str, NAMES_A_COLUMN]
ColumnNames = Annotated[Names, NAMES_A_COLUMN]
DataFile = Annotated[Path, AfterValidator(beside_study), AfterValidator(_existing)]
