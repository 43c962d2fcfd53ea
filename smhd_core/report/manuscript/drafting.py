"""Which of a report's blocks make its manuscript, and in what order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import Block, Bullets, DataTable, Heading, Paragraph, Picture
from smhd_core.content.wording import series
from smhd_core.overview.consensus import singles
from smhd_core.report.manuscript.word import Document
from smhd_core.report.manuscript.workbook import write_workbook
from smhd_core.report.pages import StudyBlocks
from smhd_core.report.rendering.display import OF_THE_STEPS, OPENING, ShownSection
from smhd_core.sections.cohort.prose import simulation_notice
from smhd_core.study.schema import Study

MANUSCRIPT, WORKBOOK = "manuscript.docx", "supplementary-tables.xlsx"

# Of the steps' sections. Their other tables are supplementary.
_MAIN = {
    DataTable: ("characteristics", "measures", "mediators", "named-parts", "taxa"),
    Picture: ("flow", "composition", "shift-slope", "taxa"),
}


def write_manuscript(
    study: Study,
    analyses: Sequence[Analysis],
    whole: StudyBlocks,
    pages: Mapping[str, Sequence[ShownSection]],
    site: Path,
    created: date,
) -> None:
    """`pages` holds what each comparison's notebook showed, by the comparison's name."""
    authors, banner = series(study.authors, len(study.authors)), simulation_notice(analyses)
    document = Document(" ".join(study.title.split()), authors, created)
    for line in filter(None, (authors, banner)):
        document.add(Paragraph(line))
    document.add(Heading("Methods", 1))
    document.add_markdown(whole.methods)

    document.add(Heading("Results", 1))
    own = [(a.settings.name, list(_main(pages[a.settings.name]))) for a in singles(analyses)]
    for heading, blocks in (*own, *whole.results):
        document.add(Heading(heading, 2))
        exhibits = [block for block in blocks if isinstance(block, DataTable | Picture)]
        words = [block for block in blocks if isinstance(block, Paragraph | Bullets)]
        for block in (*words, *_pointer(exhibits, document.numbered), *exhibits):
            document.add(block)

    tables = [("Whole study", table) for table in whole.tables]
    for name in (analysis.settings.name for analysis in analyses):
        blocks = [block for section in pages[name] for block in section.blocks]
        tables += [(name, block) for block in blocks if isinstance(block, DataTable)]
    document.add(Heading("Supplementary tables", 1))
    document.add(Paragraph(f"Tables S1 to S{len(tables)} are in {WORKBOOK}, which lists them."))
    document.add(Heading("References", 1))
    for reference in whole.references:
        document.add(Paragraph(reference))
    document.file.save(str(site / MANUSCRIPT))
    write_workbook(site / WORKBOOK, tables, banner, created)


def _main(page: Sequence[ShownSection]) -> Iterator[Block]:
    """The result in words, the steps' chief exhibits, and all that further sections unfold."""
    opening = [block for each in page if each.name == OPENING for block in each.blocks]
    said = [block.text for block in opening if isinstance(block, Paragraph)]
    for section in page:
        for block in section.blocks:
            if isinstance(block, DataTable) and block.is_folded:
                continue
            if section.name in OF_THE_STEPS:
                if isinstance(block, DataTable | Picture) and block.name in _MAIN[type(block)]:
                    yield block
            elif section.name == OPENING or not isinstance(block, Paragraph):
                yield block
            else:  # a section may begin with the sentences that it gave to the opening
                told = (text for text in said if block.text.startswith(text))
                if rest := block.text.removeprefix(max(told, key=len, default="")).strip():
                    yield replace(block, text=rest)


def _pointer(exhibits: Sequence[Block], before: Counter[str]) -> list[Paragraph]:
    """The sentence that cites them, by the numbers that they are about to get."""
    spans = []
    for word, kind in ("Table", DataTable), ("Figure", Picture):
        first, count = before[word] + 1, sum(isinstance(each, kind) for each in exhibits)
        if count:
            spans.append(
                f"{word} {first}" if count == 1 else f"{word}s {first}–{first + count - 1}"
            )
    return [Paragraph(f"See {series(spans)}.")] if spans else []
