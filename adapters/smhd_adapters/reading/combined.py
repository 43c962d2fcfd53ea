"""Which columns are taxa, in a table whose rows are samples and which may hold sample data too.

The first of these applies: the run from `first_taxon` to `last_taxon`; a run that sums to 1 or 100
in every row; the columns named as lineages, sequences or numbered features; a run of Latin names
that leaves no doubt; every column, if all hold numbers.
"""

import re
from collections.abc import Collection

import numpy as np
from scipy import sparse

from smhd_adapters.reading.columns import is_taxon
from smhd_adapters.reading.grid import Grid, Layout
from smhd_adapters.reading.lineage import is_bin, is_nested
from smhd_core.errors import InputError, Mend, listing
from smhd_core.microbes import TOTAL, USUAL_SAMPLE_DATA

_LATIN = re.compile(
    r"\[?[A-Z][a-z]*(bacter|bacterium|coccus|oides|ella|monas|bacillus|spira|vibrio|aceae|ales"
    r"|idium|ipes|myces|philus|ia|ea)\]?([ _.].*)?|GGB\d+.*"
    r"|\[?[A-Z][a-z]+(a|us|um|is|es|o)\]?[ _](?!status)(sp|[a-z]+(a|us|um|is|i|ae|ens))([ _.].*)?"
)
_PERHAPS_TAXON = re.compile(r".*\d.*|\[?[A-Z][a-z]+(a|us|um|is|es|o|on|ix)\]?([ _.].*)?")
_TWO_WORDS = re.compile(r"[A-Z][a-z]+[ _][a-z]+")
_EDGE = 200  # columns at either end that may be numeric sample data


def taxon_columns(grid: Grid, ids: int, known: Collection[str], layout: Layout) -> list[int]:
    """`ids` is the column of sample IDs, and `known` names those of a separate sample sheet."""
    if layout.first_taxon or layout.last_taxon:
        return _named_run(grid, layout)
    header = grid.cells.header
    places = sorted({*grid.label_places(), *grid.numeric} - {ids})
    places = [place for place in places if not _is_about_samples(grid, place)]
    numeric = [place for place in places if place not in grid.labels]
    named = _named_as_features(grid, places)
    closed = _trimmed(grid, numeric[_closed_run(grid.values[:, numeric])])
    if closed and set(named) <= set(closed):
        return closed
    places = [place for place in places if header[place] not in known or place in named]
    is_plain = grid.labels.keys().isdisjoint(places)
    if named and not (known and is_plain and not any(map(is_nested, grid.names(named)))):
        return named
    if known and is_plain:
        return places
    if latin := _latin_run(grid, places):
        return latin
    if is_plain:
        return places
    raise InputError(
        f"{grid.cells.name} holds sample data, and neither names nor totals show which of its "
        f"columns are taxa ({listing(grid.names(places), most=12)})."
    ).mendable(
        "Name the first with `first_taxon`, and the last with `last_taxon` if others follow it. "
        "If it holds no taxa, it is the sample sheet: give it as `metadata`.",
        Mend("Name the first taxon", "first_taxon"),
    )


def _is_about_samples(grid: Grid, place: int) -> bool:
    """Totals, sample data by its name, and row numbers. Text is left, as a sign of sample data."""
    name = grid.cells.header[place]
    if TOTAL.fullmatch(name) or (USUAL_SAMPLE_DATA.fullmatch(name) and place not in grid.labels):
        return True
    if place > 0 or name.lower() not in ("x", "no", "nr", "row", "index"):
        return False
    numbers = np.sort(grid.values[:, [0]].toarray().ravel())
    return bool(numbers[0] <= 1 and (np.diff(numbers) == 1).all())


def _trimmed(grid: Grid, run: list[int]) -> list[int]:
    """Without empty columns or dates at its ends, which add nothing to a sum."""
    values = grid.values[:, run]
    void = np.bincount(values.indices[~np.isfinite(values.data)], minlength=len(run))
    numbers = np.flatnonzero(void < values.shape[0])
    return run[numbers[0] : numbers[-1] + 1] if numbers.size else []


