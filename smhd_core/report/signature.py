"""What the cache knows a report's slow parts by, so that a new title repeats none of them."""

import json
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import version

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import installed_sections
from smhd_core.report.rendering.markup import BOOK
from smhd_core.software import fingerprint
from smhd_core.table import ROLES


def signature(analyses: Iterable[Analysis], *more: object) -> str:
    """A digest of the data, settings and numbers of analyses, and of what draws them."""
    drawing = [(BOOK / "blocks.html").read_text("utf-8"), *map(version, ("matplotlib", "seaborn"))]
    packages = {type(each).__module__.partition(".")[0] for each in installed_sections()}
    facts = [drawing, sorted(map(fingerprint, packages)), list(map(_facts, analyses)), more]
    return sha256(json.dumps(facts, default=repr).encode()).hexdigest()


def _facts(analysis: Analysis) -> list[object]:
    table = analysis.cohort.table
    samples = table.samples
    return [
        analysis.settings.model_dump(mode="json"),
        analysis.seed,
        analysis.to_dict(),
        [table.sources, table.notes, table.kind, samples.sources, samples.units, samples.columns],
        [*(getattr(samples, role) for role in ROLES), samples.description],
        [samples.citation, analysis.cohort.taxa.taxonomy.to_numpy().tolist()],
    ]
