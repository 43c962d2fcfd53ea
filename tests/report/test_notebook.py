"""The notebook is the analysis, and an outside section goes wherever a built-in one does."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path
from types import SimpleNamespace

import nbformat
import papermill
import pytest
import yaml
from threadpoolctl import threadpool_info, threadpool_limits

from smhd_core import InputError, analyse, comparison_settings, demo_study, load_study
from smhd_core.analysis import section as sections
from smhd_core.analysis.steps import build_cohort, read_dataset, slow_calls
from smhd_core.cache.keys import key_of
from smhd_core.report.rendering.kernel import Kernels, execute
from smhd_core.report.rendering.notebooks import read_template
from smhd_core.study.schema import Study
from tests.report.results import analysed

PLUGIN = Path(__file__).parents[2] / "examples" / "plugin"
GAP = {
    "name": "gap",
    "dataset": "made-up",
    "group": "region",
    "reference": "Coast",
    "comparison": "Highland",
    "outcome": "BMI",
    "match": {"covariates": ["age"]},
    "taxa": {"top": 6},
    "splits": 2,
}
STUDY = {
    "datasets": {"made-up": {"adapter": "simulated", "subjects": 240, "species": 20}},
    "comparisons": [GAP],
}
THE_APP = """
import json, sys, yaml
from smhd_core.app.jobs import analyse_one

