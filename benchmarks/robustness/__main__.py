"""Print the figures of docs/robustness.md.

python -m benchmarks.robustness FOLDER [PART ...] [--replicates N]

FOLDER holds adults_shares.csv.gz (samples by species) and adults_samples.csv, with the columns
country, BMI, age, gender and study_name of curatedMetagenomicData.
"""

import argparse
from pathlib import Path

from benchmarks.robustness.batches import batch_alarms
from benchmarks.robustness.confounding import confounding
from benchmarks.robustness.cost import cost
from benchmarks.robustness.power import power
from benchmarks.robustness.residuals import residual_alarms
from smhd_core.runtime import workers

PARTS = {
    "confounding": confounding,
    "batches": batch_alarms,
    "residuals": residual_alarms,
    "power": power,
    "cost": cost,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--replicates", type=int, default=100)
    arguments = parser.parse_args()
    with workers(1):
        for part in arguments.parts or PARTS:
            PARTS[part](arguments.folder, arguments.replicates)
