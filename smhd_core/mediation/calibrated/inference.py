"""From observations to the calibrated result."""

from dataclasses import replace

import numpy as np

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.choice import require_size
from smhd_core.mediation.calibrated.dose_response import dose_response
from smhd_core.mediation.calibrated.fit import Fit, Measures, estimation
from smhd_core.mediation.calibrated.mediators import q_values
from smhd_core.mediation.calibrated.parts import leading_shifts, per_log_share
from smhd_core.mediation.calibrated.paths import paths
from smhd_core.mediation.correction import p_value_of
from smhd_core.mediation.design import Design
from smhd_core.mediation.intervals import LEVEL, fieller, t_intervals
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.outcomes.survival.curves import curves
from smhd_core.mediation.result import BlockUsed, Calibrated, Estimate, TaxonPart, Tests
from smhd_core.mediation.rubin import pooled, pooled_columns
from smhd_core.study.inference import Estimator


def crude_gap(outcome: Outcome, y: Array, design: Design) -> Estimate:
    """The gap with nothing adjusted for: E[Y | R = 1] - E[Y | R = 0].

    Examples
    --------
    >>> from smhd_core.mediation.outcomes import Continuous
    >>> groups = Design(np.array([False, False, True, True]))
    >>> round(crude_gap(Continuous("BMI"), np.array([21.0, 23, 25, 29]), groups).estimate, 9)
    5.0
    """
    return estimation(outcome).crude_gap(y, design)


def measures(data: Observations, *, estimator: Estimator = "auto") -> Measures:
    """ODM, MDM and RDM as `calibrated` gives them, without the cost of taxa and tests."""
    return fit_paths(data, estimator).measures


def calibrated(data: Observations, *, estimator: Estimator = "auto") -> Calibrated:
    """The decomposition, its tests and each taxon's part. Nothing is drawn at random.

    MDM = Σ bj δj, for shifts δ and the comparison group's slopes b, and RDM = ODM - MDM.

    Parameters
    ----------
    data
        From `observe`.
    estimator
        "whole" for least squares; otherwise debiased ridge regression.

    References
    ----------
    Wang et al. (2023), Microbiome 11:164, define the measures; docs/method.md has the inference.
    """
    fit = fit_paths(data, estimator)
    q, cmd = mediator_tests(fit)
    overall = fit.measures
    return Calibrated(
        odm=overall.odm,
        mdm=overall.mdm,
        rdm=overall.rdm,
        crude=crude_gap(data.outcome, data.crude_y, data.design),
        share=fieller(overall.mdm, overall.odm, overall.rdm),
        tests=Tests(omd=fit.omd, cmd=cmd),
        taxa=_parts(fit, q),
        estimator=overall.estimator,
        blocks=_blocks(fit),
        paths=_paths(fit) if data.upstream else None,
        gradient=None if data.per is None else dose_response(fit),
        curves=None if data.history is None else curves(data, overall.mdm.estimate),
    )


def fit_paths(data: Observations, estimator: Estimator = "auto", like: Fit | None = None) -> Fit:
    """The shifts, the slopes and the three measures.

    A fit `like` another of the same columns keeps its prior, which spares learning it again.
    """
    if data.imputations:
        return _fit_imputations(data, estimator, like)
    require_size(data)
    return estimation(data.outcome).fit(data, estimator, like)


def _fit_imputations(data: Observations, estimator: Estimator, like: Fit | None) -> Fit:
    """Joined by Rubin's rules. The prior is learnt on the first alone."""
    first, *others = data.completed()
    fits = [fit_paths(first, estimator, like)]
    fits += [fit_paths(each, estimator, like=fits[0]) for each in others]
    odm, mdm, rdm = (
        pooled([getattr(each.measures, name) for each in fits]) for name in ("odm", "mdm", "rdm")
    )
    return replace(
        fits[0],
        shifts=pooled_columns([each.shifts for each in fits]),
        measures=replace(fits[0].measures, odm=odm, mdm=mdm, rdm=rdm),
        omd=p_value_of(mdm),
        parts=lambda: list(map(pooled, zip(*(each.parts() for each in fits), strict=True))),
        imputations=tuple(fits),
    )


def _paths(fit: Fit) -> dict[str, Estimate]:
    found = [paths(each) for each in fit.imputations or (fit,)]
    return {name: pooled([each[name] for each in found]) for name in found[0]}


def mediator_tests(fit: Fit) -> tuple[list[float], float]:
    """Each part's q-value, and the p-value that none mediates."""
    q = q_values(fit)
    # Simes's test: either one taxon stands out, or many add up. No taxon is called without it.
    smaller, larger = sorted([float(q.min()), fit.omd])
    cmd = min(2 * smaller, larger)
    return np.maximum(q, cmd).tolist(), cmd


def _parts(fit: Fit, q: list[float]) -> tuple[TaxonPart, ...]:
    features = fit.data.features
    shifts = t_intervals(leading_shifts(features, fit.shifts))
    fitted = (each.slopes for each in fit.imputations or (fit,))
    slopes = pooled_columns([each.along(per_log_share(features, each.model)) for each in fitted])
    slopes = slopes.times(fit.unit)
    rows = zip(features.parts, fit.parts(), shifts, t_intervals(slopes), q, strict=True)
    return tuple(
        TaxonPart(part.name, mdm, shift, slope, value, value <= LEVEL, part.kind)
        for part, mdm, shift, slope, value in rows
    )


def _blocks(fit: Fit) -> tuple[BlockUsed, ...]:
    features, components = fit.data.features, fit.slopes.components
    shares = components and np.bincount(components.block, components.granted).tolist()
    return tuple(
        BlockUsed(block.name, int(np.sum(features.block == at)), shares[at] if shares else None)
        for at, block in enumerate(features.blocks)
    )
