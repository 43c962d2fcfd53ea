"""The checks as a user meets them: settings, words, figures and `smhd power`."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from typer.testing import CliRunner

from smhd_core.analysis import analyse
from smhd_core.analysis.section import load_section
from smhd_core.cli.commands import commands
from smhd_core.content.blocks import DataTable, Paragraph
from smhd_core.content.numbers import number
from smhd_core.entries.expansion import expand_study
from smhd_core.errors import InputError
from smhd_core.figures.palette import group_colours
from smhd_core.figures.plot import Plot
from smhd_core.mediation.result import Estimate
from smhd_core.overview.consensus import titles
from smhd_core.robustness import assessment
from smhd_core.robustness.result import ProfileOverlap, Rate, Rerun, Retested
from smhd_core.sections.robustness.choice_figures import FLAGGED
from smhd_core.sections.robustness.power_prose import on_pilot, on_self_check
from smhd_core.sections.robustness.prose import family_verdict, on_batches, on_choices, verdict
from smhd_core.sections.robustness.tables import batch_table
from smhd_core.study.loading import validate
from smhd_core.study.rules import Bounds
from smhd_core.study.schema import Study
from tests.figures.drawn import collisions, marks
from tests.report.results import around, with_calibrated

DATASETS = {"made up": {"adapter": "simulated", "subjects": 600, "species": 30}}
GAP = {
    "name": "gap",
    "dataset": "made up",
    "group": "region",
    "reference": "Coast",
    "comparison": "Highland",
    "outcome": "BMI",
    "adjust": ["age"],
    "taxa": {"top": 10},
    "splits": 2,
    "replicates": 20,
}
OVERWEIGHT = {"event": Bounds(at_least=25)}


def study(**changes):
    return {"datasets": DATASETS, "comparisons": [GAP | changes]}


@cache
def analysed(**changes):
    return analyse(validate(Study, study(**changes)), "gap", jobs=1)


def with_found(analysis, **changes):
    return replace(analysis, robustness=replace(analysis.robustness, **changes))


def section(analysis):
    return load_section("robustness").page(analysis, group_colours([analysis.cohort]))


def methods(analysis):
    return " ".join(load_section("robustness").methods(analysis))


def said(analysis):
    return " ".join(block.text for block in section(analysis) if isinstance(block, Paragraph))


def drawn(analysis, name):
    return next((b for b in section(analysis) if isinstance(b, Plot) and b.name == name), None)


def test_the_checks_are_on_by_default_and_the_simulation_is_not():
    assert analysed().to_dict()["robustness"]["confounding"]["robustness_value"] > 0
    assert analysed().to_dict()["robustness"]["self_check"] is None
    assert "This check was not asked for" in said(analysed())
    assert "partial R²" in methods(analysed())


def test_turned_off_they_claim_nothing():
    analysis = analysed(robustness=False)
    assert analysis.to_dict()["robustness"] is None
    assert verdict(analysis) == ""
    assert methods(analysis) == "No sensitivity analysis was made."
    assert drawn(analysis, "choices") is None
    assert "turned off" in said(analysis)
    with pytest.raises(InputError, match="`self_check` is part of `robustness`"):
        validate(Study, study(robustness=False, self_check=True))


def test_a_second_run_comes_from_the_cache(monkeypatch):
    settings = validate(Study, study())
    first = analyse(settings, "gap", jobs=1)
    monkeypatch.setattr(assessment, "Specification", None)
    assert analyse(settings, "gap", jobs=1).to_dict() == first.to_dict()


def test_the_words_and_the_figure_name_what_changes_the_conclusion():
    other = Rerun("Rank", "genus", 400, Estimate(-0.3, 0.5, -1.3, 0.7), changes_conclusion=True)
    same = replace(other, label="family", mdm=Estimate(1, 0.2, 0.6, 1.4), changes_conclusion=False)
    analysis = with_found(analysed(), choices=(other, same), overlap=ProfileOverlap(4, 0.9))
    assert "the conclusion changes under 1 of 2 other analysis choices (rank)" in verdict(analysis)
    assert "MDM extrapolates" in verdict(analysis)
    words, direction = on_choices(analysis, analysis.robustness)
    assert "from −0.3 to 1 kg/m², and its sign turns in 1" in words
    assert "changes with rank (genus)." in words
    assert "a different question" in direction
    axes = drawn(analysis, "choices").figure.axes[0]
    assert [x for x, _ in marks(axes, marker=FLAGGED["marker"])] == [-0.3]


def test_the_line_and_a_table_say_whether_each_mediator_survives():
    first, second = analysed().cohort.taxa.shares.columns[:2]
    fates = Retested(first, 6, ()), Retested(second, 5, ("Caliper: 0.1 SD",))
    analysis = with_found(analysed(), mediators=fates)
    one, other = (name.replace("_", " ") for name in (first, second))
    assert f"{one} stays a mediator in every rerun that tests it; " in verdict(analysis)
    assert f"some reruns no longer call {other} (1 of 5)" in verdict(analysis)
    (table,) = (b for b in section(analysis) if getattr(b, "name", "") == "mediators-retested")
    assert [cell.text for cell in table.rows[1]] == [other, "5", "4", "Caliper: 0.1 SD"]


def test_a_family_gets_one_line_that_names_the_members_concerned():
    settings = expand_study(validate(Study, study(by="sex")))
    first, second = (analyse(settings, each.name, jobs=1) for each in settings.comparisons)
    steady = Rerun("Rank", "genus", 400, Estimate(1, 0.2, 0.6, 1.4))

    def line(mdm=2, **changes):
        members = []
        for each, value in (first, 0.2), (second, 0.04):
            found = each.robustness
            calm = {
                "choices": (steady,),
                "mediators": (),
                "influence": replace(found.influence, without=steady),
                "confounding": replace(found.confounding, interval_value=value),
            }
            member = with_found(each, **calm | (changes if each is first else {}))
            members.append(with_calibrated(member, mdm=around(mdm, 0.2)))
        return family_verdict(members, titles(members))

    one, other = titles([first, second]).values()
    assert line().endswith(
        ": no other analysis choice changes a conclusion; a hidden confounder that explained 4% of "
        f"both the outcome and one pattern in the microbiome could bring the interval of {other} "
        "to zero."
    )
    assert "confounder" not in line(mdm=0.21)  # clear only before the correction
    shaky = line(
        choices=(replace(steady, changes_conclusion=True),), overlap=ProfileOverlap(4, 0.9)
    )
    assert f": other analysis choices change the conclusion in 1 of 2 ({one}); MDM extra" in shaky
    assert family_verdict([replace(each, robustness=None) for each in (first, second)], {}) == ""


def test_the_table_of_batches_prints_no_count_that_table_1_may_withhold():
    usual = analysed()
    table1 = usual.settings.table1.model_copy(update={"min_count": 60})
    strict = replace(usual, settings=usual.settings.model_copy(update={"table1": table1}))
    counted, bare = (batch_table(each, usual.robustness.batches) for each in (usual, strict))
    assert "Samples left" in counted.columns
    assert bare.columns == ("Batch", "MDM", "Conclusion", "ODM", "Stands out")
    assert {len(row) for row in bare.rows} == {5}


def test_batches_are_a_warning_only_where_they_should_be():
    found = analysed().robustness.batches
    assert "batch" not in verdict(analysed())
    odd = replace(found.left_out[1], stands_out=("mdm",))
    found = replace(found, shared=0, left_out=(found.left_out[0], odd))
    analysis = with_found(analysed(), batches=found)
    assert "group cannot be told from batch; 1 batch stands out (run 2)" in verdict(analysis)
    assert "group cannot be told from batch" in on_batches(analysis, found)[0]
    gap, mediated = drawn(analysis, "batches").figure.axes
    assert not marks(gap, marker=FLAGGED["marker"])
    assert [x for x, _ in marks(mediated, marker=FLAGGED["marker"])] == [odd.rerun.mdm.estimate]


@pytest.mark.parametrize("outcome", [{}, OVERWEIGHT])
def test_the_contour_of_zero_passes_through_the_robustness_value(outcome):
    value = 100 * analysed(**outcome).robustness.confounding.robustness_value
    lines = drawn(analysed(**outcome), "confounding").figure.axes[0].lines
    (zero,) = (line for line in lines if line.get_color() == FLAGGED["color"])
    assert np.interp(value, *zero.get_data()) == pytest.approx(value, rel=0.01)


def test_poor_coverage_is_said():
    analysis = analysed(self_check=True)
    check = analysis.robustness.self_check
    tables = [block.name for block in section(analysis) if isinstance(block, DataTable)]
    assert "self-check" in tables
    assert "too narrow" not in said(analysis)
    poor = replace(check, planted=replace(check.planted, coverage=Rate(0.8, 0.02, 0.76, 0.84)))
    assert "too narrow" in on_self_check(analysis, replace(analysis.robustness, self_check=poor))[0]


def test_the_pilots_own_error_is_said_and_a_vague_one_gets_no_figure():
    analysis = analysed(self_check=True)
    check = replace(analysis.robustness.self_check, pilot_error=0.1, real_shift=0.9)
    words = on_pilot(check, analysis.cohort)
    assert "detectable MDM by 10%, and a power of 80% by 8 points" in words
    assert check.mediators[0].replace("_", " ") in words
    vague = on_pilot(replace(check, pilot_error=3, real_shift=0.1), analysis.cohort)
    assert "may not be the ones" in vague and "very different power" in vague and "%" not in vague


def test_a_binary_outcome_is_told_in_percentage_points():
    analysis = analysed(**OVERWEIGHT, self_check=True)
    assert "percentage points" in on_choices(analysis, analysis.robustness)[0]
    found, words = analysis.robustness, said(analysis)
    assert f"about {number(100 * found.self_check.detectable, 2)} percentage points" in words
    assert "a slightly weaker one might" in words
    assert not collisions(drawn(analysis, "confounding"))
    assert not collisions(drawn(analysis, "fit"))


def power(tmp_path, *options, **changes):
    (tmp_path / "study.yaml").write_text(json.dumps(study(**changes)))
    arguments = ["power", str(tmp_path / "study.yaml"), "--jobs", "1", *map(str, options)]
    return CliRunner().invoke(commands, arguments, catch_exceptions=False).stdout


def test_power_prints_a_table_or_json_and_draws_a_figure(tmp_path):
    options = "--mdm", 0.5, "--sizes", "8,1000"
    (tmp_path / "power.svg").write_text("mine")
    text = power(tmp_path, *options, "--figure", tmp_path / "power.svg")
    assert (tmp_path / "power.yours-1.svg").read_text() == "mine"
    curve = json.loads(power(tmp_path, *options, "--json"))["gap"]
    assert "detecting an MDM of 0.5 kg/m²" in text
    assert "8 samples: The group 'Coast' has" in text
    assert f"{curve['sizes'][1]['target']['excludes_zero']['estimate']:.0%} ±" in text
    assert "Power (%)" in (tmp_path / "power.svg").read_text("utf-8")


@pytest.mark.slow
def test_power_for_a_binary_outcome_is_in_points_and_says_what_cannot_be_reached(tmp_path):
    binary = {"event": {"at_least": 25}}
    text = power(tmp_path, "--mdm", 0.1, "--sizes", 600, "--figure", tmp_path / "p.svg", **binary)
    assert "detecting an MDM of 10 percentage points" in text
    assert "an MDM of 10 percentage points" in (tmp_path / "p.svg").read_text("utf-8")
    assert "Another sample of this study's size" in " ".join(text.split())
    assert "No effect of the taxa" in power(tmp_path, "--mdm", 0.95, "--sizes", 600, **binary)


@pytest.mark.parametrize(
    ("options", "changes", "message"),
    [
        (["--sizes", "many"], {}, "whole numbers such as"),
        (["--sizes", "900000"], {}, "up to 200,000 samples"),
        (["--mdm", "0"], {}, "other than zero"),
        (["--figure", "power.pdf"], {}, "must end in .svg or .png"),
        (["--figure", "nowhere/power.png"], {}, "There is no folder"),
        (["--comparison", "gaps"], {}, "Did you mean 'gap'"),
        (["--mdm", "5"], {"event": {"at_least": 25}}, "Give 0.05 for 5 percentage points"),
    ],
)
def test_power_names_a_mistake(tmp_path, options, changes, message):
    with pytest.raises(InputError, match=message):
        power(tmp_path, *options, **changes)
