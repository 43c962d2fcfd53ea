"""Missing covariates, drawn several times by chained equations.

Each is by predictive mean matching, among bootstrapped donors of the same group. A measurement
keeps its donor's residual, and a block's columns that are missing together share a donor.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from statsmodels.imputation.mice import MICEData

from smhd_core.columns.cells import MOST_CODES
from smhd_core.errors import Insufficient, counted
from smhd_core.mediation.algebra import TINY, Array, Codes, Rows, svd
from smhd_core.mediation.covariates import indicators
from smhd_core.mediation.design import Design
from smhd_core.randomness import generator

DONORS = 10
MOST_INCOMPLETE = 60  # columns, of which those of a block that are missing together count as one
_FEWEST_KNOWN = 10  # values of a column, in each group
_MANY_SAMPLES = 1_000
_KNOWN_PER_PREDICTOR = 5
_MOST_PREDICTORS = 25
_MOST_APART = 3  # columns of a block that are missing together, and still imputed one by one
_CYCLES = 3  # between two imputations, and twice that before the first
_NOISE = 2  # against what the microbiome explains, in its ridge prediction of a column


def imputations(
    frames: Sequence[pd.DataFrame],
    y: Array,
    logs: Array,
    design: Design,
    names: tuple[str, str],
    seed: int,
) -> list[list[pd.DataFrame]]:
    """Completed copies of `frames`: the covariates, and then each upstream block.

    Within each group, a missing value is copied from one of the ten people whose predicted value
    is nearest, in a bootstrap sample of those who have one. A measurement is then moved by the
    difference of the two predictions, as those who lack it may lie beyond every donor. The
    prediction uses the outcome, the other columns and three scores of the microbiome: its place
    along the shift, and its ridge predictions of the outcome and of the column.

    References
    ----------
    Morris, White and Royston (2014), BMC Medical Research Methodology 14:75.
    van Buuren (2018), Flexible Imputation of Missing Data, sections 3.4 and 4.5.
    """
    count = 10 if len(y) < _MANY_SAMPLES else 5
    variables = [each for at, frame in enumerate(frames) for each in _Variable.all_of(at, frame)]
    incomplete = [each for each in variables if each.missing.any()]
    groups = {"the sample": design.modelled}
    if design.exposure is None:
        groups = dict(zip(map(repr, names), (~design.modelled, design.modelled), strict=True))
    _refuse_too_little(incomplete, groups)
    ratios = logs - logs.mean(axis=1, keepdims=True)
    position = design.in_comparison if design.exposure is None else design.exposure
    along_shift = ratios @ ((position - position.mean()) @ ratios)
    always = np.column_stack([y, along_shift, position])
    if np.ptp(design.weights):  # or the weighted sums of imputed values would be biased
        always = np.column_stack([always, np.log(design.weights)])
    donors = np.tile(np.arange(len(y)), (count, len(variables), 1))
    moves = np.zeros(donors.shape)
    for number, rows in enumerate(groups.values()):
        own = [each.within(rows) for each in variables]
        chain = _Chain(own, always[rows], ratios[rows], generator(seed, "imputation", number))
        for draw in range(count):
            chain.update_all(_CYCLES * (1 if draw else 2) if len(incomplete) > 1 else 1)
            donors[draw][:, rows] = np.flatnonzero(rows)[chain.donors]
            moves[draw][:, rows] = chain.moves
    return [_copied(frames, variables, *each) for each in zip(donors, moves, strict=True)]


@dataclass(frozen=True, eq=False)
class _Variable:
    """A column, or several that are missing together and so are copied from one donor."""

    name: str
    frame: int
    places: Codes  # of its columns in that frame
    values: Array  # as numbers and indicators; zero where missing
    missing: Rows
    sd: float  # of a measurement; otherwise 0

    @classmethod
    def all_of(cls, number: int, frame: pd.DataFrame) -> list[Self]:
        gaps, found = frame.isna().to_numpy(), []
        pattern = pd.factorize(np.array([column.tobytes() for column in gaps.T], object))[0]
        for alike in (np.flatnonzero(pattern == each) for each in np.unique(pattern)):
            is_joint = number > 0 and len(alike) > _MOST_APART
            for places in [alike] if is_joint else alike[:, None]:
                missing = gaps[:, places[0]]
                known = frame.iloc[~missing, places].infer_objects()
                coded = np.hstack([indicators(str(name), each) for name, each in known.items()])
                values = np.zeros((len(frame), coded.shape[1]))
                values[~missing] = coded
                first = known.iloc[:, 0]
                is_measured = coded.shape[1] == 1 and first.nunique() > MOST_CODES
                sd = float(first.std(ddof=0)) if is_measured else 0
                found.append(cls(str(first.name), number, places, values, missing, sd))
        return found

    def within(self, rows: Rows) -> Self:
        return replace(self, values=self.values[rows], missing=self.missing[rows])

    def score(self, predictors: Array) -> Array:
        """One number for each sample: the sum of its columns that goes most with the predictors."""
        known = ~self.missing
        products = self.values[known].T @ _standardised(predictors[known])
        if len(products) < 2:
            return self.values.sum(axis=1)
        direction = np.linalg.svd(products, full_matrices=False)[0][:, 0]
        return self.values @ direction * np.sign(direction @ products[:, 0] or 1)


class _Chain(MICEData):
    """statsmodels' predictive mean matching, fed arrays in place of formulas."""

    def __init__(
        self, variables: list[_Variable], always: Array, ratios: Array, rng: np.random.Generator
    ) -> None:
        self.variables = variables
        self.donors = np.tile(np.arange(len(always)), (len(variables), 1))
        self.moves = np.zeros(self.donors.shape)
        everyone = np.ones(len(always), bool)
        self.always = np.column_stack([always, _predicted(ratios, always[:, 0], everyone)])
        self.scores, self.by_microbiome = {}, {}
        for at, each in enumerate(variables):
            if each.missing.any():
                score = self.scores[str(at)] = each.score(self.always)
                self.by_microbiome[str(at)] = _predicted(ratios, score, ~each.missing)
                known = np.flatnonzero(~each.missing)
                self.donors[at, each.missing] = rng.choice(known, each.missing.sum())
        table = {n: np.where(variables[int(n)].missing, np.nan, s) for n, s in self.scores.items()}
        super().__init__(pd.DataFrame({**table, "y": always[:, 0]}), k_pmm=DONORS, rng=rng)

    def get_fitting_data(self, vname: str) -> tuple[Array, Array, dict[str, Any], dict[str, Any]]:
        at, score = int(vname), self.scores[vname]
        known = ~self.variables[at].missing
        drawn = zip(self.variables, self.donors, self.moves, strict=True)
        completed = [each.values[rows] + moves[:, None] for each, rows, moves in drawn]
        completed[at] = np.zeros((len(known), 0))
        others = np.hstack(completed)
        room = known.sum() // _KNOWN_PER_PREDICTOR - self.always.shape[1]
        strength = np.abs(score[known] @ _standardised(others[known])).round(9)
        chosen = np.argsort(-strength, kind="stable")[: np.clip(room, 1, _MOST_PREDICTORS)]
        columns = np.column_stack([self.always, self.by_microbiome[vname], others[:, chosen]])
        columns = np.column_stack([np.ones(len(known)), _standardised(columns)])
        # Uncorrelated columns in a fixed order, so that a seed draws alike on every machine.
        columns = columns[:, np.abs(np.diag(np.linalg.qr(columns[known]).R)) > 1e-6]
        triangle = np.linalg.qr(columns[known]).R
        self.predictors = np.linalg.solve(triangle.T, columns.T).T * np.sign(np.diag(triangle))
        return score[known], self.predictors[known], {}, {}

    def get_split_data(self, vname: str) -> tuple[Any, ...]:
        """Rows stand for their values, so that what is imputed is the donor itself."""
        missing = self.variables[int(vname)].missing
        rows = self.rng.choice(np.flatnonzero(~missing), np.sum(~missing))
        return rows.astype(float), self.predictors[rows], self.predictors[missing], {}, {}

    def perturb_params(self, vname: str) -> None:
        """Drawn one by one, as their errors are uncorrelated and equal.

        statsmodels draws along the axes of their covariance, which rounding alone then decides.
        """
        super().perturb_params(vname)
        fit = self.results[vname]
        self.params[vname] = self.rng.normal(fit.params, fit.bse)

    def update(self, vname: str) -> None:
        super().update(vname)
        at, predicted = int(vname), self.predictors @ self.params[vname]
        missing = self.variables[at].missing
        self.donors[at, missing] = self.data[vname].to_numpy()[missing]
        if self.variables[at].sd:
            self.moves[at] = predicted - predicted[self.donors[at]]


