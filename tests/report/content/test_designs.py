"""Each design reaches the report's pages, whose words say what was done."""

import re

import numpy as np
import pytest

from smhd_core.analysis import run_study
from smhd_core.analysis.section import sections_of
from smhd_core.content.blocks import Paragraph
from smhd_core.figures.palette import group_colours
from smhd_core.report import pages
from smhd_core.report.provenance.recording import describe
from smhd_core.report.rendering.outline import Outline
from smhd_core.simulation.cohort import simulate_cohort
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study

pytestmark = pytest.mark.slow

VISITS = {"metadata": "visits.csv", "subject": "person", "time": "visit"}
SURVEY = {"weight": "weight", "stratum": "stratum", "cluster": "unit"}
GROUPS = {"group": "region", "reference": "Coast", "comparison": "Highland"}
DEATH = {"outcome": "months", "status": "dead", "horizon": 40}
DESIGNS = {
    "samples that share a person": (VISITS, GROUPS | {"repeats": "all"}),
    "people who started alike": (
        VISITS,
        GROUPS | {"repeats": "all", "follow_up": {"outcome_at": "next"}, "event": {"above": 26}},
    ),
    "allowing for censoring": (SURVEY, GROUPS | DEATH),
    "the block alone": ({"batch": "run"}, {"exposure": "years", "upstream": {"diet": "fibre"}}),
    "ratios of geometric means": ({"columns": {"BMI": {"transform": "log"}}}, GROUPS),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, size = tmp_path_factory.mktemp("designs"), 360
    table, rng = simulate_cohort(size, 20, seed=4), np.random.default_rng(4)
    sheet = table.samples.sheet
    turn = sheet.groupby("region").cumcount()
    visits = sheet.assign(person=sheet.region + (turn // 2).astype(str), visit=turn % 2)
    visits.to_csv(folder / "visits.csv", index_label="sample")
    sheet.assign(
        weight=rng.uniform(1, 3, size),
        stratum=rng.integers(12, size=size),
        unit=rng.integers(2, size=size),
        months=rng.exponential(60, size),
        dead=rng.integers(2, size=size),
        years=rng.gamma(2, 4, size),
        fibre=rng.normal(20, 4, size),
    ).to_csv(folder / "sheet.csv", index_label="sample")
    table.to_frame().to_csv(folder / "taxa.csv", index_label="sample")
    return folder


@pytest.mark.parametrize("phrase", DESIGNS)
def test_a_design_is_put_into_words(phrase, folder, tmp_path):
    roles, design = DESIGNS[phrase]
    comparison = {"name": "gap", "dataset": "own", "outcome": "BMI", "adjust": "age"} | design
    dataset = {"abundance": "taxa.csv", "metadata": "sheet.csv"} | roles
    settings = {"datasets": {"own": dataset}, "comparisons": [comparison]}
    study, analyses = run_study(validate(Study, settings, folder=folder), jobs=1)
    (analysis,), manifest = analyses.values(), describe(study, analyses, bundled=False)
    whole = pages.write_pages(study, [analysis], manifest, Outline.of(study), tmp_path, tmp_path)
    palette = group_colours([analysis.cohort])
    blocks = (block for each in sections_of(analysis) for block in each.page(analysis, palette))
    words = " ".join([whole.methods, *(b.text for b in blocks if isinstance(b, Paragraph))])
    assert phrase in words.lower()
    assert not re.search(r"\b(nan|inf|True|False)\b", words)
