"""From a comparison and its lenders' summaries to the borrowed result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, inf, sqrt
from typing import Self

import numpy as np
from scipy.special import expit, logit, ndtr

from smhd_core.errors import InputError
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.blocks import AMOUNT, BLOCKS
from smhd_core.mediation.borrowing.borrower import Borrower
from smhd_core.mediation.borrowing.mediators import borrowed_parts
from smhd_core.mediation.borrowing.pooling import RandomSlopes
from smhd_core.mediation.borrowing.result import Agreement, Borrowed, Lender, Likeness
from smhd_core.mediation.borrowing.summary import FEWEST_LENDING, Members, Summary, summarise
from smhd_core.mediation.borrowing.variances import (
    Rotated,
    Variances,
    block_variances,
    learn_variances,
)
from smhd_core.mediation.intervals import LEVEL, Z, fieller, t_interval
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes import Binary, Continuous, Outcome
from smhd_core.mediation.result import Estimate
from smhd_core.study.borrowing import refuse_borrowing

MOST_LENDERS = 200
MOST_COLUMNS = 4_000
ENOUGH_LENDERS = 4  # to learn how alike cohorts are
TELLING_PEOPLE = 100  # in each of them
_ALIKE = 0.85  # the prior chance that cohorts differ no more along the shift than in any direction
_PLAINLY_APART = 0.005  # a p-value
_NO_HELP = 0.1  # of the comparison group's own information on a column


@dataclass(frozen=True, eq=False)
class Loan:
    """The cohorts that one source lends."""

    source: str | None  # None for the comparison's own dataset, whose taxa are named alike
    summaries: tuple[Summary, ...]
    too_small: int = 0  # people in cohorts that could not lend


def is_binary(outcome: Outcome) -> bool:
    """Whether slopes are lent in log odds. Refuses an outcome that cannot borrow."""
    if type(outcome) not in (Continuous, Binary):
        refuse_borrowing("an outcome that is neither a number nor a yes or no")
    return isinstance(outcome, Binary)


@dataclass(frozen=True, eq=False)
class Borrowing:
    """A fitted model of every cohort's slopes.

    MDM = δ'b, for the comparison's shifts δ and the comparison group's own slopes b. Each cohort's
    slopes are shared ones plus its own, whose variance is learnt from all taxa, so the interval
    widens as cohorts differ. `RandomSlopes` has the model.
    """

    borrower: Borrower
    summaries: list[Summary]  # the comparison group's first
    too_small: int
    scale: Array  # turns features into the pool's columns
    unit: float  # of the pool's outcome
    variances: Variances
    pool: RandomSlopes
    learnt: bool  # whether the lenders show how alike cohorts are
    agreement: Agreement

    @classmethod
    def of(
        cls,
        data: Observations,
        table: Abundances,
        own: Members,
        loans: Sequence[Loan],
        pseudocount: float | None = None,
        synonyms: Mapping[str, str] | None = None,
    ) -> Self:
        """`data` came from `table`. `own` is all of the comparison group, matched or not."""
        require_design(data)
        borrower, binary = Borrower.of(data, table, pseudocount), is_binary(data.outcome)
        lent = _restated(borrower, loans, synonyms or {})
        first = summarise(data.comparison, own, borrower.features_of(own.table), 0, binary)
        unit = 1 / sqrt(own.y.var()) if binary else sqrt(first.squares / first.df)
        summaries = [
            replace(each, cross=each.cross / unit, squares=each.squares / unit**2)
            for each in (first, *lent)
        ]
        names = [block.name for block in BLOCKS]
        block = np.array([names.index(name) for name, _ in borrower.columns])
        spread = borrower.features.to_numpy().var(axis=0)
        least = np.array([each.unseen for each in BLOCKS])
        scale = np.sqrt(block_variances(summaries, block, spread, least))
        variances = learn_variances([Rotated.of(each, scale) for each in summaries])

        # Cohorts of one dataset do not show how far another laboratory's may differ.
        at_home = (each for loan in loans if loan.source is None for each in loan.summaries)
        learnt = sum(each.people >= TELLING_PEOPLE for each in at_home) >= ENOUGH_LENDERS
        many = sum(each.people >= TELLING_PEOPLE for each in lent) >= ENOUGH_LENDERS
        cohorts = variances.granted(least=0 if learnt else 1)
        is_lent = sum(each.gram.diagonal() for each in lent) > _NO_HELP * first.gram.diagonal()
        shift = borrower.shifts.value * scale
        pool = RandomSlopes(cohorts, variances.shared, shift, is_lent, _ALIKE if many else 0)
        agreement = _agreement(pool, variances)
        pool = pool.set_apart() if agreement.set_apart else pool
        too_small = sum(loan.too_small for loan in loans)
        return cls(borrower, summaries, too_small, scale, unit, variances, pool, learnt, agreement)

    def result(self, odm: Estimate) -> Borrowed:
        """Beside the comparison's own estimate of the gap."""
        whole, pool, variances = self.pool.mdm(), self.pool, self.variances
        mdm = self._estimate(whole.mean, whole.variance)
        rdm = self._remainder(odm, mdm, whole.variance)
        usual = min(each.own for each in pool.cohorts[1:])
        lenders = tuple(
            Lender(
                each.name,
                each.people,
                each.batches,
                self._estimate(*pool.alone(number)),
                self._estimate(*pool.mdm(without=number)[:2]),
                stands_out=bool(pool.cohorts[number].own > usual),
            )
            for number, each in enumerate(self.summaries[1:], 1)
        )
        amounts = self.borrower.columns.get_level_values(0) == AMOUNT.name
        squares = self.borrower.shifts.value[amounts] ** 2
        unlent = np.flatnonzero(~pool.is_lent[amounts])
        return Borrowed(
            mdm=mdm,
            rdm=rdm,
            share=fieller(mdm, odm, rdm),
            taxa=borrowed_parts(
                self.borrower, pool, self.scale, self.unit, self._per_unit, self.agreement.disagrees
            ),
            own_people=self.summaries[0].people,
            own=self._estimate(*pool.alone(0)),
            lenders=lenders,
            too_small=self.too_small,
            likeness=Likeness(
                correlation=float(pool.shared / (pool.shared + max(variances.own, 0))),
                granted=float(pool.shared / (pool.shared + usual)),
                spread=whole.spread * self.unit,
                learnt=self.learnt,
            ),
            agreement=self.agreement,
            unlent_shift=float(squares[unlent].sum() / (squares.sum() + TINY)),
            unlent_taxa=tuple(self.borrower.taxa[unlent[np.argsort(-squares[unlent])]]),
        )

    def standard_error(self, times: float) -> float:
        """Of MDM, had both groups `times` as many people, and all other lenders the same."""
        names = [each.name for each in self.summaries]
        growing = [at for at, name in enumerate(names) if at == 0 or name == self._data.reference]
        larger = self.pool.enlarged(growing, times)
        cohorts = [replace(each, outcome=0 * each.outcome) for each in larger.cohorts]
        found = replace(larger, cohorts=cohorts).mdm(spreads=self.pool.mdm().spreads)
        return self._per_unit * self.unit * sqrt(found.variance + self._from_shifts / times)

    @property
    def _data(self) -> Observations:
        return self.borrower.data

    @cached_property
    def _foretold(self) -> Array:
        """Features times slopes, in the pool's unit. The shifts' error in MDM is their gap's."""
        slopes = self.pool.slopes(np.diag(self.scale))[0]
        return self.borrower.features.to_numpy() @ slopes[:, None]

    @cached_property
    def _from_shifts(self) -> float:
        return self.borrower.gap(self._foretold).variance.item()

    @cached_property
    def _risk(self) -> float | None:
        """The comparison group's, at the covariates that both groups have."""
        if not isinstance(self._data.outcome, Binary):
            return None
        weights = [np.maximum(each.weights, 0) for each in self.borrower.contrasts]
        return float(np.mean(weights, axis=0) @ self._data.y)

    @property
    def _per_unit(self) -> float:
        return 1.0 if self._risk is None else self._risk * (1 - self._risk)

    def _estimate(self, mean: float, variance: float) -> Estimate:
        """With the shifts' error. A log odds ratio becomes a difference in risk, ends and all."""
        se = sqrt(max(variance, 0) + self._from_shifts)
        values = self.unit * (mean + se * np.array([0, -Z, Z]))
        if self._risk is not None:
            values = self._risk - expit(logit(self._risk) - values)
        value, lower, upper = values.tolist()
        return Estimate(value, (upper - lower) / 2 / Z, lower, upper)

    def _remainder(self, odm: Estimate, mdm: Estimate, variance: float) -> Estimate:
        """ODM less MDM, from their intervals. They are correlated through the shifts alone."""
        y = self._data.y[:, None]
        gap, both = self.borrower.gap(y), self.borrower.gap(y + self._foretold).variance.item()
        covariance = (both - gap.variance.item() - self._from_shifts) / 2
        r = covariance / (gap.se.item() * sqrt(variance + self._from_shifts) + TINY)
        r = float(np.clip(r, -1, 1))

        def combined(one: float, other: float) -> float:
            return hypot(one - r * other, sqrt(1 - r**2) * other)

        value = odm.estimate - mdm.estimate
        below = combined(odm.estimate - odm.lower, mdm.upper - mdm.estimate)
        above = combined(odm.upper - odm.estimate, mdm.estimate - mdm.lower)
        return Estimate(value, combined(odm.se, mdm.se), value - below, value + above)


