"""The standard table, into which adapters turn every source."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_core.errors import InputError, listing, unknown
from smhd_core.source import Source
from smhd_core.study.cohort import RANKS
from smhd_core.study.columns import Column

ROLES = ("subject", "time", "cluster", "batch", "depth", "weight", "stratum")


@dataclass(frozen=True)
class Loss:
    """Samples that one file lists and the other does not."""

    reason: str
    count: int
    examples: tuple[str, ...] = ()  # IDs: for the terminal and the app, never for a report


@dataclass(frozen=True)
class Omission:
    """Features that were left out, as they are no microbes."""

    reason: str
    features: int
    share: float | None = None  # of a sample's reads, on average; None for what is not reads
    examples: tuple[str, ...] = ()

    def in_words(self) -> str:
        names = (
            f"{'such as ' if self.features > len(self.examples) else ''}{listing(self.examples)}"
        )
        share = (
            "" if self.share is None else f", with {100 * self.share:.3g}% of a sample on average"
        )
        return f"Features left out as {self.reason}: {self.features:,} ({names}){share}."


@dataclass(frozen=True, eq=False)
class Samples:
    """What is known about each sample.

    Parameters
    ----------
    sheet
        Indexed by sample ID, as text. Its cells are numbers where the source types them, else
        text as it was typed; an empty cell is NaN. A column is interpreted when it is used.
    subject, time, cluster, batch, depth, weight, stratum
        The columns with those roles, if any.
    sources
        `Source.of(path)` for each file that was read: its name and checksum.
    losses
        Samples that were left out, and why.
    units, description, citation, body_site
        Words for the report.
    """

    sheet: pd.DataFrame
    subject: str | None = None
    time: str | None = None
    cluster: str | None = None
    batch: str | None = None
    depth: str | None = None
    sources: tuple[Source, ...] = ()
    losses: tuple[Loss, ...] = ()
    units: dict[str, str] = field(default_factory=dict)  # by column, where the source knows them
    description: str = ""  # a phrase for the methods: "curatedMetagenomicData 3.2.3"
    citation: str = ""
    simulated: bool = False
    columns: dict[str, Column] = field(default_factory=dict)  # what is stated about some
    body_site: str = ""  # as in "the oral microbiome", where it is known
    sheets: dict[str, tuple[str, ...]] = field(default_factory=dict)  # each file's own columns

    weight: str | None = None  # of a survey
    stratum: str | None = None

    def __post_init__(self) -> None:
        if self.sheet.index.dtype == "str":  # pandas looks up its own strings 50 times as slowly
            object.__setattr__(self, "sheet", self.sheet.set_axis(self.sheet.index.astype(object)))
        refuse_repeats(self.sheet.index, "sample ID")
        refuse_repeats(self.sheet.columns, "column")
        for role in ROLES:
            if getattr(self, role) is not None:
                self.column(getattr(self, role))

    @property
    def is_survey(self) -> bool:
        return self.weight is not None or self.stratum is not None

    def spelling_of(self, name: str) -> str:
        """The column of this name or, failing that, the only one alike but for case and spaces."""
        if name in self.sheet:
            return name
        if len(alike := _alike(name, self.sheet.columns)) != 1:
            raise _no_column(name, self.sheet.columns)
        return alike[0]

    def column(self, name: str) -> pd.Series:
        return self.sheet[self.spelling_of(name)].rename(name)

    def declared(self, name: str) -> Column:
        """What is stated about a column, which may be nothing."""
        alike = [name] if name in self.sheet else _alike(name, self.columns)
        return self.columns.get(alike[0], Column()) if alike else Column()

    def label(self, name: str) -> str:
        """A column's name in sentences, tables and plots."""
        return self.declared(name).label or name

    def only(self, ids: pd.Index) -> Self:
        return replace(self, sheet=self.sheet.loc[ids])


