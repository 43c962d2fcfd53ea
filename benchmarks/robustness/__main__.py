"""Print the figures of docs/robustness.md, on real profiles where they are given.

python -m benchmarks.robustness [PART ...] [--profiles FOLDER]

FOLDER holds cohort_counts.csv.gz (samples by species) and cohort_samples.csv, with a `country`
column of CHN, GBR and USA.
"""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.robustness.batches import batch_alarms
from benchmarks.robustness.confounding import binary_confounding, confounding
from benchmarks.robustness.power import BINARY, power
from benchmarks.robustness.residuals import residual_alarms
from smhd_core.runtime import workers

PARTS = {
    "confounding": confounding,
    "binary-confounding": binary_confounding,
    "batches": batch_alarms,
    "residuals": residual_alarms,
    "power": power,
    "binary-power": partial(power, cells=BINARY),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--profiles", type=Path)
    arguments = parser.parse_args()
    with workers(None):
        for part in arguments.parts or PARTS:
            PARTS[part](arguments.profiles)
