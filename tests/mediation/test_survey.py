import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, stdtrit

from smhd_core import decompose
from smhd_core.errors import InputError

SIZE = 240


def study(seed=0):
    rng = np.random.default_rng(seed)
    group = np.arange(SIZE) % 2
    logs = rng.normal(size=(SIZE, 6)) + np.outer(group, [1, -1, 0, 0, 0, 0])
    age = rng.normal(0.4 * group)
    y = group + logs[:, 0] - logs[:, 1] + age + rng.normal(size=SIZE)
    people = pd.DataFrame(
        {
            "group": group,
            "age": age,
            "old": age > 0,
            "diet": rng.normal(group),
            "years": rng.normal(size=SIZE) + logs[:, 0],
            "y": y,
            "event": rng.random(SIZE) < expit(y / 2 - 1),
            "weight": rng.integers(1, 4, SIZE) + 2 * (y > 2),
            "stratum": rng.integers(12, size=SIZE),
            "cluster": rng.integers(3, size=SIZE),
        }
    )
    return pd.DataFrame(np.exp(logs), columns=list("abcdef")), people


def run(table, people, outcome="y", *roles, **settings):
    settings |= {role: people[role] for role in roles}
    if "per" in settings:
        return decompose(table, people["years"], people[outcome], **settings)
    return decompose(table, people["group"], people[outcome], 0, **settings)


def numbers(found):
    if isinstance(found, dict):
        found = [value for key, value in found.items() if key != "survey"]
    if isinstance(found, list):
        return [number for each in found for number in numbers(each)]
    return [found] if isinstance(found, float) else []


@pytest.mark.parametrize("outcome", ["y", "event"])
@pytest.mark.parametrize("roles", [(), ("stratum", "cluster")])
@pytest.mark.parametrize("extra", [{}, {"per": 1}])
def test_equal_weights_of_any_size_give_the_unweighted_result(outcome, roles, extra):
    table, people = study()
    given = {"covariates": people[["age"]], "upstream": {"diet": people[["diet"]]}, **extra}
    plain = run(table, people, outcome, *roles, **given)
    weighted = run(table, people.assign(weight=20_000), outcome, "weight", *roles, **given)
    assert numbers(weighted.to_dict()) == pytest.approx(numbers(plain.to_dict()), abs=1e-6)


@pytest.mark.parametrize("extra", [{}, {"per": 1}])
@pytest.mark.parametrize("seed", range(2))
def test_whole_number_weights_give_the_estimates_of_repeated_rows(extra, seed):
    table, people = study(seed)
    rows = np.repeat(np.arange(SIZE), people["weight"])
    repeated = [each.iloc[rows].reset_index(drop=True) for each in (table, people)]

    def estimates(table, people, *roles):
        given = {"covariates": people[["old"]], "upstream": {"diet": people[["diet"]]}, **extra}
        found = run(table, people, "y", *roles, estimator="whole", **given).calibrated
        parts = [each for part in found.taxa for each in (part.shift, part.slope)]
        measures = found.odm, found.mdm, found.crude, *found.paths.values(), *parts
        return [each.estimate for each in measures]

    assert estimates(table, people, "weight") == pytest.approx(estimates(*repeated), abs=1e-5)


def test_weighted_risks_are_those_of_repeated_rows():
    table, people = study()
    rows = np.repeat(np.arange(SIZE), people["weight"])
    repeated = [each.iloc[rows].reset_index(drop=True) for each in (table, people)]
    weighted = run(table, people, "event", "weight", estimator="whole").calibrated
    copied = run(*repeated, "event", estimator="whole").calibrated
    assert weighted.odm.estimate == pytest.approx(copied.odm.estimate)
    # One Newton step from fits with unlike penalties.
    assert weighted.mdm.estimate == pytest.approx(copied.mdm.estimate, abs=0.01)


def by_the_textbook(people, x):
    """Binder's variance of a weighted slope, in a loop over every cluster of the survey."""
    terms, weight = sm.add_constant(people[x].astype(float)), people["weight"]
    fit = sm.WLS(people["y"], terms, weight).fit()
    scores = (terms @ fit.normalized_cov_params[x]) * weight * fit.resid
    variance = 0
    for _, stratum in scores.groupby(people["stratum"]):
        sums = stratum.groupby(people["cluster"]).sum()
        variance += len(sums) * sums.var() if len(sums) > 1 else sums.item() ** 2
    return fit.params[x], np.sqrt(variance)