def require_design(data: Observations) -> None:
    """Refuse what borrowing does not cover."""
    is_binary(data.outcome)
    designs = {
        "a numeric exposure": data.per is not None,
        "a survey design": data.design.weight is not None or data.design.strata is not None,
        "upstream blocks": data.upstream is not None,
        "a chosen set of taxa": not data.features.is_whole or data.depth is None,
    }
    refuse_borrowing(next((design for design, asked in designs.items() if asked), None))
    if (columns := len(data.features.block)) > MOST_COLUMNS:
        raise InputError(
            f"Borrowing takes up to {MOST_COLUMNS:,} features, and there are {columns:,}.",
            "Use a higher rank.",
        )


def _agreement(pool: RandomSlopes, variances: Variances) -> Agreement:
    carried, se = pool.carry_over()
    along, scale = (float(2 * ndtr(-abs(z))) for z in (pool.disagreement(), (carried - 1) / se))
    overall = float(ndtr(-variances.each[0] / variances.each_se[0]))
    return Agreement(
        carried=t_interval(carried, se, inf),
        along_shift=along,
        carry_over=scale,
        all_slopes=overall,
        disagrees=min(along, scale, overall) < LEVEL / 3,
        set_apart=min(along, scale, overall) < _PLAINLY_APART,
    )


def _restated(
    borrower: Borrower, loans: Sequence[Loan], synonyms: Mapping[str, str]
) -> list[Summary]:
    summaries: list[Summary] = []
    for loan in loans:
        found = list(loan.summaries)
        if loan.source is not None and found:
            found = [borrower.renamed(each, synonyms, loan.source) for each in found]
            borrower.require_common_taxa(found, loan.source)
        summaries += found
    if not 0 < len(summaries) <= MOST_LENDERS:
        raise InputError(
            f"Borrowing takes 1 to {MOST_LENDERS} lending cohorts, and there are "
            f"{len(summaries):,}. A cohort lends if it has {FEWEST_LENDING} people with the "
            "outcome and covariates.",
            "Change `borrow`, or leave it out.",
        )
    factors = borrower.calibration([each.limit for each in summaries])
    return [borrower.restated(*each) for each in zip(summaries, factors, strict=True)]
