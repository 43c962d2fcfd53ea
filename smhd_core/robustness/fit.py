"""How well the outcome model fits, and how much a few people matter."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from smhd_core.cohort.result import FEWEST_PUBLISHED
from smhd_core.mediation.algebra import TINY, Array, orthonormal_basis, residualise
from smhd_core.mediation.intervals import p_values
from smhd_core.mediation.outcomes.continuous.diagnostics import LinearFit
from smhd_core.robustness.result import Influence, ResidualChecks
from smhd_core.robustness.specification import Specification, rerun


def residual_checks(fit: LinearFit) -> ResidualChecks:
    """Ramsey's test of a squared fitted value, and Koenker's of a trend in squared residuals."""
    slopes, noise, fitted = fit.slopes, fit.noise / fit.unit, _held_out(fit)
    straight = orthonormal_basis(slopes.model.others, fit.row_scale * fitted)
    squares = residualise(fit.row_scale * fitted**2, straight)
    curve = squares - slopes.fit.fitted(squares)
    curvature_p = _score_test(fit, curve, slopes.model.outcome, noise)
    if not fit.data.outcome.has_residuals:
        return ResidualChecks(skewness=None, curvature_p=curvature_p, spread_p=None)
    centred = noise - noise.mean()
    return ResidualChecks(
        skewness=float(np.mean(centred**3) / (centred.std() ** 3 + TINY)),
        curvature_p=curvature_p,
        spread_p=_score_test(fit, fitted, noise**2, noise**2 - np.mean(noise**2)),
    )


def _held_out(fit: LinearFit) -> Array:
    """Each fitted value, were its cluster left out; centred.

    One that holds its own noise goes with its residual, and skewed noise would pass for a trend.
    """
    slopes, residuals = fit.slopes, fit.residuals[:, None]
    basis = np.column_stack([slopes.model.others, slopes.fit.left * np.sqrt(slopes.fit.kept)])
    missed = residuals
    for _ in range(2):  # (I - H)^(-1/2), twice
        missed = slopes.design.residuals(missed, basis).values
    fitted = (fit.fitted + (residuals - missed)[:, 0] / fit.row_scale) / fit.unit
    return fitted - fitted.mean()


def influence(base: Specification, fit: LinearFit) -> Influence:
    """They are left out together, so that no one person's effect is published."""
    subject = base.cohort.analysed.subject
    pulls = pd.Series(fit.influence).groupby(subject[base.ids].to_numpy(), sort=False).sum() ** 2
    shares = pulls / (pulls.sum() + TINY)
    strongest = shares.round(12).nlargest(FEWEST_PUBLISHED).index
    label = f"the {FEWEST_PUBLISHED} most influential people"
    without = rerun(base, "Without", label, partial(base.without, subject.isin(strongest)))
    return Influence(FEWEST_PUBLISHED, float(shares[strongest].sum()), without)


def _score_test(fit: LinearFit, weights: Array, response: Array, noise: Array) -> float:
    """The p-value of weights @ response, with the sandwich's variance."""
    slopes = fit.slopes
    residuals = replace(slopes.residuals, values=noise[:, None])
    score = slopes.design.linear(np.array([weights @ response]), weights[:, None], residuals)
    return p_values(score).item()
