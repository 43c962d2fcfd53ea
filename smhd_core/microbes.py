"""Which of a table's features are microbes. The others are left out, and counted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import pdtr

from smhd_core.errors import InputError, unknown
from smhd_core.table import Omission, Table
from smhd_core.taxon_names import (
    ANIMALS_AND_PLANTS,
    is_feature_id,
    looks_like_taxon,
    spelling_key,
    taxon_key,
)

Mask = NDArray[np.bool_]

TOTALS, SAMPLE_DATA, UNCLASSIFIED = "totals", "sample data", "unclassified"
TOTAL = re.compile(
    r"((grand|row|column)[ ._]?)?(totals?|sums?)([ ._]?(reads|counts?|abundance))?|mean|average"
    r"|(n|num|number)?[ ._]?reads|(read|sequencing)?[ ._]?depth|library[ ._]?size",
    re.I,
)
# For tables in which the taxa's own names, such as A and B, give nothing to compare with.
USUAL_SAMPLE_DATA = re.compile(
    r"(shannon|(inv(erse)?[ ._]?)?simpson|pielou|faith|chao1?|observed|richness|evenness)"
    r"([ ._]?(index|diversity|entropy|evenness|pd|otus|asvs|features|species))?"
    r"|(age|bmi|sex|gender|group|plate|batch|run|lane|visit|day|week|time[ ._]?point)([ ._]?id)?"
    r"|Unnamed: \d+|\.\.\.1|N[or]\.",
    re.I,
)
_NAMELESS = re.compile(
    r"([a-z]__)?((reads|mapped)[ _])?((un|not[ _])(classified|assigned|known|identified|mapped"
    r"|integrated|grouped)|others?|-1|no[ _](blast )?hits?|na|root|remainder)"
    r"([ _](reads|taxa|at \w+ level|\(.*\)))?([;|.]+([a-z]?__|other|na)?)*|cannot be assigned.*",
    re.I,
)
_HOST_GENERA = "homo|mus|rattus|sus|bos|canis|gallus|macaca|danio|zea|triticum|oryza|arabidopsis"
# Each is matched against the whole name of any rank, as `spelling_key` writes it.
_NOT_MICROBES = {
    "chloroplasts": re.compile(r"chloroplasts?( .*)?"),
    "mitochondria": re.compile(r"mitochondri(a|on)( .*)?"),
    "host, animal or plant reads": re.compile(
        "|".join(ANIMALS_AND_PLANTS) + r"|(human|host)( reads| dna)?"
        rf"|({_HOST_GENERA})(?!.*(virus|bacterium|plasma))( .*)?"
    ),
}
_HOST_AS_EPITHET = rf"\s*(s__)?({_HOST_GENERA})\s*(\(\d+\))?"  # in lower case, unlike a genus
# As variables are named, unlike a species or a code: Insulin, pack_years, or Fibre (g/day).
_VARIABLE = r"(?![A-Z][a-z]+ [a-z]+$)[A-Za-z]{2,}([ _.][A-Za-z]+)*( ?\(.+\))?"
# How odd a name is for a taxon: ASV12; Dorea; UCG-002, or Dorea among species; Insulin; stage.
_ID, _LIKE_A_TAXON, _DOUBTFUL, _WORD, _ALIEN = range(5)
_TOP_OF_SCALE = 10
_FEWEST_SAMPLES = 8  # whose numbers can show what a feature is


def only_microbes(table: Table, exclude: Sequence[str] = ()) -> Table:
    """The table without what is no microbe, and with each taxon under one spelling.

    Parameters
    ----------
    table
        As any adapter read it.
    exclude
        Further names to leave out: of features, or of taxa at any rank.

    Returns
    -------
    Table
        Its `omissions` count what was left out.

    Examples
    --------
    >>> from smhd_core.table import Samples
    >>> names = pd.DataFrame(index=["Blautia obeum", "Blautia_obeum", "Homo sapiens"])
    >>> reads = sparse.csr_array([[30.0, 10.0, 60.0]])
    >>> table = only_microbes(Table(Samples(pd.DataFrame(index=["a"])), reads, names))
    >>> table.to_frame().to_dict("index"), table.omissions[0].share
    ({'a': {'Blautia obeum': 40.0}}, 0.6)
    """
    values, taxonomy = table.abundance, table.taxonomy
    is_placed = (taxonomy != "").any(axis="columns").to_numpy()
    reasons = not_features(values, taxonomy.index, is_placed, table.kind)
    if is_placed.any():
        reasons[UNCLASSIFIED] |= ~is_placed
    keys = _keys(taxonomy)
    distinct = keys.unique()

    def named(wanted: Sequence[str]) -> Mask:
        return np.isin(np.arange(len(taxonomy)), keys.index[keys.isin(wanted)])

    if table.kind == "taxa":
        for reason, pattern in _NOT_MICROBES.items():
            reasons[reason] = named([key for key in distinct if pattern.fullmatch(key)])
    unwanted = set(map(taxon_key, exclude))
    excluded = [key for key in distinct if unwanted and taxon_key(key) in unwanted]
    for name in (name for name in exclude if taxon_key(name) not in map(taxon_key, excluded)):
        # A list may be shared by studies, and name what one lacks. A near miss is a slip, though.
        if get_close_matches(spelling_key(name), distinct, cutoff=0.9):
            known = {*taxonomy.to_numpy().ravel()} - {""} or taxonomy.index
            raise unknown("taxon to exclude named", name, sorted(known))
        table = replace(table, notes=(*table.notes, f"The table has no {name!r} to exclude."))
    reasons["excluded in the study file"] = named(excluded)

    kept, omissions = count_omissions(values, taxonomy.index, reasons)
    if not kept.size:
        raise InputError("No microbe is in the table.", " ".join(map(Omission.in_words, omissions)))
    if omissions:
        table = replace(
            table,
            abundance=values[:, kept],
            taxonomy=taxonomy.iloc[kept],
            remainders=int((kept >= len(taxonomy) - table.remainders).sum()),
            omissions=table.omissions + omissions,
        )
    return _one_spelling(table) if table.kind == "taxa" else table


def not_features(
    values: sparse.csr_array, names: pd.Index, is_placed: Mask, kind: str = "taxa"
) -> dict[str, Mask]:
    """The totals, the sample data and the nameless bins among features that have no lineage."""

    def matching(pattern: re.Pattern[str]) -> Mask:
        return ~is_placed & np.array([bool(pattern.fullmatch(str(x))) for x in names], dtype=bool)

    totals, data, bins = matching(TOTAL), matching(USUAL_SAMPLE_DATA), matching(_NAMELESS)
    if kind == "taxa" and not is_placed.all() and len(names) > 3:
        unexplained = ~(totals | data | bins)
        summing, measured = _strays(values, list(map(str, names)), is_placed, unexplained)
        for place in np.flatnonzero(measured):  # a host's reads are left out under their own name
            key = spelling_key(str(names[place]))
            data[place] = not any(pattern.fullmatch(key) for pattern in _NOT_MICROBES.values())
        totals |= summing
    return {TOTALS: totals, SAMPLE_DATA: data, UNCLASSIFIED: bins}


def count_omissions(
    values: sparse.csr_array, names: pd.Index, reasons: Mapping[str, Mask]
) -> tuple[NDArray[np.intp], tuple[Omission, ...]]:
    """The places of the features that stay, and the others, each under its first reason."""
    kept, omissions = np.ones(len(names), dtype=bool), []
    reads = np.flatnonzero(kept & ~reasons.get(TOTALS, ~kept) & ~reasons.get(SAMPLE_DATA, ~kept))
    for reason, concerned in reasons.items():
        if (places := np.flatnonzero(concerned & kept)).size:
            share = None
            if np.isin(places, reads).all():
                share = mean_share(values[:, places].sum(axis=1), values[:, reads].sum(axis=1))
            examples = sorted(
                re.split("[;|]", str(x).rstrip(";_ "))[-1][:40] for x in names[places]
            )[:3]
            omissions.append(Omission(reason, len(places), share, tuple(examples)))
        kept &= ~concerned
    return np.flatnonzero(kept), tuple(omissions)


def is_closed(totals: np.ndarray, tolerance: float = 0.01) -> bool:
    """Whether samples sum to 1 or to 100."""
    seen = totals[totals > 0]
    return any(np.allclose(seen, whole, rtol=tolerance) for whole in (1, 100)) and seen.size > 0


def is_level(totals: np.ndarray, tolerance: float = 0.01) -> bool:
    """Whether every sample has the same total, as shares and rarefied counts do."""
    seen = totals[np.isfinite(totals) & (totals > 0)]
    return seen.size > 1 and bool(np.allclose(seen, np.median(seen), rtol=tolerance))


def mean_share(some: NDArray, depth: NDArray) -> float:
    """Over the samples that have any reads."""
    return round(float((some[depth > 0] / depth[depth > 0]).sum() / max(1, (depth > 0).sum())), 6)


def _strays(
    values: sparse.csr_array, names: list[str], is_placed: Mask, among: Mask
) -> tuple[Mask, Mask]:
    """Totals and sample data, by how far their names and their numbers differ from the taxa's."""
    totals, data = np.zeros((2, len(names)), dtype=bool)
    if values.shape[0] < 4 or not among.any():
        return totals, data
    columns, everything = sparse.csc_array(values), values @ among.astype(float)
    largest = int(np.argmax(columns.sum(axis=0) * among))
    if not is_placed[largest] and everything.any():  # the exact sum of the rest, by any name
        totals[largest] = np.allclose(2 * columns[:, [largest]].toarray().T, everything, 1e-3, 0)
    oddness = np.where(among, _oddness(names, is_placed, among), -1)
    is_taxon = among & (oddness <= _LIKE_A_TAXON)
    are_parts = is_level(everything, 1e-3)
    if are_parts or is_taxon.sum() < 0.6 * among.sum() or values.shape[0] < _FEWEST_SAMPLES:
        return totals, data

    some = columns[:, np.flatnonzero(is_taxon)[:200]].data
    whole = np.mean(some % 1 == 0) if some.size else 0.5
    taxa, words = values @ is_taxon.astype(float), values @ (oddness >= _WORD).astype(float)
    # Reads that were estimated have fractions too, but they add up to more than shares do.
    are_counts, are_shares = whole > 0.8, whole < 0.2 and np.median(taxa) < 1000
    for place in np.flatnonzero((oddness >= _LIKE_A_TAXON) & ~totals):
        seen = columns.data[columns.indptr[place] : columns.indptr[place + 1]]
        if len(seen) < _FEWEST_SAMPLES / 2:
            continue
        # Fractions or a scale among counts, or whole numbers among shares, are no abundances.
        if (seen % 1 == 0).all():
            is_a_scale = are_counts and some.max() > _TOP_OF_SCALE and _is_a_scale(seen, len(taxa))
            data[place] = are_shares or is_a_scale
        else:
            data[place] = are_counts and np.mean(seen % 1 > 0) > 0.5 and len(set(seen % 1)) > 3
        if oddness[place] == _LIKE_A_TAXON:
            continue
        column = columns[:, [place]].toarray().ravel()
        rest = (taxa, everything - column, everything - words * (oddness[place] >= _WORD))
        totals[place] = (column >= 0.999 * taxa).all() and not looks_like_taxon(names[place])
        data[place] |= (
            any(is_closed(each, 1e-3) for each in rest)
            or column.std() / 0.35 < column.mean() < taxa.mean()  # too steady for a minor taxon
            or (oddness[place] == _WORD and (len(seen) > len(column) / 2 or (seen == 1).all()))
            or oddness[place] == _ALIEN
        )
    return totals, data & ~totals


