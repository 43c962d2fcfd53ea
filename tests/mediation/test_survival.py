import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from smhd_core import decompose
from smhd_core.errors import InputError
from smhd_core.mediation.design import Design
from smhd_core.mediation.outcomes.survival.history import History
from smhd_core.mediation.outcomes.survival.pseudo_values import _cox, pseudo_values

SIZE, HORIZON = 400, 8


def study(seed=0, ties=True):
    rng = np.random.default_rng(seed)
    group = np.arange(SIZE) % 2
    logs = rng.normal(size=(SIZE, 6)) + np.outer(group, [1, -1, 0, 0, 0, 0])
    rates = [np.full(SIZE, 0.05), 0.04 * np.exp(0.5 * (logs[:, 0] - logs[:, 1])), 0.02 + 0 * group]
    times = rng.exponential(1 / np.array(rates))
    people = pd.DataFrame(
        {
            "group": group,
            "time": np.ceil(times.min(axis=0)) if ties else times.min(axis=0),
            "cause": np.array(["alive", "cancer", "other"])[times.argmin(axis=0)],
            "dead": (times.argmin(axis=0) > 0).astype(int),
            "age": rng.normal(0.4 * group),
            "weight": rng.integers(1, 4, SIZE),
        }
    )
    return pd.DataFrame(np.exp(logs), columns=list("abcdef")), people


def run(table, people, status="dead", horizon=HORIZON, **settings):
    given = {"status": people[status], "horizon": horizon, **settings}
    return decompose(table, people["group"], people["time"], 0, **given).calibrated


