"""Equal depth, against the binomial distribution and against shallow sequencing itself."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import sparse, stats

from smhd_core import decompose
from smhd_core.errors import InputError
from smhd_core.mediation.depth import Depth, at_depth
from smhd_core.mediation.observations import observe

RNG = np.random.default_rng(0)
PROFILES = RNG.lognormal(RNG.normal(0, 2, 80), 2, (400, 80)) * (RNG.random((400, 80)) < 0.6)
PROFILES /= PROFILES.sum(axis=1, keepdims=True)
GROUP = np.repeat([0, 1], 400)
READS = (np.where(GROUP, 2_000, 50_000) * RNG.lognormal(0, 0.3, 800)).astype(int)
COUNTS = pd.DataFrame(RNG.multinomial(READS, np.vstack([PROFILES, PROFILES])))
SHARES = COUNTS.div(READS, axis=0)
OUTCOME = RNG.normal(size=800)


def run(table, **settings):
    return decompose(table, GROUP, OUTCOME, 0, **settings)


@given(st.integers(1, 3000), st.floats(0.01, 0.99), st.sampled_from([1, 2, 10, 40]))
def test_the_mean_over_rarefactions_is_the_binomial_s(count, kept, fewest):
    total, drawn = 10_000, np.arange(count + 1)
    reads = round(total * kept)
    depth = Depth("counts", reads, fewest / reads, (total, total))
    transforms = np.sign, np.sqrt, lambda shares: np.log1p(2 * reads * shares / fewest)
    found = at_depth(sparse.csr_array([[count / total]]), np.array([total]), depth, transforms)
    chances = stats.binom.pmf(drawn, count, reads / total) * (drawn >= fewest)
    # Past 25 reads it is approximate, and least exact where a high floor cuts the distribution.
    tolerance = 0.06 if fewest > 10 else 0.003
    for cell, transform in zip(found, transforms, strict=True):
        assert cell[0, 0] == approx(chances @ transform(drawn / reads), abs=tolerance)


@pytest.mark.parametrize(
    ("table", "settings", "known_from"),
    [
        (COUNTS, {}, "counts"),
        (COUNTS * (COUNTS > 1), {}, "counts"),
        (SHARES, {"depth": READS}, "column"),
        (SHARES, {}, "shares"),
    ],
)
def test_the_same_people_at_two_depths_are_equally_rich(table, settings, known_from):
    seen = np.log1p((table > 0).sum(axis=1))
    assert seen[:400].mean() - seen[400:].mean() > 0.3
    result = run(table, **settings)
    assert result.model.depth.known_from == known_from
    assert result.calibrated.taxa[-1].taxon == "Richness"
    assert result.calibrated.taxa[-1].shift.estimate == approx(0, abs=0.02)


def test_a_column_of_depths_gives_the_result_of_the_counts():
    counts, shares = run(COUNTS).calibrated.mdm, run(SHARES, depth=READS).calibrated.mdm
    assert [shares.estimate, shares.se] == approx([counts.estimate, counts.se])


def test_no_one_cell_sets_the_zero_rule():
    tiny = SHARES.copy()
    tiny.iloc[0, np.flatnonzero(tiny.iloc[0] == 0)[0]] = 1e-17
    assert run(tiny).calibrated.mdm.estimate == approx(run(SHARES).calibrated.mdm.estimate, 1e-3)


def test_failed_libraries_are_left_out_and_counted():
    failed = COUNTS.copy()
    failed.iloc[395:405] = np.eye(10, 80, dtype=int) * 3
    result, kept = run(failed), np.r_[:395, 405:800]
    expected = decompose(COUNTS.iloc[kept], GROUP[kept], OUTCOME[kept], 0)
    assert result.calibrated == expected.calibrated
    assert result.notes == ("Left out as failed libraries: 10 samples.",)


@pytest.mark.parametrize(("depth", "message"), [(0, "below 1"), (None, "missing"), ("x", "number")])
def test_an_impossible_depth_is_named(depth, message):
    with pytest.raises(InputError, match=f"depth.*{message}"):
        observe(SHARES, GROUP, OUTCOME, reference=0, depth=[depth, *READS[1:]])


def test_a_rarefied_table_is_not_thinned_again_by_the_depth_that_it_once_had():
    rarefied = pd.DataFrame(np.random.default_rng(1).multinomial(500, np.vstack([PROFILES] * 2)))
    assert run(rarefied, depth=READS).to_dict() == run(rarefied).to_dict()
    as_shares, as_counts = run(rarefied / 500, depth=READS), run(rarefied)
    assert as_shares.calibrated.mdm.estimate == approx(as_counts.calibrated.mdm.estimate)


def test_a_table_of_presence_alone_is_not_taken_for_reads():
    with pytest.raises(InputError, match="presence and not abundance"):
        run(COUNTS.clip(upper=1))


def test_a_depth_in_thousands_is_refused():
    with pytest.raises(InputError, match="more taxa than they would have reads"):
        run(SHARES, depth=1 + READS / 5000)
