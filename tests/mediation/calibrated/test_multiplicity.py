import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.multitest import multipletests

from smhd_core.mediation.calibrated import calibrated, inference
from tests.mediation.calibrated.studies import study


@pytest.mark.parametrize("times", [0.1, 0.7, 1.5, 10])
def test_cmd_is_simess_test_and_no_taxon_is_surer_than_it(monkeypatch, times):
    data = study(sizes=(30, 30), taxa=3).data
    omd = calibrated(data).tests.omd
    q = np.array([min(times * omd, 1), 1, 1, 1])
    monkeypatch.setattr(inference, "q_values", lambda *_: q)
    result = calibrated(data)
    simes = multipletests([omd, q[0]], method="fdr_bh")[1].min()
    assert result.tests.cmd == approx(simes)
    assert [part.q for part in result.taxa] == approx([max(q[0], simes), 1, 1, 1])


def test_many_shifted_bystanders_are_not_called_beside_one_mediator():
    """A taxon's own tests at 5% would call some of these bystanders in most studies."""
    false_shares = []
    for seed in range(20):
        made = study(sizes=(200, 200), taxa=100, seed=seed)
        made.abundance.iloc[200:, 2:41] *= 3
        called = [part.taxon for part in calibrated(made.data).taxa if part.mediator]
        assert "t000" in called
        false_shares.append(1 - 1 / len(called))
    assert np.mean(false_shares) < 0.15