@pytest.mark.parametrize("ties", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_the_crude_gap_is_kaplan_and_meiers_with_greenwoods_error(seed, ties):
    table, people = study(seed, ties)
    risks, variance = [], 0
    for _, own in people.groupby("group"):
        fit = SurvfuncRight(own["time"], own["dead"])
        last = np.searchsorted(fit.surv_times, HORIZON, "right") - 1
        risks.append(1 - fit.surv_prob[last])
        variance += fit.surv_prob_se[last] ** 2
    result = run(table, people)
    for gap in result.crude, result.odm:
        assert (gap.estimate, gap.se) == pytest.approx((risks[1] - risks[0], np.sqrt(variance)))
    assert result.curves.reference.curve.risk[-1] == pytest.approx(risks[0])
    assert result.mdm.lower > 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_several_causes_give_the_cumulative_incidence_of_the_event():
    table, people = study()
    risks = []
    for _, own in people.groupby("group"):
        fit = CumIncidenceRight(
            own["time"], own["cause"].map({"alive": 0, "cancer": 1, "other": 2})
        )
        risks.append(fit.cinc[0][np.searchsorted(fit.times, HORIZON, "right") - 1])
    assert run(table, people, "cause", event="cancer").odm.estimate == pytest.approx(np.diff(risks))
    merged = run(table, people, "cause", event=["cancer", "other"])
    assert merged.mdm.estimate == pytest.approx(run(table, people).mdm.estimate)


def test_without_censoring_it_is_a_binary_outcome():
    table, people = study()
    people["dead"] = 1
    covariates = people[["age"]]
    binary = decompose(table, people["group"], people["time"] <= HORIZON, 0, covariates).calibrated
    timed = run(table, people, covariates=covariates)
    assert (timed.mdm.lower, timed.odm.upper) == pytest.approx((binary.mdm.lower, binary.odm.upper))


def test_whole_number_weights_give_the_risks_of_repeated_rows():
    table, people = study()
    rows = np.repeat(np.arange(SIZE), people["weight"])
    repeated = run(*(each.iloc[rows].reset_index(drop=True) for each in (table, people)))
    weighted = run(table, people, weight=people["weight"])
    assert weighted.odm.estimate == pytest.approx(repeated.odm.estimate)


def test_the_curves_end_at_the_measures_and_step_over_five_events():
    table, people = study(ties=False)
    result = run(table, people, covariates=people[["age"]], weight=people["weight"])
    curves = result.curves
    ours, theirs = curves.comparison.curve, curves.reference.curve
    assert ours.risk[-1] - theirs.risk[-1] == pytest.approx(result.odm.estimate)
    assert ours.risk[-1] - curves.counterfactual[-1] == pytest.approx(result.mdm.estimate)
    own = people[people["group"] == 0]
    assert curves.reference.at_risk == tuple((own["time"] >= t).sum() for t in (0, 2, 4, 6, 8))
    assert np.histogram(own["time"][own["dead"] == 1], theirs.time)[0].min() >= 5
    assert np.diff(theirs.risk).min() >= 0


def test_censoring_that_follows_a_covariate_leaves_no_bias():
    rng = np.random.default_rng(1)
    frail = rng.normal(size=20_000)
    rate = 0.08 * np.exp(frail)
    death, lost = rng.exponential(1 / rate), rng.exponential(12 * np.exp(-0.8 * frail))
    history = History(np.minimum(death, lost), (death < lost).astype(int), HORIZON)
    design, truth = Design(np.ones(len(frail), bool)), np.mean(death <= HORIZON)
    assert truth - pseudo_values(history, design).mean() > 0.04
    assert pseudo_values(history, design, frail[:, None]).mean() == pytest.approx(truth, abs=0.008)


def test_the_cox_model_is_breslows():
    rng = np.random.default_rng(2)
    terms = rng.normal(size=(3000, 2))
    last = np.minimum(rng.exponential(10 * np.exp(-terms @ [0.5, -0.3])), 30).astype(int)
    ratio, _ = _cox(last < 30, last, np.ones(len(last)), terms, 31)
    expected = PHReg(last + 1, terms, last < 30, ties="breslow").fit().params
    assert np.linalg.lstsq(terms, np.log(ratio))[0] == pytest.approx(expected, abs=0.002)


def test_a_gradient_has_the_slope_of_the_risk():
    table, people = study()
    given = {"status": people["dead"], "horizon": HORIZON}
    slope = decompose(table, people["group"], people["time"], per=1, **given).calibrated
    assert slope.odm.estimate == pytest.approx(run(table, people).odm.estimate)
    assert slope.curves.counterfactual is None


@pytest.mark.parametrize(
    "coding", [{0: False, 1: True}, {0: "No", 1: "yes"}, {0: "Alive", 1: "Dead"}, {0: 0.0, 1: 1.0}]
)
def test_usual_codings_of_the_status_agree(coding):
    table, people = study()
    coded = run(table, people.assign(dead=people["dead"].map(coding)))
    assert coded.odm.estimate == pytest.approx(run(table, people).odm.estimate)


def test_those_who_were_lost_are_censored_and_no_competing_cause():
    table, people = study()
    gone = np.resize(["Lost to follow-up", "withdrew", "Assumed alive"], SIZE)
    people["vital"] = np.where(people["dead"], "dead", gone)
    found = run(table, people, "vital", event="dead")
    assert found.odm.estimate == pytest.approx(run(table, people).odm.estimate)


def test_other_codings_must_name_the_censored():
    table, people = study()
    people = people.assign(code=people["dead"] + 1, CNSR=1 - people["dead"])
    for column in "code", "CNSR":
        with pytest.raises(InputError, match="Name it as `censored`"):
            run(table, people, column)
        named = run(table, people, column, censored=1)
        assert named.odm.estimate == pytest.approx(run(table, people).odm.estimate)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"horizon": 500}, r"nobody is followed to the horizon of 500.*at most \d+"),
        ({"horizon": 30}, "fewer than 10 of 200 samples are followed"),
        ({"horizon": 0.5}, "Nobody has the event by the horizon"),
        ({"horizon": None}, "needs both its `status` and a `horizon`"),
        ({"horizon": -1}, "must be a number above zero"),
        ({"status": "cause"}, "several causes.*'cancer'"),
        ({"status": "cause", "event": "canser"}, "cancer"),
        ({"inference": "published"}, "does not cover a time to an event"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        run(*study(), **settings)
