import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from tests.datasets.files import write_clinic

PROJECT = Path(__file__).parents[2]
EXAMPLE = PROJECT / "examples" / "plugin"
STUDY = """
datasets:
  clinic: {adapter: tidy, abundance: long.csv, metadata: samples.csv, subject: patient_id,
           min_reads: 2}
comparisons:
  - {name: gap, dataset: clinic, group: region, reference: north, outcome: BMI}
"""
AS_A_USER = """
from smhd_core.cli import main
from smhd_core.datasets.contract import check_adapter
from smhd_core.datasets.registry import load_adapter

check_adapter(load_adapter("tidy")(abundance="long.csv", metadata="samples.csv"))
main()
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_example_installs_and_runs_through_its_entry_point(tmp_path):
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]
    python("-m", "pip", "install", *offline, "--target", tmp_path / "site", EXAMPLE)
    wide = pd.read_csv(write_clinic(tmp_path)[0]).rename(columns={"sample_id": "sample"})
    long = wide.melt("sample", var_name="taxon", value_name="reads")
    long.to_csv(tmp_path / "long.csv", index=False)
    (tmp_path / "study.yaml").write_text(STUDY)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    command = ["analyze", "study.yaml", "--json", "--jobs", "1"]
    result = json.loads(python("-c", AS_A_USER, *command, cwd=tmp_path, env=environment))["gap"]
    assert result["n"] == {"reference": 20, "comparison": 20}
    assert {taxon["taxon"] for taxon in result["taxa"] if taxon["kind"] == "taxon"} == set(
        long["taxon"]
    )
