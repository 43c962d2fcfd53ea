"""What a taxon's name looks like, and which names stand for one taxon. In doubt, they differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

# The same organism under a new name. A genus that was split is no renaming, and is not listed.
RENAMED = {
    "Bacteroides coprocola": "Phocaeicola coprocola",
    "Bacteroides coprophilus": "Phocaeicola coprophilus",
    "Bacteroides dorei": "Phocaeicola dorei",
    "Bacteroides massiliensis": "Phocaeicola massiliensis",
    "Bacteroides plebeius": "Phocaeicola plebeius",
    "Bacteroides vulgatus": "Phocaeicola vulgatus",
    "Eubacterium biforme": "Holdemanella biformis",
    "Eubacterium eligens": "Lachnospira eligens",
    "Eubacterium hallii": "Anaerobutyricum hallii",
    "Eubacterium rectale": "Agathobacter rectalis",
    "Lactobacillus plantarum": "Lactiplantibacillus plantarum",
    "Peptoclostridium difficile": "Clostridioides difficile",
    "Prevotella copri": "Segatella copri",
    "Propionibacterium acnes": "Cutibacterium acnes",
    "Ruminococcus gnavus": "Mediterraneibacter gnavus",
    "Ruminococcus obeum": "Blautia obeum",
    "Bacteroidetes": "Bacteroidota",
    "Firmicutes": "Bacillota",
    "Proteobacteria": "Pseudomonadota",
}

# As `spelling_key` writes them: four kingdoms, then the groups that lineages without those name.
ANIMALS_AND_PLANTS = (
    *("metazoa", "animalia", "viridiplantae", "plantae"),
    *("chordata", "vertebrata", "mammalia", "arthropoda", "streptophyta", "embryophyta"),
    "phragmoplastophyta",
)

_FEATURE_ID = re.compile(
    r"(?i:(z?otu|asv|sv|denovo|taxon|taxa|feature|species|genus)[ _.-]?)?\d+|[0-9a-f]{32}"
    r"|[ACGTNacgtn]{40,}|([a-z]|D_\d+)__.*"
)
_LATIN = re.compile(
    r"\[?(Candidatus)?[A-Z][a-z]+(ae|[aiox]|[aeiu]s|rys|um|on|[ae]ns|oc|ece|ile|tor|(act|ist|if|ig)er)"
    r"\]?([ _.|;/-].*)?|([A-Z]|Ca)\. ?[A-Za-z]{3,}|GGB\d+.*|[A-Za-z]+[ _]sp(\b|_).*"
    r"|.*(bacterium|archaeon|phage|virus|plasma\b|symbiont|metagenome|uncultured|[ _]clade).*"
    r"|unclassified[ _].+|Family_?[IVX]+"
)
_PREFIX = re.compile(r"^\s*([a-z]|d_\d+)__")
_SERIAL = re.compile(r"(z?otu|asv|sv|denovo|seq|feature|taxon|species|sp|pathway)?[ .-]?\d+")
_PLACEHOLDER = re.compile(
    r"(\b(unclassified|uncultured|unidentified|unassigned|unknown|other|incertae|sedis|human|gut"
    r"|metagenome|organism|bacterium|family|genus|species|sp)\b\.? ?)+"
)


def is_feature_id(name: str) -> bool:
    """Whether a name can only be a feature's: numbered, a sequence or with a rank's prefix."""
    return bool(_FEATURE_ID.fullmatch(name))


def looks_like_taxon(name: str) -> bool:
    """Whether a name is Latin in form. So is Asthma, so it is a hint and no proof."""
    return bool(_LATIN.fullmatch(_PREFIX.sub("", name)))


def spelling_key(name: str) -> str:
    """A name without its rank's prefix, case and underscores."""
    words = _PREFIX.sub("", name.casefold()).replace("_", " ").split()
    # [Ruminococcus] gnavus is Ruminococcus gnavus, but [Ruminococcus] is a genus apart.
    if len(words) > 1 and not words[1].startswith("("):
        words[0] = words[0].strip("[]")
    return " ".join(words)


def taxon_key(name: str, synonyms: Mapping[str, str] | None = None) -> str:
    """Names with the same key stand for the same taxon."""
    key = spelling_key(name)
    return _classes(tuple((synonyms or {}).items())).get(key, key)


def is_local(name: str) -> bool:
    """Whether a name means something only in its own table, as "OTU 1" and "uncultured" do."""
    key = spelling_key(name)
    return bool(_SERIAL.fullmatch(key) or _PLACEHOLDER.fullmatch(key))


def match_names(
    asked: Sequence[str], names: Iterable[str], synonyms: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Each asked name's one counterpart among `names`, where it has one. No two share theirs.

    An equal name comes before an equal spelling, and that before a synonym.
    """
    matched: dict[str, str] = {}
    wanted, free = list(dict.fromkeys(asked)), list(names)
    for key in (str, spelling_key, lambda name: taxon_key(name, synonyms)):
        offered, claims = defaultdict(list), Counter(map(key, wanted))
        for name in free:
            offered[key(name)].append(name)
        for name in wanted:
            if claims[key(name)] == len(offered[key(name)]) == 1:
                matched[name] = offered[key(name)][0]
        taken = set(matched.values())
        wanted = [name for name in wanted if name not in matched]
        free = [name for name in free if name not in taken]
        if not wanted:
            break
    return {name: matched[name] for name in asked if name in matched}


@lru_cache(maxsize=32)
def _classes(synonyms: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Every name that has a synonym, with the one that stands for all of them."""
    standing: dict[str, str] = {}
    for pair in (*RENAMED.items(), *synonyms):
        old, new = (standing.setdefault(key, key) for key in map(spelling_key, pair))
        standing = {key: new if name == old else name for key, name in standing.items()}
    return standing
