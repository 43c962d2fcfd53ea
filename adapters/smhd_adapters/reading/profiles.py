"""A file's abundances, brought to the form in which nothing is counted twice."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_adapters.reading import limits
from smhd_adapters.reading.lineage import Lineage, is_lineage, lineages_in, taxonomy_of
from smhd_adapters.reading.ranks import UNRANKED
from smhd_adapters.reading.stack import unstack
from smhd_adapters.reading.transforms import refuse_transformed
from smhd_core.errors import InputError, listing
from smhd_core.microbes import (
    SAMPLE_DATA,
    TOTAL,
    UNCLASSIFIED,
    count_omissions,
    is_closed,
    mean_share,
    not_features,
)
from smhd_core.table import (
    Loss,
    Omission,
    Samples,
    Source,
    Table,
    refuse_impossible,
    refuse_repeats,
)
from smhd_core.taxon_names import looks_like_taxon

_STRATUM = re.compile(r"\|(g__[^|]*\.s__[^|]*|s__[^|]*\.t__[^|]*|unclassified)$")
_FUNCTION = re.compile(
    r"UniRef\d+_|[\w+-]*PWY|(K|ko|map|PF)\d{5}|M0\d{4}|COG\d{4}|GO:|(EC:)?\d(\.\d+){3}"
    r"|(?i:.*(metabolism|biosynthesis|degradation))"
)
_MOST_READS = 5e9  # larger totals are cells per gram


@dataclass(frozen=True, eq=False)
class Profiles:
    """Every sample of one file, before the join to a sample sheet."""

    ids: pd.Index
    abundance: sparse.csr_array  # samples x features
    taxonomy: pd.DataFrame
    sheet: pd.DataFrame | None = None  # the sample data that the file carries, by ID
    kind: Literal["taxa", "pathways"] = "taxa"
    notes: tuple[str, ...] = ()
    remainders: int = 0  # the last features, which hold what a stack left above its lowest rank
    losses: tuple[Loss, ...] = ()
    omissions: tuple[Omission, ...] = ()

    @cached_property
    def is_counts(self) -> bool:
        values, totals = self.abundance.data, self.abundance.sum(axis=1)
        is_whole = values.max(initial=0) > 1 and np.array_equal(values, np.rint(values))
        are_reads = not is_closed(totals, tolerance=0.05) and np.median(totals) < _MOST_READS
        return bool(self.kind == "taxa" and is_whole and are_reads)

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*notes, *self.notes))

    def with_sample_data(self, more: pd.DataFrame | None) -> Self:
        """`more` is indexed by sample ID. Its columns replace any of the same name."""
        if more is None:
            return self
        sheet = more.reindex(self.ids)
        if self.sheet is not None:
            sheet = sheet.join(self.sheet.drop(columns=sheet.columns, errors="ignore"))
        return replace(self, sheet=sheet)

    def table(self, samples: Samples, sources: tuple[Source, ...] = ()) -> Table:
        rows = self.ids.get_indexer(samples.sheet.index)
        if (rows < 0).any():
            absent = listing(samples.sheet.index[rows < 0])
            raise InputError(f"The abundance table has no samples named {absent}.")
        return Table(
            samples,
            self.abundance[rows],
            self.taxonomy,
            kind=self.kind,
            is_counts=self.is_counts,
            sources=sources,
            notes=self.notes,
            remainders=self.remainders,
            omissions=self.omissions,
        )


def make_profiles(
    ids: Iterable[str],
    features: Iterable[str],
    abundance: sparse.sparray | np.ndarray,
    lineages: Sequence[Lineage] | None = None,
    *,
    name: str = "the abundance table",
    pathways: bool = False,
    header: str = "",
) -> Profiles:
    """Profiles from samples x features. Without `lineages`, the features' names may be theirs."""
    samples = pd.Index([str(each).strip() for each in ids], dtype=object)
    names = pd.Index([str(each).strip().replace("\xa0", " ") for each in features], dtype=object)
    limits.refuse_oversized(name, len(samples), len(names))
    if samples.empty or names.empty:
        raise InputError(f"There are no {'samples' if samples.empty else 'features'} in {name}.")
    values, notes = sparse.csr_array(abundance, dtype=np.float64), []
    if totals := [sample for sample in samples if TOTAL.fullmatch(sample)]:
        notes.append(f"Totals over the samples, left out: {listing(totals)}.")
        values, samples = values[np.flatnonzero(~samples.isin(totals))], samples.drop(totals)
    refuse_repeats(samples, "sample ID", name)
    if pathways := pathways or (lineages is None and _are_functions(names)):
        strata = names.str.contains("|", regex=False)
        if strata.any():
            notes.append(f"Rows that split a total by taxon, left out: {strata.sum():,}.")
        values, names, lineages = values[:, np.flatnonzero(~strata)], names[~strata], None
    is_placed = np.fromiter(map(bool, lineages) if lineages else map(is_lineage, names), bool)
    reasons = not_features(values, names, is_placed, "pathways" if pathways else "taxa")
    measured = np.flatnonzero(reasons[SAMPLE_DATA] & ~names.duplicated())
    sheet = pd.DataFrame(values[:, measured].toarray(), samples, names[measured])
    kept, omissions = count_omissions(values, names, reasons)
    if not kept.size:
        raise InputError(
            f"No feature is left in {name} without its unclassified and stratified rows. "
            "Give a table that holds the community's totals."
        )
    nameless = values[:, np.flatnonzero(reasons[UNCLASSIFIED])].sum(axis=1)
    if omissions:
        names, values = names[kept], values[:, kept]
        lineages = lineages and [lineages[place] for place in kept.tolist()]
    refuse_impossible(values, samples, names)  # before a subtraction can hide it
    refuse_transformed(values, name)
    if not (pathways or lineages):
        lineages = lineages_in(names, header)
        names = _variants(names, values) if names.has_duplicates else names
    refuse_repeats(names, "feature", name)
    profiles = (
        _one_rank(samples, names, values, lineages)
        if lineages
        else Profiles(samples, values, pd.DataFrame(index=names), kind="pathways")
    )
    # Only now are the sample's reads known, as a stack of ranks counts each once for every rank.
    share = mean_share(nameless, nameless + profiles.abundance.sum(axis=1))
    omissions = tuple(replace(o, share=share) if o.reason == UNCLASSIFIED else o for o in omissions)
    return replace(profiles, sheet=sheet, omissions=omissions).noting(*notes)


