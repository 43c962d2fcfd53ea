"""What the pages say was fitted, and to whom, is what was."""

import re
from dataclasses import replace
from fractions import Fraction
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.interpolate import BSpline

from smhd_core import analyse, analyse_study
from smhd_core.analysis.section import load_section
from smhd_core.content.blocks import DataTable, Heading
from smhd_core.figures.palette import group_colours
from smhd_core.overview import pools
from smhd_core.overview.finding import summaries
from smhd_core.overview.tables import summary_table
from smhd_core.sections.decomposition import prose, tables
from smhd_core.synthesis.pooling import pool_analyses
from tests.cohort.sheets import people, reads
from tests.entries.clinics import files, study
from tests.report.results import analysed, around, texts, with_calibrated, with_gaps

ENTRY = {"group": "site", "reference": "A", "outcome": "bmi", "taxa": {}}


def run(folder, sheet, roles=None, **settings):
    datasets = files(folder, "clinic", sheet, reads(sheet), **roles or {})
    return analyse(study(datasets, ENTRY | settings), "gap", jobs=1)


@pytest.mark.parametrize("size", [100, 700])
def test_a_reviewer_who_refits_from_the_methods_gets_the_same_odm(tmp_path, size):
    sheet = people(size=size)
    analysis = run(tmp_path, sheet, adjust=["age", "sex"])
    methods = " ".join(load_section("cohort").methods(analysis))
    assert "entered as a cubic" in methods and "weighted by 1 − e" in methods
    quantiles = [float(Fraction(each)) for each in re.findall(r"\d/\d", methods)]
    assert bool(quantiles) == (size == 700)

    age, in_b = sheet.age.to_numpy(float), (sheet.site == "B").to_numpy()
    knots = np.r_[[age.min()] * 4, np.quantile(age, quantiles), [age.max()] * 4]
    sex = pd.get_dummies(sheet.sex, drop_first=True, dtype=float)
    terms = np.column_stack([BSpline.design_matrix(age, knots, 3).toarray(), sex])
    e = sm.Logit(in_b, terms).fit(disp=False).predict()
    odm = np.average(sheet.bmi, weights=in_b * (1 - e)) - np.average(sheet.bmi, weights=~in_b * e)
    assert analysis.decomposition.calibrated.odm.estimate == pytest.approx(odm, abs=1e-4)
    assert "could be in either group: age mostly from" in summaries(analysis)[0]


def test_only_a_whole_table_is_called_the_microbiome(tmp_path):
    whole, chosen = run(tmp_path, people(size=100)), analysed()
    assert "through the microbiome" in prose.headline(whole)
    assert "6 chosen taxa" in prose.headline(chosen)
    assert "through these taxa" in prose.headline(chosen)
    assert "Through these taxa (MDM)" in summary_table([chosen]).columns
    rows = {row[0]: row for row in texts(tables.taxa_table(whole))}
    assert {"Shannon diversity"} < rows.keys()
    taxa = sum(part.kind == "taxon" for part in whole.decomposition.calibrated.taxa)
    assert f"Of the {taxa} taxa tested" in prose.mediators(whole)
    depth = whole.decomposition.model.depth.reads
    assert f"compared at {depth:,} reads a sample, known from the counts" in prose.depth(whole)


def test_the_split_range_is_shown_only_where_it_is_asked_for():
    def headings(analysis):
        page = load_section("decomposition").page(analysis, group_colours([analysis.cohort]))
        return [block.text for block in page if isinstance(block, Heading)]

    assert "The published split estimate" not in headings(analysed())
    assert "The published split estimate" in headings(analysed(inference="published"))


def test_codes_and_columns_go_by_their_labels(tmp_path):
    sheet = people(size=100).replace({"site": {"A": "no", "B": "yes"}})
    labels = {"site": {"label": "Migrant"}, "age": {"label": "Age at entry"}}
    analysis = run(tmp_path, sheet, {"columns": labels}, reference="no", adjust="age")
    words = " ".join([prose.headline(analysis), *summaries(analysis)])
    assert "the group with Migrant = yes" in words and "adjusted for Age at entry" in words
    assert not re.search(r"\b(site|age|in yes|from no)\b", words)


def test_a_mediator_that_works_against_the_gap_is_said_to():
    first, *rest = analysed().decomposition.calibrated.taxa
    parts = (replace(first, mdm=around(-1, 0.5), mediator=True), *rest)
    for odm, is_opposed in (4, True), (-4, False):
        words = prose.mediators(with_calibrated(with_gaps(odm, 1), taxa=parts))
        assert ("works against the gap" in words) == is_opposed


def test_every_csv_file_names_its_comparison_outcome_and_unit():
    analysis = analysed(robustness=True)
    palette = group_colours([analysis.cohort])
    pages = (load_section(name).page(analysis, palette) for name in ("cohort", "robustness"))
    shown = [block for page in pages for block in page if isinstance(block, DataTable)]
    for table in (*shown, summary_table([analysis])):
        file = pd.read_csv(BytesIO(table.to_csv()))
        context = file[["Comparison name", "Outcome", "Unit of gaps", "Table"]].drop_duplicates()
        assert context.to_numpy().tolist() == [["gap", "BMI", "kg/m²", table.caption]]
    benchmarks = next(table for table in shown if table.name == "benchmarks")
    cell = benchmarks.rows[0][3]
    assert cell.numbers["%"] == pytest.approx(float(cell.text.rstrip("%")), rel=0.06)


def test_a_gap_that_both_cohorts_show_is_not_called_unclear(tmp_path):
    datasets = {}
    for name, more in ("one", 3), ("two", 9):
        sheet = people(size=100, seed=more)
        sheet["bmi"] += more * (sheet.site == "B")
        sheet.index = name + sheet.index
        datasets |= files(tmp_path, name, sheet, reads(sheet) + more)
    entries = [ENTRY | {"name": name, "dataset": name, "pool": "both"} for name in datasets]
    entries[1]["taxa"] = {"from": "one"}
    found = list(analyse_study(study(datasets, *entries), jobs=1).values())
    (pool,) = pool_analyses(found).values()
    assert not pool.odm.mean.excludes_zero
    assert "(site: B − A) is clear in both cohorts, in the same direction" in pools.pooled_result(
        pool
    )
    assert pools.replications(found)[0].startswith(
        "The gap in one (site: B − A) is replicated in two"
    )