@pytest.mark.parametrize(("x", "extra"), [("group", {}), ("years", {"per": 1})])
def test_a_domain_keeps_the_clusters_that_it_misses_and_a_lonely_one_counts(x, extra):
    table, people = study()
    people.loc[people["stratum"] == 0, "cluster"] = 0
    people.loc[(people["stratum"] < 6) & (people["cluster"] == 2), "weight"] = 0
    result = run(table, people, "y", "weight", "stratum", "cluster", **extra)
    crude, design = result.calibrated.crude, result.model.survey
    assert (crude.estimate, crude.se) == pytest.approx(by_the_textbook(people, x))
    assert (design.strata, design.clusters, design.lonely_strata) == (12, 29, 1)
    assert crude.upper - crude.estimate == pytest.approx(stdtrit(29 - 12, 0.975) * crude.se)


def test_other_levels_and_missing_outcomes_may_lie_outside_the_domain():
    table, people = study()
    outside = (people["stratum"] < 6) & (people["cluster"] == 2)
    expected = by_the_textbook(people.assign(weight=people["weight"] * ~outside), "group")
    people = people.assign(group=people["group"].mask(outside, 2), y=people["y"].mask(outside))
    design = "y", "weight", "stratum", "cluster"
    by_level = run(table, people, *design, comparison=1)
    by_weight = run(table, people.assign(weight=people["weight"] * ~outside), *design)
    for crude in by_level.calibrated.crude, by_weight.calibrated.crude:
        assert (crude.estimate, crude.se) == pytest.approx(expected)


def test_without_clusters_each_sample_is_one():
    table, people = study()
    crude = run(table, people, "y", "weight", "stratum").calibrated.crude
    expected = by_the_textbook(people.assign(cluster=np.arange(SIZE)), "group")
    assert (crude.estimate, crude.se) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("weight", -1, "weight is negative for the samples '7'"),
        ("weight", np.nan, "weight is missing or infinite for the samples '7'"),
        ("weight", "heavy", "weight must be a number, but is 'heavy' in sample '7'"),
        ("stratum", np.nan, "stratum is missing or infinite for the samples '7'"),
        ("cluster", np.nan, "cluster is missing or infinite for the samples '7'"),
    ],
)
def test_a_faulty_design_is_refused_by_name(column, value, message):
    table, people = study()
    people[column] = people[column].astype(object).mask(people.index == 7, value)
    with pytest.raises(InputError, match=message):
        run(table, people, "y", "weight", "stratum", "cluster")


def test_what_cannot_be_weighted_is_refused():
    table, people = study()
    with pytest.raises(InputError, match="cannot be matched"):
        run(table, people, "y", "weight", pair=pd.Series(np.arange(SIZE) // 2))
    with pytest.raises(InputError, match="does not cover a survey design"):
        run(table, people, "y", "weight", inference="published")
    with pytest.raises(InputError, match="lies in 6 clusters of the survey"):
        run(table, people.assign(stratum=people["stratum"] % 2), "y", "stratum", "cluster")
    with pytest.raises(InputError, match="Every stratum holds a single cluster"):
        run(table, people.assign(cluster=1), "y", "stratum", "cluster")


@pytest.mark.parametrize("settings", [{}, {"per": 1}])
def test_nothing_is_read_of_those_with_a_weight_of_zero(settings):
    table, people = study()
    inside = people["years"] > people["years"].median()
    everyone = people.assign(
        weight=people["weight"] * inside,
        group=people["group"].where(inside, 2),
        y=people["y"].where(inside),
        age=people["age"].where(inside),
    )
    found, expected = (
        run(rows, each, "y", "weight", covariates=each[["age"]], batch=each["cluster"], **settings)
        for rows, each in ((table, everyone), (table[inside], people[inside]))
    )
    assert found.calibrated == expected.calibrated


def test_a_weight_that_swamps_its_group_is_named_as_the_cause():
    table, people = study()
    people.loc[0, "weight"] = 100_000
    with pytest.raises(InputError, match="A few survey weights are so large"):
        run(table, people, "y", "weight")
