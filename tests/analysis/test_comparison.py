"""Each part of a study's design reaches the statistics, as seen against textbook results."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

from smhd_core import analyse
from smhd_core.sections.decomposition.prose import headline
from tests.cohort.sheets import people, reads
from tests.entries.clinics import files, study

ENTRY = {"group": "site", "reference": "A", "outcome": "bmi"}
SHEET = people(size=100)
COUNTS = reads(SHEET)


@pytest.fixture
def analysed(tmp_path):
    def run(sheet=SHEET, counts=COUNTS, *, roles=None, seed=1, **settings):
        asked = study(files(tmp_path, "clinic", sheet, counts, **roles or {}), ENTRY | settings)
        return analyse(asked.model_copy(update={"seed": seed}), "gap", jobs=1)

    return run


def b_and_a(values):
    return [values[SHEET.site == site] for site in "BA"]


def repeated(frame, times):
    rows = frame.loc[frame.index.repeat(times)]
    return rows.set_axis([f"R{at:04}" for at in range(len(rows))])


def certainty(analysis):
    result = analysis.decomposition.calibrated
    shannon = analysis.community.contrasts["shannon"]
    return [result.odm.se, result.mdm.se, analysis.outcome.t, shannon.t]


def permanova_p(analysis):
    return analysis.community.ordinations["bray_curtis"].permanova.p


def test_contrasts_are_comparison_less_reference_and_diversity_counts_every_taxon(analysed):
    found = analysed(taxa={"top": 3})
    shannon = COUNTS.apply(stats.entropy, axis="columns")
    contrasts = found.outcome, found.community.contrasts["shannon"]
    for contrast, values in zip(contrasts, (SHEET.bmi, shannon), strict=True):
        test = stats.ttest_ind(*b_and_a(values), equal_var=False)
        assert [contrast.t, contrast.p] == approx([test.statistic, test.pvalue])


def test_matched_subjects_are_compared_in_pairs(analysed):
    found = analysed(match={"covariates": ["age"]}, adjust=[])
    matched = SHEET.join(found.cohort.analysed.pair.rename("pair"), how="inner")
    pairs = matched.pivot(index="pair", columns="site", values="bmi")
    odm = found.decomposition.calibrated.odm
    assert odm.estimate / odm.se == approx(stats.ttest_rel(pairs.B, pairs.A).statistic)


def test_what_is_matched_on_is_held_equal_in_the_models(analysed):
    found = analysed(match={"covariates": ["age"]})
    matched = SHEET.loc[found.cohort.analysed.group.index]
    in_b, age = matched.site == "B", stats.zscore(matched.age)
    e = sm.Logit(in_b, np.vander(age, 4)).fit(disp=False).predict()
    b, a = (np.average(matched.bmi, weights=w) for w in (in_b * (1 - e), ~in_b * e))
    assert found.decomposition.calibrated.odm.estimate == approx(b - a, abs=1e-4)
    means = matched.groupby("site").bmi.mean()
    assert found.decomposition.calibrated.crude.estimate == approx(means.B - means.A)


@pytest.mark.parametrize(("role", "repeats"), [("subject", "all"), ("cluster", "independent")])
def test_copies_within_a_subject_or_a_family_add_no_certainty(analysed, role, repeats):
    once = analysed(estimator="whole")
    sheet, counts = repeated(SHEET.assign(unit=SHEET.index), 3), repeated(COUNTS, 3)
    copied = analysed(sheet, counts, roles={role: "unit"}, repeats=repeats, estimator="whole")
    assert certainty(copied) == approx(certainty(once), rel=2e-3)
    # The penalty is learnt from the rows, so copies move it. They must not narrow the interval.
    penalised = analysed(sheet, counts, roles={role: "unit"}, repeats=repeats)
    assert certainty(penalised)[1] >= 0.98 * certainty(analysed())[1]
    assert permanova_p(copied) == approx(permanova_p(once), abs=0.03)


def test_zeros_take_the_pseudocount_that_is_given_also_in_the_checks(analysed):
    counts = COUNTS.mask(COUNTS < 15, 0)
    found = analysed(
        counts=counts, taxa={"top": 6}, pseudocount=0.02, robustness=True, estimator="whole"
    )
    shares = counts.div(counts.sum(axis=1), axis=0).add(0.02 * (counts == 0).any(axis=1), axis=0)
    b, a = b_and_a(np.log(shares.div(shares.sum(axis=1), axis=0)))
    shifts = {part.taxon: part.shift.estimate for part in found.decomposition.calibrated.taxa}
    assert shifts == approx((b.mean() - a.mean()).to_dict())

    rerun = next(each for each in found.robustness.choices if each.label == "10 times smaller")
    smaller = analysed(counts=counts, taxa={"top": 6}, pseudocount=0.002, estimator="whole")
    assert rerun.mdm.estimate == approx(smaller.decomposition.calibrated.mdm.estimate)


def test_the_estimator_that_is_asked_for_is_used_also_in_the_checks(analysed):
    found = analysed(estimator="debiased", robustness=True)
    assert found.decomposition.calibrated.estimator.name == "debiased"
    swapped = analysed(estimator="debiased", reference="B").decomposition.calibrated.mdm
    assert found.robustness.other_direction.mdm.estimate == approx(-swapped.estimate)


def test_the_seed_moves_splits_and_shuffles_and_no_calibrated_number(analysed):
    one, other = (analysed(seed=seed, inference="published", permutations=1) for seed in (1, 2))
    assert one.decomposition.calibrated == other.decomposition.calibrated
    assert one.decomposition.published.mdm != other.decomposition.published.mdm
    assert permanova_p(one) != permanova_p(other)


def test_the_seed_chooses_a_random_visit(analysed):
    sheet, counts = repeated(SHEET.assign(unit=SHEET.index), 2), repeated(COUNTS, 2)
    one, other = (
        analysed(sheet, counts, roles={"subject": "unit"}, repeats="random", seed=seed)
        for seed in (1, 2)
    )
    in_both = one.cohort.analysed.group.index.isin(other.cohort.analysed.group.index)
    assert in_both.mean() == approx(0.5, abs=0.2)


def test_a_member_of_a_family_has_bonferronis_interval(analysed):
    found = analysed(family={"name": "several", "size": 8})
    test = stats.ttest_ind(*b_and_a(SHEET.bmi), equal_var=False)
    expected = approx(test.confidence_interval(1 - 0.05 / 8), abs=0.01)
    assert [found.corrected.odm.lower, found.corrected.odm.upper] == expected
    published = found.to_dict()["corrected"]["odm"]
    assert [published["lower"], published["upper"]] == expected


def test_a_members_headline_claims_no_gap_that_the_correction_removes(analysed):
    b, a = b_and_a(SHEET.bmi)
    surplus = (b.mean() - a.mean()) * (1 - 2.5 / stats.ttest_ind(b, a, equal_var=False).statistic)
    sheet = SHEET.assign(bmi=SHEET.bmi - surplus * (SHEET.site == "B"))  # t is now 2.5
    assert "is higher" in headline(analysed(sheet))
    member = analysed(sheet, family={"name": "several", "size": 20})
    assert "cannot be told from that in" in headline(member)
