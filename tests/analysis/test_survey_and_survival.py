"""Survey designs and times to an event, from a study file to its results and its page."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from smhd_adapters.nhanes import Nhanes
from smhd_core import analyse, analyse_study, decompose, load_study
from smhd_core.analysis.section import sections_of
from smhd_core.cohort.candidates import find_candidates
from smhd_core.cohort.enrolment import participants_of
from smhd_core.errors import InputError
from smhd_core.figures.palette import group_colours
from smhd_core.sections.cohort.characteristics import characteristics_table
from smhd_core.study.cohort import CohortSettings
from tests.report.provenance.reports import build, verify_built

SIZE = 420
DESIGN = {"weight": "w", "stratum": "region", "cluster": "psu"}
TIMED = {"outcome": "years", "status": "cause", "event": "cancer", "horizon": 8, "unit": "years"}


def people_and_reads():
    rng = np.random.default_rng(0)
    in_b = np.arange(SIZE) % 2
    logs = rng.normal(size=(SIZE, 7)) + np.outer(in_b, [1, -1, 0, 0, 0, 0, 0])
    effect, age = logs[:, 0] - logs[:, 1], rng.normal(45 + 4 * in_b, 10).round()
    rates = np.array([0.04 + 0 * age, 0.04 * np.exp(0.4 * effect), 0.02 + 0 * age])
    times = rng.exponential(1 / rates)
    columns = {
        "site": np.where(in_b, "B", "A"),
        "age": age,
        "sex": rng.choice(["female", "male"], SIZE),
        "fibre": rng.normal(20 - 3 * in_b, 4).round(1),
        "bmi": rng.normal(22 + effect + 0.05 * age, 2).round(2),
        "years": times.min(axis=0).clip(max=15).round(2),
        "cause": np.array(["alive", "cancer", "other"])[times.argmin(axis=0)],
        "w": (1000 * np.exp(0.03 * age) * rng.uniform(0.5, 2, SIZE)).round(),
        "region": rng.integers(12, size=SIZE),
        "psu": rng.integers(1, 4, SIZE),
    }
    people = pd.DataFrame(columns, pd.Index([f"S{at:03}" for at in range(SIZE)], name="sample"))
    people.loc[(people["region"] < 4) & (people["psu"] == 3), "age"] = 17
    reads = rng.poisson(800 * np.exp(logs))
    return people, pd.DataFrame(reads, people.index, [f"taxon_{at}" for at in range(7)])


def write(folder, people=None, reads=None, design=DESIGN, **settings):
    made = people_and_reads()
    (made[0] if people is None else people).to_csv(folder / "people.csv")
    (made[1] if reads is None else reads).to_csv(folder / "taxa.csv")
    question = {} if "exposure" in settings else {"group": "site", "reference": "A"}
    study = {
        "datasets": {
            "d": {"adapter": "csv", "abundance": "taxa.csv", "metadata": "people.csv", **design}
        },
        "comparisons": [{"name": "gap", "dataset": "d", "outcome": "bmi", **question, **settings}],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def run(folder, *data, robustness=False, **settings):
    study = load_study(write(folder, *data, robustness=robustness, **settings))
    return analyse(study, "gap", jobs=1)


def test_a_rule_makes_a_domain_and_not_a_smaller_design(tmp_path):
    people, reads = people_and_reads()
    found = run(tmp_path, include=[{"column": "age", "at_least": 18}]).decomposition.calibrated

    def directly(people, weight):
        design = {"weight": weight, "stratum": people["region"], "cluster": people["psu"]}
        table = reads.loc[people.index]
        return decompose(table, people["site"], people["bmi"], "A", **design).calibrated

    adults = people["age"] >= 18
    domain, smaller = directly(people, people["w"] * adults), directly(people[adults], people["w"])
    assert (found.odm.se, found.mdm.upper) == pytest.approx((domain.odm.se, domain.mdm.upper))
    assert found.odm.se != pytest.approx(smaller.odm.se, rel=1e-3)


def test_descriptions_are_of_the_population(tmp_path):
    people, _ = people_and_reads()
    analysis, own = run(tmp_path, adjust=["age", "sex"]), people[people["site"] == "B"]
    cells = {row[0].text: row[2].text for row in characteristics_table(analysis).rows}
    assert cells["age"].startswith(f"{np.average(own['age'], weights=own['w']):.1f}")
    is_male = own["sex"] == "male"
    assert cells["sex: male"] == f"{is_male.sum()} ({np.average(is_male, weights=own['w']):.0%})"
    shannon = np.average(analysis.community.alpha["shannon"][own.index], weights=own["w"])
    assert analysis.community.contrasts["shannon"].mean_comparison == pytest.approx(shannon)
    crude, outcome = analysis.crude, analysis.outcome
    assert outcome.t == pytest.approx(crude.estimate / crude.se)
    ages = [np.average(each["age"], weights=each["w"]) for _, each in people.groupby("site")]
    sd = np.sqrt(np.average((own["age"] - ages[1]) ** 2, weights=own["w"]))
    age = analysis.cohort.balance[0]
    assert (age.smd_before, age.smd_after) == pytest.approx((np.diff(ages)[0] / sd, 0), abs=2e-3)


@pytest.mark.parametrize(("lacking", "counted"), [(6, SIZE), (2, SIZE - 2)])
def test_the_crude_gap_needs_no_profile_unless_that_tells_of_a_few(tmp_path, lacking, counted):
    people, reads = people_and_reads()
    reads.iloc[:lacking] = 0
    found = run(tmp_path, people, reads).to_dict()
    means = [np.average(g["bmi"], weights=g["w"]) for _, g in people[-counted:].groupby("site")]
    assert found["crude_gap"] == pytest.approx(means[1] - means[0])
    assert sum(found["in_crude_gap"].values()) == counted


def test_a_time_to_an_event_is_that_of_decompose(tmp_path):
    people, reads = people_and_reads()
    analysis = run(tmp_path, design={}, adjust=["age"], **TIMED)
    given = {"status": people["cause"], "event": "cancer", "horizon": 8}
    direct = decompose(reads, people["site"], people["years"], "A", people[["age"]], **given)
    assert analysis.corrected.mdm.upper == pytest.approx(direct.calibrated.mdm.upper)
    assert analysis.crude.se == pytest.approx(direct.calibrated.crude.se)
    assert analysis.cohort.outcome.name == "cause = cancer by 8 years"
    read = "'cancer' counted as the event; 'other' counted as a competing event; 'alive' counted"
    assert read in " ".join(analysis.cohort.notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"upstream": {"diet": ["fibre"]}, "adjust": ["age"], "self_check": True, "replicates": 20},
        {"event": {"at_least": 26}, "screen": True},
        {**TIMED, "upstream": {"diet": ["fibre"]}, "adjust": ["age"], "missing": "impute"},
        {**TIMED, "exposure": "fibre", "adjust": ["sex"]},
        {**TIMED, "by": "sex"},
        {
            **TIMED,
            "design": {},
            "match": {"covariates": ["age"]},
            "self_check": True,
            "replicates": 20,
        },
    ],
    ids=["upstream", "binary", "timed, imputed", "timed gradient", "timed family", "timed pairs"],
)
def test_designs_combine_through_the_checks_to_the_page(tmp_path, settings):
    people, _ = people_and_reads()
    people.loc[people.index[:30], "age"] = np.nan
    found = analyse_study(load_study(write(tmp_path, people, **settings)), jobs=1)
    analysis = list(found.values())[-1]
    assert '"robustness": {' in analysis.to_json()
    palette = group_colours([analysis.cohort])
    pages = {each.name: each.page(analysis, palette) for each in sections_of(analysis)}
    assert ("survey" in pages, "survival" in pages) == (
        "design" not in settings,
        "status" in settings,
    )


@pytest.mark.slow
def test_a_domain_verifies_from_its_bundle_alone(tmp_path):
    (folder := tmp_path / "study").mkdir()
    adults = [{"column": "age", "at_least": 18}]
    study = write(folder, include=adults, robustness=False, **TIMED)
    report = build(study, tmp_path / "report", include_data=True).folder
    for name in "people.csv", "taxa.csv":
        (folder / name).unlink()
    found = verify_built(report)
    assert found.verified, found.summary()


@pytest.mark.parametrize(
    ("cell", "settings", "message"),
    [
        (("w", -2), {}, "weight 'w' is negative for the samples 'S007'"),
        (("w", np.nan), {}, "weight 'w' is missing for the samples 'S007'"),
        (("region", np.nan), {}, "stratum 'region' is missing for the samples 'S007'"),
        (("years", -1), TIMED, "'years' is a time of follow-up, but is negative for 'S007'"),
        (None, {"match": {"covariates": ["age"]}}, "A survey cannot be matched"),
        (None, {"inference": "published"}, "does not cover a survey design"),
        (None, {**TIMED, "horizon": 96}, "nobody is followed to the horizon of 96"),
        (None, {**TIMED, "horizon": None}, "needs both its `status` and a `horizon`"),
        (None, {**TIMED, "event": None}, "several causes"),
        (None, {**TIMED, "adjust": ["cause"]}, "'cause' is the status"),
    ],
)
def test_mistakes_are_named(tmp_path, cell, settings, message):
    people, _ = people_and_reads()
    if cell:
        people[cell[0]] = people[cell[0]].mask(people.index == "S007", cell[1])
    with pytest.raises(InputError, match=message):
        run(tmp_path, people, **settings)


@pytest.mark.slow
def test_crude_gaps_equal_those_of_rs_survey_and_survival(shared):
    adapter = Nhanes(mirror=shared / "data/nhanes")
    survey = adapter.samples()
    plain = replace(survey, weight=None, stratum=None, cluster=None)
    groups = {
        "group": "Ethnicity",
        "reference": "White",
        "comparison": "Black",
        "include": "adults",
    }
    timed = {"outcome": "months", "status": "dead", "horizon": 96}
    questions = [
        (survey, {"outcome": "bmi"}),
        (survey, {"outcome": "bmi", "event": {"at_least": 30}}),
        (plain, timed),
        (survey, timed),
    ]
    reference = pd.read_csv(shared / "reference/nhanes.csv")
    for (samples, asked), row in zip(questions, reference.itertuples(), strict=True):
        found = find_candidates(samples, CohortSettings(**groups, **asked), adapter.presets, ())
        people = participants_of(found, found.usable, "first")
        gap = people.crude_gap(found.outcome.kind, "Black")
        assert len(people.group) == row.n
        assert gap.estimate == pytest.approx(row.estimate, rel=1e-6)
        assert np.isnan(row.se) or gap.se == pytest.approx(row.se, rel=2e-6)
        assert np.isnan(row.design_df) or gap.df == row.design_df
