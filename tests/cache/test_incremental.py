import shutil
from collections import Counter

import pandas as pd
import pytest

from smhd_core import analyse_study, decompose, load_study
from smhd_core.cache import without_cache
from smhd_core.mediation.published import splitting
from smhd_core.report.build import build_report
from smhd_core.report.rendering import notebooks
from smhd_core.simulation.cohort import simulate_cohort
from tests.cache.counting import computed
from tests.report.provenance.reports import COMPARISON, replace_in, write_study

ONE = Counter(describe_community=1, decompose_observations=1, check=1)
VALLEY = COMPARISON | {"name": "other", "comparison": "Valley"}


def numbers(study_file):
    return {name: a.to_dict() for name, a in analyse_study(load_study(study_file), 1).items()}


def fresh(study_file):
    with without_cache():
        return numbers(study_file)


def test_a_new_comparison_computes_only_itself(tmp_path):
    first = numbers(write_study(tmp_path))
    with computed() as counts:
        both = numbers(write_study(tmp_path, top={"comparisons": [VALLEY, COMPARISON]}))
    assert counts == ONE and both["gap"] == first["gap"]


def test_an_interrupted_study_keeps_its_finished_comparisons(tmp_path):
    study = write_study(tmp_path, top={"comparisons": [VALLEY, COMPARISON]})
    with computed(lambda counts: counts["check"]), pytest.raises(KeyboardInterrupt):
        numbers(study)
    with computed() as counts:
        numbers(study)
    assert counts == ONE


@pytest.mark.parametrize(
    "long",
    [
        {"inference": "published", "permutations": 19, "robustness": False},
        {"self_check": True, "replicates": 20},
    ],
)
def test_an_interrupted_long_step_goes_on_where_it_stopped(tmp_path, root, monkeypatch, long):
    monkeypatch.setattr(splitting, "_TASK_WORK", 1)
    study = write_study(tmp_path, **long)
    with computed() as whole:
        expected = fresh(study)
    with computed(lambda counts: counts["_each"] == 2), pytest.raises(KeyboardInterrupt):
        numbers(study)
    with computed() as counts:
        assert numbers(study) == expected
    assert counts["_each"] == whole["_each"] - 2 > 0
    assert len(list((root / "results").iterdir())) == whole.total() - whole["_each"]


def test_decompose_keeps_nothing(root):
    table = simulate_cohort(120, 20, seed=1)
    sheet, shares = table.samples.sheet, table.abundance.toarray()[:, :3] + 1
    abundance = pd.DataFrame(shares, sheet.index)
    settings = {"inference": "published", "splits": 2, "permutations": 19}
    assert decompose(abundance, sheet["sex"], sheet["BMI"], sheet["sex"].iloc[0], **settings)
    assert not list(root.rglob("*.result"))


def test_a_new_title_computes_nothing_and_damage_is_mended(tmp_path, root, monkeypatch):
    """Kernels and the book are left out, as they are slow and test_site.py runs them."""
    kernels = []

    def execute(notebook, comparison, folder, running):
        kernels.append(running.environment)
        return notebook

    for name in ("bind", "write_single_file"):
        monkeypatch.setattr(f"smhd_core.report.site.{name}", lambda *_, **__: 0)
    monkeypatch.setattr(notebooks, "execute", execute)
    monkeypatch.setattr("smhd_core.overview.gallery.study_plots", lambda analyses: {})
    study, output = write_study(tmp_path / "study", robustness=False), tmp_path / "report"

    def build():
        with computed() as counts:
            build_report(load_study(study), output)
        del counts["str"]  # the note that this report was built
        return counts, (output / "results" / "gap" / "results.json").read_bytes()

    everything, results = build()
    assert {"_parse", "_execute", "_draw", "describe_community"} < everything.keys()
    replace_in(study, "datasets:", "title: Another\ndatasets:")
    assert build() == (Counter(), results) and len(kernels) == 1

    for entry in (root / "results").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9] + b"\x00damaged.")
    assert build() == (everything, results)

    shutil.rmtree(root)
    with without_cache():
        assert build() == (everything, results)
    assert not [path for path in root.rglob("*") if path.is_file()]
    assert [each.get("SMHD_NO_CACHE") for each in kernels] == [None, None, "1"]
