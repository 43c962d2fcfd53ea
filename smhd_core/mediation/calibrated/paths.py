"""The gap split among upstream blocks, the microbiome and the rest."""

from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from operator import add
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import TINY, Array, Rows, residualise, svd
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.calibrated.linear import LinearFit, linearised
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import t_interval
from smhd_core.mediation.result import Estimate
from smhd_core.study.upstream import MICROBIOME, REST, through_microbiome


def paths(fit: Fit) -> dict[str, Estimate]:
    """Parts of ODM that sum to it: two for each block, and two more.

    With Δ a block's gap, γ the outcome's slopes on it given the microbiome, Γ the features' slopes
    on it and b the outcome's on the features, the block alone gives γ'Δ, and b'ΓΔ through the
    microbiome. The microbiome's own part is MDM less the latter; the rest is what remains of ODM.

    References
    ----------
    Jackson and VanderWeele (2018), Epidemiology 29:825.
    """
    data, linear = fit.data, linearised(fit)
    assert data.upstream is not None
    model = _Model(linear)
    alone, through = zip(*map(model.of_block, range(len(data.upstream.blocks))), strict=True)
    mdm, odm = model.mdm(), model.odm()
    found: dict[str, _Sum] = {}
    for block, own, mediated in zip(data.upstream.blocks, alone, through, strict=True):
        found |= {block.name: own, through_microbiome(block.name): mediated}
    found[MICROBIOME] = mdm - reduce(add, through)
    found[REST] = odm - mdm - reduce(add, alone)
    return {name: model.estimate(each) for name, each in found.items()}


@dataclass(frozen=True, eq=False)
class _Sum:
    """An estimate with the sources of its error, so that sums of estimates have intervals too."""

    value: float
    influence: Array  # of every sample, through the gaps and the slopes on the blocks
    noise: Array  # its weights on the outcome model's noise
    contrast: Array  # of the microbiome's slopes, whose penalty leaves a bias
    on_contrast: Array | float = 0.0  # every sample's influence on that contrast

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def __mul__(self, factor: float) -> Self:
        return type(self)(*(getattr(self, f.name) * factor for f in fields(self)))

    def __sub__(self, other: Self) -> Self:
        return self + other * -1


@dataclass(frozen=True, eq=False)
class _Model:
    linear: LinearFit

    @cached_property
    def _slopes(self) -> Array:
        return self.linear.fit.unit * self.linear.fit.slopes.penalised().value

    def total(self, contrast: Array) -> _Sum:
        """contrast @ slopes, as if the contrast were known.

        It is debiased for many small effects, as MDM is, and apart from them for the taxa that
        stand out. Those are fitted well only as their columns usually move together, and a block
        may move a taxon's amount alone.
        """
        ridge, reach = self.linear.fit.slopes.fit, self.linear.fit.slopes.reach
        weights = ridge.weights(ridge.unbiased_along(contrast, np.stack([reach, 1 - reach])))
        return self._weighted(weights[:, 0], contrast)

    def _weighted(self, weights: Array, contrast: Array) -> _Sum:
        fit = self.linear.fit
        value = fit.unit * weights @ fit.slopes.model.outcome
        return _Sum(float(value), np.zeros(len(fit.data.y)), weights, contrast)

    def of_block(self, number: int) -> tuple[_Sum, _Sum]:
        """γ'Δ and b'ΓΔ, on the outcome's scale."""
        data = self.linear.fit.data
        assert data.upstream is not None
        own = data.upstream.block == number
        gap = data.contrast.gap(data.upstream.values[:, own])
        return self._in_outcome(self._alone(own, gap)), self._in_outcome(self._through(own, gap))

    def _alone(self, own: Rows, gap: Estimates) -> _Sum:
        """The block's slopes without the microbiome, less what the microbiome adds to them."""
        response = self.linear.response
        _, coefficients, features = self._regression(own, self.linear.row_scale)
        weights = gap.value @ coefficients
        by_gap = gap.influence @ (coefficients @ (response - features @ self._slopes))
        whole = _Sum(float(weights @ response), by_gap, weights, np.zeros(len(self._slopes)))
        return whole - self.total(weights @ features)

    def _through(self, own: Rows, gap: Estimates) -> _Sum:
        """Γ takes no weights from a logistic fit: they follow the risk, and would bias it."""
        rows = self.linear.rows
        basis, coefficients, features = self._regression(
            own, self.linear.fit.data.design.root[rows]
        )
        weights = gap.value @ coefficients
        on_contrast = gap.influence @ (coefficients @ features)
        on_contrast[rows] += weights[:, None] * residualise(features, basis)
        return self._estimated(self.total(weights @ features), on_contrast)

    def _estimated(self, known: _Sum, on_contrast: Array) -> _Sum:
        """With the error of its contrast."""
        return replace(known, influence=on_contrast @ self._slopes, on_contrast=on_contrast)

    def _regression(self, own: Rows, scale: Array) -> tuple[Array, Array, Array]:
        """With rows times `scale`: a basis of the terms, the weights that give the block's slopes,
        and the features."""
        data, rows = self.linear.fit.data, self.linear.rows
        terms, values = svd(scale[:, None] * data.terms(rows)), data.features.values[rows]
        coefficients = (terms.right / terms.values)[-len(own) :][own] @ terms.left.T
        return terms.left, coefficients, scale[:, None] * (values - values.mean(axis=0))

    def _in_outcome(self, path: _Sum) -> _Sum:
        """Where the model is curved, a path is what would close if it alone were closed."""
        return path * self.linear.outcome_per_unit(path.value)

    def mdm(self) -> _Sum:
        fit = self.linear.fit
        known = self._weighted(self.linear.weights_of(fit.shifts.value), fit.shifts.value)
        straight = self._estimated(known, fit.shifts.influence)
        return replace(self._in_outcome(straight), value=fit.measures.mdm.estimate)

    def odm(self) -> _Sum:
        fit = self.linear.fit
        influence = fit.data.contrast.gap(fit.data.y[:, None]).influence[:, 0]
        nothing = np.zeros(self.linear.rows.sum()), np.zeros(len(self._slopes))
        # It moves with the shifts as MDM does, so their error cancels in the rest.
        return _Sum(fit.measures.odm.estimate, influence, *nothing, fit.shifts.influence)

    def estimate(self, path: _Sum) -> Estimate:
        fit, slopes = self.linear.fit, self.linear.fit.slopes
        weights = slopes.model.among_all(path.noise[:, None])
        noise = slopes.design.linear(np.zeros(1), weights, slopes.residuals).times(fit.unit)
        targets = slopes.fit.targets(path.contrast[None])
        bias = fit.unit**2 * slopes.fit.bias_variance((path.noise @ slopes.fit.left)[None], targets)
        sampled = slopes.design.variance(noise.influence + path.influence[:, None]).item()
        if isinstance(path.on_contrast, np.ndarray):
            on_contrast = slopes.design.by_cluster(path.on_contrast)
            bias += fit.unit**2 * slopes.fit.hidden_variance(on_contrast)
        variance, of_noise = sampled + bias.item() + TINY, min(noise.variance.item(), sampled)
        of_gaps = (sampled - of_noise) ** 2 / np.median(fit.shifts.df)
        df = float(variance**2 / (of_noise**2 / noise.df.item() + of_gaps + TINY))  # Satterthwaite
        df = min(df, slopes.design.most_df * (variance / (sampled + TINY)) ** 2)
        return t_interval(path.value, np.sqrt(variance), df)
