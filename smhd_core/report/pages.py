"""The pages about the whole study. Their fixed words are in book/."""

from collections.abc import Sequence
from functools import partial
from inspect import getfile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import installed_sections, load_section
from smhd_core.cache import Ignored, remember
from smhd_core.content.blocks import (
    Block,
    Bullets,
    Cell,
    DataTable,
    Paragraph,
    Picture,
    Rows,
    folded_if_long,
    table,
)
from smhd_core.content.wording import series
from smhd_core.mediation.outcomes import Outcome
from smhd_core.overview import methods, tables
from smhd_core.overview import pools as pooling
from smhd_core.overview.consensus import families, features_of, singles
from smhd_core.overview.families import family_section
from smhd_core.overview.finding import answer, finding, qualifications, study_cautions
from smhd_core.report.provenance.manifest import Manifest
from smhd_core.report.rendering.display import picture
from smhd_core.report.rendering.markup import BOOK, fill_page
from smhd_core.report.rendering.outline import Outline
from smhd_core.report.signature import signature
from smhd_core.sections.cohort import methods as cohort_methods
from smhd_core.sections.decomposition import methods as decomposition_methods
from smhd_core.study.schema import Study
from smhd_core.synthesis.pooling import Pool, pool_analyses

SYNTHESES = ("across", "taxonomy")  # a study has at most one of them
_MOST_ABOVE_THE_FIGURE = 3  # findings, on the first page


class StudyBlocks(NamedTuple):
    """What the pages about the whole study hold, for a manuscript."""

    methods: str  # Markdown
    references: list[str]
    results: list[tuple[str, list[Block]]]  # each under its heading
    tables: list[DataTable]


def write_pages(
    study: Study,
    analyses: Sequence[Analysis],
    manifest: Manifest,
    outline: Outline,
    source: Path,
    site: Path,
) -> StudyBlocks:
    pictures = remember(_draw, signature(analyses), Ignored(analyses), manifest.docx)
    links = {name: f"{page}.html" for name, page in outline.comparisons.items()}
    cautions = study_cautions(analyses)
    one, many = features_of(analyses)
    alone, pools = singles(analyses), pool_analyses(analyses)
    are_few = len(alone) <= _MOST_ABOVE_THE_FIGURE
    sections = installed_sections()
    models = sections.index(load_section("decomposition"))
    common = {
        "study": study,
        "analyses": analyses,
        "manifest": manifest,
        "outline": outline,
        "pictures": pictures,
        "pools": pools,
        "taxon": one,
        "taxa": many,
        "series": partial(series, most=1000),
    }
    pages: dict[str, dict[str, Any]] = {
        "index": {
            "replications": [
                Paragraph(text, is_finding=True) for text in pooling.replications(analyses)
            ],
            "findings": [finding(each, named=len(analyses) > 1) for each in alone if are_few],
            "answers": {
                each.settings.name: (qualifications if are_few else answer)(each) for each in alone
            },
            "summary": tables.summary_table(alone, links) if alone else None,
            "together": _together(study, analyses, pools, pictures, links),
            "cautions": Bullets(cautions, warning="Across comparisons") if cautions else None,
        },
        "methods": {
            "said": partial(methods.said_of, analyses),
            "of": methods,
            "cohort": cohort_methods,
            "decomposition": decomposition_methods,
            "outcomes": dict.fromkeys(_folder(each.cohort.outcome) for each in analyses),
            "earlier_sections": methods.section_methods(analyses, sections[:models]),
            "later_sections": methods.section_methods(analyses, sections[models:]),
            "references": methods.references(analyses),
        },
        "checklists": _checklists(analyses, outline),
        "provenance": {
            "inputs": _inputs(manifest),
            "packages": _packages(manifest),
        },
    }
    if len(analyses) > 1:
        pages["across"] = {
            "shared": tables.shared_table(analyses),
            "consensus": tables.consensus_table(analyses),
            "pooled": {
                name: pooling.pooled_taxa_table(pool, f"pool-{number}")
                for number, (name, pool) in enumerate(pools.items(), 1)
            },
        }
    elif "tree" in pictures:
        pages["taxonomy"] = {}
    for page, values in pages.items():
        (source / f"{page}.md").write_text(fill_page(page, site, **common, **values), "utf-8")
    text = fill_page("methods", site, **common, **pages["methods"], text_alone=True)
    return _for_a_manuscript(text, pages, pictures)


