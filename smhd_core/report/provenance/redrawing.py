"""Draws a report again from recomputed results, and compares each of its files."""

from pathlib import Path, PureWindowsPath

from bs4 import BeautifulSoup

from smhd_core.analysis import Analysis
from smhd_core.errors import InputError
from smhd_core.report.provenance.files import file_names, read_bytes, write_text
from smhd_core.report.provenance.likeness import unlikeness
from smhd_core.report.provenance.manifest import DATA, MANIFEST, POOLED, Manifest
from smhd_core.report.provenance.recording import write_records
from smhd_core.report.provenance.verification import Check
from smhd_core.report.rendering.outline import Outline
from smhd_core.study.schema import Study

_OF_OTHER_CHECKS = (MANIFEST, POOLED, "results/", f"{DATA}/tables/")
_EMPTY_NOTEBOOK = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'
_MOST_BYTES = 2**30


def check_pages(
    report: Path, manifest: Manifest, study: Study, analyses: dict[str, Analysis], scratch: Path
) -> Check:
    """The notebooks that run are this installation's. Empty files stand in for the authors' own."""
    from smhd_core.report.site import render_site, renderers

    (site := scratch / "site").mkdir()
    unsealed = manifest.model_copy(update={"files": {}})
    try:
        study = study.model_copy(update=_stand_ins(manifest, scratch))
        write_records(unsealed, analyses, site)
        with renderers(study) as processes:
            render_site(study, analyses, unsealed, site, processes)
    except (InputError, OSError) as error:
        return Check("pages", unchecked=(f"They could not be drawn again. {error}",))
    outline = Outline.of(study)
    authors = [*outline.pages, *(page for each in outline.additions.values() for page in each)]
    theirs = {name for page in authors for name in (f"{page}.html", f"notebooks/{page}.ipynb")}
    if authors:  # it holds their words too
        theirs.add("searchindex.js")
    drawn = [name for name in file_names(site) if name not in theirs]
    compared = [name for name in drawn if not name.startswith(_OF_OTHER_CHECKS)]
    lines = (_difference(report, site, name, authors) for name in sorted(compared, key=_by_depth))
    rest = sorted(manifest.files.keys() - drawn, key=_by_depth)
    not_compared = tuple(name for name in rest if not name.startswith(_OF_OTHER_CHECKS))
    return Check("pages", tuple(filter(None, lines)), not_compared=not_compared)


def _stand_ins(manifest: Manifest, scratch: Path) -> dict[str, tuple[str, ...]]:
    recorded, paths = manifest.checked_study(), {}
    for setting, names in {"pages": recorded.pages, "templates": recorded.templates}.items():
        files = [scratch / "authors" / PureWindowsPath(name).name for name in names]
        for file in files:
            write_text(file, _EMPTY_NOTEBOOK if file.suffix.lower() == ".ipynb" else "")
        paths[setting] = tuple(map(str, files))
    return paths


def _difference(report: Path, site: Path, name: str, authors: list[str]) -> str | None:
    drawn, kind = (site / name).read_bytes(), name.rpartition(".")[2]
    try:
        stored = read_bytes(report, name, _MOST_BYTES)
    except InputError as error:
        return error.cause
    if authors and kind == "html":
        stored, drawn = (_without(authors, side) for side in (stored, drawn))
    found = unlikeness(kind, stored, drawn)
    return found and f"{name}: {found}"


def _without(pages: list[str], html: bytes) -> bytes:
    """A page without the titles of these others or, if it is the single file, their text."""
    document = BeautifulSoup(html, "html.parser", from_encoding="utf-8")
    for page in pages:
        for element in document.select(f'[href="{page}.html"], [href="#{page}"], article#{page}'):
            element.clear()
            element.attrs.pop("title", None)
    return document.encode()


def _by_depth(name: str) -> tuple[bool, int, str]:
    """Pages come before their files, and the theme's files last."""
    return name.startswith("_"), name.count("/"), name
