"""The decomposition of a gap, under both inferences."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from math import inf
from typing import Any, Literal

from smhd_core.mediation.depth import Depth
from smhd_core.mediation.outcomes import Binary, Outcome
from smhd_core.study.inference import Inference

PartKind = Literal["taxon", "other", "diversity"]
Side = Literal["reference", "comparison"]
NOT_STORED = {"stored": False}  # the metadata of a field that results.json leaves out


def plain(result: Any) -> Any:
    """A result as the dicts and lists that results.json holds."""
    if isinstance(result, float | str):
        return result
    if is_dataclass(result):
        kind: type = type(result)
        return {name: plain(getattr(result, name)) for name in _stored(kind)}
    if isinstance(result, dict):
        return {key: plain(value) for key, value in result.items()}
    return list(map(plain, result)) if isinstance(result, tuple) else result


@cache
def _stored(kind: type) -> list[str]:
    return [each.name for each in fields(kind) if each.metadata != NOT_STORED]


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error, 95% interval and degrees of freedom."""

    estimate: float
    se: float
    lower: float
    upper: float
    df: float = field(default=inf, kw_only=True, metadata=NOT_STORED)

    @property
    def excludes_zero(self) -> bool:
        return self.lower > 0 or self.upper < 0


@dataclass(frozen=True)
class Odds:
    """Two risks, as the log odds of one group's own and the log odds ratio between them."""

    group: Side
    log_odds: Estimate
    log_ratio: Estimate  # with the sign of the risks' difference
    correlation: float


@dataclass(frozen=True)
class RiskDifference(Estimate):
    """A binary outcome's measure. Its interval is skewed, being made from those of `odds`."""

    odds: Odds


@dataclass(frozen=True)
class Share:
    """MDM / ODM with its 95% interval. It is not clipped to lie between 0 and 1."""

    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Tests:
    """P-values: `omd` that MDM is zero, `cmd` that no taxon mediates."""

    omd: float
    cmd: float


@dataclass(frozen=True)
class TaxonPart:
    """One part of MDM and its two paths: a taxon's, that of all other taxa, or a diversity's.

    The part is about shift × slope. It also holds what the taxon does by presence and dominance.
    """

    taxon: str
    mdm: Estimate
    shift: Estimate  # in mean log share, comparison less reference
    slope: Estimate  # of the outcome, or its log odds, on the log share, in the comparison group
    q: float
    mediator: bool
    kind: PartKind = "taxon"  # the other taxa are not tested, so their q is 1

    def to_dict(self) -> dict[str, Any]:
        stored = plain(self)
        return {"taxon": self.taxon, **stored.pop("mdm"), **stored}


@dataclass(frozen=True)
class EstimatorUsed:
    name: str  # whole or debiased
    reason: str
    assumes: str


@dataclass(frozen=True)
class BlockUsed:
    name: str
    columns: int
    variance: float | None  # its share of the outcome's, as the penalty has it; None without one


@dataclass(frozen=True)
class UpstreamBlock:
    """How a block entered the outcome model."""

    name: str
    columns: int
    terms: int
    summarised: bool  # its terms are a few components
    variance_kept: float  # the share of its standardised columns' variance that they hold
    constant: tuple[str, ...]  # columns with a level or value that the slopes cannot speak of


@dataclass(frozen=True)
class Band:
    """People with like exposures, against the mean of all, at equal covariates."""

    exposure: float  # their mean
    samples: int
    outcome: Estimate
    mediated: Estimate


@dataclass(frozen=True)
class Gradient:
    """The measures along a numeric exposure. A p-value is None where it has but two values."""

    per: float  # the step that the measures are for
    mean: float
    bands: tuple[Band, ...]
    outcome_curve_p: float | None
    mediated_curve_p: float | None


@dataclass(frozen=True)
class Absorption:
    """The covariates take away much of the crude gap."""

    covariates: tuple[str, ...]  # those that take most, in order
    share: float  # that all take together


@dataclass(frozen=True)
class Curve:
    """The risk by each time, with pointwise 95% limits. It is empty for one to four events."""

    time: tuple[float, ...]
    risk: tuple[float, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]


