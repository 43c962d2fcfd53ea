"""Settings that say whose slopes a comparison borrows."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from smhd_core.errors import InputError
from smhd_core.study.rules import Event, Inclusion
from smhd_core.study.settings import ColumnName, ColumnNames, Settings

LENT_SUFFIX = ".json"


def refuse_borrowing(design: str | None) -> None:
    if design is not None:
        raise InputError(
            f"`borrow` does not cover {design}. Lenders give the slopes of a number or an event on "
            "the whole microbiome, measured with it, among unweighted people of one cohort.",
            "Leave out `borrow`.",
        )


class Lending(Settings):
    """One source of slopes. A name alone stands for a dataset, or for a file if it ends in .json.

    What is left out is as in the comparison."""

    dataset: str | None = Field(None, description="A dataset of this study.")
    file: Path | None = Field(None, description="Or a file that `smhd lend` wrote.")
    cohorts: ColumnName | None = Field(
        None,
        description="The column of its cohorts, whose slopes may differ. By default the `group` "
        "in the comparison's own dataset and the study in cMD; else it is one cohort.",
    )
    outcome: ColumnName | None = Field(
        None, description="Its name for the same outcome, in the same unit."
    )
    event: Event | None = Field(None, description="Its name for the same event.")
    include: Inclusion | None = Field(None, description="Who lends. `[]` is everyone.")
    adjust: ColumnNames | None = Field(None, description="Its names for the covariates.")

    @property
    def name(self) -> str:
        return self.file.name if self.file else str(self.dataset)

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        return {"file" if given.casefold().endswith(LENT_SUFFIX) else "dataset": given}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.dataset is None) == (self.file is None):
            raise ValueError("Name either a `dataset` or a `file`.")
        if self.file and (self.cohorts, self.include, self.adjust) != (None, None, None):
            raise ValueError("A lent file's cohorts, people and covariates are fixed in it.")
        return self


def _switch_or_list(given: Any) -> Any:
    if isinstance(given, str) and given.casefold() in ("true", "yes", "on", "false", "no", "off"):
        return given.casefold() in ("true", "yes", "on")
    return [given] if isinstance(given, str | dict) else given


Borrow = Annotated[bool | tuple[Lending, ...], BeforeValidator(_switch_or_list)]
