"""The ranks of a lineage that has no prefixes.

Databases differ in depth, so a name's place proves nothing. Some names show their rank: a domain,
the endings that the codes of nomenclature prescribe, and a species that repeats its genus. The
others are counted from those.
"""

import re
from collections.abc import Iterable, Sequence

from smhd_core.errors import InputError
from smhd_core.study.cohort import RANKS

UNRANKED = "clade"
DOMAINS = frozenset({"bacteria", "archaea", "eukaryota", "eukarya", "fungi", "viruses"})
_KINGDOM, _PHYLUM, _, _ORDER, _FAMILY, _GENUS, _SPECIES = range(len(RANKS))
_ENDINGS = {_PHYLUM: "ota", _ORDER: "ales", _FAMILY: "aceae|idae"}
# Suborders, subfamilies, tribes, subphyla, NCBI's kingdoms of prokaryotes, and its clades.
_BETWEEN_RANKS = re.compile(
    r"[A-Z][a-z]+(ineae|inae|(?<!ac)eae|mycotina|ati)|[A-Za-z/]+ group"
    r"|[A-Z][a-z]+ [a-z]+ (group|subgroup|complex)"
)


def infer_ranks(names: Sequence[str], top: str | None = None, last: str | None = None) -> list[str]:
    """Each name's rank. `top` and `last` are those of the first and last names, if known.

    Examples
    --------
    >>> infer_ranks(["Bacteroidia", "Bacteroidales", "Rikenellaceae", "Alistipes"])
    ['class', 'order', 'family', 'genus']
    >>> infer_ranks(["Bacteria", "FCB group", "Bacteroidota", "Bacteroidia"])
    ['kingdom', 'clade', 'phylum', 'class']
    """
    places = [
        place
        for place, (name, below) in enumerate(zip(names, [*names[1:], ""], strict=False))
        if not (
            _BETWEEN_RANKS.fullmatch(name) or (name.endswith("idae") and below.endswith("ales"))
        )
        or (last and place == len(names) - 1)
    ]
    known = _shown([names[place] for place in places], top, last)
    depths = dict(known)
    anchors = sorted(known.items())
    for (above, higher), (below, lower) in zip([(-1, -1), *anchors], anchors, strict=False):
        # Counted up from the name below. With too few names, nothing says which rank is skipped.
        if below - above >= lower - higher or (above < 0 and lower <= _ORDER):
            first = max(above + 1, below - (lower - higher) + 1)
            depths |= {step: lower - (below - step) for step in range(first, below)}
    if anchors:
        lowest, depth = anchors[-1]
        depths |= {step: depth + step - lowest for step in range(lowest, len(places))}
    ranks = {places[step]: (*RANKS, "t")[min(depth, len(RANKS))] for step, depth in depths.items()}
    return [ranks.get(place, UNRANKED) for place in range(len(names))]


def refuse_doubtful_ranks(lineages: Iterable[Sequence[tuple[str, str]]]) -> None:
    """Counting goes wrong where ranks are skipped or added. Then the names' forms disagree."""
    steps = {step for lineage in lineages for step in lineage}
    for rank, form in {"family": r".*(aceae|idae)", "species": r".*[^a-z].*"}.items():
        names = sorted(name for at, name in steps if at == rank and re.match("[A-Z][a-z]", name))
        odd = [name for name in names if not re.fullmatch(f".{form}", name)]
        if len(odd) > max(2, 0.8 * len(names)):
            raise InputError(
                f"The lineages' ranks are in doubt: by its place, {odd[0]!r} would be a {rank}.",
                "Give the names prefixes, such as f__ and g__, or a column for each rank.",
            )


def _shown(names: Sequence[str], top: str | None, last: str | None) -> dict[int, int]:
    """The depths of the names that show theirs, by place. SILVA repeats a name at lower ranks."""
    known: dict[int, int] = {}
    if names and (top or names[0].lower() in DOMAINS):
        known[0] = RANKS.index(top) if top else _KINGDOM
    for place, name in enumerate(names):
        lowest = max(known.values(), default=-1)
        for depth, ending in _ENDINGS.items():
            if (
                place not in known
                and depth > lowest
                and re.fullmatch(rf"[A-Z][A-Za-z-]+({ending})", name)
            ):
                known[place] = depth
        genus = re.match(r"([A-Z][a-z]+)[ _](?!unclassified|incertae|ge$)[a-z]", name)
        if genus and lowest < _GENUS and genus[1] in names[max(known, default=-1) + 1 : place]:
            above = max(step for step in range(place) if names[step] == genus[1])
            known |= {above: _GENUS, place: _SPECIES}
    if last and names:
        depth = RANKS.index(last)
        known = {place: each for place, each in known.items() if each < depth}
        known[len(names) - 1] = depth
    return known
