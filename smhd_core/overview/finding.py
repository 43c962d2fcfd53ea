"""A comparison's result in words, as the first page and the top of its own page give it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import sections_of
from smhd_core.content.blocks import Block, Bullets, Paragraph
from smhd_core.content.wording import series
from smhd_core.overview.consensus import dependent_pairs, families, singles, views
from smhd_core.sections.borrowed import prose as borrowed_prose
from smhd_core.sections.decomposition import prose

if TYPE_CHECKING:
    from smhd_core.figures.plot import Plot

_MOST_PAIRS_NAMED = 2


def study_cautions(analyses: Sequence[Analysis]) -> tuple[str, ...]:
    """Whatever should temper a reading of several comparisons together."""
    if len(analyses) < 2:
        return ()
    found, alone = [], len(singles(analyses))
    if alone == len(analyses):
        found.append(
            f"Each of the {len(analyses):,} comparisons has its own intervals and false discovery "
            "rate, with no correction for their number."
        )
    elif alone + len(families(analyses)) > 1:
        found.append("A correction covers the comparisons under its own heading, and no others.")
    if len(views(analyses)) > 1:
        found.append(
            "Taxa and pathways are two views of a microbiome. In the same people, their parts of "
            "a gap overlap: they cannot be added, and neither replicates the other."
        )
    if pairs := dependent_pairs(analyses):
        who = (
            series(f"{first} with {second}" for first, second, _ in pairs)
            if len(pairs) <= _MOST_PAIRS_NAMED
            else f"{len(pairs):,} pairs of them"
        )
        found.append(f"Some comparisons share subjects ({who}): their agreement is no replication.")
    return tuple(found)


def answer(analysis: Analysis) -> list[Block]:
    """The result in words, with whatever should temper it."""
    return [Paragraph(prose.headline(analysis), is_finding=True), *qualifications(analysis)]


def finding(analysis: Analysis, *, named: bool) -> Paragraph:
    """The result, for a page on which its cautions come further down."""
    words, cautions = prose.headline(analysis), len(prose.cautions(analysis))
    if borrowed := analysis.sections.get("borrowed"):
        words += f" {borrowed_prose.estimate(analysis, borrowed.result)}"
        cautions += len(borrowed_prose.cautions(analysis, borrowed.result))
    if cautions:
        words += f" See its {f'{cautions} cautions' if cautions > 1 else 'caution'} below."
    return Paragraph(words, is_finding=True, lead=analysis.settings.name if named else "")


def qualifications(analysis: Analysis) -> list[Block]:
    latin = tuple(label.text for label in prose.mediator_labels(analysis) if label.italic)
    blocks: list[Block] = [Paragraph(text, italic=latin) for text in summaries(analysis)]
    if cautions := prose.cautions(analysis):
        blocks.append(Bullets(cautions, warning="Read with care"))
    return blocks


def summaries(analysis: Analysis) -> list[str]:
    """Each section's sentence."""
    return [text for section in sections_of(analysis) if (text := section.summary(analysis))]


def opening(analysis: Analysis) -> list["Block | Plot"]:
    """The top of a comparison's own page."""
    from smhd_core.sections.decomposition.measure_figures import diagram

    uncorrected = Paragraph(
        "From here on, the intervals and tests are this comparison's own, with no correction "
        "for the others."
    )
    is_corrected = analysis.settings.family_size > 1
    return [*answer(analysis), *([uncorrected] if is_corrected else []), diagram(analysis)]
