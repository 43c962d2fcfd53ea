"""The panels' content. Results are the report's own sections, so the two cannot drift apart."""

from dataclasses import replace

from htmltools import HTML, TagList, tags

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import installed_sections
from smhd_core.content.blocks import Block, Bullets, Picture, attachments, table
from smhd_core.datasets.inspection import Inspection, loss_in_words
from smhd_core.figures.palette import group_colours
from smhd_core.figures.plot import Plot, render
from smhd_core.overview.finding import opening
from smhd_core.report.rendering.markup import as_html, data_address, locate
from smhd_core.sections.cohort.prose import simulation_notice
from smhd_core.table import Samples

# By section. Any other goes to "disparity".
_PANELS = {"cohort": "cohort", "community": "association", "robustness": "robustness"}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 12


def panel(name: str, analysis: Analysis) -> str:
    palette = group_colours([analysis.cohort])
    notice = name != "robustness" and simulation_notice([analysis])  # which lies below another
    blocks = opening(analysis) if name == "disparity" else []
    for section in installed_sections():
        if _PANELS.get(section.name, "disparity") == name and section.applies(analysis):
            blocks += section.page(analysis, palette)
    banner = str(tags.p(notice, class_="banner")) if notice else ""
    return banner + "".join(_html(_drawn(block)) for block in blocks)


def _drawn(block: Block | Plot) -> Block:
    """Without the PNG file, which is slow."""
    if isinstance(block, Plot):
        return Picture(block.name, block.caption, block.alt, render(block, "svg"), b"")
    return block


def what_was_read(found: Inspection, samples: Samples) -> str:
    facts = {
        "Source": found.file,
        "Adapter": found.adapter,
        **replace(found, suggestions=None).facts(),
    }
    listed = [(tags.dt(topic), tags.dd(fact)) for topic, fact in facts.items()]
    readings = (f"{name}: {how}" for name, how in found.readings.items())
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


def _html(block: Block) -> str:
    files = attachments(block)
    return locate(as_html(block, downloads=False), lambda name: data_address(name, files[name]))
