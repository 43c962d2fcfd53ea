"""The same taxon in several comparisons."""

from collections import Counter
from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.mediation.result import TaxonPart
from smhd_core.taxon_names import is_local, spelling_key, taxon_key


def align(analyses: Sequence[Analysis]) -> list[dict[str, TaxonPart]]:
    """For every taxon that was tested, its part in each comparison that tested it."""
    synonyms = {old: new for each in analyses for old, new in each.settings.taxa.synonyms.items()}
    # Names that any one table keeps apart are different taxa, whatever the synonyms say.
    split_by_name = _recurring([[taxon_key(n, synonyms) for n in _names(a)] for a in analyses])
    split_by_spelling = _recurring([list(map(spelling_key, _names(each))) for each in analyses])
    aligned: dict[tuple[str, str, str], dict[str, TaxonPart]] = {}
    for analysis in analyses:
        settings, kind = analysis.settings, analysis.cohort.table.kind
        for part in _tested(analysis):
            key = taxon_key(part.taxon, synonyms)
            scope = settings.dataset if is_local(key) else ""
            if key in split_by_name:
                key = spelling_key(part.taxon)
                key = part.taxon if key in split_by_spelling else key
            aligned.setdefault((kind, scope, key), {})[settings.name] = part
    return list(aligned.values())


def _tested(analysis: Analysis) -> list[TaxonPart]:
    """The pool of other taxa holds different ones in each comparison."""
    return [part for part in analysis.decomposition.calibrated.taxa if part.kind != "other"]


def _names(analysis: Analysis) -> list[str]:
    return [part.taxon for part in _tested(analysis)]


def _recurring(tables: list[list[str]]) -> set[str]:
    return {key for keys in tables for key, uses in Counter(keys).items() if uses > 1}
