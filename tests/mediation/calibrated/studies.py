"""Small studies for the tests of calibrated inference."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from smhd_core.mediation.observations import observe


@dataclass
class Study:
    abundance: pd.DataFrame
    group: pd.Series
    outcome: pd.Series
    design: dict = field(default_factory=dict)

    @property
    def data(self):
        return observe(self.abundance, self.group, self.outcome, reference=0, **self.design)

    @property
    def logs_only(self):
        """The paper's model, which has closed forms."""
        given = {"logs_only": True, "curved": False, **self.design}
        return observe(self.abundance, self.group, self.outcome, reference=0, **given)


def study(sizes=(40, 50), taxa=6, seed=0, covariates=False, families=False):
    """The first taxon blooms and raises the outcome; the second lowers it."""
    rng = np.random.default_rng(seed)
    group = np.repeat([0, 1], sizes)
    age = rng.normal(0.5 * group)
    logs = rng.normal(size=(len(group), taxa)) + covariates * np.outer(age, rng.normal(size=taxa))
    logs[:, 0] += 1.5 * group
    outcome = group + logs[:, 0] - logs[:, 1] + covariates * age + rng.normal(0, 1 + group)
    design = {}
    if covariates:
        sex = rng.choice(["f", "m"], len(group))
        design["covariates"] = pd.DataFrame({"age": 45 + 12 * age, "sex": sex})
    if families:
        design["cluster"] = pd.Series(rng.integers(len(group), size=len(group)))
    abundance = pd.DataFrame(np.exp(logs), columns=[f"t{number:03}" for number in range(taxa)])
    return Study(abundance, pd.Series(group), pd.Series(outcome), design)


def symmetric(made):
    """Each group's second half mirrors its first, so that the outcome has no skew."""
    for _, values in made.outcome.groupby(made.group):
        first, second = np.split(values.index.to_numpy(), 2)
        made.outcome[second] = 2 * values.mean() - values[first].to_numpy()
    return made


def varied(make):
    """Studies from `make`: narrow and wide, with and without covariates and families."""
    return st.builds(
        make,
        sizes=st.tuples(st.integers(30, 60), st.integers(30, 60)),
        taxa=st.sampled_from([2, 3, 7, 25, 90]),
        seed=st.integers(0, 999),
        covariates=st.booleans(),
        families=st.booleans(),
    )


def numbers(estimate):
    return np.array([estimate.estimate, estimate.se, estimate.lower, estimate.upper])
