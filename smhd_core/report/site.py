"""From analyses to the pages of their report."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Semaphore

from smhd_core.analysis import Analysis
from smhd_core.cache import shared_cache
from smhd_core.figures.palette import group_colours
from smhd_core.progress import during, track
from smhd_core.report.pages import SYNTHESES, write_pages
from smhd_core.report.provenance.manifest import Manifest
from smhd_core.report.rendering import handover
from smhd_core.report.rendering.book import add_authors_pages, bind
from smhd_core.report.rendering.kernel import Kernels
from smhd_core.report.rendering.notebooks import Notebook, notebooks, publish
from smhd_core.report.rendering.outline import MOST_IN_FULL, Outline
from smhd_core.report.rendering.reuse import signature
from smhd_core.report.rendering.single import write_single_file
from smhd_core.runtime import worker_count
from smhd_core.sections.decomposition.prose import simulation_notice
from smhd_core.study.schema import Study


def render_site(
    study: Study, analyses: dict[str, Analysis], manifest: Manifest, site: Path
) -> None:
    """Fill `site` with the report. An InputError names the comparison or page that fails."""
    outline, found = Outline.of(study), list(analyses.values())
    heading = {"title": " ".join(study.title.split()), "banner": simulation_notice(found)}
    with TemporaryDirectory(dir=site.parent) as scratch, shared_cache() as cache:
        source = Path(scratch, "book").absolute()
        source.mkdir()
        add_authors_pages(outline, source)
        parcels = source.with_name("handover")
        parcels.mkdir()
        kernels = Kernels({handover.VARIABLE: str(parcels), **cache})
        run = _notebook_runner(study, analyses, kernels, source, site)
        _side_by_side(
            partial(write_pages, study, found, manifest, outline, source, site),
            [partial(run, notebook) for notebook in notebooks(outline)],
            kernels,
        )
        written = (page for page in SYNTHESES if (source / f"{page}.md").exists())
        outline = replace(outline, syntheses=tuple(written))
        with during("Binding the book"):
            bind(outline, source, site, **heading)
            write_single_file(site, outline.in_one_file(), **heading)


def _notebook_runner(
    study: Study, analyses: dict[str, Analysis], kernels: Kernels, source: Path, site: Path
) -> Callable[[Notebook], None]:
    palette = group_colours(analysis.cohort for analysis in analyses.values())
    signatures = {name: signature([analysis]) for name, analysis in analyses.items()}
    parcels, folder = Path(kernels.environment[handover.VARIABLE]), study.folder.absolute()
    if study.templates:  # an author's notebook may open any comparison
        for analysis in analyses.values():
            handover.hand_over(parcels, analysis, palette)

    def run(notebook: Notebook) -> None:
        analysis = analyses[notebook.comparison]
        colours = palette[analysis.cohort.reference] + palette[analysis.cohort.comparison]
        with ExitStack() as stack:
            if not study.templates:
                stack.callback(handover.hand_over(parcels, analysis, palette).unlink)
            executed = notebook.run(folder, kernels, signatures[notebook.comparison] + colours)
        publish(executed, notebook.page, source, site, with_png=len(analyses) <= MOST_IN_FULL)

    return run


def _side_by_side(
    here: Callable[[], None], in_kernels: Sequence[Callable[[], None]], kernels: Kernels
) -> None:
    """Threads suffice to wait on kernels. Our own work stays where Ctrl-C can stop it."""
    pool, cores = ThreadPoolExecutor(worker_count()), Semaphore(worker_count())

    def on_a_core(task: Callable[[], None]) -> None:
        with cores:
            task()

    try:
        with cores, during("Figures of the whole study"):
            running = [pool.submit(copy_context().run, on_a_core, task) for task in in_kernels]
            here()
        for finished in track(as_completed(running), "Notebooks", len(running)):
            finished.result()
    finally:
        kernels.end()
        pool.shutdown(cancel_futures=True)
