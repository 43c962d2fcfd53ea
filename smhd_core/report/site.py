"""From analyses to the pages of their report."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nbformat import NotebookNode

from smhd_core.analysis import Analysis
from smhd_core.cache import Ignored, remember, shared_cache
from smhd_core.cache.folders import cache_root
from smhd_core.errors import InputError, concerning
from smhd_core.figures.palette import Palette, group_colours
from smhd_core.progress import during, track
from smhd_core.report.comparison import COLOURS_VARIABLE, STUDY_VARIABLE
from smhd_core.report.pages import SYNTHESES, StudyBlocks, write_pages
from smhd_core.report.provenance.manifest import Manifest, results_path
from smhd_core.report.rendering.book import add_authors_pages, bind, waiting_binder
from smhd_core.report.rendering.display import FORMATS_VARIABLE, ShownSection
from smhd_core.report.rendering.kernel import Kernels, execute
from smhd_core.report.rendering.notebooks import (
    STANDARD,
    publish_authors,
    publish_standard,
    read_template,
)
from smhd_core.report.rendering.outline import Outline
from smhd_core.report.rendering.single import write_single_file
from smhd_core.report.signature import signature
from smhd_core.runtime import worker_count
from smhd_core.sections.cohort.prose import simulation_notice
from smhd_core.study.schema import Study


class Renderers(NamedTuple):
    """The processes of one build."""

    kernels: Kernels
    binder: Popen[bytes]


@contextmanager
def renderers(study: Study, *, early: bool = False) -> Iterator[Renderers]:
    """Started `early`, they load on the cores that reading the data leaves idle."""
    kernels = Kernels({"SMHD_CACHE": str(cache_root())})
    with waiting_binder() as binder:
        try:
            if early and worker_count() > 1:
                foreseen = sum(len(each.outcomes) or 1 for each in study.comparisons)
                kernels.prepare(study.folder.absolute(), _at_once(foreseen))
            yield Renderers(kernels, binder)
        finally:
            kernels.end()


def render_site(
    study: Study, analyses: dict[str, Analysis], manifest: Manifest, site: Path, by: Renderers
) -> None:
    """Fill `site` with the report. An InputError names the comparison or page that fails."""
    outline, found = Outline.of(study), list(analyses.values())
    heading = {"title": " ".join(study.title.split()), "banner": simulation_notice(found)}
    with TemporaryDirectory(dir=site.parent) as scratch, shared_cache() as cache_variables:
        source = Path(scratch, "book").absolute()
        source.mkdir()
        add_authors_pages(outline, source)
        saved = source.with_name("study.json")
        saved.write_text(study.model_dump_json(by_alias=True), "utf-8")
        palette = group_colours(analysis.cohort for analysis in found)
        variables = {STUDY_VARIABLE: str(saved), COLOURS_VARIABLE: json.dumps(palette)}
        variables[FORMATS_VARIABLE] = (
            "png pdf" if manifest.docx else ("png" if outline.fits_one_file else "")
        )
        kernels = by.kernels
        kernels.environment |= variables | cache_variables
        notebooks = _Notebooks(
            study.folder.absolute(),
            kernels,
            palette,
            outline,
            source,
            site,
            {} if manifest.docx else None,
        )
        whole = _side_by_side(
            partial(write_pages, study, found, manifest, outline, source, site),
            [task for analysis in found for task in notebooks.tasks(analysis)],
            kernels,
        )
        if notebooks.shown is not None:
            from smhd_core.report.manuscript.drafting import write_manuscript

            with during("Writing the manuscript"):
                write_manuscript(study, found, whole, notebooks.shown, site, manifest.created)
        written = (page for page in SYNTHESES if (source / f"{page}.md").exists())
        outline = replace(outline, syntheses=tuple(written))
        with during("Binding the book"):
            bind(by.binder, outline, source, site, **heading)
            write_single_file(site, outline.in_one_file(), **heading)


@dataclass(frozen=True)
class _Notebooks:
    """Runs the notebooks of one build, whose slow steps the kernels find in the cache."""

    folder: Path  # the study's
    kernels: Kernels
    palette: Palette
    outline: Outline
    source: Path
    site: Path
    shown: dict[str, list[ShownSection]] | None  # by comparison; kept only for a manuscript

    def tasks(self, analysis: Analysis) -> list[Callable[[], None]]:
        name = analysis.settings.name
        additions = self.outline.additions[name].items()
        own = (partial(self._authors, name, page, template) for page, template in additions)
        return [partial(self._standard, analysis), *own]

    def _standard(self, analysis: Analysis) -> None:
        name, cohort = analysis.settings.name, analysis.cohort
        colours = tuple(self.palette[level] for level in cohort.levels)
        formats = self.kernels.environment[FORMATS_VARIABLE]
        known_by = signature([analysis], colours, STANDARD.read_text("utf-8"), formats)
        with concerning(f"Comparison {name!r}, notebook {STANDARD.name!r}"):
            executed = remember(_execute_standard, known_by, Ignored(analysis), Ignored(self))
        page, with_png = self.outline.comparisons[name], self.outline.fits_one_file
        shown = publish_standard(executed, page, self.source, self.site, with_png=with_png)
        if self.shown is not None:
            self.shown[name] = shown

    def _authors(self, name: str, page: str, template: Path) -> None:
        """An author's code may read anything, so it always runs."""
        with concerning(f"Comparison {name!r}, notebook {template.name!r}"):
            executed = execute(read_template(template, name), name, self.folder, self.kernels)
        publish_authors(executed, page, self.source, self.site)


def _execute_standard(
    known_by: str, expected: Ignored[Analysis], notebooks: Ignored[_Notebooks]
) -> NotebookNode:
    name, build = expected.value.settings.name, notebooks.value
    results = build.site.absolute() / results_path(name)
    results.parent.mkdir(parents=True, exist_ok=True)
    notebook = read_template(STANDARD, name)
    executed = execute(
        notebook, name, build.folder, build.kernels, is_standard=True, results_file=str(results)
    )
    if results.read_text("utf-8") != expected.value.to_json():
        raise InputError(
            "Its numbers are not those of the report's other pages. Either a data file changed "
            "during the build, or a plugin draws random numbers without the seed."
        )
    return executed


def _side_by_side(
    here: Callable[[], StudyBlocks], in_kernels: Sequence[Callable[[], None]], kernels: Kernels
) -> StudyBlocks:
    """Threads suffice to wait on kernels. Our own work stays where Ctrl-C can stop it."""
    pool = ThreadPoolExecutor(_at_once(len(in_kernels)))
    try:
        submitted = (pool.submit(copy_context().run, task) for task in in_kernels)
        running = list(submitted) if worker_count() > 1 else []
        with during("Figures of the whole study"):
            whole = here()
        running += submitted  # on one core, they begin only now
        for finished in track(as_completed(running), "Notebooks", len(running)):
            finished.result()
        return whole
    finally:
        kernels.end()
        pool.shutdown(cancel_futures=True)


def _at_once(notebooks: int) -> int:
    """One more than the cores where a last round would leave some idle: three on two, not two."""
    cores = worker_count()
    return min(notebooks, cores + bool(notebooks % cores)) or 1
