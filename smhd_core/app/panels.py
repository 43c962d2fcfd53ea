"""The panels' content. Results are the report's own sections, so the two cannot drift apart."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from htmltools import HTML, TagList, tags

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import installed_sections
from smhd_core.columns.reading import read_covariate, reading_of
from smhd_core.content.blocks import Block, Bullets, Heading, Paragraph, Picture, attachments, table
from smhd_core.datasets.inspection import Inspection, loss_in_words
from smhd_core.errors import InputError
from smhd_core.figures.palette import group_colours
from smhd_core.figures.plot import Plot
from smhd_core.overview.consensus import families, singles
from smhd_core.overview.families import family_section
from smhd_core.overview.finding import opening, study_cautions
from smhd_core.overview.gap_figures import overview
from smhd_core.overview.pool_figures import pooled_forest
from smhd_core.overview.pools import pool_section, replications
from smhd_core.overview.tables import summary_table
from smhd_core.report.rendering.display import picture
from smhd_core.report.rendering.markup import as_html, data_address, locate
from smhd_core.sections.cohort.prose import simulation_notice
from smhd_core.study.schema import Study
from smhd_core.synthesis.pooling import pool_analyses
from smhd_core.table import Samples

# By section. Any other goes to "disparity".
_PANELS = {"cohort": "cohort", "community": "association", "robustness": "robustness"}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 12


def panel(name: str, analysis: Analysis) -> str:
    palette = group_colours([analysis.cohort])
    notice = "" if name == "robustness" else simulation_notice([analysis])  # it lies below another
    blocks = opening(analysis) if name == "disparity" else []
    for section in installed_sections():
        if _PANELS.get(section.name, "disparity") == name and section.applies(analysis):
            blocks += section.page(analysis, palette)
    return _page(notice, blocks)


def of_several(study: Study, analyses: Sequence[Analysis]) -> str:
    """The comparisons side by side, with any correction for their number."""
    blocks: list[Block | Plot] = []
    if alone := singles(analyses):
        blocks += [Heading("Single comparisons", level=2), overview(alone), summary_table(alone)]
    for number, (name, members) in enumerate(families(analyses).items(), 1):
        left_out = [each for each in study.left_out if each.family == name]
        figure = _drawn(overview(members, f"family-{number}"))
        blocks += [Heading(f"Together: {name}", 2), *family_section(members, left_out, figure, {})]
    for number, (name, pool) in enumerate(pool_analyses(analyses).items(), 1):
        figure = _drawn(pooled_forest(pool, f"pool-{number}"))
        blocks += [Heading(f"Pooled: {name}", level=2), *pool_section(pool, figure)]
    blocks += [Paragraph(text, is_finding=True) for text in replications(analyses)]
    if cautions := study_cautions(analyses):
        blocks.append(Bullets(cautions, warning="Across comparisons"))
    return _page(simulation_notice(analyses), blocks)


def _page(notice: str | None, blocks: Iterable[Block | Plot]) -> str:
    banner = str(tags.p(notice, class_="banner")) if notice else ""
    return banner + "".join(_html(_drawn(x) if isinstance(x, Plot) else x) for x in blocks)


def _drawn(plot: Plot) -> Picture:
    """Without the PNG file, which is slow."""
    return picture(plot, formats=())


def what_was_read(found: Inspection, samples: Samples) -> str:
    facts = {
        "Source": found.file,
        "Format": found.adapter,
        **replace(found, suggestions=None).facts(),
    }
    listed = [(tags.dt(topic), tags.dd(fact)) for topic, fact in facts.items()]
    readings = (f"{name}: {_reading(samples, name)}" for name in found.readings)
    remarks = (*readings, *found.notes, *map(loss_in_words, found.losses), samples.citation)
    first = samples.sheet.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].astype(object).fillna("")
    preview = table(
        "samples",
        "The first rows and columns of the sample data.",
        ["Sample", *first.columns],
        [[str(cell) for cell in row] for row in first.itertuples()],
    )
    blocks: list[Block] = [Bullets(tuple(filter(None, remarks))), preview]
    shown = map(_html, blocks if len(first.columns) else blocks[:1])
    return str(TagList(tags.h2("What was read"), tags.dl(*listed), *map(HTML, shown)))


def _reading(samples: Samples, name: str) -> str:
    try:
        return f"{reading_of(samples, name, read_covariate(samples, name)).in_words()}."
    except InputError as error:
        return f"needs mending, if you use it. {error.cause}"


def _html(block: Block) -> str:
    files = attachments(block)
    return locate(as_html(block, downloads=False), lambda name: data_address(name, files[name]))