def _is_a_scale(seen: NDArray, samples: int) -> bool:
    """Whether values such as 0 and 1, or 1 to 4, keep to a narrower range than counting allows."""
    mean, low, high = seen.sum() / samples, seen.min() * (len(seen) == samples), seen.max()
    within = pdtr(high, mean) - (pdtr(low - 1, mean) if low else 0)
    return bool(low < high <= _TOP_OF_SCALE and within**samples < 0.01)


def _oddness(names: list[str], is_placed: Mask, among: Mask) -> NDArray[np.int_]:
    """How unlike the table's taxa each name is. The odder, the less its numbers need to show."""
    is_id = is_placed | [is_feature_id(name) for name in names]
    is_latin = np.array([looks_like_taxon(name) for name in names]) & ~is_id
    is_single, is_word, is_lower = (
        np.array([bool(re.fullmatch(pattern, name)) for name in names])
        for pattern in (r"[^\W_]+", _VARIABLE, r"[a-z].*")
    )
    is_word &= ~np.array([looks_like_taxon(name.capitalize()) for name in names])
    # Among species or OTUs, Diabetes is odd although it sounds Latin.
    stands_out = is_single & ((among & (is_id | is_latin & ~is_single)).sum() >= 0.6 * among.sum())
    return np.select(
        [is_id, is_latin & ~stands_out, is_latin | ~is_word, ~is_lower],
        [_ID, _LIKE_A_TAXON, _DOUBTFUL, _WORD],
        _ALIEN,
    )


