"""What the checks on a result found. Every MDM and ODM in them is the calibrated one."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from smhd_core.mediation.result import NOT_STORED, Estimate, plain


@dataclass(frozen=True)
class Skipped:
    """A check that does not apply, or cannot be run."""

    skipped: str  # why, in a sentence


@dataclass(frozen=True)
class Benchmark:
    """A confounder that is so many `times` as strong as a measured covariate."""

    covariate: str
    times: int
    microbiome: float  # partial R² with the profiles, in the direction that MDM rests on
    outcome: float  # partial R² with the outcome
    mdm: Estimate  # moved towards zero by the most that such a confounder could bias it


@dataclass(frozen=True)
class Confounding:
    scale: float  # the bias is at most scale √(outcome × microbiome / (1 − microbiome))
    attained: bool  # whether one confounder of that strength causes that much, or it only bounds
    robustness_value: float  # the least equal strength that could move MDM to zero
    interval_value: float  # and its interval; 0 where that holds zero already
    benchmarks: tuple[Benchmark, ...]  # the strongest covariate first
    risk: float | None = None  # a binary outcome's in the comparison group; `scale` is in log odds


@dataclass(frozen=True)
class Rerun:
    """The analysis again, with one thing changed.

    It has no ODM: where two runs differ by one person, their ODMs would give that one's outcome.
    """

    choice: str  # what was changed
    label: str  # to what
    samples: int | None = None
    mdm: Estimate | None = None
    changes_conclusion: bool = False  # MDM's interval lies otherwise: above, below or across zero
    skipped: str | None = None
    # Whether it still calls each reported mediator that it models.
    calls: dict[str, bool] = field(default_factory=dict, metadata=NOT_STORED)


@dataclass(frozen=True)
class Retested:
    """A reported mediator, under other choices and without the most influential people."""

    taxon: str
    tested: int  # reruns that model it
    lost: tuple[str, ...]  # those that no longer call it


@dataclass(frozen=True)
class WithoutBatch:
    rerun: Rerun
    odm: Estimate | None
    # The batch's analysed people; None if any batch has one to four of a group.
    reference: int | None
    comparison: int | None
    stands_out: tuple[str, ...]  # of "odm" and "mdm", those that it moves more than chance would


@dataclass(frozen=True)
class Variation:
    """Shares of the Bray–Curtis sum of squares."""

    batch: float
    group: float
    batch_within_groups: float
    by_chance: float  # what batches drawn at random would explain within groups
    group_within_batches: float
    samples: int


@dataclass(frozen=True)
class Batches:
    column: str
    count: int
    shared: int  # batches that hold both groups
    variation: Variation
    left_out: tuple[WithoutBatch, ...]
    not_left_out: int  # batches past the limit, which pull least on the result
    adjusted: Rerun  # with batch as a covariate


@dataclass(frozen=True)
class ResidualChecks:
    """Of the comparison group's outcome model. A binary outcome's risk fixes their shape."""

    skewness: float | None
    curvature_p: float  # of a squared term in the fitted values
    spread_p: float | None  # of a trend in the residuals' size with the fitted values


@dataclass(frozen=True)
class Influence:
    people: int
    share: float  # of all people's squared influence on MDM
    without: Rerun


@dataclass(frozen=True)
class ProfileOverlap:
    """Along the log-contrast that best tells the groups apart, judged on held-out samples."""

    distance: float  # of the reference group's mean, in SDs of the comparison group
    outside: float  # the reference group's share beyond the comparison group's central 95%


@dataclass(frozen=True)
class Rate:
    """A share of simulated studies, with its Monte Carlo error and 95% Wilson interval."""

    estimate: float
    se: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Trial:
    """Simulated studies with one planted MDM."""

    mdm: float
    coverage: Rate
    excludes_zero: Rate  # on the planted side: power; or, where none is planted, false alarms
    se: float  # the median standard error
    refused: int = 0  # studies with too few events: they find nothing, and have no interval


@dataclass(frozen=True)
class SelfCheck:
    replicates: int
    real_shift: float  # the share of the observed squared shift that is not sampling noise
    no_effect: Trial  # no taxon acts on the outcome
    cancelling: Trial | None  # taxa act, and their parts add to zero; None where they cannot
    planted: Trial  # at the detectable MDM, or else at the largest that was tried
    detectable: float | None  # the size of the smallest MDM found with 80% power
    mediators: tuple[str, ...]  # the taxa that carry a planted MDM
    pilot_error: float  # the SD of `detectable` between samples like this one, as a share of it


@dataclass(frozen=True, eq=False)
class Robustness:
    confounding: Confounding
    choices: tuple[Rerun, ...]
    other_direction: Rerun  # negated, so that it has the sign of the gap as it is reported
    batches: Batches | Skipped
    residuals: ResidualChecks
    influence: Influence
    overlap: ProfileOverlap | None  # None along an exposure, where everyone is modelled
    mediators: tuple[Retested, ...]  # the surest first
    # Each sample's fitted value, residual and score.
    points: pd.DataFrame | None = field(metadata=NOT_STORED)
    self_check: SelfCheck | Skipped | None = None

    def to_dict(self) -> dict[str, Any]:
        return plain(self)
