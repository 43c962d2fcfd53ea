"""Settings that decide who is compared, and on which taxa."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from smhd_core.study.rules import Bounds, Event, Inclusion, InnerLevels, Levels
from smhd_core.study.settings import ColumnName, ColumnNames, Names, Settings
from smhd_core.study.upstream import refuse_block_names

Rank = Literal["kingdom", "phylum", "class", "order", "family", "genus", "species"]
RANKS: tuple[Rank, ...] = get_args(Rank)
Repeats = Literal["first", "last", "random", "average", "all", "independent"]
Missing = Literal["impute", "drop"]

LEAST_PREVALENCE = 0.05
_CHOSEN_PREVALENCE = 0.1
MOST_TAXA = 5_000


class Match(Settings):
    """Greedy 1:1 propensity-score matching, without replacement."""

    covariates: ColumnNames = Field(
        (), description="The columns that the propensity score is fitted on."
    )
    exact: ColumnNames = Field((), description="Columns that must be equal within a pair.")
    caliper: float | None = Field(
        0.2, gt=0, description="The largest gap within a pair, in SDs of the propensity score."
    )


class Screen(Settings):
    """Finds covariates by regressing the outcome on each candidate alone."""

    candidates: ColumnNames = Field(
        (), description="The columns to try. By default the adapter's list, or else every column."
    )
    exclude: ColumnNames = Field((), description="Columns that are never tried.")
    p: float = Field(0.05, gt=0, le=1, description="The largest p-value that passes.")


class FollowUp(Settings):
    """Pairs the microbiome at one visit with the outcome at a later one."""

    microbiome_at: str | None = Field(
        None, description="A value of the time column. By default, `repeats` chooses the visit."
    )
    outcome_at: str = Field(
        "last",
        description="The `next` or `last` visit with an outcome, or a value of the time column.",
    )


class Taxa(Settings):
    """Which taxa enter the models. By default all that are common, which stand for the whole
    microbiome. A filter makes them a chosen set. Either way, the other taxa enter as one."""

    rank: Rank | Literal["feature"] | None = Field(
        None,
        description="By default species, or genus where most abundance has no species name. "
        "`feature` keeps OTUs or variants as they are.",
    )
    top: int | None = Field(
        None, ge=1, le=MOST_TAXA, description="Choose this many of the most abundant."
    )
    min_prevalence: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Choose taxa that are seen in this share of the analysed samples. With `top` "
        "or `min_mean` it is 0.1 by default.",
    )
    min_mean: float = Field(0, ge=0, le=1, description="Choose taxa with this mean share.")
    names: Names = Field((), description="Choose exactly these taxa.")
    from_: str | None = Field(
        None, alias="from", description="Use the taxa of this other comparison, where they match."
    )
    whole: bool = Field(
        False,
        description="With `from`: model the whole microbiome, at that comparison's rank. It is set "
        "for you where that comparison does so.",
    )
    exclude: Names = Field(
        (), description="Leave these out of the table: features, or taxa of any rank."
    )
    synonyms: dict[str, str] = Field(
        {}, max_length=MOST_TAXA, description="Further pairs of names that stand for one taxon."
    )

    @property
    def is_whole(self) -> bool:
        """Whether nothing is chosen, so that the result is about the whole microbiome."""
        filters = self.top, self.min_mean, self.names, self.from_
        return self.whole or (not any(filters) and self.min_prevalence is None)

    @property
    def prevalence(self) -> float:
        """The least share of samples that a taxon must be seen in."""
        if self.min_prevalence is not None:
            return self.min_prevalence
        return LEAST_PREVALENCE if self.is_whole else _CHOSEN_PREVALENCE

    @model_validator(mode="after")
    def _names_stand_alone(self) -> Self:
        if self.whole and not self.from_:
            raise ValueError("`whole` goes with `from`. Without filters, it is the default.")
        has_prevalence = self.min_prevalence not in (None, _CHOSEN_PREVALENCE)
        if (self.names or self.from_) and (self.top or self.min_mean or has_prevalence):
            setting = "from" if self.from_ else "names"
            raise ValueError(
                f"`{setting}` fixes the taxa: leave out top, min_prevalence and min_mean."
            )
        return self


PAPER_TAXA = Taxa(top=25)


def _switch(given: Any) -> Any:
    """`true` stands for the default settings, and a list for the candidates."""
    if isinstance(given, str | bool):
        word = str(given).casefold()
        if word in ("true", "yes", "on", "false", "no", "off"):
            return {} if word in ("true", "yes", "on") else None
    return {"candidates": given} if isinstance(given, str | list | tuple) else given


def beyond_the_paper(per: float | None, upstream: object, missing: Missing | None) -> str | None:
    """What these settings ask for that the published procedure does not cover, if anything."""
    asked = {
        "a numeric exposure": per,
        "upstream blocks": upstream,
        "imputed covariates": missing == "impute",
    }
    return " or ".join(design for design, given in asked.items() if given) or None


class CohortSettings(Settings):
    group: ColumnName = Field(description="The column that holds the groups; or give `exposure`.")
    reference: Levels | None = Field(
        None, description="The group that the other is measured from. A list merges levels."
    )
    comparison: InnerLevels | None = Field(
        None,
        description="The group whose gap is decomposed. Optional where there are just two. "
        "`[A, B]` compares each, and `[[A, B]]` merges them.",
    )
    outcome: ColumnName = Field(
        description="The column that holds the health outcome. A list makes a family."
    )
    event: Event | None = Field(
        None,
        description="Makes the outcome binary: a level, a list of levels, or bounds such as "
        "`{at_least: 30}`. With `status`, the cause whose risk is compared.",
    )
    status: ColumnName | None = Field(
        None,
        description="Makes the outcome a time of follow-up: the column that says whether, or from "
        "what cause, it ended in an event.",
    )
    horizon: float | None = Field(
        None, gt=0, description="With `status`: the time by which risks are compared."
    )
    censored: Levels | None = Field(
        None,
        description="The levels of `status` that mean no event was seen. By default 0, and words "
        "such as no, alive, censored, lost and withdrew.",
    )
    include: Inclusion = Field(
        (), description="A preset of the adapter's, or a list of presets and rules."
    )
    repeats: Repeats = Field(
        "first",
        description="Of a subject's samples, take the `first`, the `last` or a `random` one, their "
        "`average`, or `all`. `independent` states that every sample is from another person.",
    )
    follow_up: FollowUp | None = Field(
        None, description="Take the outcome from a later visit, adjusting for the earlier one."
    )
    screen: Annotated[Screen | None, BeforeValidator(_switch)] = Field(
        None, description="Find further covariates in the data: `true`, or a list of candidates."
    )
    match: Match | None = Field(None, description="Pair subjects of the two groups first.")
    adjust: ColumnNames | None = Field(
        None,
        description="Covariates of both models. By default, what was matched on; the splits of "
        "`inference: published` then take none, as in the paper.",
    )
    upstream: dict[str, ColumnNames] = Field(
        {},
        description="Blocks that differ by group and feed the microbiome, by name: "
        "`{diet: [fibre, fat]}`. The gap is split among them. A sheet's file name stands for its "
        "columns.",
    )
    missing: Missing | None = Field(
        None,
        description="`impute` missing covariates and upstream columns, or `drop` those people. By "
        "default they are imputed where dropping would cost over a twentieth of a group, unless "
        "under `match`.",
    )
    exposure: ColumnName | None = Field(
        None, description="A numeric column, such as years or income, in place of `group`."
    )
    per: float | None = Field(
        None, gt=0, description="The step of `exposure` that measures are given for. By default 1."
    )
    taxa: Taxa = Field(Taxa(), description="Which taxa enter the models.")

    @model_validator(mode="before")
    @classmethod
    def _an_exposure_takes_the_groups_place(cls, given: Any) -> Any:
        """So `group` is always the column that people are contrasted by."""
        if not (isinstance(given, dict) and given.get("exposure")):
            return given
        if given.get("group", given["exposure"]) != given["exposure"]:
            raise ValueError("Give either a `group` or a numeric `exposure`, not both.")
        return {**given, "group": given["exposure"]}

    @model_serializer(mode="wrap")
    def _as_it_was_written(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {k: v for k, v in dump(self).items() if k != "group" or self.exposure is None}

    @property
    def step(self) -> float | None:
        """Of the exposure, if there is one."""
        return None if self.exposure is None else self.per or 1.0

    @property
    def upstream_entries(self) -> tuple[str, ...]:
        return tuple(entry for block in self.upstream.values() for entry in block)

    @property
    def imputes_by_default(self) -> bool:
        return self.match is None

    @property
    def modelled_taxa(self) -> Taxa:
        return self.taxa

    @property
    def matched_on(self) -> tuple[str, ...]:
        named = (*self.match.covariates, *self.match.exact) if self.match else ()
        return tuple(dict.fromkeys(named))

    @property
    def covariates(self) -> tuple[str, ...]:
        """Every column that is named for matching or adjusting."""
        return tuple(dict.fromkeys((*self.matched_on, *(self.adjust or ()))))

    def unit_among(self, units: Mapping[str, str]) -> str | None:
        """The unit that the source gives the outcome's column."""
        known = {column.casefold(): unit for column, unit in units.items()}
        return known.get(self.outcome.casefold())

    @property
    def beyond_the_paper(self) -> str | None:
        """What these settings ask for that the published procedure does not cover, if anything."""
        designs = {
            "a binary outcome": self.event is not None and self.status is None,
            "a time to an event": self.status is not None,
            "several samples from a subject": self.repeats == "all",
            "an outcome from a later visit": self.follow_up is not None,
        }
        further = beyond_the_paper(self.step, self.upstream, self.missing)
        return " or ".join(filter(None, [*(k for k in designs if designs[k]), further])) or None

    @field_validator("event")
    @classmethod
    def _event_has_a_bound(cls, event: Any) -> Any:
        if isinstance(event, Bounds) and not event.limits:
            raise ValueError("Give a level, or one of above, at_least, below and at_most.")
        return event

    @model_validator(mode="after")
    def _time_to_event_is_whole(self) -> Self:
        if self.status is None and self.horizon is None and self.censored is None:
            return self
        if self.status is None or self.horizon is None:
            raise ValueError("A time to an event needs both its `status` and a `horizon`.")
        if isinstance(self.event, Bounds):
            raise ValueError("With `status`, the `event` is one of its levels, or a list of them.")
        if self.follow_up:
            raise ValueError("A time to an event is followed up already: leave out `follow_up`.")
        others = (self.group, self.outcome, *self.covariates, *self.upstream_entries)
        if self.status.casefold() in map(str.casefold, others):
            raise ValueError(f"{self.status!r} is the status, so it cannot have another role.")
        return self

    @model_validator(mode="after")
    def _gradient_has_no_groups(self) -> Self:
        if self.exposure is None and self.per is not None:
            raise ValueError("`per` is the step of a numeric `exposure`, and none is named.")
        for name in ("reference", "comparison", "match") if self.exposure else ():
            if getattr(self, name) is not None:
                advice = " Use `adjust` to hold covariates equal." if name == "match" else ""
                raise ValueError(f"`{name}` needs two groups, and an `exposure` has none.{advice}")
        return self

    @model_validator(mode="after")
    def _blocks_stand_apart(self) -> Self:
        refuse_block_names(list(self.upstream))
        for name in (name for name, block in self.upstream.items() if not block):
            raise ValueError(f"The upstream block {name!r} needs at least one column.")
        entries = self.upstream_entries
        used = [name.casefold() for name in (self.group, self.outcome, *self.covariates, *entries)]
        for entry in (entry for entry in entries if used.count(entry.casefold()) > 1):
            raise ValueError(
                f"{entry!r} is upstream, so it cannot also be in another block, be adjusted for or "
                "matched on, or be the group or the outcome."
            )
        return self

    @model_validator(mode="after")
    def _roles_agree(self) -> Self:
        if self.group.casefold() == self.outcome.casefold():
            raise ValueError(f"{self.group!r} cannot be both the group and the outcome.")
        for role, column in (("group", self.group), ("outcome", self.outcome)):
            if column.casefold() in map(str.casefold, self.covariates):
                raise ValueError(f"{column!r} is the {role}, so it cannot also be a covariate.")
        if self.match and not (self.matched_on or self.screen):
            raise ValueError("`match` needs `covariates` or `exact`, or `screen` to find some.")
        if self.follow_up and self.repeats in ("average", "independent"):
            raise ValueError(f"`follow_up` cannot be combined with `repeats: {self.repeats}`.")
        return self
