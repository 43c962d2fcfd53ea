"""Settings of the decomposition."""

from typing import Literal

from pydantic import Field

from smhd_core.study.settings import Settings

Inference = Literal["calibrated", "published"]
Estimator = Literal["auto", "whole", "debiased"]


class InferenceSettings(Settings):
    inference: Inference = Field(
        "calibrated",
        description="`calibrated` gives sampling intervals and tests that hold their level. "
        "`published` adds the paper's split intervals and permutation tests, on the 25 most "
        "abundant taxa unless others are chosen.",
    )
    estimator: Estimator = Field(
        "auto",
        description="`auto` and `debiased` model amount, presence, dominance and diversity under a "
        "learnt penalty. `whole` is the paper's model by least squares: log shares alone, of the "
        "25 most abundant taxa unless others are chosen, at whatever depth they came.",
    )
    splits: int = Field(50, ge=2, le=10_000, description="Half splits of the paper's estimate.")
    permutations: int = Field(
        1000, ge=1, le=1_000_000, description="Shuffles behind the `published` tests."
    )
    pseudocount: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="The share that stands in for zero. By default half the detection limit; in "
        "the paper's model, half the smallest positive share.",
    )
