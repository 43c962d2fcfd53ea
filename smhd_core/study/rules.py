"""Inclusion rules. They are data, and are never evaluated as code."""

from operator import ge, gt, le, lt
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from smhd_core.study.settings import Names, Settings

_SIGNS = {">": gt, "≥": ge, "<": lt, "≤": le}


class Bounds(Settings):
    """A range of numbers."""

    above: float | None = Field(None, description="Numbers greater than this.")
    at_least: float | None = Field(None, description="Numbers from this one up.")
    below: float | None = Field(None, description="Numbers less than this.")
    at_most: float | None = Field(None, description="Numbers up to this one.")

    @property
    def limits(self) -> dict[str, float]:
        """The bounds that are set, by their sign."""
        signs = {">": self.above, "≥": self.at_least, "<": self.below, "≤": self.at_most}
        return {sign: limit for sign, limit in signs.items() if limit is not None}

    def hold(self, numbers: Any) -> Any:
        """Which of a series' numbers are in the range. A missing one is not."""
        inside = numbers.notna()
        for sign, limit in self.limits.items():
            inside &= _SIGNS[sign](numbers, limit)
        return inside


class Rule(Bounds):
    """One step of the inclusion flow: conditions on a `column`, or `present`, or `all`."""

    label: str | None = Field(None, description="The step's name in the flow.")
    column: str | None = Field(None, description="The column that the conditions apply to.")
    is_: Names = Field((), alias="is", description="Keep these values.")
    is_not: Names = Field((), description="Exclude these values.")
    if_missing: Literal["keep", "drop"] | None = Field(
        None, description="Samples without an answer. By default only `is_not` keeps them."
    )
    present: Names = Field((), description="Keep samples with an answer in all these columns.")
    all: tuple["Rule", ...] = Field((), description="Several rules, counted as one step.")

    @property
    def keeps_missing(self) -> bool:
        only_excludes = bool(self.is_not) and not (self.is_ or self.limits)
        return self.if_missing == "keep" if self.if_missing else only_excludes

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        has_condition = bool(self.is_ or self.is_not or self.limits)
        forms = [self.column is not None, bool(self.present), bool(self.all)]
        if sum(forms) != 1 or has_condition != forms[0]:
            raise ValueError(
                "A rule is a `column` with a condition (is, is_not, above, at_least, below, "
                "at_most), or `present` with columns, or `all` with rules."
            )
        if self.if_missing and self.column is None:
            raise ValueError("`if_missing` belongs in a rule that has a `column`.")
        return self


def _form(given: Any) -> str:
    return "text" if isinstance(given, str | int | float) else "settings"


def _form_or_list(given: Any) -> str:
    return "list" if isinstance(given, list | tuple) else _form(given)


def levels_in(named: Any) -> tuple[str, ...]:
    """The levels that a setting names: none, one, or several that are merged."""
    if named is None or isinstance(named, str):
        return () if named is None else (named,)
    return tuple(level for each in named for level in levels_in(each))


def _as_steps(given: Any) -> Any:
    return [given] if isinstance(given, str | dict | Rule) else given


# Told apart by form, so that a mistake in the settings is not also reported as "not text".
TEXT_OR_SETTINGS = Discriminator(_form)
_ONE_OR_MERGED = Discriminator(
    _form_or_list, custom_error_type="levels", custom_error_message="Give a level, or a list"
)
Text = Annotated[str, Tag("text")]
PresetOrRule = Annotated[Text | Annotated[Rule, Tag("settings")], TEXT_OR_SETTINGS]
Inclusion = Annotated[tuple[PresetOrRule, ...], BeforeValidator(_as_steps)]
Merged = Annotated[tuple[str, ...], Field(min_length=1)]
Levels = Annotated[Text | Annotated[Merged, Tag("list")], _ONE_OR_MERGED]
# In a list of its own, since a plain list under `comparison` makes a family.
InnerLevels = Annotated[Text | Annotated[tuple[Merged], Tag("list")], _ONE_OR_MERGED]
Event = Annotated[
    Text | Annotated[Merged, Tag("list")] | Annotated[Bounds, Tag("settings")],
    Discriminator(_form_or_list),
]