def _predicted(ratios: Array, values: Array, known: Rows) -> Array:
    """By ridge regression on the known rows, each of which is left out of its own prediction."""
    centred, values = ratios - ratios[known].mean(axis=0), values[known] - values[known].mean()
    left, singular, right = svd(centred[known])
    kept = singular**2 / (singular**2 + _NOISE * np.sum(singular**2) / known.sum())
    predicted = centred @ (right @ (kept / singular * (values @ left)))
    leverage = left**2 @ kept
    predicted[known] = (predicted[known] - leverage * values) / (1 - leverage)
    return predicted


def _standardised(columns: Array) -> Array:
    centred = columns - columns.mean(axis=0)
    return centred * (np.ptp(columns, axis=0) > 0) / (centred.std(axis=0) + TINY)


def _copied(
    frames: Sequence[pd.DataFrame], variables: list[_Variable], donors: Codes, moves: Array
) -> list[pd.DataFrame]:
    copies = [frame.copy() for frame in frames]
    for each, rows, move in zip(variables, donors, moves, strict=True):
        for place in each.places.tolist() if each.missing.any() else ():
            drawn = frames[each.frame].iloc[rows, place]
            drawn = drawn.astype(float) + each.sd * move if each.sd else drawn
            copies[each.frame].isetitem(place, drawn.array)
    return copies


def _refuse_too_little(incomplete: list[_Variable], groups: Mapping[str, Rows]) -> None:
    if len(incomplete) > MOST_INCOMPLETE:
        raise Insufficient(
            f"{len(incomplete):,} columns have missing values, and at most {MOST_INCOMPLETE} can "
            "be imputed.",
            "Use fewer columns, or set `missing` to `drop`.",
        )
    for each in incomplete:
        for who, rows in groups.items():
            if each.missing[rows].any() and (known := np.sum(rows & ~each.missing)) < _FEWEST_KNOWN:
                raise Insufficient(
                    f"In {who}, {each.name!r} is known for {counted(int(known), 'sample')}, too "
                    "few to impute the others from.",
                    "Leave it out.",
                )
