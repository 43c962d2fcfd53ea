"""Settings by which one entry stands for several comparisons, and several are read together."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from smhd_core.errors import InputError
from smhd_core.study.rules import Levels
from smhd_core.study.settings import ColumnNames, Settings, as_list

MOST_COMPARISONS = 300
FEWEST_ELIGIBLE = 10


def refuse_too_many(comparisons: int) -> None:
    if comparisons > MOST_COMPARISONS:
        raise InputError(
            f"That makes {comparisons:,} comparisons, and a study's limit is {MOST_COMPARISONS}. "
            "Name fewer `levels`, raise `min_subjects`, or split the study."
        )


class Family(Settings):
    """A comparison's place among those that it is shown and corrected with."""

    name: str = Field(min_length=1, max_length=100, description="The family's name.")
    size: int | None = Field(
        None, ge=1, description="The number to correct for. By default, that of its members."
    )
    subgroup: str | None = Field(None, description="Whom this member is about: `sex = female`.")
    versus: str | None = Field(
        None, description="The member, of another subgroup, that its difference is measured from."
    )
    differences: int = Field(1, ge=1, description="How many such differences the family tests.")


class LeftOut(Settings):
    """What an entry asked for, but its data were too few for."""

    family: str = Field(description="The entry's name.")
    what: str = Field(description="The group or the comparison.")
    reason: str = Field(description="Why it was not analysed.")


def _named(given: Any) -> Any:
    return {"name": given} if isinstance(given, str) else given


class FamilySettings(Settings):
    compare: Literal["each", "pairs"] | None = Field(
        None, description="Compare `each` level of the group with the reference, or all `pairs`."
    )
    levels: Annotated[tuple[Levels, ...], BeforeValidator(as_list)] = Field(
        (), description="The levels that `compare` uses. By default, all. An inner list merges."
    )
    outcomes: ColumnNames = Field((), description="Repeat the comparison for each of these.")
    min_subjects: int | None = Field(
        None,
        ge=FEWEST_ELIGIBLE,
        description="`compare` skips levels with fewer eligible subjects: "
        f"by default {FEWEST_ELIGIBLE}.",
    )
    by: str | None = Field(
        None,
        description="Repeat the comparison in each level of this column, which drops out of "
        "`match` and `adjust`.",
    )
    family: Annotated[Family | None, BeforeValidator(_named)] = Field(
        None, description="Comparisons that name one family are corrected for their number."
    )
    pool: str | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="Comparisons of different people that name one pool are meta-analysed.",
    )

    @model_validator(mode="before")
    @classmethod
    def _a_list_of_comparisons_gives_the_levels(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(given.get("comparison"), list | tuple)):
            return given
        is_merged = [isinstance(each, list | tuple) for each in given["comparison"]] == [True]
        if is_merged and not given.get("compare"):
            return given
        if given.get("levels") or not given["comparison"]:
            raise ValueError("List one or more groups, under either `comparison` or `levels`.")
        listed = {"comparison": None, "levels": given["comparison"]}
        return {**given, **listed, "compare": given.get("compare") or "each"}

    @model_validator(mode="before")
    @classmethod
    def _a_list_of_outcomes_gives_a_family(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(given.get("outcome"), list | tuple)):
            return given
        if given.get("outcomes") or not given["outcome"]:
            raise ValueError("List one or more columns, under `outcome` alone.")
        return {**given, "outcome": given["outcome"][0], "outcomes": given["outcome"]}
