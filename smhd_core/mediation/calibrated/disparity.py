"""MDM and RDM, with the uncertainty of both paths."""

import numpy as np

from smhd_core.mediation.algebra import TINY, Array, totals, trace_of_covariances
from smhd_core.mediation.calibrated.slopes import Slopes
from smhd_core.mediation.estimates import Estimates


def mdm_and_rdm(
    odm: Estimates,
    odm_weights: Array,
    shifts: Estimates,
    slopes: Slopes,
    constant: tuple[float, Array | float] = (0.0, 0.0),
) -> tuple[Estimates, Estimates]:
    """MDM = b'δ, whose error is exactly δ̂'(b̂ - b) + b'(δ̂ - δ), and RDM = ODM - MDM.

    Plugging b̂ into the second term overstates its variance by tr(var b̂ var δ̂), and adds a
    covariance with the noise that b̂ was fitted to. Both are subtracted. The penalty hides a part
    of b, whose expected share of that term is added: where δ is near zero, it is a large one.

    Where MDM is curved in b, δ is its gradient, and it has a `constant`: a value and its influence.
    """
    design, first, b = slopes.design, slopes.total(shifts.value), slopes.penalised()
    second = shifts.influence @ b.value[:, None] + constant[1]
    modelled, cluster = np.unique(design.clusters[slopes.model.rows], return_inverse=True)
    on_b, on_shifts = totals(b.influence, cluster), design.by_cluster(shifts.influence)
    in_square = np.minimum(trace_of_covariances(on_b, on_shifts), design.variance(second))
    hidden = slopes.fit.hidden_variance(on_shifts)
    # Of each cluster's noise on its own second term.
    own_pull = np.einsum("ij,ij->i", on_b, on_shifts[modelled])

    def measure(
        value: Array, influence: Array, noise: Array, other_df: Array, unseen: float = 0
    ) -> Estimates:
        variance = design.variance(influence)
        excess = in_square + 2 * own_pull @ design.by_cluster(noise)[modelled]
        # The first term holds the trace too, so a true excess is at most half of the whole.
        variance = np.maximum(variance - excess, variance / 2) + first.squared_bias + unseen
        share = np.minimum(first.variance / (variance + TINY), 1)
        df = 1 / (share**2 / first.df + (1 - share) ** 2 / other_df)  # Satterthwaite's
        sampled = 1 - first.squared_bias / (variance + TINY)
        df = np.minimum(df, design.most_df / (sampled**2 + TINY))
        return Estimates(value, influence, variance, df, first.squared_bias)

    mdm = measure(
        first.value + constant[0],
        first.influence + second,
        first.influence,
        np.median(shifts.df, keepdims=True),
        hidden,  # not in RDM, where ODM's own error cancels it
    )
    per_residual = odm_weights * slopes.model.among_all(1 / slopes.model.root[:, None])
    noise = first.influence - per_residual * slopes.residuals.values  # in -RDM = MDM - ODM
    return mdm, measure(odm.value - mdm.value, odm.influence - mdm.influence, noise, odm.df)