def _for_a_manuscript(
    text: str, pages: dict[str, dict[str, Any]], pictures: dict[str, Picture]
) -> StudyBlocks:
    first, across = pages["index"], pages.get("across", {})
    side_by_side = [pictures["overview"], first["summary"]] if len(first["answers"]) > 1 else []
    results = [
        *first["together"],
        ("Replication", first["replications"]),
        ("The study as a whole", list(filter(None, [first["cautions"], *side_by_side]))),
    ]
    blocks = [
        first["summary"],
        *(block for _, blocks in first["together"] for block in blocks),
        *(across.get("shared"), across.get("consensus"), *across.get("pooled", {}).values()),
    ]
    return StudyBlocks(
        methods=text,
        references=pages["methods"]["references"],
        results=[(heading, blocks) for heading, blocks in results if blocks],
        tables=[block for block in blocks if isinstance(block, DataTable)],
    )


def _together(
    study: Study,
    analyses: Sequence[Analysis],
    pools: dict[str, Pool],
    pictures: dict[str, Picture],
    links: dict[str, str],
) -> list[tuple[str, list[Block]]]:
    """The first page's sections on several comparisons, each under its heading."""
    sections = []
    for number, (name, members) in enumerate(families(analyses).items(), 1):
        left_out = [each for each in study.left_out if each.family == name]
        figure = pictures[f"family-{number}"]
        sections.append((name, family_section(members, left_out, figure, links)))
    for number, (name, pool) in enumerate(pools.items(), 1):
        sections.append((f"Pooled: {name}", pooling.pool_section(pool, pictures[f"pool-{number}"])))
    return sections


def _draw(
    known_by: str, analyses: Ignored[Sequence[Analysis]], with_pdf: bool
) -> dict[str, Picture]:
    from smhd_core.overview.gallery import study_plots

    formats = ["png", *(["pdf"] if with_pdf else [])]
    return {name: picture(plot, formats) for name, plot in study_plots(analyses.value).items()}


def _folder(outcome: Outcome) -> str:
    return Path(getfile(outcome.module("estimation"))).parent.name


def _checklists(analyses: Sequence[Analysis], outline: Outline) -> dict[str, DataTable]:
    having = {
        None: analyses,
        "groups": [each for each in analyses if not each.cohort.per],
        "robustness": [each for each in analyses if each.robustness],
    }

    def row(item: dict[str, str]) -> list[Cell | str]:
        if "in" not in item or not having[item.get("needs")]:
            return [item["item"], "Not covered", item.get("left", "All of it")]
        return [item["item"], place(item), item.get("left", "Nothing")]

    def place(item: dict[str, str]) -> Cell:
        first = outline.comparisons[having[item.get("needs")][0].settings.name]
        page, _, section = item["in"].partition("#")
        name = {"index": "Summary", "comparison": "Each comparison"}.get(page, page.capitalize())
        address = f"{first if page == 'comparison' else page}.html"
        if not section:
            return Cell(name, link=address)
        anchor = section.lower().replace(" ", "-")
        return Cell(f"{name}: {section.lower()}", link=f"{address}#{anchor}")

    return {
        name.lower(): table(
            name.lower(),
            f"{name}: what this report covers, and what is left to the authors.",
            ["Item", "In this report", "Left to the authors"],
            list(map(row, items)),
        )
        for name, items in yaml.safe_load((BOOK / "checklists.yaml").read_text("utf-8")).items()
    }


def _inputs(manifest: Manifest) -> DataTable | None:
    rows: Rows = [
        [name, each.name, each.sha256]
        for name, dataset in manifest.datasets.items()
        for each in dataset.inputs
    ]
    rows += [["Lent summaries", each.name, each.sha256] for each in manifest.lent]
    caption = "The files that were read, with their checksums."
    whole = table("inputs", caption, ["Dataset", "File", "SHA-256"], rows)
    return folded_if_long(whole) if rows else None


def _packages(manifest: Manifest) -> DataTable:
    software = manifest.software
    numerical = ("numba", "numpy", "pandas", "scipy", "statsmodels")
    versions = {
        "smhd": software.version,
        "smhd's source (SHA-256)": software.source_sha256,
        "smhd's commit": software.commit,
        "Python": f"{software.python} on {software.platform}",
        **{name: software.packages.get(name) for name in numerical},
    }
    rows: Rows = [[name, version] for name, version in versions.items() if version]
    return table("software", "The software behind the numbers.", ["Software", "Version"], rows)
