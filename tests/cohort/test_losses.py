"""What is lost, or would mislead, without any setting having asked for it."""

from dataclasses import replace

import numpy as np
import pytest

from smhd_core.errors import Insufficient
from smhd_core.table import Loss
from tests.cohort.sheets import Source, people, reads, said, with_cells

SHEET = people()


@pytest.mark.parametrize(("lost", "is_large"), [(3, False), (50, True)])
def test_the_flow_starts_with_the_samples_of_every_file(lost, is_large):
    source = Source(SHEET)
    losses = Loss("in the sample sheet only", lost, ("X1",)), Loss("in the table only", 2, ("X2",))
    source.samples = replace(source.samples, losses=losses)
    cohort = source.build()
    assert [(step.label, *step.counts) for step in cohort.flow] == [
        ("All samples", 202 + lost, None, None),
        ("Without those in the sample sheet only", 202, None, None),
        ("Without those in the table only", 200, 120, 80),
    ]
    assert cohort.to_dict()["losses"][0] == {"reason": "in the sample sheet only", "count": lost}
    assert said(cohort.cautions, f"leaves out {lost} in the sample sheet only") == is_large


def test_samples_without_a_group_are_a_step_of_their_own():
    cohort = Source(with_cells(SHEET, "site", [None] * 30)).build()
    assert (cohort.flow[1].label, cohort.flow[1].total) == ("site present", 170)
    assert said(cohort.cautions, "'site' is missing for 30 of 200 samples")


@pytest.mark.parametrize(
    ("stray", "is_near"),
    [
        *((typo, True) for typo in ("Cosat 1", "Coastt 1", "Cost 1", "coast-1", "Coast1")),
        *((other, False) for other in ("Coast 2", "Valley", "East Coast 1")),
    ],
)
def test_a_level_that_is_nearly_a_group_is_a_caution(stray, is_near):
    sheet = with_cells(SHEET.replace({"site": {"B": "Coast 1"}}), "site", [stray] * 12)
    cautions = Source(sheet).build(comparison="Coast 1").cautions
    assert said(cautions, f"{stray!r} of 'site' is nearly 'Coast 1', but its 12 samples") == is_near


@pytest.mark.parametrize(
    ("name", "levels", "is_a_batch"),
    [
        ("SeqRun", ("first", "second"), True),
        ("extraction_kit", (1, 2), True),
        ("x", ("MiSeq", "NovaSeq"), True),
        ("x", ("B01", "B02"), True),
        ("done", ("2021-03-01", "2021-09-14"), True),
        ("language", ("Karen", "English"), False),
        ("study_condition", ("case", "control"), False),
    ],
)
def test_an_undeclared_batch_that_follows_the_group_gets_the_caution(name, levels, is_a_batch):
    following = Source(SHEET.assign(**{name: np.where(SHEET.site == "A", *levels)})).build()
    assert said(following.cautions, f"No batch ({name}) holds samples of both") == is_a_batch
    assert not Source(SHEET.assign(**{name: levels * 100})).build().cautions


def test_a_group_that_matching_shrank_is_not_called_small():
    sheet = SHEET.assign(age=SHEET.age + np.sin(np.arange(200)))
    with pytest.raises(
        Insufficient, match=r"left \d pairs of the 80 subjects in B.*caliper of 0.0005"
    ):
        Source(sheet).build(match={"covariates": "age", "caliper": 0.0005})


def test_a_feature_taken_for_sample_data_is_a_caution_until_it_has_a_prefix():
    sheet = people()
    counts = reads(sheet).assign(Ferritin=reads(sheet).taxon_1 ** 2 // 99)
    assert said(Source(sheet, counts).build().cautions, "as sample data: 1 ('Ferritin')")
    assert not Source(sheet, counts.rename(columns={"Ferritin": "g__Ferritin"})).build().cautions


def test_those_outside_a_surveys_subsample_are_not_lost_to_missing_values():
    sheet = SHEET.assign(w=np.arange(len(SHEET)) % 2 * 3.5)
    assert not said(Source(sheet, weight="w").build().cautions, "Missing values")
    sheet = sheet.assign(bmi=sheet["bmi"].mask(np.arange(len(sheet)) < 100))
    assert said(Source(sheet, weight="w").build().cautions, "cost A 30 of its 60 subjects")
