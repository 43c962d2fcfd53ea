import numpy as np
from pytest import approx
from scipy.special import expit, logit

from smhd_core.mediation.outcomes.binary.risks import AverageRisk, effective_shifts, secant

RNG = np.random.default_rng(0)
PROFILES = RNG.normal(size=(300, 4))
SLOPES = np.array([1.2, -0.7, -0.5, 0.0])
BACKGROUNDS = np.array([-2.0, -0.5])


def shifts_between(*profiles):
    weights = [np.full(len(each), 1 / len(each)) for each in profiles]
    return effective_shifts(profiles, weights, SLOPES, BACKGROUNDS)


def log_odds(profiles):
    risks = [expit(level + profiles @ SLOPES).mean() for level in BACKGROUNDS]
    return logit(np.mean(risks))


def test_the_parts_sum_to_the_log_odds_ratio():
    other = RNG.gamma(2, size=(200, 4)) - [1, 2, 3, 0]
    parts = SLOPES * shifts_between(PROFILES, other)
    assert parts.sum() == approx(log_odds(other) - log_odds(PROFILES), abs=1e-8)


def test_under_a_shift_alone_each_part_is_in_proportion_to_slope_times_shift():
    shift = np.array([1.0, 0.0, -2.0, 0.5])
    ratio = log_odds(PROFILES + shift) - log_odds(PROFILES)
    effective = shifts_between(PROFILES, PROFILES + shift)
    assert effective == approx(shift * ratio / (shift @ SLOPES), abs=1e-8)


def test_a_wider_spread_raises_a_rare_risk_and_is_credited_to_its_taxon():
    centred = PROFILES - PROFILES.mean(axis=0)
    parts = SLOPES * shifts_between(centred, centred * [2, 1, 1, 1])
    assert parts[0] > 3 * np.abs(parts[1:]).max()


def test_the_derivative_is_that_of_the_log_odds():
    terms, step = PROFILES @ SLOPES, 1e-6 * PROFILES[:, 0]
    before, after = (AverageRisk.of(each, BACKGROUNDS) for each in (terms, terms + step))
    assert after.log_odds - before.log_odds == approx(
        before.derivative.sum(axis=1) @ step, rel=1e-4
    )


def test_the_secant_becomes_the_tangent():
    assert secant(logit(0.1), logit(0.4)) == approx(0.3 / (logit(0.4) - logit(0.1)))
    assert secant(logit(0.1), logit(0.1)) == approx(0.09)
