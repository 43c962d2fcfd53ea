"""A whole made-up cohort, as an adapter would deliver it."""

from hashlib import sha256
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from smhd_core.mediation.features import log_shares
from smhd_core.randomness import generator
from smhd_core.simulation.outcomes import skewed_noise, sparse_slope
from smhd_core.simulation.profiles import Flora, sequence
from smhd_core.table import Samples, Source, Table

REGIONS = ("Coast", "Highland", "Valley")
_COMMON_TAXA = 20  # mediators are planted among these, so that the default filter keeps them

# Invented names: nobody should read a simulated finding as one about a real species.
_STEMS = ("Ficti", "Simuli", "Exempli", "Imagini", "Fabuli", "Somnio")
_ENDINGS = ("bacter", "coccus", "monas", "spira", "vibrio")
_EPITHETS = ("primus", "secundus", "tertius", "quartus", "quintus", "sextus")


def simulate_cohort(subjects: int, taxa: int, seed: int, mdm: float = 1.2) -> Table:
    """Three regions, in households. Four species carry about `mdm` of Highland's BMI gap to Coast.

    Valley has Coast's microbiome and a higher BMI, so nothing mediates its gap.
    """
    rng = generator(seed, "cohort")
    household = np.sort(rng.integers(3 * subjects, size=subjects))
    household = np.unique(household, return_inverse=True)[1]
    region = rng.choice(len(REGIONS), household.max() + 1, p=[0.4, 0.35, 0.25])[household]
    age = np.clip(rng.normal(np.array([41, 47, 44])[region], 13), 16, 88).round()
    male = rng.random(subjects) < np.array([0.5, 0.42, 0.47])[region]

    flora = Flora.draw(taxa, generator(seed, "flora"))
    counts = sequence(flora.shares((region == 1) + (age - 45) / 100, rng, household), 50_000, rng)
    logs = log_shares(counts[:, :_COMMON_TAXA].astype(float))
    shift = logs[region == 1].mean(axis=0) - logs[region == 0].mean(axis=0)
    microbial = (logs - logs.mean(axis=0)) @ sparse_slope(shift, mdm)
    bmi = np.array([23.0, 24.8, 24.6])[region] + 0.04 * (age - 45) + 0.8 * male + microbial

    sheet = pd.DataFrame(
        {
            "region": np.array(REGIONS)[region],
            "BMI": (bmi + 2.6 * skewed_noise(subjects, rng)).round(1),
            "age": age,
            "sex": np.where(male, "male", "female"),
            "antibiotics": _answers(subjects, rng),
            "household": [f"H{number:06}" for number in household],
            "run": [f"run {number}" for number in rng.integers(1, 5, subjects)],
        },
        index=[f"S{number:06}" for number in range(subjects)],
    )
    drawn = sha256(sheet.to_csv(lineterminator="\n").encode() + counts.astype("<i8").tobytes())
    samples = Samples(
        sheet,
        sources=(Source("simulated cohort", drawn.hexdigest()),),
        cluster="household",
        batch="run",
        units={"BMI": "kg/m²", "age": "years"},
        description="a simulated cohort with invented species",
        simulated=True,
    )
    return Table(samples, sparse.csr_array(counts.astype(float)), _taxonomy(taxa), is_counts=True)


def _answers(subjects: int, rng: np.random.Generator) -> NDArray:
    return rng.choice(np.array(["no", "yes", None]), subjects, p=[0.86, 0.06, 0.08])


def _taxonomy(taxa: int) -> pd.DataFrame:
    genera = list(product(_ENDINGS, enumerate(_STEMS)))
    lineages = []
    for taxon in range(taxa):
        number, position = divmod(taxon, len(genera))
        ending, (family, stem) = genera[position]
        epithet = _EPITHETS[number] if number < len(_EPITHETS) else f"sp_{number + 1}"
        phylum = _STEMS[family // 2 * 2]
        lineages.append(
            {
                "kingdom": "Bacteria",
                "phylum": f"{phylum}bacterota",
                "class": f"{phylum}bacteria",
                "order": f"{stem}bacterales",
                "family": f"{stem}bacteraceae",
                "genus": stem + ending,
                "species": f"{stem}{ending}_{epithet}",
            }
        )
    taxonomy = pd.DataFrame(lineages)
    return taxonomy.set_axis(taxonomy["species"].to_list())