def _named_run(grid: Grid, layout: Layout) -> list[int]:
    first = grid.place(layout.first_taxon) if layout.first_taxon else grid.numeric[0]
    last = grid.place(layout.last_taxon) if layout.last_taxon else grid.numeric[-1]
    if first > last:
        raise InputError(f"`first_taxon` comes after `last_taxon` in {grid.cells.name}.")
    return list(range(first, last + 1))


def _named_as_features(grid: Grid, places: list[int]) -> list[int]:
    """Lineages, OTU numbers and sequences, with the bin that holds the rest."""
    names = grid.names(places)
    count = sum(map(is_taxon, names))
    are_all = count >= len(names) / 4 and not any(map(_LATIN.fullmatch, names))
    if count < 2 or not (are_all or any(map(is_nested, names))):
        return []
    named = zip(places, names, strict=True)
    return [place for place, name in named if is_taxon(name) or is_bin(name)]


def _latin_run(grid: Grid, places: list[int]) -> list[int]:
    """A run of Latin names, if no column in it or beside it leaves doubt."""
    header = grid.cells.header
    latin = [p for p in places if p not in grid.labels and _LATIN.fullmatch(header[p])]
    if len(latin) < 2:
        return []
    start, stop = places.index(latin[0]), places.index(latin[-1]) + 1
    while stop < len(places) and is_bin(header[places[stop]]):
        stop += 1
    run, outside = places[start:stop], places[:start] + places[stop:]
    beside = [p for p in outside if p in (run[0] - 1, run[-1] + 1) and p not in grid.labels]
    unlike = [name for name in grid.names(run) if not (_LATIN.fullmatch(name) or is_bin(name))]
    # Anemia and Apnea sound Latin, but are coded 0 and 1.
    ends = grid.values[:, [run[0], run[-1]]].toarray().T
    is_doubtful = (
        any(_PERHAPS_TAXON.fullmatch(name) for name in grid.names(beside))
        or len(unlike) > len(run) / 2
        or not all(_PERHAPS_TAXON.fullmatch(name) or _TWO_WORDS.match(name) for name in unlike)
        or any(set(column) == {0, 1} for column in ends)
    )
    return [] if is_doubtful else run


def _closed_run(values: sparse.csr_array) -> slice:
    """The widest run of columns that sums to 1, or to 100, in every row. It may be empty."""
    np.nan_to_num(values.data, copy=False, nan=0, posinf=0, neginf=0)
    width = values.shape[1]
    edge = min(_EDGE, width - 2)
    if edge < 0:
        return slice(0)
    leading, trailing = (
        np.pad(np.cumsum(side, axis=1), ((0, 0), (1, 0)))
        for side in (values[:, :edge].toarray(), values[:, width - edge :].toarray()[:, ::-1])
    )
    totals = values.sum(axis=1)[:, None]
    # The first rows find the likely runs, and all rows then test them.
    starts, stops = np.indices((edge + 1, edge + 1)).reshape(2, -1)
    likely = starts + stops <= width - 2
    for rows in (np.flatnonzero(totals)[:20], np.arange(len(totals))):
        tried = np.flatnonzero(likely)[: 10**7 // max(1, len(rows))]
        starts, stops = starts[tried], stops[tried]
        errors = _gap_to_whole(totals[rows] - leading[rows][:, starts] - trailing[rows][:, stops])
        likely = errors <= 2e-3
    if not likely.any():
        return slice(0)
    best = np.flatnonzero(errors <= max(2 * errors.min(), 1e-6))
    widest = best[np.argmin((starts + stops)[best])]
    return slice(starts[widest], width - stops[widest])


def _gap_to_whole(sums: np.ndarray) -> np.ndarray:
    """For each column of sums, their worst gap to 1 or to 100. A few samples may be empty."""
    seen = sums > 1e-9
    gaps = [np.max(abs(sums / whole - 1) * seen, axis=0, initial=0) for whole in (1, 100)]
    return np.where(seen.sum(axis=0) > 0.8 * len(sums), np.minimum(*gaps), np.inf)
