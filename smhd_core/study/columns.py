"""What a column of the sample sheet is, where that needs saying."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from smhd_core.study.rules import Bounds
from smhd_core.study.settings import ColumnName, Names, Settings, as_list

ColumnType = Literal["number", "category", "yes/no", "date"]
Transform = Literal["log", "log2", "log10", "log1p", "sqrt"]


def _form(given: Any) -> str:
    return "range" if isinstance(given, dict | Bounds) else "values"


Missing = Annotated[
    Annotated[Names, Tag("values")] | Annotated[Bounds, Tag("range")], Discriminator(_form)
]


class Column(Settings):
    """One column of the sample sheet. What is left out is read from its cells."""

    type: ColumnType | None = Field(None, description="By default, its cells tell.")
    label: str | None = Field(None, max_length=200, description="Its name in sentences and plots.")
    unit: str | None = Field(None, max_length=100, description="The unit of its numbers.")
    levels: dict[str, str] = Field(
        {}, description="Names for its values: `{1: Rural, 2: Urban}`. Equal names merge them."
    )
    missing: Missing = Field(
        (), description="Values that stand for no answer, or a range such as `{above: 120}`."
    )
    extremes: Literal["real"] | None = Field(
        None, description="States that values far from the rest were really measured."
    )
    from_: ColumnName | None = Field(
        None, alias="from", description="Makes a new column, which starts as a copy of this one."
    )
    cut: Annotated[tuple[float, ...], BeforeValidator(as_list)] = Field(
        (), max_length=50, description="Cuts a number into bands, each starting at one of these."
    )
    transform: Transform | None = Field(
        None, description="The scale it is modelled on. Rules and `event` use the sheet's scale."
    )

    @property
    def stated_type(self) -> ColumnType | None:
        """`type`, or the type that the other settings imply."""
        if self.type is None and (self.cut or self.levels):
            return "category"
        return self.type or ("number" if self.transform else None)

    @model_validator(mode="after")
    def _is_of_one_type(self) -> Self:
        if list(self.cut) != sorted(set(self.cut)):
            raise ValueError("List the numbers of `cut` in ascending order, each once.")
        if self.cut and (self.levels or self.stated_type != "category"):
            raise ValueError("`cut` makes a category, and names its levels itself.")
        if self.transform and self.stated_type != "number":
            raise ValueError("`transform` is for a column of numbers.")
        return self