@dataclass(frozen=True, eq=False)
class Table:
    """Abundances of samples (rows) by features (columns), in which nothing is counted twice.

    Parameters
    ----------
    samples
        Those of the rows, in their order.
    abundance
        A `scipy.sparse.csr_array` of counts, percentages or fractions.
    taxonomy
        A row for each feature, indexed by its name. Its columns are the ranks that the source
        knows, from the top, with no prefixes and "" where unnamed; without lineages it has none.
    kind
        "taxa" or "pathways".
    is_counts
        Whether it holds reads, so that a row's total is its sequencing depth.
    sources, notes
        Further files that were read, and sentences on how. Both are published.
    """

    samples: Samples
    abundance: sparse.csr_array
    taxonomy: pd.DataFrame
    kind: Literal["taxa", "pathways"] = "taxa"
    is_counts: bool = False
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    remainders: int = 0  # the last features, which hold what a stack of ranks left above its lowest
    omissions: tuple[Omission, ...] = ()

    def __post_init__(self) -> None:
        expected = (len(self.samples.sheet), len(self.taxonomy))
        if self.abundance.shape != expected:
            raise ValueError(f"Abundances of shape {self.abundance.shape} should be {expected}.")
        if list(self.taxonomy.columns) != [rank for rank in RANKS if rank in self.taxonomy.columns]:
            raise ValueError(f"The taxonomy's columns must be among {RANKS}, in that order.")
        refuse_repeats(self.taxonomy.index, "feature")
        refuse_impossible(self.abundance, self.samples.sheet.index, self.taxonomy.index)

    def only(self, ids: pd.Index) -> Self:
        rows = self.samples.sheet.index.get_indexer(ids)
        return replace(self, samples=self.samples.only(ids), abundance=self.abundance[rows])

    def without_sheet(self) -> Self:
        """For steps that read none of its columns, which would be hashed and sent to workers."""
        return replace(self, samples=Samples(pd.DataFrame(index=self.samples.sheet.index)))

    def to_frame(self) -> pd.DataFrame:
        """The abundances as a dense table of samples by features."""
        return pd.DataFrame(self.abundance.toarray(), self.samples.sheet.index, self.taxonomy.index)

    def shares(self) -> sparse.csr_array:
        """Each row closed to sum 1; a row without reads stays zero."""
        shares = self.abundance.astype(np.float64)
        totals = shares.sum(axis=1)
        shares.data /= np.repeat(np.where(totals > 0, totals, 1), np.diff(shares.indptr))
        return shares


def refuse_impossible(abundance: sparse.csr_array, ids: pd.Index, features: pd.Index) -> None:
    impossible = np.flatnonzero(~np.isfinite(abundance.data) | (abundance.data < 0))
    if impossible.size:
        first = impossible[0]
        sample = ids[np.searchsorted(abundance.indptr, first, "right") - 1]
        feature = features[abundance.indices[first]]
        raise impossible_abundance(abundance.data[first], sample, feature)


def impossible_abundance(value: float, sample: object, feature: object) -> InputError:
    cause = (
        "Negative values suggest a table that is already log- or CLR-transformed."
        if value < 0
        else "Write 0 where a taxon was not seen."
    )
    return InputError(
        f"The abundance of {str(feature)!r} in sample {str(sample)!r} is {value:g}. {cause} "
        "Give counts, percentages or fractions."
    )


def _alike(name: str, names: Iterable[str]) -> list[str]:
    return [other for other in names if other.casefold().split() == name.casefold().split()]


def _no_column(name: str, columns: pd.Index) -> InputError:
    if columns.empty:
        return InputError(
            f"There is no column {name!r}, since the dataset holds only abundances. Name the "
            "sample sheet as `metadata`. If one sheet holds both, name its `first_taxon`."
        )
    if len(copies := columns[columns.str.startswith(f"{name} column ")]):
        return InputError(f"Several columns are named {name!r}. Name one of {listing(copies)}.")
    if "," in name and columns.isin([part.strip() for part in name.split(",")]).any():
        return InputError(f"There is no column {name!r}. Put a list in brackets: [{name}].")
    return unknown("column", name, columns)


def refuse_repeats(names: pd.Index, kind: str, place: str = "") -> None:
    if names.has_duplicates:
        repeated = listing(names[names.duplicated()].unique())
        raise InputError(
            f"Each {kind} must occur once, but these recur{place and f' in {place}'}: {repeated}. "
            "Delete any copy, and give the others names of their own."
        )