told = {}
study = yaml.safe_load(open("study.yaml"))
analyse_one({"study": study, "name": study["comparisons"][0]["name"]}, told.update)
json.dump(told, sys.stdout, default=str)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A report, built as a user would with the example plugin installed."""
    folder = tmp_path_factory.mktemp("notebook")
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]
    variables = {**os.environ, "PYTHONPATH": str(folder / "site")}

    def python(*arguments, status=0):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=variables)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    python("-m", "pip", "install", *offline, "--target", "site", PLUGIN)
    (folder / "study.yaml").write_text(yaml.safe_dump(STUDY))
    python("-m", "smhd_core", "report", "study.yaml", "--jobs", "1", "--no-cache")
    results = json.loads((folder / "report/results/gap/results.json").read_text())
    return SimpleNamespace(folder=folder, report=folder / "report", python=python, results=results)


@pytest.mark.slow
def test_the_notebook_analyze_verify_and_the_app_give_the_same_numbers(built):
    assert 0 < built.results["dominance"]["reference"] < 1
    printed = built.python("-m", "smhd_core", "analyze", "study.yaml", "--json", "--jobs", "1")
    assert json.loads(printed)["gap"] == built.results
    told = json.loads(built.python("-c", THE_APP))
    assert json.loads(told["numbers"])["gap"] == built.results
    assert "Berger–Parker" in "".join(map(str, told.values()))
    built.python("-m", "smhd_core", "verify", "report")

    changed = shutil.copytree(built.report, built.folder / "changed")
    wrong = built.results | {"dominance": {"reference": 0.999, "comparison": 0.999}}
    (changed / "results/gap/results.json").write_text(json.dumps(wrong))
    assert "dominance" in built.python("-m", "smhd_core", "verify", "changed", status=1)


@pytest.mark.slow
def test_an_outside_section_is_on_its_page_the_first_page_and_the_methods(built):
    page, first, methods = (
        (built.report / f"{name}.html").read_text("utf-8")
        for name in ("comparison-gap", "index", "methods")
    )
    order = [
        page.index(f'<section id="{name}"') for name in ("community", "dominance", "decomposition")
    ]
    assert order == sorted(order)
    assert (built.report / "files/comparison-gap/dominance.csv").is_file()
    assert "commonest taxon holds" in first
    assert "largest share of any taxon" in methods


@pytest.mark.slow
def test_a_downloaded_notebook_follows_a_changed_caliper(built, tmp_path):
    shutil.copy(built.report / "study.yaml", tmp_path)
    file = built.report / "notebooks/comparison-gap.ipynb"
    assert str(built.folder) not in file.read_text("utf-8")
    notebook = nbformat.read(file, 4)
    (cell,) = (cell for cell in notebook.cells if "changes = {}" in cell.source)
    cell.source = cell.source.replace("changes = {}", 'changes = {"match": {"caliper": 0.01}}')
    papermill.execute_notebook(notebook, None, cwd=tmp_path, progress_bar=False)

    rerun = json.loads((tmp_path / "results.json").read_text())
    assert rerun["matching"]["pairs"] < built.results["matching"]["pairs"]
    assert rerun["mdm"] != built.results["mdm"]
    narrow = GAP | {"match": {"covariates": ["age"], "caliper": 0.01}}
    (tmp_path / "narrow.yaml").write_text(yaml.safe_dump(STUDY | {"comparisons": [narrow]}))
    assert rerun == json.loads(analyse(load_study(tmp_path / "narrow.yaml"), "gap", 1).to_json())


def test_a_notebook_finds_the_builds_results_in_the_cache():
    study = Study(**STUDY)
    saved = Study.model_validate_json(study.model_dump_json(by_alias=True))

    def keys(study):
        settings = comparison_settings(study, "gap")
        cohort = build_cohort(read_dataset(study, "made-up"), settings, 1)
        return [key_of(call.args) for call in slow_calls(cohort, settings, 1)]

    assert keys(saved) == keys(study)


def test_a_section_is_computed_with_the_same_rounding_in_a_notebook(monkeypatch):
    class Threads(sections.Section):
        def compute(self, analysis, study):
            return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

        blocks = None

    analysis = analysed()
    monkeypatch.setattr(sections, "installed_sections", lambda: [Threads("threads")])
    with threadpool_limits(2):
        assert sections.compute_sections(analysis, None) == {"threads": {1}}


def test_a_misspelt_change_is_named():
    with pytest.raises(InputError, match=r"changes > match.*Did you mean 'caliper'"):
        comparison_settings(demo_study(), "coast-highland", {"match": {"calliper": 0.1}})


@pytest.mark.parametrize(
    "changes", [{"by": "sex"}, {"outcome": ["BMI", "age"]}, {"taxa": {"from": "coast-highland"}}]
)
def test_a_change_that_needs_the_whole_study_is_refused(changes):
    with pytest.raises(InputError, match="in the study file"):
        comparison_settings(demo_study(), "coast-valley", {"adjust": [], **changes})


def test_a_sheet_that_was_edited_between_two_cells_is_read_anew():
    dataset = read_dataset(demo_study(), "simulated")
    settings, sheet = comparison_settings(demo_study(), "coast-valley"), dataset.samples.sheet
    before = build_cohort(dataset, settings, 1).crude_gap
    sheet.loc[sheet["region"] == "Valley", "BMI"] += 2
    assert build_cohort(dataset, settings, 1).crude_gap == pytest.approx(before + 2)


@pytest.mark.parametrize("first", ["# %%", '# %% tags=["parameters"]\ncomparison = ""\n# %%'])
def test_a_name_left_in_a_template_gives_way_to_each_comparisons_own(tmp_path, first):
    (tmp_path / "own.py").write_text(f'{first}\ncomparison = "urban"  # to try\nprint(comparison)')
    executed = execute(read_template(tmp_path / "own.py", "rural"), "rural", tmp_path, Kernels({}))
    assert executed.cells[-1].outputs[0].text == "rural\n"


@pytest.mark.parametrize(
    ("values", "said"),
    [
        (["no_such_module:Section"], "'own' of the package .* cannot be loaded"),
        (["pathlib:Path"], "is not a Section"),
        (["smhd_dominance:Dominance", "pathlib:Path"], "offer a section named 'own'"),
    ],
)
def test_a_broken_section_stops_the_run_and_is_named(monkeypatch, values, said):
    entries = [EntryPoint("own", value, sections.GROUP) for value in values]
    monkeypatch.setattr(sections, "entry_points", lambda group: entries)
    with pytest.raises(InputError, match=said):
        sections.installed_sections.__wrapped__()


def test_a_section_cannot_overwrite_a_result():
    with pytest.raises(InputError, match="cannot be named 'mdm'"):
        replace(analysed(), sections={"mdm": {"estimate": 0}}).to_dict()