def _variants(names: pd.Index, values: sparse.csr_array) -> pd.Index:
    """OTUs that are named only by their lineage may share it, and are numbered. Clades may not."""
    distinct = np.flatnonzero(~names.duplicated())
    lineages = lineages_in(names[distinct])
    if max(map(len, lineages)) < 2 or unstack(values[:, distinct], lineages):
        return names
    earlier = names.to_series().groupby(level=0).cumcount()
    return pd.Index([f"{name} ({n + 1})" if n else name for name, n in earlier.items()])


def _one_rank(
    ids: pd.Index, features: pd.Index, abundance: sparse.csr_array, lineages: Sequence[Lineage]
) -> Profiles:
    # The ranks of Firmicutes|Clostridia are unknown, but its nesting is not.
    paths = (
        tuple((UNRANKED, step.strip()) for step in re.split("[;|]", name)) for name in features
    )
    stack = unstack(abundance, lineages if any(lineages) else list(paths))
    if stack is None:
        taxonomy = taxonomy_of(lineages, features)
        # Names of mixed ranks without their parents cannot be added up to any one rank.
        is_mixed = len(taxonomy.columns) > 1 and max(map(len, lineages)) == 1
        return Profiles(ids, abundance, taxonomy.iloc[:, :0] if is_mixed else taxonomy)
    names = features[stack.lowest].append(features[stack.remainders] + "|unclassified")
    kept = [lineages[place] for place in (*stack.lowest, *stack.remainders)]
    note = "The table stacks several ranks. Only the lowest was kept"
    if remainders := len(stack.remainders):
        note += f", and what {remainders:,} higher taxa hold beyond it, as unclassified"
    taxonomy = taxonomy_of(kept, names)
    return Profiles(ids, stack.abundance, taxonomy, notes=(f"{note}.",), remainders=remainders)


def _are_functions(names: pd.Index) -> bool:
    """By their names, or as HUMAnN's rows: a function's total, and below it each taxon's share."""
    some = names[:1000]
    if sum(is_lineage(name) or looks_like_taxon(name) for name in some) > len(some) / 2:
        return False
    totals = {name.split("|")[0] for name in some if _STRATUM.search(name)}
    known = sum(bool(_FUNCTION.match(name)) for name in some)
    return known > len(some) / 4 or bool(names.isin([*totals, "UNINTEGRATED", "UNGROUPED"]).any())
