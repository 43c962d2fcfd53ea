"""The sections on upstream blocks, gradients and imputed values, from files to pages."""

import numpy as np
import pandas as pd
import pytest

from smhd_core import analyse, load_study
from smhd_core.analysis.section import sections_of
from smhd_core.figures.palette import group_colours
from smhd_core.overview.finding import summaries
from smhd_core.report.pages import _checklists
from smhd_core.report.rendering.outline import Outline
from smhd_core.sections.decomposition.prose import headline
from smhd_core.sections.upstream.prose import accounted_for
from tests.report.results import analysed, around

STUDY = """
datasets:
  d: {abundance: taxa.csv, metadata: [people.csv, foods.csv]}
comparisons:
  - {name: along, dataset: d, exposure: years, per: 5, outcome: bmi, adjust: [age],
     upstream: {diet: foods.csv, income: band}}
  - {name: adjusted, dataset: d, group: site, reference: A, outcome: bmi, adjust: [fibre],
     robustness: false}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, rng, size = tmp_path_factory.mktemp("causes"), np.random.default_rng(0), 180
    ids, years = pd.Index([f"s{at}" for at in range(size)], name="id"), rng.gamma(2, 4, size)
    fibre, logs = rng.normal(years / 5), rng.normal(size=(size, 8))
    logs[:, 0] += fibre
    people = {
        "site": np.where(years > 7, "B", "A"),
        "years": years,
        "age": np.where(np.arange(size) % 6, rng.integers(20, 70, size), np.nan),
        "band": rng.choice(["low", "high"], size),
        "bmi": rng.normal(25 + fibre + logs[:, 0] - logs[:, 1]),
    }
    tables = {
        "taxa": pd.DataFrame(rng.poisson(300 * np.exp(logs)), ids, list("abcdefgh")),
        "people": pd.DataFrame(people, ids),
        "foods": pd.DataFrame({"fibre": fibre, "fat": rng.normal(size=size)}, ids),
    }
    for name, table in tables.items():
        table.round(3).to_csv(folder / f"{name}.csv")
    (folder / "study.yaml").write_text(STUDY)
    return load_study(folder / "study.yaml")


@pytest.fixture(scope="module")
def along(study):
    return analyse(study, "along", jobs=1)


def test_the_words_are_of_a_slope_and_its_paths(along):
    words = " ".join([headline(along), *summaries(along)])
    assert "rises with years: the gap for each increase of 5" in words
    assert "is due to diet" in words and "age were imputed, for 30 of the 180" in words
    assert "group" not in words


def test_the_results_hold_the_paths_and_the_other_choice(along):
    result = along.to_dict()
    assert result["upstream"] == {"diet": ["fibre", "fat"], "income": ["band"]}
    assert result["paths"]["diet > microbiome"]["lower"] > 0
    assert result["robustness"]["choices"][-1]["samples"] == 150
    assert "mean_middle" in result["community"]["alpha"]["shannon"] and along.to_json()


@pytest.mark.slow
def test_every_section_is_drawn(along):
    palette = group_colours([along.cohort])
    blocks = [block for each in sections_of(along) for block in each.page(along, palette)]
    named = {getattr(block, "name", ""): block for block in blocks}
    assert {"gradient", "bands", "paths", "waterfall", "missing"} <= named.keys()
    assert named["characteristics"].columns[1:] == ("lowest third", "middle third", "highest third")


def test_a_covariate_that_takes_the_gap_is_pointed_upstream(study):
    words = " ".join(summaries(analyse(study, "adjusted", jobs=1)))
    assert "chiefly through fibre" in words and "may belong under “upstream”" in words


def test_paths_that_may_be_zero_are_not_given_as_findings(along):
    paths = along.decomposition.calibrated.paths
    unclear = {name: around(0.1, 1) for name in paths}
    assert accounted_for(along, unclear).startswith("No part of the gap can be shown")
    assert accounted_for(along, paths).startswith("Of the part")


def test_the_checklists_link_only_to_what_a_comparison_has(along):
    def places(*analyses):
        outline = Outline({each.settings.name: each.settings.name for each in analyses}, {}, {})
        rows = _checklists(analyses, outline)["storms"].rows
        return [
            row[1].link for row in rows if row[0].text in ("3.8 Matching", "4.13 Batch effects")
        ]

    assert places(along) == [None, "along.html#robustness"]
    assert places(analysed()) == ["gap.html#matching-and-balance", None]
    assert places(along, analysed()) == ["gap.html#matching-and-balance", "along.html#robustness"]
