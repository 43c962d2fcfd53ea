"""What must not change a result, from the files to the printed JSON."""

import json

import numpy as np
import pytest
import yaml
from pytest import approx
from typer.testing import CliRunner

from smhd_core.cli.commands import commands
from smhd_core.simulation.cohort import simulate_cohort

COHORT = simulate_cohort(subjects=360, taxa=40, seed=4, mdm=3)
COUNTS = COHORT.to_frame()
_NOISE = np.random.default_rng(0).normal(size=(2, len(COUNTS)))
SHEET = COHORT.samples.sheet.assign(
    sleep=(7 - 0.1 * (COHORT.samples.sheet.BMI - 25) + _NOISE[0]).round(1), shoe=_NOISE[1].round(1)
)
DESIGNS = {
    "matched": {"match": {"covariates": ["age", "sex"], "exact": ["sex"]}, "taxa": {"top": 12}},
    "screened": {"screen": ["age", "sleep", "shoe"], "match": {}, "estimator": "whole"},
    "wide": {
        "adjust": ["age", "sex"],
    },
}


def analyze(folder, designs=DESIGNS, sheet=SHEET, counts=COUNTS, seed=1, options=("--json",)):
    sheet.to_csv(folder / "sheet.csv", index_label="id")
    counts.to_csv(folder / "counts.csv", index_label="id")
    files = {"abundance": "counts.csv", "metadata": "sheet.csv", "cluster": "household"}
    question = {"group": "region", "reference": "Coast", "comparison": "Highland", "outcome": "BMI"}
    comparisons = [
        {"name": name, "dataset": "towns", "robustness": False, **question, **design}
        for name, design in designs.items()
    ]
    study = {"seed": seed, "datasets": {"towns": files}, "comparisons": comparisons}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    run = CliRunner().invoke(
        commands,
        ["analyze", str(folder / "study.yaml"), "--no-cache", *options],
        catch_exceptions=False,
    )
    assert run.exit_code == 0, run.output
    return json.loads(run.stdout) if "--json" in options else " ".join(run.stdout.split())


def inference(result, unit=1):
    """The calibrated numbers by name, with those in the outcome's units divided by `unit`."""
    numbers = {**result["n"], **result["tests"], "share": result["share"]["lower"]}
    measures = {name: result[name] for name in ("odm", "mdm", "rdm", "crude")}
    for taxon in result["taxa"]:
        name = taxon["taxon"]
        measures |= {name: taxon, f"slope of {name}": taxon["slope"]}
        numbers |= {f"q of {name}": taxon["q"], f"shift of {name}": taxon["shift"]["upper"]}
    for name, measure in measures.items():
        numbers |= {f"{name} {end}": measure[end] / unit for end in ("estimate", "lower", "upper")}
    return numbers


def assert_same(results, expected, unit=1):
    for name in DESIGNS:
        assert inference(results[name], unit) == approx(inference(expected[name]), 1e-6, 1e-9)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return analyze(tmp_path_factory.mktemp("plain"), options=("--json", "--jobs", "1"))


def test_the_study_exercises_what_it_should(plain):
    assert [plain[name]["estimator"]["name"] for name in DESIGNS] == [
        "debiased",
        "whole",
        "debiased",
    ]
    assert plain["screened"]["n"]["reference"] < plain["wide"]["n"]["reference"]
    assert "sleep" in plain["screened"]["adjusted_for"]
    assert "shoe" not in plain["screened"]["adjusted_for"]
    assert any(taxon["mediator"] for taxon in plain["matched"]["taxa"])


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_outcomes_units_and_origin(plain, tmp_path, unit):
    assert_same(analyze(tmp_path, sheet=SHEET.assign(BMI=(SHEET.BMI - 100) * unit)), plain, unit)


def test_the_covariates_units_origin_and_direction(plain, tmp_path):
    year_of_birth, seconds = 2020 - SHEET.age, SHEET.sleep * 3600
    assert_same(analyze(tmp_path, sheet=SHEET.assign(age=year_of_birth, sleep=seconds)), plain)


def test_the_order_of_rows_and_taxa(plain, tmp_path):
    counts = COUNTS.sample(frac=1, random_state=1).sample(frac=1, random_state=2, axis="columns")
    results = analyze(tmp_path, sheet=SHEET.sample(frac=1, random_state=3), counts=counts)
    assert_same(results, plain)
    papers = [analyze(tmp_path, PUBLISHED, counts=each)["paper"] for each in (counts, COUNTS)]
    assert papers[0]["mdm"] == approx(papers[1]["mdm"])


def test_the_seed_moves_only_the_published_procedure(plain, tmp_path):
    assert_same(analyze(tmp_path, seed=2), plain)
    one, other = (analyze(tmp_path, PUBLISHED, seed=seed)["paper"] for seed in (1, 2))
    assert one["mdm"] != other["mdm"]


def test_the_number_of_jobs(plain, tmp_path):
    assert analyze(tmp_path, options=("--json", "--jobs", "2")) == plain


PUBLISHED = {"paper": {"inference": "published", "permutations": 19, "taxa": {"top": 8}}}


def test_published_numbers_are_labelled_and_stand_beside_the_calibrated_ones(tmp_path):
    both = analyze(tmp_path, {**PUBLISHED, "default": {"taxa": {"top": 8}}})
    paper = both["paper"]
    assert paper["inference"] == "published"
    assert "split-to-split variation" in paper["meaning"]
    assert "complete null" in paper["meaning"]
    assert any(taxon["identified"] for taxon in paper["taxa"])
    assert not any("mediator" in taxon for taxon in paper["taxa"])
    assert paper["calibrated"] == {key: both["default"][key] for key in paper["calibrated"]}


def test_after_matching_the_papers_splits_take_no_covariates_and_the_calibrated_result_does(
    tmp_path,
):
    matched, paper = DESIGNS["matched"], {"inference": "published", "permutations": 1, "splits": 4}
    designs = {
        "paper": matched | paper,
        "bare": matched | paper | {"adjust": []},
        "default": matched,
    }
    results = analyze(tmp_path, designs)
    assert results["paper"]["mdm"] == results["bare"]["mdm"]
    assert results["paper"]["calibrated"]["mdm"] == results["default"]["mdm"]
    assert results["paper"]["calibrated"]["mdm"] != results["bare"]["calibrated"]["mdm"]


def test_published_words_name_no_taxon_on_their_own_evidence(tmp_path):
    noise = SHEET.assign(BMI=SHEET.shoe + 25)
    taxa = analyze(tmp_path, PUBLISHED, noise)["paper"]["taxa"]
    words = analyze(tmp_path, PUBLISHED, noise, options=())
    assert any(taxon["identified"] for taxon in taxa)
    assert not any(taxon["taxon"].partition("_")[0] in words for taxon in taxa)
    for label in "split-to-split variation", "complete null", "rests on the calibrated estimate":
        assert label in words
