"""From a study to its report."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from smhd_core.analysis import Analysis, losses_in, run_study
from smhd_core.cache import Remembered
from smhd_core.datasets.registry import open_datasets
from smhd_core.report.provenance.bundling import bundle_data
from smhd_core.report.provenance.files import altered, checksum, checksums
from smhd_core.report.provenance.locating import remember_copies
from smhd_core.report.provenance.manifest import MANIFEST, Manifest, read_manifest
from smhd_core.report.provenance.recording import describe, seal, write_records
from smhd_core.report.provenance.resolving import paths_in
from smhd_core.report.publishing import claim, refuse_private_files
from smhd_core.report.rendering.markup import BOOK, SHIPPED
from smhd_core.report.rendering.outline import Outline
from smhd_core.report.signature import signature
from smhd_core.study.schema import Study
from smhd_core.table import Loss

if TYPE_CHECKING:
    from smhd_core.report.site import Renderers


@dataclass(frozen=True)
class Built:
    folder: Path
    unchanged: bool  # the report that was there is already this one
    set_aside: tuple[str, ...]  # the user's files that were in the way, by their new names
    losses: tuple[Loss, ...]  # with sample IDs, so for the terminal alone


def build_report(
    study: Study, output: Path, *, include_data: bool = False, docx: bool = False
) -> Built:
    """Write the study's report to `output`. If anything fails, the folder stays as it was."""
    adapters = open_datasets(study)
    Outline.of(study)  # a missing page is reported before any long work
    additions = [study.folder / file for file in (*study.pages, *study.templates)]
    inputs = [study.folder, *additions, *paths_in(adapters)]
    with claim(Path(output), inputs=inputs) as destination, ExitStack() as stack:
        folder = destination.folder
        # Where there is a report already, there may be nothing to draw.
        early = None if (folder / MANIFEST).exists() else _start(study, stack, early=True)
        study, analyses = run_study(study)
        manifest = describe(study, analyses, bundled=include_data).model_copy(update={"docx": docx})
        refuse_private_files(folder, manifest)
        # An author's pages and notebooks may draw on any file, so they are never known unchanged.
        unchanged = not additions and _is_current(folder, manifest, analyses)
        if not unchanged:
            _fill(destination.site, study, analyses, manifest, early or _start(study, stack))
            destination.publish()
            _receipt(folder, manifest, analyses).keep("built")
        remember_copies(manifest, adapters)
        return Built(folder, unchanged, tuple(destination.set_aside), losses_in(analyses.values()))


def _start(study: Study, stack: ExitStack, early: bool = False) -> "Renderers":
    from smhd_core.report.site import renderers

    return stack.enter_context(renderers(study, early=early))


def _fill(
    site: Path, study: Study, analyses: dict[str, Analysis], manifest: Manifest, by: "Renderers"
) -> None:
    from smhd_core.report.site import render_site

    write_records(manifest, analyses, site)
    render_site(study, analyses, manifest, site, by)
    if manifest.bundled:  # last, so that a killed build seldom leaves people's values behind
        bundle_data(study, analyses, site)
    seal(manifest, site)


def _is_current(folder: Path, manifest: Manifest, analyses: Mapping[str, Analysis]) -> bool:
    was_built_here = _receipt(folder, manifest, analyses).recall() is not None
    return was_built_here and not altered(folder, read_manifest(folder).files)


def _receipt(folder: Path, manifest: Manifest, analyses: Mapping[str, Analysis]) -> Remembered:
    """The cache's note that these inputs, settings and code gave the manifest now in `folder`."""
    key = signature(
        analyses.values(),
        manifest.model_dump(exclude={"created"}),
        [checksums(BOOK), checksums(SHIPPED / "templates"), checksum(SHIPPED, "_config.yml")],
        checksum(folder, MANIFEST),
    )
    return Remembered(str, key)
