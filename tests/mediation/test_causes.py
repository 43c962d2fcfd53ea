"""Upstream blocks, gradients and imputation, against least squares and known truths."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from smhd_core import decompose
from smhd_core.errors import InputError
from smhd_core.mediation.design import Design
from smhd_core.mediation.imputation import imputations
from smhd_core.mediation.intervals import t_interval
from smhd_core.mediation.observations import observe
from smhd_core.mediation.rubin import pooled


def study(size=300, seed=0):
    """Fibre feeds taxon a, which acts; the group moves b, which acts too."""
    rng = np.random.default_rng(seed)
    group = np.arange(size) % 2
    fibre, age = rng.normal(group), rng.normal(0.5 * group)
    logs = rng.normal(size=(size, 5))
    logs[:, 0] += fibre
    logs[:, 1] += group
    y = group + fibre + age + logs[:, 0] + logs[:, 1] - 2 * logs[:, 2] + rng.normal(size=size)
    people = pd.DataFrame(
        {
            "group": group,
            "fibre": fibre,
            "fat": rng.normal(0.3 * fibre),
            "band": rng.choice(["low", "middle", "high"], size),
            "age": age,
            "years": 5 * (logs[:, 1] + rng.normal(size=size)),
            "y": y,
            "event": rng.random(size) < expit(y / 3 - 1),
        }
    )
    return pd.DataFrame(np.exp(logs), columns=list("abcde")), people


TABLE, PEOPLE = study()
RATIOS = np.log(TABLE.iloc[:, :-1].div(TABLE["e"], axis=0))


def between(people=PEOPLE, outcome="y", table=TABLE, **more):
    return decompose(table, people["group"], people[outcome], 0, **more)


def along(people=PEOPLE, outcome="y", per=10, **more):
    return decompose(TABLE, people["years"], people[outcome], per=per, **more)


def ols(y, x):
    return sm.OLS(y, sm.add_constant(x.astype(float))).fit(cov_type="HC2")


def test_paths_are_those_of_least_squares():
    diet, own = PEOPLE[["fibre", "fat"]], PEOPLE["group"] == 1
    paths = between(upstream={"diet": diet}, estimator="whole").calibrated.paths
    gap = diet[own].mean() - diet[~own].mean()
    slopes = ols(PEOPLE["y"][own], diet.join(RATIOS)[own]).params
    fed = ols(RATIOS[own] @ slopes[RATIOS.columns], diet[own]).params[gap.index] @ gap
    mdm = (RATIOS[own].mean() - RATIOS[~own].mean()) @ slopes[RATIOS.columns]
    expected = [slopes[gap.index] @ gap, fed, mdm - fed]
    assert list(paths) == ["diet", "diet > microbiome", "microbiome", "rest"]
    assert [path.estimate for path in paths.values()][:3] == pytest.approx(expected)


def test_paths_have_the_standard_errors_of_the_bootstrap():
    diet = PEOPLE[["fibre", "fat"]].to_numpy()
    x = np.column_stack([np.ones(len(diet)), diet, RATIOS])
    y, rng, draws = PEOPLE["y"].to_numpy(), np.random.default_rng(1), []
    for _ in range(1000):
        other, own = (rng.choice(np.arange(side, len(y), 2), len(y) // 2) for side in (0, 1))
        parts = (x[own].mean(axis=0) - x[other].mean(axis=0)), np.linalg.lstsq(x[own], y[own])[0]
        alone, mdm = parts[0][:3] @ parts[1][:3], parts[0][3:] @ parts[1][3:]
        fed = parts[0][:3] @ np.linalg.lstsq(x[own, :3], y[own])[0] - alone
        draws.append([alone, fed, mdm - fed, y[own].mean() - y[other].mean() - alone - mdm])
    paths = between(upstream={"diet": diet}, estimator="whole").calibrated.paths
    assert [path.se for path in paths.values()] == pytest.approx(np.std(draws, axis=0), rel=0.1)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.sampled_from(["y", "event"]), st.sampled_from([None, 10]))
def test_paths_sum_to_a_gap_that_the_blocks_leave_alone(seed, outcome, per):
    table, people = study(160, seed)
    contrast = {"group": people["years"], "per": per} if per else {"group": people["group"]}
    asked = {"outcome": people[outcome], "reference": None if per else 0, **contrast}
    blocks = {"diet": people[["fibre", "fat"]], "income": people[["band"]]}
    result = decompose(table, upstream=blocks, **asked).calibrated
    assert sum(path.estimate for path in result.paths.values()) == pytest.approx(
        decompose(table, **asked).calibrated.odm.estimate
    )
    through = [path.estimate for name, path in result.paths.items() if "microbiome" in name]
    assert sum(through) == pytest.approx(result.mdm.estimate)


def test_an_events_paths_are_the_falls_in_risk_if_each_alone_were_closed():
    table, people = study(20_000)
    paths = between(people, "event", table, upstream={"diet": people[["fibre"]]}).calibrated.paths
    own = people["y"][people["group"] == 1]
    fall = np.mean(expit(own / 3 - 1) - expit((own - 1) / 3 - 1))  # each path moves y by 1
    for name in ("diet", "diet > microbiome"):
        assert abs(paths[name].estimate - fall) < 2.5 * paths[name].se < fall / 3


def test_a_wide_block_is_summarised_and_keeps_the_direction_of_its_gap():
    rng = np.random.default_rng(2)
    foods = pd.DataFrame(rng.normal(size=(300, 400)) + 0.25 * PEOPLE[["group"]].to_numpy())
    people = PEOPLE.assign(y=foods.sum(axis=1) / 20 + rng.normal(0, 0.5, 300))
    result = between(people, upstream={"foods": foods})
    (block,), alone = result.model.upstream, result.calibrated.paths["foods"]
    assert (block.columns, block.terms, block.summarised) == (400, 30, True)
    assert 2 < alone.lower < 5 < alone.upper


def test_a_covariate_that_takes_much_of_the_gap_is_named():
    assert between(covariates=PEOPLE[["band", "fibre"]]).model.absorption.covariates == ("fibre",)
    assert between(covariates=PEOPLE[["band"]]).model.absorption is None


def test_a_gradient_is_the_slope_of_least_squares():
    old = (PEOPLE[["age"]] > 0).astype(float)
    result, x = along(covariates=old, estimator="whole").calibrated, old.join(PEOPLE["years"] / 10)
    gap = ols(PEOPLE["y"], x)
    assert [result.odm.estimate, result.odm.se] == pytest.approx(
        [gap.params["years"], gap.bse["years"]]
    )
    full = x.assign(square=x["years"] ** 2, cube=x["years"] ** 3).join(RATIOS)
    slopes = ols(PEOPLE["y"], full).params[RATIOS.columns]
    assert result.mdm.estimate == pytest.approx(ols(RATIOS @ slopes, x).params["years"])


def test_a_gradient_scales_with_its_step_and_takes_an_event():
    one, ten = (along(outcome="event", per=per) for per in (1, 10))
    assert ten.binary and ten.calibrated.mdm.upper == pytest.approx(10 * one.calibrated.mdm.upper)
    slope = ols(1.0 * PEOPLE["event"], PEOPLE[["years"]]).params["years"]
    assert one.calibrated.odm.estimate == pytest.approx(slope)


def test_bands_are_means_less_the_mean_of_all_and_a_curve_is_found():
    straight = along().calibrated.gradient
    means = PEOPLE.groupby(pd.qcut(PEOPLE["years"], 6), observed=True)["y"].mean()
    assert [band.outcome.estimate for band in straight.bands] == pytest.approx(
        (means - PEOPLE["y"].mean()).tolist()
    )
    curved = along(PEOPLE.assign(y=PEOPLE["y"] + PEOPLE["years"] ** 2 / 20)).calibrated.gradient
    assert curved.outcome_curve_p < 0.001 < 0.05 < straight.outcome_curve_p
    assert curved.mediated_curve_p > 0.05


def lacking(people):
    """Age is missing more often where the outcome widens the gap."""
    toward = (2 * people["group"] - 1) * (people["y"] - people["y"].mean()) / people["y"].std()
    is_missing = np.random.default_rng(3).random(len(people)) < expit(toward - 1)
    return people["age"].mask(is_missing).to_frame()


def test_imputing_recovers_the_gap_that_complete_cases_miss():
    table, people = study(1500)
    known = lacking(people)

    def gap(covariates, **more):
        return between(people, table=table, covariates=covariates, **more).calibrated.odm

    whole, dropped = gap(people[["age"]]), gap(known, missing="drop")
    imputed = [gap(known, missing="impute", seed=seed) for seed in range(6)]
    assert all(abs(each.estimate - whole.estimate) < whole.se for each in imputed)
    assert whole.se < np.mean([each.se for each in imputed])  # one in sixty is below by chance
    assert dropped.upper < whole.lower


def test_imputations_follow_the_seed_and_not_the_order_of_rows():
    known = lacking(PEOPLE).assign(band=PEOPLE["band"].mask(PEOPLE.index % 7 == 0))
    first, shuffled, other = (
        between(table=table, covariates=known, missing="impute", seed=seed).calibrated.odm
        for table, seed in ((TABLE, 1), (TABLE[::-1], 1), (TABLE, 2))
    )
    assert first.upper == pytest.approx(shuffled.upper) and first.estimate != other.estimate


def test_imputing_keeps_what_is_known_and_copies_a_blocks_columns_together():
    data, gaps = observe(TABLE, PEOPLE["group"], PEOPLE["y"], reference=0), np.arange(300) % 6 == 0
    known = PEOPLE[["band", "age"]].copy()
    foods = pd.DataFrame(np.outer(PEOPLE["fibre"], [1, 2, 3, 4, 5]))
    known.loc[gaps, "band"], foods[np.roll(gaps, 1)] = None, np.nan
    drawn = imputations([known, foods], data.y, data.logs, data.design, ("0", "1"), 1)
    for covariates, block in drawn:
        assert covariates[~gaps].equals(known[~gaps])
        assert set(covariates["band"]) == {"low", "middle", "high"}
        assert block[4].to_numpy() == pytest.approx(5 * block[0].to_numpy())
    assert not drawn[0][0].equals(drawn[1][0])


def test_rubins_rules():
    result = pooled([t_interval(value, 2, np.inf) for value in (1, 2, 6)])
    between_them = (1 + 1 / 3) * 7
    expected = t_interval(3, np.sqrt(4 + between_them), 2 * (1 + 4 / between_them) ** 2)
    assert vars(result) == pytest.approx(vars(expected))


FIBRE = PEOPLE[["fibre"]]


@pytest.mark.parametrize(
    ("run", "asked", "message"),
    [
        (between, {"upstream": FIBRE}, "a frame for each block"),
        (between, {"upstream": {"rest": FIBRE}}, "cannot name a block"),
        (between, {"upstream": {"a": FIBRE, "b": 2 * FIBRE}}, "same information"),
        (between, {"upstream": {"a": FIBRE}, "covariates": FIBRE}, "does not vary"),
        (between, {"upstream": {"a": FIBRE}, "inference": "published"}, "upstream blocks"),
        (between, {"covariates": lacking(PEOPLE)}, "missing='impute'"),
        (between, {"missing": "guess"}, "'impute' or 'drop'"),
        (between, {"covariates": FIBRE[:9].reindex(FIBRE.index), "missing": "impute"}, "too few"),
        (between, {"people": PEOPLE.assign(y=lacking(PEOPLE)), "missing": "impute"}, "outcome is"),
        (between, {"people": PEOPLE.assign(group=PEOPLE["years"])}, "give `per`"),
        (along, {"per": 0}, "above zero"),
        (along, {"reference": 0}, "has no groups"),
        (along, {"covariates": PEOPLE[["years"]]}, "exposure follows from 'years'"),
        (along, {"inference": "published"}, "a numeric exposure"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(run, asked, message):
    with pytest.raises(InputError, match=message):
        run(**asked)


def test_imputations_do_not_turn_on_a_machines_rounding():
    rng, size = np.random.default_rng(0), 200
    y, logs = rng.normal(size=size), rng.normal(size=(size, 12))
    frame = pd.DataFrame({"age": rng.normal(y), "school": rng.choice(list("abc"), size)})
    frame = frame.mask(rng.random(frame.shape) < 0.15)
    design = Design(np.arange(size) % 2 == 0)
    here, there = (
        imputations([frame], y + noise, logs, design, ("A", "B"), seed=1)
        for noise in (0, 1e-14 * rng.normal(size=size))
    )
    for (one,), (other,) in zip(here, there, strict=True):
        pd.testing.assert_frame_equal(one, other, rtol=1e-9)
