from collections import Counter

import pandas as pd
import pytest

from smhd_core import analyse_study, decompose, load_study
from smhd_core.cache import without_cache
from smhd_core.mediation.published import splitting
from smhd_core.simulation.cohort import simulate_cohort
from tests.cache.counting import computed
from tests.report.provenance.reports import COMPARISON, write_study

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
    assert counts == ONE + Counter(match_participants=1) and both["gap"] == first["gap"]


def test_an_interrupted_study_keeps_its_finished_comparisons(tmp_path):
    study = write_study(tmp_path, top={"comparisons": [VALLEY, COMPARISON]})
    with computed(lambda counts: counts["check"]), pytest.raises(KeyboardInterrupt):
        numbers(study)
    with computed() as counts:
        numbers(study)
    assert counts == ONE


@pytest.mark.slow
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
    with computed(lambda counts: counts["_map"] == 2), pytest.raises(KeyboardInterrupt):
        numbers(study)
    with computed() as counts:
        assert numbers(study) == expected
    assert counts["_map"] == whole["_map"] - 2 > 0
    assert len(list(root.rglob("output.pkl"))) == whole.total() - whole["_map"]


def test_decompose_keeps_nothing(root):
    table = simulate_cohort(120, 20, seed=1)
    sheet, shares = table.samples.sheet, table.abundance.toarray()[:, :3] + 1
    abundance = pd.DataFrame(shares, sheet.index)
    settings = {"inference": "published", "splits": 2, "permutations": 19}
    assert decompose(abundance, sheet["sex"], sheet["BMI"], sheet["sex"].iloc[0], **settings)
    assert not list(root.rglob("output.pkl"))
