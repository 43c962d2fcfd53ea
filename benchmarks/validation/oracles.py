"""Tests of MDM = 0 by the model that generated the data. They share no code with smhd's own."""

import warnings

import numpy as np
import statsmodels.api as sm
from scipy.special import expit

CRITICAL = 1.96


def least_squares_rejects(data, effects, likeness):
    """Generalised least squares, told the noise's true variance and correlation."""
    group, terms = data.in_comparison, _terms(data)
    cluster = data.design.cluster[group]
    correlation = likeness * (cluster[:, None] == cluster) + (1 - likeness) * np.eye(len(cluster))
    weighted = np.linalg.solve(effects.noise[1] ** 2 * correlation, terms[group])
    covariance = np.linalg.pinv(weighted.T @ terms[group])
    slopes = covariance @ weighted.T @ data.y[group]
    return _rejects(data, terms @ slopes, terms, covariance)


def logistic_rejects(data):
    """Logistic regression by maximum likelihood, and the delta method."""
    group, terms = data.in_comparison, _terms(data)
    with warnings.catch_warnings(action="ignore"):  # of separation, which then costs it power
        fit = sm.GLM(data.y[group], terms[group], sm.families.Binomial()).fit(maxiter=25)
    risk = expit(terms @ fit.params)
    return _rejects(data, risk, terms * (risk * (1 - risk))[:, None], fit.cov_params())


def _terms(data):
    return np.column_stack([np.ones(len(data.logs)), data.logs[:, 1:] - data.logs[:, :1]])


def _rejects(data, predicted, derivatives, covariance):
    group = data.in_comparison
    contrast = np.where(group, 1 / group.sum(), -1 / (~group).sum())
    gradient = contrast @ derivatives
    centred = predicted - np.where(group, predicted[group].mean(), predicted[~group].mean())
    units = np.arange(len(group)) if data.design.cluster is None else data.design.cluster
    of_profiles = np.sum(np.bincount(units, contrast * centred) ** 2)
    return abs(contrast @ predicted) > CRITICAL * np.sqrt(
        gradient @ covariance @ gradient + of_profiles
    )
