"""What a comparison's notebook imports: its study, and ways to show what the steps return."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from smhd_core.analysis import Analysis, analyse
from smhd_core.analysis.section import load_section, sections_of
from smhd_core.figures.palette import Palette, group_colours
from smhd_core.overview.finding import opening
from smhd_core.report.provenance.locating import with_its_data
from smhd_core.report.rendering.display import OF_THE_STEPS, OPENING, Shown
from smhd_core.study.loading import load_study, validate
from smhd_core.study.schema import Study

# A build's study may exist only in memory, so the build saves it and names the file here.
STUDY_VARIABLE = "SMHD_BUILD_STUDY"
COLOURS_VARIABLE = "SMHD_BUILD_COLOURS"  # so that a group has one colour throughout a report


class ComparisonPage(NamedTuple):
    analysis: Analysis
    palette: Palette


def open_study(study_file: str | Path = "study.yaml", data_folder: str | Path = "") -> Study:
    """The study of the report being built, or else this file, here or one folder up.

    A report's study file names its data without folders. They are looked for in `data_folder`, or
    else beside that file and, failing that, in the report's bundle or at their public source.
    """
    if saved := os.environ.get(STUDY_VARIABLE):
        return validate(Study, json.loads(Path(saved).read_bytes()), folder=Path.cwd())
    here, above = Path(study_file).expanduser(), Path("..", study_file)
    study = load_study(above if not here.exists() and above.exists() else here)
    if data_folder:
        return validate(Study, dict(study), folder=Path(data_folder).expanduser().resolve())
    return with_its_data(study)


def open_comparison(
    name: str, study_file: str | Path = "study.yaml", data_folder: str | Path = ""
) -> ComparisonPage:
    """One comparison's analysis and its groups' colours, for an author's own notebook."""
    analysis = analyse(open_study(study_file, data_folder), name)
    return ComparisonPage(analysis, _palette(analysis))


def show(analysis: Analysis, *sections: str) -> Shown:
    """These sections' paragraphs, tables and figures, as the output of a cell."""
    palette = _palette(analysis)
    return Shown(
        [
            (each.order, each.name, each.page(analysis, palette))
            for each in map(load_section, sections)
        ]
    )


def further_sections(analysis: Analysis) -> list[str]:
    """The sections that apply to a comparison, beyond those of the four steps."""
    return [each.name for each in sections_of(analysis) if each.name not in OF_THE_STEPS]


def show_result(analysis: Analysis) -> Shown:
    """The result in words. It heads the comparison's page."""
    return Shown([(0, OPENING, opening(analysis))])


def _palette(analysis: Analysis) -> Palette:
    return group_colours([analysis.cohort]) | json.loads(os.environ.get(COLOURS_VARIABLE, "{}"))
