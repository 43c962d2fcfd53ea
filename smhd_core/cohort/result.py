"""Who was compared, and on which taxa."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import pandas as pd

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.remarks import Caution, Remarks
from smhd_core.columns.reading import Reading
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.algebra import Rows
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Estimate
from smhd_core.study.cohort import Match, Taxa
from smhd_core.table import Table


@dataclass(frozen=True)
class Step:
    """The samples left after one step of the flow."""

    label: str
    total: int  # of any group, until the flow narrows to the two
    reference: int | None  # None until the files are joined
    comparison: int | None
    unknown: int = 0  # kept although they gave no answer to this step's question

    @property
    def counts(self) -> tuple[int, int | None, int | None]:
        return self.total, self.reference, self.comparison


@dataclass(frozen=True)
class Balance:
    """Standardised mean differences, comparison less reference, of a covariate or one level."""

    covariate: str
    level: str | None
    smd_before: float
    smd_after: float | None  # after matching or else weighting; None with neither


@dataclass(frozen=True)
class Shared:
    """A covariate among those whom the result describes: a number's mean, or a level's share."""

    covariate: str
    level: str | None
    mean: float
    low: float | None = None  # the 10th and 90th percentiles of a number
    high: float | None = None


@dataclass(frozen=True, eq=False)
class Overlap:
    """The population with the covariate values that both groups have."""

    weights: pd.Series  # of the analysed samples; they sum to 1 in each group. Never published
    effective_n: dict[str, float]
    shared: tuple[Shared, ...]
    who: str  # "age mostly from 25 to 48; site other than North", or empty

    def to_dict(self) -> dict[str, Any]:
        shared = [asdict(row) for row in self.shared]
        return {"effective_n": self.effective_n, "covariates": shared, "who": self.who}


@dataclass(frozen=True, eq=False)
class Matching:
    pairs: int
    smd_before: float  # of the propensity score, unsigned
    smd_after: float
    covariates: tuple[str, ...]
    exact: tuple[str, ...]
    propensity: pd.Series  # of every eligible sample, of being in the smaller group


@dataclass(frozen=True)
class Screened:
    """What became of one candidate covariate."""

    covariate: str
    p: float | None
    kept: bool
    reason: str


@dataclass(frozen=True, eq=False)
class TaxonSelection:
    shares: pd.DataFrame  # analysed samples x kept taxa, as shares of the whole community
    taxonomy: pd.DataFrame  # of the kept taxa
    rank: str | None  # None for a table without lineages
    available: int
    kept_reference: float  # the mean share of a sample's abundance that the kept taxa hold
    kept_comparison: float
    absent: tuple[str, ...] = ()  # passed the filter, but the comparison group never carries them
    is_whole: bool = False  # they stand for the whole microbiome, and were not chosen


@dataclass(frozen=True, eq=False)
class Enrolment:
    """The eligible samples: all that the later steps need, so that they can be run again."""

    reference: str
    comparison: str
    people: Participants
    outcome: Outcome
    table: Table
    flow: tuple[Step, ...]
    matched_on: tuple[str, ...]  # as the user named them
    baseline: str | None  # the covariate that holds the outcome at the earlier visit
    screening: tuple[Screened, ...]
    remarks: Remarks
    readings: tuple[Reading, ...] = ()  # how each column that was named was read
    suspects: tuple[str, ...] = ()  # columns without a role that a caution rests on
    has_copies: bool = False  # whether nearly identical samples were put in clusters
    middle: str | None = None  # with a numeric exposure, the third between the two groups
    per: float | None = None  # the exposure's step
    seed: int = 1  # of imputations
    otherwise: "Enrolment | None" = None  # under the other choice of `missing`, where that matters
    surveyed: Participants | None = None  # in a survey, `people` and those who lack only a profile

    def without_sheet(self) -> Self:
        """As `Table.without_sheet`."""
        otherwise = self.otherwise and self.otherwise.without_sheet()
        return replace(self, table=self.table.without_sheet(), otherwise=otherwise)

    @property
    def screened(self) -> tuple[str, ...]:
        """The covariates that passed screening, by ascending p."""
        return tuple(each.covariate for each in self.screening if each.kept)


@dataclass(frozen=True)
class Plan:
    """The choices that are made after enrolment."""

    match: Match | None
    adjust: tuple[str, ...] | None  # None: what the study matches on, even if this plan does not
    taxa: Taxa
    salt: str = ""  # another salt breaks matching's ties in another order
    without_batch: str | None = None


@dataclass(frozen=True, eq=False)
class Cohort:
    reference: str
    comparison: str
    flow: tuple[Step, ...]
    eligible: Participants  # before matching
    analysed: Participants
    adjusted_for: tuple[str, ...]
    balance: tuple[Balance, ...]
    matching: Matching | None
    screening: tuple[Screened, ...]
    table: Table  # of the eligible samples, with all features, as it was read
    community: Table  # of the analysed samples, with all taxa, aggregated to the rank
    taxa: TaxonSelection
    notes: tuple[str, ...]  # what was done, for the comparison's page
    cautions: tuple[Caution, ...]  # what should temper the result, for the first page
    outcome: Outcome
    enrolment: Enrolment  # with `plan`, what `rebuild` starts from
    plan: Plan
    overlap: Overlap | None = None  # None without covariates

    @property
    def per(self) -> float | None:
        """The step of the exposure, if the groups are the outer thirds of one."""
        return self.enrolment.per

    @property
    def levels(self) -> list[str]:
        """The groups, or the thirds, from the reference up."""
        return list(filter(None, [self.reference, self.enrolment.middle, self.comparison]))

    @property
    def in_the_middle(self) -> Rows:
        """The analysed samples in the middle third of an exposure."""
        return ~self.analysed.group.isin([self.reference, self.comparison]).to_numpy()

    @property
    def columns(self) -> tuple[Reading, ...]:
        """How the group, the outcome and each covariate were read."""
        return self.enrolment.readings

    def label(self, name: str) -> str:
        """A covariate's name in the report, on the scale that it is modelled on."""
        return next((each.term for each in self.columns if each.name == name), name)

    def transform(self, name: str | None) -> str | None:
        """The one that a column is modelled under, if any."""
        return next((each.transform for each in self.columns if each.name == name), None)

    @property
    def unselected(self) -> Participants:
        """Whom the crude gap is of: the eligible, unless only a few of them were not analysed.

        Set beside the analysed means, it would then give those few people's outcomes away. A
        survey's takes in those without a profile too, so that it equals the survey's own figures.
        """
        widest = self.enrolment.surveyed or self.eligible
        left_out = widest.subject[~widest.subject.index.isin(self.analysed.subject.index)]
        return self.analysed if left_out.nunique() < FEWEST_PUBLISHED else widest

    @property
    def crude(self) -> Estimate:
        """The gap before any matching or adjustment."""
        return self.unselected.crude_gap(self.outcome, self.comparison)

    @property
    def crude_gap(self) -> float:
        return self.crude.estimate

    def to_dict(self) -> dict[str, Any]:
        """Aggregates only. `eligible` counts samples, as `n` does; `subjects` counts people."""
        taxa, matching = self.taxa, self.matching
        result = {
            "groups": {"reference": self.reference, "comparison": self.comparison},
            "event": self.outcome.event,
            "eligible": self._sizes(self.eligible),
            "subjects": self._sizes(self.analysed.subjects()),
            "crude_gap": self.crude_gap,
            "flow": [asdict(step) for step in self.flow],
            "losses": [
                {"reason": loss.reason, "count": loss.count} for loss in self.table.samples.losses
            ],
            "left_out": [asdict(each) for each in self.table.omissions],
            "reading": list(self.table.notes),
            "columns": [each.to_dict() for each in self.columns],
            "adjusted_for": list(self.adjusted_for),
            "balance": [asdict(row) for row in self.balance],
            "overlap": self.overlap and self.overlap.to_dict(),
            "screening": [asdict(row) for row in self.screening],
            "taxon_filter": {
                "rank": taxa.rank,
                "available": taxa.available,
                "kept": taxa.shares.shape[1],
                "absent_in_comparison": list(taxa.absent),
                "abundance_kept": {
                    "reference": taxa.kept_reference,
                    "comparison": taxa.kept_comparison,
                },
            },
        }
        if self.analysed.is_survey:
            result["in_crude_gap"] = self._sizes(self.unselected)
        if self.per is not None:
            result["n"] = self._sizes(self.analysed)
        if self.analysed.upstream is not None:
            result["upstream"] = {name: list(each) for name, each in self.analysed.blocks.items()}
        if matching is not None:
            result["matching"] = {
                "pairs": matching.pairs,
                "smd_before": matching.smd_before,
                "smd_after": matching.smd_after,
                "covariates": list(matching.covariates),
                "exact": list(matching.exact),
            }
        return result

    def _sizes(self, people: Participants) -> dict[str, int]:
        sides = {"reference": self.reference, "middle": self.enrolment.middle}
        sides["comparison"] = self.comparison
        return {side: int((people.group == level).sum()) for side, level in sides.items() if level}