@dataclass(frozen=True)
class FollowedGroup:
    """Counts are of samples, up to the horizon. One of 1 to 4 is None."""

    curve: Curve
    at_risk: tuple[int | None, ...]
    events: int | None
    competing: int | None
    censored: int | None


@dataclass(frozen=True)
class Curves:
    horizon: float
    counted_at: tuple[float, ...]  # the times of the numbers at risk
    reference: FollowedGroup
    comparison: FollowedGroup
    counterfactual: tuple[float, ...] | None  # at the comparison curve's times


@dataclass(frozen=True)
class Calibrated:
    """Estimates with their sampling uncertainty."""

    odm: Estimate
    mdm: Estimate
    rdm: Estimate
    crude: Estimate  # the difference in mean outcome, adjusted for nothing
    share: Share | None  # withheld where ODM cannot be told from zero
    tests: Tests
    taxa: tuple[TaxonPart, ...]
    estimator: EstimatorUsed
    blocks: tuple[BlockUsed, ...] = ()
    paths: dict[str, Estimate] | None = None  # with upstream blocks; they sum to ODM
    gradient: Gradient | None = None
    curves: Curves | None = None  # of a time to an event

    def to_dict(self) -> dict[str, Any]:
        return {**plain(replace(self, taxa=())), "taxa": [taxon.to_dict() for taxon in self.taxa]}


@dataclass(frozen=True)
class Published:
    """The paper's means over splits. Their intervals show split-to-split variation alone."""

    odm: Estimate
    mdm: Estimate
    rdm: Estimate
    taxa: dict[str, Estimate]
    splits: int
    tests: Tests | None  # of the complete null; run only under `inference: published`
    permutations: int
    unconverged: int = 0  # fits that were left out
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        taxa = [
            {"taxon": taxon, **plain(mdm), "identified": mdm.excludes_zero}
            for taxon, mdm in self.taxa.items()
        ]
        return {
            **plain(self),
            "taxa": taxa,
            "meaning": "Intervals show split-to-split variation, not sampling uncertainty. Tests "
            "are of the complete null: the groups share one microbiome and no taxon affects the "
            "outcome. An identified taxon is not thereby a mediator.",
        }


@dataclass(frozen=True)
class SurveyDesign:
    """The part of a survey's design that the analysed samples lie in."""

    weighted: bool
    strata: int | None = None  # these are None without strata
    clusters: int | None = None
    lonely_strata: int | None = None  # with one cluster in the whole survey
    df: int | None = None


@dataclass(frozen=True)
class Model:
    """What was fitted, in enough detail to fit it again."""

    whole_microbiome: bool = True  # otherwise MDM is that of a chosen set of taxa
    depth: Depth | None = None  # None under the paper's zero rule
    covariate_columns: dict[str, int] = field(default_factory=dict)  # a number's are a spline's
    batches: int = 0  # in the comparison group, where they enter the slopes
    effective_n: dict[str, float] | None = None  # by side, under the overlap weights, if any
    upstream: tuple[UpstreamBlock, ...] = ()
    imputations: int = 0
    absorption: Absorption | None = None
    survey: SurveyDesign | None = None


@dataclass(frozen=True)
class Decomposition:
    """How much of the gap between two groups would close if their microbiomes were the same."""

    reference: str
    comparison: str
    n_reference: int
    n_comparison: int
    inference: Inference
    calibrated: Calibrated
    published: Published | None
    notes: tuple[str, ...]
    outcome: Outcome
    why_no_published: str | None = None  # a clause, where `published` is None
    model: Model = field(default_factory=Model)

    @property
    def binary(self) -> bool:
        """If so, the measures are differences in risk, and slopes are in log odds."""
        return isinstance(self.outcome, Binary)

    def to_dict(self) -> dict[str, Any]:
        """The inference asked for at the top level, and the other under its own name."""
        both = {
            "calibrated": self.calibrated.to_dict(),
            "published": self.published and self.published.to_dict(),
        }
        return {
            "inference": self.inference,
            "binary": self.binary,
            "groups": {"reference": self.reference, "comparison": self.comparison},
            "n": {"reference": self.n_reference, "comparison": self.n_comparison},
            **(both.pop(self.inference) or {}),
            **both,
            "why_no_published": self.why_no_published,
            "model": plain(self.model),
            "notes": list(self.notes),
        }
