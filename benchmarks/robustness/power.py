"""Power as pilot studies predict it, against that of fresh studies from their population."""

from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.robustness.studies import observed, population, slope_for, study_of
from smhd_core.errors import InputError
from smhd_core.mediation.calibrated import measures
from smhd_core.robustness.pilot import Pilot
from smhd_core.robustness.power import Simulation, power_error
from smhd_core.runtime import spread

PILOTS, EACH = 300, 10


class Cell(NamedTuple):
    countries: str
    size: int  # clusters a group
    taxa: int
    times: float  # the planned size, against the pilot's
    mdm: float
    members: int = 1
    risks: tuple[float, float] | None = None


NUMERIC = [
    Cell("CHN-USA", 328, 25, 0.5, 2.2),
    Cell("CHN-USA", 328, 25, 1, 1.5),
    Cell("CHN-USA", 328, 25, 4, 0.7),
    Cell("CHN-USA", 98, 28, 1, 3),
    Cell("CHN-USA", 98, 28, 4, 1.4),
    Cell("CHN-USA", 100, 25, 1, 2, members=3),
    Cell("CHN-USA", 100, 25, 2, 1.4, members=3),
    Cell("CHN-USA", 60, 60, 1, 5),
    Cell("CHN-USA", 60, 60, 4, 2.5),
    Cell("CHN-USA", 98, 200, 1, 5),
    Cell("CHN-USA", 40, 100, 1, 7),
    Cell("USA-GBR", 200, 30, 1, 1.8),
    Cell("USA-GBR", 50, 15, 1, 3.5),
    Cell("USA-GBR", 70, 80, 1, 4.5),
    Cell("USA-GBR", 70, 80, 3, 3.5),
    Cell("GBR-CHN", 200, 30, 2, 2),
    Cell("GBR-CHN", 30, 25, 1, 8),
    Cell("GBR-CHN", 70, 80, 1, 7),
]
BINARY = [
    Cell("CHN-USA", 300, 25, 1, 0.18, risks=(0.33, 0.47)),
    Cell("CHN-USA", 300, 25, 4, 0.09, risks=(0.33, 0.47)),
    Cell("CHN-USA", 300, 25, 1, -0.18, risks=(0.47, 0.33)),
    Cell("CHN-USA", 600, 25, 1, 0.07, risks=(0.07, 0.13)),
    Cell("CHN-USA", 300, 25, 4, 0.05, risks=(0.07, 0.13)),
    Cell("CHN-USA", 100, 15, 1, 0.18, members=3, risks=(0.33, 0.47)),
    Cell("USA-GBR", 200, 60, 1, 0.2, risks=(0.33, 0.47)),
]


def power(folder, cells=NUMERIC):
    print(
        "pilot, planned size, MDM: predicted, SD between pilots (as stated), "
        "fresh (difference), fresh with the pilots' taxa (difference)"
    )
    print(*spread(partial(_line, folder), cells, "Cells"), sep="\n")


def _line(folder, cell):
    pool = population(cell.taxa, folder, tuple(cell.countries.split("-")))
    rng, risk = np.random.default_rng(3), cell.risks and cell.risks[1]
    planted, planned = slope_for(pool, cell.mdm, risk), round(cell.times * cell.size)

    def draw(size, slope):
        study = study_of(pool, size, slope, rng, cell.risks, cluster_size=cell.members)
        return observed(study, cluster=study.cluster if cell.members > 1 else None)

    def fresh(slope):
        return np.mean([_finds(draw(planned, slope), cell.mdm) for _ in range(EACH)])

    rows = []
    for seed in range(PILOTS):
        data = draw(cell.size, planted)
        pilot = Pilot.of(data, measures(data).estimator.name)
        trial = Simulation(pilot, "auto", EACH, seed, cell.times).at(cell.mdm)
        same = slope_for(pool, cell.mdm, risk, pilot.mediating)
        stated = power_error(pilot.error)
        rows.append((trial.excludes_zero.estimate, stated, fresh(planted), fresh(same)))
    rates = np.array(rows)[:, 0]
    between = np.sqrt(max(rates.var(ddof=1) - np.mean(rates * (1 - rates)) / (EACH - 1), 0))
    predicted, stated, *seen = 100 * np.mean(rows, axis=0)
    against = ", ".join(f"{each:.1f} ({predicted - each:+.1f})" for each in seen)
    return f"{tuple(cell)}: {predicted:.1f}, {100 * between:.0f} ({stated:.0f}), {against}"


def _finds(data, mdm):
    try:
        found = measures(data).mdm
    except InputError:
        return False
    return found.lower > 0 if mdm > 0 else found.upper < 0
