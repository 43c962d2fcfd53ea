"""Settings that change how a report reads, and none of its numbers."""

from pathlib import PurePath
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.study.settings import Names, Settings

_ENDINGS = {"pages": (".md",), "templates": (".py", ".ipynb")}

Line = Annotated[str, Field(min_length=1, max_length=500)]


class ReportSettings(Settings):
    title: Line = Field("Microbiome and health disparity", description="The report's title.")
    authors: Names = Field((), description="Names to print under the title.")
    pages: Names = Field((), description="Markdown files, each added as a page.")
    templates: Names = Field(
        (),
        description="Notebooks of your own (jupytext .py or .ipynb), each run once a comparison.",
    )

    @field_validator("pages", "templates")
    @classmethod
    def _files_are_of_their_kind(cls, files: Names, info: ValidationInfo) -> Names:
        endings = _ENDINGS[str(info.field_name)]
        for file in files:
            if PurePath(file).suffix.lower() not in endings:
                raise ValueError(f"{file!r} should end in {' or '.join(endings)}.")
        return files


class Table1(Settings):
    """The table of participants."""

    columns: Names = Field(
        (), description="Columns to describe, beside the outcome and covariates."
    )
    min_count: int = Field(
        FEWEST_PUBLISHED, ge=1, description="Smaller counts of people are withheld from this table."
    )


class Wording(Settings):
    table1: Table1 = Field(Table1(), description="What the table of participants shows.")
    unit: str | None = Field(None, description="The outcome's unit, for sentences and axes.")
