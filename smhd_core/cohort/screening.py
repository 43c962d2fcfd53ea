"""The paper's search for confounders: clean each candidate, and regress the outcome on it.

Set aside first are IDs, free text, numbers mixed with text or with far values, columns that are
nearly constant or missing for most of a group, and proxies of the outcome or of the group. Of
numbers that repeat each other, only the strongest passes.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import fdtrc

from smhd_core.cohort.proxies import explained, outcome_proxies, within_levels
from smhd_core.cohort.result import Screened
from smhd_core.cohort.subjects import names_a_subject
from smhd_core.columns.cells import fold, is_categorical, parse_numbers
from smhd_core.columns.extremes import far_values
from smhd_core.columns.reading import read_covariate
from smhd_core.errors import InputError
from smhd_core.mediation.covariates import encode
from smhd_core.study.cohort import CohortSettings, Screen
from smhd_core.study.columns import Column
from smhd_core.table import ROLES, Samples

OTHER, NO_ANSWER = "(other)", "(no answer)"
FREE_TEXT = "an ID or free text"
OUTCOME_PROXY, _GROUP_PROXY = 0.4, 0.5  # the share of variance that makes a proxy
_COPY = 0.98  # the correlation at which a number repeats another
_SPARSE, _FEWEST = 0.05, 5  # a level is sparse below this share of the answers, or this many


class _Unusable(Exception):
    """Why a candidate cannot be a covariate."""


def columns_to_screen(
    samples: Samples, settings: CohortSettings, offered: tuple[str, ...], named: tuple[str, ...]
) -> tuple[str, ...]:
    """The user's candidates, else the adapter's, else every column that has no other role."""
    if settings.screen is None:
        return ()
    asked, columns = settings.screen.candidates, samples.sheet.columns
    taken = [settings.group, settings.outcome, *named, *settings.screen.exclude]
    for name in (*asked, *taken):
        samples.column(name)
    taken.append(settings.status or "")
    if not asked:
        taken += [getattr(samples, role) or "" for role in ROLES]
    folded = columns.map(fold)
    wanted = folded.isin(list(map(fold, asked or offered)))
    is_free = ~folded.isin(list(map(fold, taken)))
    return tuple(sorted(columns[wanted & is_free if wanted.any() else is_free]))


def screen_covariates(
    samples: Samples,
    outcome: pd.Series,
    in_comparison: NDArray[np.bool_],
    settings: Screen,
    measure: pd.Series,
) -> tuple[pd.DataFrame, tuple[Screened, ...]]:
    """The covariates that pass, complete and by ascending p, and what became of every candidate.

    The sheet of `samples` has the candidates, and one row for each subject. `measure` is the
    outcome before any threshold.
    """
    sheet, variables, refused = samples.sheet, {}, {}
    for name in sheet:
        try:
            variables[str(name)] = _clean(samples, name, in_comparison)
        except _Unusable as refusal:
            refused[str(name)] = str(refusal)
    proxies = outcome_proxies(pd.DataFrame(variables, sheet.index), measure, OUTCOME_PROXY)
    tested, complete = [], {}
    for name, values in variables.items():
        values = _collapse(values) if is_categorical(values) else values
        complete[name] = _fill(values)
        if name in proxies:
            refused[name] = f"stands in for the outcome: {proxies[name]}"
        elif _has_far_values(variables[name], samples.declared(name)):
            refused[name] = "holds far values, which may stand for no answer"
        elif _gives_the_group(variables[name], complete[name], in_comparison):
            refused[name] = "stands in for the group"
        elif _is_nearly_constant(values):
            refused[name] = "nearly everyone gave the same answer"
        else:
            p = univariate_p(outcome, values)
            reason = f"p {'≤' if p <= settings.p else '>'} {settings.p:g}"
            tested.append(Screened(name, p, p <= settings.p, reason))
    tested.sort(key=lambda each: (float(f"{each.p:.9e}"), each.covariate))  # ties go by name
    passed = pd.DataFrame(
        {each.covariate: complete[each.covariate] for each in tested if each.kept}
    )
    copies = _copies(passed)
    tested = [
        replace(each, kept=False, reason=f"repeats {copies[each.covariate]!r}")
        if each.covariate in copies
        else each
        for each in tested
    ]
    untested = (Screened(name, None, False, refused[name]) for name in sorted(refused))
    return passed.drop(columns=list(copies)).reindex(sheet.index), (*tested, *untested)


def univariate_p(outcome: pd.Series, variable: pd.Series) -> float:
    """The F-test of a linear regression on a number or on levels, among those who answered."""
    y, variable = outcome[variable.notna()].to_numpy(), variable.dropna()
    total = len(y) * y.var()
    if is_categorical(variable):
        level = pd.factorize(variable)[0]
        terms, residual = level.max(), within_levels(y, level)
    else:
        x = variable.to_numpy() - variable.mean()
        terms, residual = 1, total - (x @ y) ** 2 / (x @ x)
    freedom = len(y) - terms - 1
    if total == 0 or residual <= 0:
        return float(total == 0)
    return float(fdtrc(terms, freedom, max(total - residual, 0) / terms / (residual / freedom)))


def _clean(samples: Samples, name: str, in_comparison: NDArray[np.bool_]) -> pd.Series:
    cells = samples.column(name)
    numbers, is_text = parse_numbers(cells)
    is_free_text = is_text.sum() > numbers.count() and cells[is_text].nunique() > is_text.sum() / 3
    if is_free_text and samples.declared(name).type is None:  # addresses and birth dates too
        raise _Unusable(FREE_TEXT)
    try:
        values = read_covariate(samples, name, is_checked=False)
    except InputError:
        raise _Unusable("mixes numbers and text, or spellings") from None
    answered = values.notna().to_numpy()
    if min(answered[in_comparison].mean(), answered[~in_comparison].mean()) < 0.5:
        raise _Unusable("missing for most of a group")
    has_own_values = values.nunique() > values.count() / 3
    if has_own_values and (is_categorical(values) or names_a_subject(cells)):
        raise _Unusable(FREE_TEXT)
    return values


def _collapse(labels: pd.Series) -> pd.Series:
    """Sparse levels pooled into one. If even the pool is sparse, it joins the commonest level."""
    fewest = max(_FEWEST, _SPARSE * labels.count())
    sizes = labels.value_counts(sort=False)
    sparse = sizes[sizes < fewest]
    pool = OTHER if sparse.sum() >= fewest else sizes.idxmax()
    return labels.astype(object).mask(labels.isin(sparse.index), pool).astype("category")


def _fill(values: pd.Series) -> pd.Series:
    """Nobody is lost to a skipped question: it becomes a level, or the typical answer."""
    if not is_categorical(values):
        return values.fillna(values.median())
    is_common = values.isna().sum() >= max(_FEWEST, _SPARSE * len(values))
    stand_in = NO_ANSWER if is_common else values.mode().iloc[0]
    return values.astype(object).fillna(stand_in).astype("category")


def _copies(covariates: pd.DataFrame) -> dict[str, str]:
    """Numbers that repeat an earlier one, as age in months does age in years."""
    numbers = covariates.select_dtypes("number")
    alike = np.tril(numbers.corr().abs() > _COPY, -1)
    return {
        numbers.columns[at]: numbers.columns[row.argmax()]
        for at, row in enumerate(alike)
        if row.any()
    }


def _has_far_values(values: pd.Series, column: Column) -> bool:
    return not (is_categorical(values) or column.extremes) and far_values(values).size > 0


def _is_nearly_constant(values: pd.Series) -> bool:
    return values.count() - values.value_counts().max() < _FEWEST


def _gives_the_group(raw: pd.Series, complete: pd.Series, in_comparison: NDArray[np.bool_]) -> bool:
    try:
        encode(complete.to_frame(), in_comparison)
    except InputError:
        return True
    group = pd.Series(in_comparison, raw.index)
    return max(explained(group, raw), explained(group, complete)) >= _GROUP_PROXY