def _keys(taxonomy: pd.DataFrame) -> pd.Series:
    """Every name that a feature goes by, indexed by the feature's place."""
    features = pd.Series(taxonomy.index.map(str), dtype=object)
    steps = pd.Series([re.split("[;|]", name) for name in features], dtype=object).explode()
    if "species" in taxonomy:  # which has the binomial: alone, the epithet canis would be a dog
        steps = steps[~steps.str.fullmatch(_HOST_AS_EPITHET)]
    ranks = (pd.Series(names.to_numpy(), dtype=object) for _, names in taxonomy.items())
    names = pd.concat([features, steps, *ranks])
    return names.map({name: spelling_key(name) for name in names.unique()})


def _one_spelling(table: Table) -> Table:
    """Lineages are respelt, and so summed with their rank. Plain names are summed here."""
    taxonomy = table.taxonomy
    ranks = {rank: _respelt(names, rank) for rank, names in taxonomy.items()}
    features = taxonomy.index.to_series()
    names = features if ranks else _respelt(features, None)
    before, after = (taxonomy, pd.DataFrame(ranks)) if ranks else (features, names)
    if not (changed := sorted(set(before.to_numpy()[before.to_numpy() != after.to_numpy()]))):
        return table
    note = f"Names read as another spelling of one taxon: {len(changed):,}, such as {changed[0]!r}."
    table = replace(table, notes=(*table.notes, note))
    if ranks:
        return replace(table, taxonomy=after)
    taxon, merged = pd.factorize(names)
    members = sparse.csr_array((np.ones(len(taxon)), (np.arange(len(taxon)), taxon)))
    return replace(table, abundance=table.abundance @ members, taxonomy=pd.DataFrame(index=merged))


def _respelt(names: pd.Series, rank: object) -> pd.Series:
    """Each name as the best formed of the table's spellings of it, whatever their order."""
    first: dict[str, str] = {}
    spellings = {}
    for name in sorted(names.unique(), key=lambda x: (not looks_like_taxon(x), len(x), x)):
        # A renamed species has another genus, so in a lineage it would still stand apart. And a
        # prefix may be all that tells the class c__Actinobacteria from the phylum.
        key = (spelling_key if rank == "species" else taxon_key)(re.sub("[./'\"-]", " ", name))
        is_comparable = looks_like_taxon(key.capitalize()) and not re.match("[kdpcof]__", name)
        spellings[name] = (
            first.setdefault(re.sub(r" (?!\d)", "", key), name) if is_comparable else name
        )
    return names.map(spellings)
