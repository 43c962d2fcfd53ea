"""The bias of planted confounders, against the formula's."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from benchmarks.robustness.studies import NOISE, observed, population, slope_for, study_of
from benchmarks.simulation.studies import confounder
from smhd_core.mediation.blocks import clr
from smhd_core.mediation.calibrated import measures
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.outcomes.binary.diagnostics import LogisticFit
from smhd_core.mediation.outcomes.binary.risks import difference_of
from smhd_core.mediation.outcomes.binary.simulation import intercept
from smhd_core.robustness.confounding import as_biased, bias, bias_scale, strength


def planted_bias(pool, size, directions, microbiome, outcome, aged=False, replicates=200):
    """The mean error of MDM, less that without the confounders, and the mean predicted bias."""
    rng, seen, predicted = np.random.default_rng(1), [], []
    spread = np.cov(pool.comparison.T)
    for _ in range(replicates):
        study = study_of(pool, size, slope_for(pool, 1), rng)
        logs, effect, design = np.log(study.abundance.to_numpy()), 0, {}
        for direction in directions:  # they are uncorrelated, and share both strengths equally
            score = logs @ direction / np.sqrt(direction @ spread @ direction)
            values, slope = confounder(score, microbiome, outcome, rng)
            effect += NOISE * slope * values / np.sqrt(len(directions))
        if aged:
            age = (logs[:, 0] - logs[:, 1]) / 8 + rng.normal(size=len(logs))
            study, design = (
                replace(study, outcome=study.outcome + age),
                {"covariates": age[:, None]},
            )
        data = observed(replace(study, outcome=study.outcome + effect), **design)
        found = measures(data)
        seen.append(found.mdm.estimate - measures(observed(study, **design)).mdm.estimate)
        scale = bias_scale(LinearFit.of(data, found.estimator.name))
        predicted.append(bias(scale, microbiome, outcome))
    return np.mean(seen), np.std(seen) / np.sqrt(replicates), np.mean(predicted)


def directions_of(pool):
    """Log-contrasts: that which biases MDM most, one pair of taxa, and three that are unrelated."""
    spread, taxa = np.cov(clr(pool.comparison).T), np.eye(len(pool.shift))
    worst = np.linalg.pinv(spread, 1e-10) @ pool.shift
    pair = taxa[pool.shift.argmax()] - taxa[pool.shift.argmin()]
    three = np.array([pair, taxa[0] - taxa[1] + worst, taxa[2] - taxa[3] + worst])
    three = np.linalg.solve(np.linalg.cholesky(three @ spread @ three.T), three)
    return {"worst": [worst], "two taxa": [pair], "three at once": list(three)}


def confounding(folder):
    print("size x taxa, direction, R² microbiome, R² outcome, seen (MC error), predicted, ratio")
    strengths = [(0.02, 0.02), (0.05, 0.05), (0.1, 0.3), (0.3, 0.1), (0.4, 0.4)]
    cells = [(328, 25, "worst", *pair, False) for pair in strengths]
    cells += [(328, 25, name, 0.2, 0.2, False) for name in ("two taxa", "three at once")]
    cells += [(328, 25, "worst", 0.2, 0.2, True)]
    cells += [(*shape, "worst", 0.2, 0.2, False) for shape in ((98, 28), (50, 15), (98, 200))]
    for size, taxa, name, microbiome, outcome, aged in cells:
        pool = population(taxa, folder)
        directions = directions_of(pool)[name]
        seen, error, predicted = planted_bias(pool, size, directions, microbiome, outcome, aged)
        print(
            f"{size}x{taxa}, {name}{' + age' * aged}, {microbiome}, {outcome}, "
            f"{seen:.3f} ({error:.3f}), {predicted:.3f}, {predicted / seen:.2f}"
        )


def confounded_events(pool, size, risk, microbiome, effect, rng):
    """A study, and a confounder that acts along the worst direction with `effect` in log odds."""
    slope, direction = slope_for(pool, risk / 4, risk), directions_of(pool)["worst"][0]
    data = observed(study_of(pool, size, slope, rng))
    score = data.design.residualise(data.logs @ direction, data.covariates) / np.std(
        pool.comparison @ direction
    )
    hidden = confounder(score, microbiome, 0, rng)[0]
    terms = data.logs @ slope + effect * hidden
    risks = expit(terms + intercept(terms[data.in_comparison], risk))
    return replace(data, y=1.0 * (rng.random(len(risks)) < risks)), hidden[:, None]


def binary_bias(pool, size, risk, microbiome, effect, replicates=400):
    """What measuring the confounder takes from MDM, and what its population's R² predict."""
    rng, seen, predicted = np.random.default_rng(1), [], []
    data, hidden = confounded_events(pool, 100_000, risk, microbiome, effect, rng)
    strengths = strength(LogisticFit.of(data, "whole"), hidden)
    for _ in range(replicates):
        data, hidden = confounded_events(pool, size, risk, microbiome, effect, rng)
        found = measures(data)
        fit = LogisticFit.of(data, found.estimator.name)
        measured = replace(data, covariates=hidden - hidden.mean(), covariate_owners=("hidden",))
        seen.append(found.mdm.estimate - measures(measured).mdm.estimate)
        left = as_biased(found.mdm).estimate - bias(bias_scale(fit), *strengths)
        predicted.append(found.mdm.estimate - difference_of(left, fit.risk))
    return strengths, np.mean(seen), np.std(seen) / np.sqrt(replicates), np.mean(predicted)


def binary_confounding(folder):
    print("size x taxa, risk, R² microbiome, R² outcome, seen (MC error), predicted, ratio")
    cells = [(500, 25, 0.4, *pair) for pair in ((0.05, 0.4), (0.1, 1), (0.3, 0.6), (0.3, 1.5))]
    cells += [(1000, 25, 0.1, *pair) for pair in ((0.05, 0.5), (0.2, 1.2))]
    cells += [(150, 15, 0.4, 0.2, 1), (200, 100, 0.4, 0.2, 1)]
    for size, taxa, risk, microbiome, effect in cells:
        pool = population(taxa, folder)
        found, seen, error, predicted = binary_bias(pool, size, risk, microbiome, effect)
        print(
            f"{size}x{taxa}, {risk}, {found[0]:.2f}, {found[1]:.2f}, "
            f"{seen:.3f} ({error:.3f}), {predicted:.3f}, {predicted / seen:.2f}"
        )
