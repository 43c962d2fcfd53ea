import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from smhd_core import InputError, analyse, load_study
from smhd_core.analysis.section import load_section
from smhd_core.cli.commands import commands
from smhd_core.mediation.result import Share
from smhd_core.overview.finding import finding
from smhd_core.report.provenance.differences import differences
from smhd_core.sections.borrowed.prose import estimate
from tests.entries.clinics import files
from tests.lending.countries import ENTRY, TAXA, two_datasets, world
from tests.report.provenance.reports import build, contents, editing, verify_built
from tests.report.results import around


def study_file(folder, datasets, name="study.yaml", **entry):
    settings = {"datasets": datasets, "comparisons": [ENTRY | entry]}
    (folder / name).write_text(yaml.safe_dump(settings))
    return folder / name


def borrowed(folder, datasets, borrow, **entry):
    study = load_study(study_file(folder, datasets, borrow=borrow, **entry))
    return analyse(study, "gap", jobs=1).to_dict()["borrowed"]


def smhd(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def lend(folder, datasets, *options, dataset="bank", **entry):
    theirs = study_file(folder, datasets, "theirs.yaml", dataset=dataset, **entry)
    smhd("lend", theirs, "-o", folder / "bank.json", *options)
    return folder / "bank.json"


@pytest.mark.parametrize("entry", [{}, {"event": {"at_least": 26}}])
def test_a_lent_file_gives_the_result_of_its_raw_data(tmp_path, entry):
    datasets = two_datasets(tmp_path)
    file = lend(tmp_path, datasets, "--cohorts", "country", **entry)
    raw = borrowed(tmp_path, datasets, [{"dataset": "bank", "cohorts": "country"}], **entry)
    lent = borrowed(tmp_path, datasets, ["bank.json"], **entry)
    assert lent.pop("sources")[0]["file"]["name"] == "bank.json" and raw.pop("sources")
    assert not list(differences(raw, lent, rounding=True)) and len(raw["lenders"]) == 4
    assert "PERSON" not in file.read_text()


def test_the_rest_of_a_dataset_lends_once_a_person_and_by_the_rules(tmp_path):
    sheet, shares = world()
    twice = sheet.index[sheet["country"] == "B"][:10].append(sheet.index[-7:])
    copies = [each.loc[twice].rename(lambda name: f"{name} again") for each in (sheet, shares)]
    sheet, shares = (
        pd.concat([sheet, copies[0].assign(country="F")]),
        pd.concat([shares, copies[1]]),
    )
    rule = {"column": "country", "is_not": "D"}
    found = borrowed(tmp_path, files(tmp_path, "clinic", sheet, shares), True, include=[rule])
    people = {each["name"]: each["people"] for each in found["lenders"]}
    assert people == {"C": 500, "E": 300, "F": 200, "A": 120}


@pytest.mark.parametrize("order", [["clinic", "bank"], ["bank", "clinic"]])
def test_two_lenders_with_the_same_people_are_refused_in_either_order(tmp_path, order):
    sheet, shares = world()
    again = (each[sheet["country"] == "C"].add_suffix("x", axis=0) for each in (sheet, shares))
    datasets = files(tmp_path, "clinic", sheet, shares) | files(tmp_path, "bank", *again)
    with pytest.raises(InputError, match=f"shares 500 subjects with '{order[0]}'"):
        borrowed(tmp_path, datasets, order)


def with_the_clinic(sheet, shares):
    ours = world()
    return pd.concat([sheet[:200], ours[0][:180].add_suffix("x", axis=0)]), pd.concat(
        [shares[:200], ours[1][:180].add_suffix("x", axis=0)]
    )


def sequenced_again(sheet, shares):
    sheet, shares = with_the_clinic(sheet, shares)
    return sheet, shares * np.random.default_rng(1).lognormal(0, 0.05, shares.shape)


def as_lineages(ranks):
    def named(taxon):
        return "|".join(
            ["k__Bacteria", *map("__".join, zip("gs", taxon.split()[:ranks], strict=False))]
        )

    return lambda sheet, shares: (sheet, shares.rename(columns=named).T.groupby(level=0).sum().T)


@pytest.mark.parametrize(
    ("bank", "cause"),
    [
        ({"body_site": "oral", "clinic": {"body_site": "stool"}}, "body site is 'oral'"),
        ({"change": lambda sheet, x: (sheet.assign(BMI=2.2 * sheet["BMI"]), x)}, "another unit"),
        ({"change": lambda sheet, x: (sheet.drop(columns="BMI"), x)}, "no column 'BMI'"),
        ({"change": lambda sheet, x: (sheet, x.add_suffix(" other"))}, "Too few taxa"),
        ({"change": with_the_clinic}, "shares 180 subjects"),
        ({"change": sequenced_again}, "shares 180 subjects"),
        ({"columns": {"BMI": {"transform": "log"}}}, "transform is log"),
        (
            {"columns": {"BMI": {"unit": "lb"}}, "clinic": {"columns": {"BMI": {"unit": "kg"}}}},
            "is in lb",
        ),
    ],
)
def test_what_cannot_be_borrowed_is_refused(tmp_path, bank, cause):
    with pytest.raises(InputError, match=cause):
        borrowed(tmp_path, two_datasets(tmp_path, **bank), ["bank"])


def test_ranks_must_be_ones_that_both_resolve(tmp_path):
    datasets, (sheet, shares) = two_datasets(tmp_path, as_lineages(1)), world()
    datasets |= files(tmp_path, "clinic", *as_lineages(2)(sheet[:180], shares[:180]))
    with pytest.raises(InputError, match="rank: genus"):
        borrowed(tmp_path, datasets, ["bank"])
    assert borrowed(tmp_path, datasets, ["bank"], taxa={"rank": "genus"})["unlent_shift"] == 0


def test_a_file_of_another_outcome_or_of_our_own_people_is_refused(tmp_path):
    datasets = two_datasets(tmp_path)
    lend(tmp_path, datasets, outcome="age", adjust=[])
    with pytest.raises(InputError, match="slopes of 'age'"):
        borrowed(tmp_path, datasets, ["bank.json"])
    lend(tmp_path, two_datasets(tmp_path, with_the_clinic))
    with pytest.raises(InputError, match=r"shares about 1\d\d subjects"):
        borrowed(tmp_path, datasets, ["bank.json"])


def test_a_small_cohort_is_not_lent(tmp_path):
    datasets = two_datasets(tmp_path, lambda sheet, shares: (sheet[:60], shares[:60]))
    with pytest.raises(InputError, match="own values could be worked out"):
        lend(tmp_path, datasets)
    assert not (tmp_path / "bank.json").exists()
    with pytest.raises(InputError, match="own values could be worked out"):
        build(study_file(tmp_path, datasets, borrow=["bank"]), tmp_path / "out", include_data=True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda stored: stored.update(smhd_loan=2), "Install a newer smhd"),
        (lambda stored: stored.pop("smhd_loan"), "not a whole file"),
        (lambda stored: stored["sources"][0]["cohorts"][0]["cross"].pop(), "do not fit"),
        (lambda stored: stored["sources"][0]["cohorts"][0].update(squares=1), "no data could"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, cause):
    datasets = two_datasets(tmp_path)
    with editing(lend(tmp_path, datasets)) as stored:
        damage(stored)
    with pytest.raises(InputError, match=cause):
        borrowed(tmp_path, datasets, ["bank.json"])


@pytest.mark.slow
@pytest.mark.parametrize("borrow", [["bank"], ["clinic", "lent/bank.json"]])
def test_a_report_records_its_lenders_and_bundles_none_of_their_people(tmp_path, borrow):
    datasets, report = two_datasets(tmp_path), tmp_path / "report"
    (tmp_path / "lent").mkdir()
    source = lend(tmp_path, datasets).rename(tmp_path / "lent" / "bank.json")
    source = tmp_path / "bank-sheet.csv" if borrow == ["bank"] else source
    file = study_file(tmp_path, datasets, borrow=borrow)
    build(file, report, include_data=True)
    manifest = (report / "manifest.json").read_text()
    assert source.name in manifest and "lent/" not in manifest
    assert not any(b"PERSON0-900" in content for content in contents(report).values())
    assert verify_built(report).verified and verify_built(report, load_study(file)).verified
    source.write_text(source.read_text() + "\n")
    assert f"{source.name} has other content" in verify_built(report, load_study(file)).summary()


@pytest.mark.slow
def test_power_says_what_borrowing_gains(tmp_path):
    file = study_file(tmp_path, two_datasets(tmp_path), borrow=["bank"], replicates=40)
    options = "--sizes", "180,720", "--mdm", "1.5", "--json", "--jobs", "1"
    curve = json.loads(smhd("power", file, *options).stdout)["gap"]
    now, larger = curve["borrowed"]
    found = analyse(load_study(file), "gap").sections["borrowed"].result
    assert now["se"] == pytest.approx(found.mdm.se, rel=0.15) and larger["se"] < now["se"]
    assert now["detectable"] < curve["sizes"][0]["detectable"]


def test_the_page_says_who_lent_and_what_they_lack(tmp_path):
    datasets = two_datasets(tmp_path, lambda sheet, shares: (sheet, shares.drop(columns=TAXA[0])))
    analysis = analyse(load_study(study_file(tmp_path, datasets, borrow=["bank"])), "gap")
    page = load_section("borrowed").page(analysis, {})
    text = " ".join(getattr(block, "text", "") for block in page)
    assert "The dataset bank" in text and "lent 1,400 people in 1 cohort" in text
    assert f"lenders lack ({TAXA[0]})" in text
    assert [block.name for block in page if hasattr(block, "figure")] == ["lenders"]
    assert "With slopes borrowed from 1,400 people" in finding(analysis, named=False).text
    unclear = replace(
        analysis.sections["borrowed"].result, mdm=around(0.4, 0.8), share=Share(0.12, -0.13, 0.375)
    )
    assert estimate(analysis, unclear).endswith("anything from none of the gap to 38% of it.")
