"""Missing covariates, drawn several times by chained equations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from statsmodels.imputation.mice import MICEData

from smhd_core.errors import Insufficient, counted
from smhd_core.mediation.algebra import TINY, Array, Codes, Rows, svd
from smhd_core.mediation.covariates import indicators
from smhd_core.mediation.design import Design
from smhd_core.randomness import generator

DONORS = 5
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

    Within each group, a missing value is copied from one of the five people whose predicted value
    is nearest. The prediction uses the outcome, the other columns and three scores of the
    microbiome: its place along the shift, and its ridge predictions of the outcome and the column.

    References
    ----------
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
    for number, rows in enumerate(groups.values()):
        own = [each.within(rows) for each in variables]
        chain = _Chain(own, always[rows], ratios[rows], generator(seed, "imputation", number))
        for draw in range(count):
            chain.update_all(_CYCLES * (1 if draw else 2) if len(incomplete) > 1 else 1)
            donors[draw][:, rows] = np.flatnonzero(rows)[chain.donors]
    return [_copied(frames, variables, each) for each in donors]


@dataclass(frozen=True, eq=False)
class _Variable:
    """A column, or several that are missing together and so are copied from one donor."""

    name: str
    frame: int
    places: Codes  # of its columns in that frame
    values: Array  # as numbers and indicators; zero where missing
    missing: Rows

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
                found.append(cls(str(known.columns[0]), number, places, values, missing))
        return found

    def within(self, rows: Rows) -> Self:
        return type(self)(self.name, self.frame, self.places, self.values[rows], self.missing[rows])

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
        completed = [v.values[rows] for v, rows in zip(self.variables, self.donors, strict=True)]
        completed[at] = np.zeros((len(known), 0))
        others = np.hstack(completed)
        room = known.sum() // _KNOWN_PER_PREDICTOR - self.always.shape[1]
        strength = np.abs(score[known] @ _standardised(others[known])).round(9)
        chosen = np.argsort(-strength, kind="stable")[: np.clip(room, 1, _MOST_PREDICTORS)]
        columns = np.column_stack([self.always, self.by_microbiome[vname], others[:, chosen]])
        columns = np.column_stack([np.ones(len(known)), _standardised(columns)])
        # Uncorrelated columns in a fixed order, so that a seed draws alike on every machine.
        columns = columns[:, np.abs(np.diag(np.linalg.qr(columns[known], "r"))) > 1e-6]
        triangle = np.linalg.qr(columns[known], "r")
        self.predictors = np.linalg.solve(triangle.T, columns.T).T * np.sign(np.diag(triangle))
        return score[known], self.predictors[known], {}, {}

    def get_split_data(self, vname: str) -> tuple[Any, ...]:
        """Rows stand for their values, so that what is imputed is the donor itself."""
        missing = self.variables[int(vname)].missing
        rows = np.flatnonzero(~missing).astype(float)
        return rows, self.predictors[~missing], self.predictors[missing], {}, {}

    def update(self, vname: str) -> None:
        super().update(vname)
        missing = self.variables[int(vname)].missing
        self.donors[int(vname), missing] = self.data[vname].to_numpy()[missing]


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
    frames: Sequence[pd.DataFrame], variables: list[_Variable], donors: Codes
) -> list[pd.DataFrame]:
    copies = [frame.copy() for frame in frames]
    for each, rows in zip(variables, donors, strict=True):
        for place in each.places.tolist() if each.missing.any() else ():
            copies[each.frame].isetitem(place, frames[each.frame].iloc[rows, place].array)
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
