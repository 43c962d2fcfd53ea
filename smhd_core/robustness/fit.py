"""How well the outcome model fits, and how much a few people matter."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.algebra import TINY, Array, orthonormal_basis, residualise
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.intervals import p_values
from smhd_core.robustness.result import Influence, ResidualChecks
from smhd_core.robustness.specification import Specification, retested


def residual_checks(linear: LinearFit) -> ResidualChecks:
    """Ramsey's test of a squared fitted value, and Koenker's of a trend in squared residuals."""
    slopes, noise, fitted = linear.fit.slopes, linear.noise / linear.fit.unit, _held_out(linear)
    straight = orthonormal_basis(slopes.model.others, linear.row_scale * fitted)
    squares = residualise(linear.row_scale * fitted**2, straight)
    curve = squares - slopes.fit.fitted(squares)
    curvature_p = _score_test(linear, curve, slopes.model.outcome, noise)
    if not linear.fit.data.outcome.has_residuals:
        return ResidualChecks(skewness=None, curvature_p=curvature_p, spread_p=None)
    noise = noise / linear.row_scale
    centred = noise - noise.mean()
    return ResidualChecks(
        skewness=float(np.mean(centred**3) / (centred.std() ** 3 + TINY)),
        curvature_p=curvature_p,
        spread_p=_score_test(linear, fitted, noise**2, noise**2 - np.mean(noise**2)),
    )


def _held_out(linear: LinearFit) -> Array:
    """Each fitted value, were its cluster left out; centred.

    One that holds its own noise goes with its residual, and skewed noise would pass for a trend.
    """
    slopes, residuals = linear.fit.slopes, linear.residuals[:, None]
    basis = np.column_stack([slopes.model.others, slopes.fit.left * np.sqrt(slopes.fit.kept)])
    design = slopes.design.within(linear.rows)
    missed, leverage = residuals, design.leverage(basis)
    for _ in range(2):  # (I - H)^(-1/2), twice
        missed = design.residuals(missed, leverage).values
    fitted = (linear.fitted + (residuals - missed)[:, 0] / linear.row_scale) / linear.fit.unit
    return fitted - fitted.mean()


def influence(base: Specification, linear: LinearFit) -> Influence:
    """They are left out together, so that no one person's effect is published."""
    subject = base.cohort.analysed.subject[base.ids]
    squares = pd.Series(linear.influence).groupby(subject.to_numpy(), sort=False).sum() ** 2
    shares = squares / (squares.sum() + TINY)
    strongest = shares.round(12).nlargest(FEWEST_PUBLISHED).index
    label = f"the {FEWEST_PUBLISHED} most influential people"
    refit = partial(base.without, subject.isin(strongest).to_numpy())
    share = float(shares[strongest].sum())
    return Influence(FEWEST_PUBLISHED, share, retested(base, "Without", label, refit))


def _score_test(linear: LinearFit, weights: Array, response: Array, noise: Array) -> float:
    """The p-value of weights @ response, with the sandwich's variance."""
    slopes = linear.fit.slopes
    among_all = slopes.model.among_all
    residuals = replace(slopes.residuals, values=among_all(noise[:, None]))
    value = np.array([weights @ response])
    return p_values(slopes.design.linear(value, among_all(weights[:, None]), residuals)).item()
