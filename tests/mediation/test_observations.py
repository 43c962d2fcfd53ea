import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smhd_core.errors import InputError
from smhd_core.mediation.features import log_shares
from smhd_core.mediation.observations import observe


def inputs(seed=0, size=30):
    rng = np.random.default_rng(seed)
    ids = [f"s{number}" for number in range(size)]
    counts = rng.poisson(2, (size, 4)) + np.array([1, 0, 0, 0])
    return {
        "abundance": pd.DataFrame(counts, ids, list("abcd")),
        "group": pd.Series(np.arange(size) % 2, ids).map({0: "NA", 1: "EU"}),
        "outcome": pd.Series(rng.normal(size=size), ids),
        "covariates": pd.DataFrame({"age": rng.normal(size=size)}, ids),
        "reference": "NA",
    }


def test_zeros_are_replaced_as_in_the_paper():
    shares = np.exp(log_shares(np.array([[2.0, 2, 4], [0, 1, 9]])))
    assert shares == pytest.approx(
        np.array([[0.25, 0.25, 0.5], np.array([0.05, 0.15, 0.95]) / 1.15])
    )


@given(st.integers(0, 1000))
def test_order_and_scale_of_the_input_do_not_matter(seed):
    plain = inputs(seed)
    shuffled = {
        "abundance": plain["abundance"].sample(frac=1, random_state=1).iloc[:, ::-1] * 0.37,
        "outcome": plain["outcome"].sample(frac=1, random_state=2),
        "covariates": plain["covariates"].iloc[::-1] * 12 + 5,
    }
    one, other = (observe(**{**plain, **each}, logs_only=True) for each in ({}, shuffled))
    assert one.taxa == other.taxa
    for field in ("logs", "in_comparison", "y", "covariates"):
        assert getattr(one, field) == pytest.approx(getattr(other, field))


def test_constant_and_collinear_covariates_are_left_out_with_a_note():
    given = inputs()
    age = given["covariates"]["age"]
    given["covariates"] = given["covariates"].assign(
        months=12 * age, site="x", sex=list("fmm") * 10
    )
    data = observe(**given)
    assert data.covariate_owners == ("age", "sex")
    assert ["'months' follows" in data.notes[0], "'site' is constant" in data.notes[1]] == [
        True
    ] * 2


def test_samples_without_a_family_are_each_on_their_own():
    given = inputs()
    family = pd.Series(["x", "x"] + [None] * 28, given["group"].index)
    assert len(set(observe(**given, cluster=family).design.cluster)) == 29


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("reference", lambda _: None, "Name the reference group. The levels are 'EU', 'NA'"),
        ("reference", lambda _: "eu ", "Did you mean 'EU'"),
        ("group", lambda g: g.where(g.index != "s3", "AS"), "two levels, but has 3"),
        ("outcome", lambda y: y.where(y.index != "s3"), "missing or infinite for the samples 's3'"),
        (
            "outcome",
            lambda y: y.astype(object).where(y.index != "s3", ">90"),
            "'>90' in sample 's3'",
        ),
        ("outcome", lambda y: y * 0 + 2, "is 2 in every sample"),
        ("outcome", lambda y: y.reset_index(drop=True), "lacks the samples 's0'"),
        ("outcome", lambda y: y.to_numpy()[1:], "29 values for 30 samples"),
        ("abundance", lambda m: m.assign(b=-1.0), "'b' in sample 's0' is -1.*CLR"),
        ("abundance", lambda m: m.assign(b="low"), "abundance of 'b' must be a number"),
        ("abundance", lambda m: m.mul(m.index != "s4", axis=0), "none of the taxa.*'s4'"),
        ("covariates", lambda x: x.assign(lab=["p", "q"] * 15), "separated by 'lab'"),
        ("covariates", lambda x: x.assign(z=x["age"] + [0, 0.1] * 15), "separated by 'age', 'z'"),
        ("covariates", lambda x: x.astype(str), "'age' is text with 30 different values"),
    ],
)
def test_bad_data_is_refused_with_its_cause(name, spoil, message):
    given = inputs()
    with pytest.raises(InputError, match=message):
        observe(**{**given, name: spoil(given[name])})
