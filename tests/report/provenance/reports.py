"""Small studies on files, and their reports without the slow drawing of pages."""

import json
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from smhd_core.report.build import build_report
from smhd_core.report.provenance.verifying import verify_report
from smhd_core.simulation.cohort import simulate_cohort
from smhd_core.study.loading import load_study

FORMAT_1 = Path(__file__).parent / "format_1"
RESULTS = "results/gap/results.json"
COMPARISON = {
    "name": "gap",
    "dataset": "clinic",
    "group": "region",
    "reference": "Coast",
    "comparison": "Highland",
    "outcome": "BMI",
    "include": [{"column": "antibiotics", "is_not": "yes"}],
    "match": {"covariates": ["age", "sex"], "exact": ["sex"]},
    "taxa": {"top": 5},
    "splits": 2,
}


def write_data(folder):
    """300 samples, of which every sixth is a second visit of the person before."""
    table = simulate_cohort(300, 20, seed=3)
    sheet = table.samples.sheet.copy()
    second = [row % 6 == 5 for row in range(len(sheet))]
    sheet["person"] = [f"PERSON{row - again:04}" for row, again in enumerate(second)]
    sheet["visit"] = [1 + again for again in second]
    sheet["region"] = sheet.groupby("person")["region"].transform("first")
    sheet["address"] = [f"Private Lane, house {row}" for row in range(len(sheet))]
    sheet["reads"] = table.abundance.sum(axis=1)
    folder.mkdir(parents=True, exist_ok=True)
    sheet.to_csv(folder / "samples.csv", index_label="sample")
    table.to_frame().astype(int).to_csv(folder / "taxa.csv", index_label="sample")


def write_study(folder, *, dataset=None, top=None, **comparison):
    if dataset is None or "abundance" in dataset:
        write_data(folder)
    files = {"abundance": str(folder / "taxa.csv"), "metadata": "samples.csv", "subject": "person"}
    settings = {
        "datasets": {"clinic": dataset or files},
        "comparisons": [COMPARISON | comparison],
        **(top or {}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(settings))
    return folder / "study.yaml"


@contextmanager
def drawing(render=None):
    """Stand in for the pages. Yields the list of sites that were drawn."""
    drawn = []

    def render_site(study, analyses, manifest, site, by):
        drawn.append(site)
        (site / "index.html").write_text(study.title)
        if render:
            render(site)

    with pytest.MonkeyPatch.context() as patch:
        site = SimpleNamespace(render_site=render_site, renderers=lambda *_, **__: nullcontext(1))
        patch.setitem(sys.modules, "smhd_core.report.site", site)
        yield drawn


def build(study_file, output, **options):
    with drawing():
        return build_report(load_study(study_file), output, **options)


def verify_built(report, study=None):
    """Verifies what `build` made, with the same stand-in for the pages."""
    with drawing():
        return verify_report(report, study)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@contextmanager
def editing(path):
    stored = json.loads(path.read_text("utf-8"))
    yield stored
    path.write_text(json.dumps(stored), "utf-8")


def replace_in(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")
