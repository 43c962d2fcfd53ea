import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform

from smhd_core.community import description
from smhd_core.community.contrast import welch
from smhd_core.community.description import describe_community
from smhd_core.community.dissimilarity import bray_curtis, jensen_shannon
from smhd_core.community.diversity import alpha_diversity, equal_depth, rarefied_richness
from smhd_core.community.ordination import gower, pcoa
from smhd_core.community.permanova import explained_share, permanova
from smhd_core.errors import InputError
from smhd_core.runtime import workers
from smhd_core.simulation.cohort import simulate_cohort
from smhd_core.table import Samples, Table


def describe(table, in_comparison, seed=1):
    return describe_community(table, np.asarray(in_comparison), np.arange(len(in_comparison)), seed)


def as_table(frame):
    samples = Samples(pd.DataFrame(index=frame.index))
    return Table(
        samples, sparse.csr_array(frame.to_numpy(float)), pd.DataFrame(index=frame.columns)
    )


@pytest.mark.parametrize("comparison", ["CHN_USA", "CHN_GBR"])
def test_values_equal_vegan(shared, comparison):
    country = pd.read_csv(shared / f"reference/matched_{comparison}.csv", index_col=0)["country"]
    counts = pd.read_csv(shared / "data/cmd/cohort_counts.csv.gz", index_col=0).loc[country.index]
    community = describe(as_table(counts), country != "CHN")
    ours = {}
    for name, contrast in community.contrasts.items():
        ours[f"{name}_mean_reference"] = contrast.mean_reference
        ours[f"{name}_mean_comparison"] = contrast.mean_comparison
        ours[f"{name}_welch_t"] = contrast.t
    for name, ordination in community.ordinations.items():
        ours[f"{name}_pseudo_F"] = ordination.permanova.pseudo_f
        ours[f"{name}_R2"] = ordination.permanova.r2
        ours[f"{name}_pcoa_eigenvalue_1"], ours[f"{name}_pcoa_eigenvalue_2"] = (
            ordination.eigenvalues
        )
        assert ordination.permanova.p == 1 / 10_000
    vegan = pd.read_csv(shared / "reference/community.csv", index_col=[0, 1])["value"][comparison]
    assert ours == pytest.approx(vegan.to_dict(), rel=2e-7)


@given(st.integers(0, 10_000), st.integers(2, 12), st.integers(2, 150), st.floats(0.05, 1))
def test_dissimilarities_equal_scipy(seed, samples, taxa, density):
    rng = np.random.default_rng(seed)
    shares = rng.gamma(0.3, size=(samples, taxa)) * (rng.random((samples, taxa)) < density)
    shares[np.arange(samples), rng.integers(taxa, size=samples)] += 0.1
    shares /= shares.sum(axis=1, keepdims=True)
    ours = sparse.csr_array(shares)
    assert bray_curtis(ours) == pytest.approx(squareform(pdist(shares, "braycurtis")), abs=1e-12)
    divergence = squareform(pdist(shares, "jensenshannon") ** 2)
    assert jensen_shannon(ours) == pytest.approx(divergence, abs=1e-12)


def test_pcoa_recovers_points_in_a_plane():
    distances = pdist(np.random.default_rng(0).normal(size=(30, 2)))
    assert pdist(pcoa(gower(squareform(distances)))[1]) == pytest.approx(distances)


def test_permanova_in_one_dimension_is_the_exact_anova_permutation_test():
    values = np.random.default_rng(3).normal(size=10) + np.repeat([0, 1], [6, 4])
    group = np.arange(10) >= 6
    products = gower(squareform(pdist(values[:, None])))
    result = permanova(products, group, np.arange(10), seed=1)
    labellings = [np.isin(range(10), chosen) for chosen in itertools.combinations(range(10), 4)]
    every_f = np.array([stats.f_oneway(values[g], values[~g]).statistic for g in labellings])
    assert result.pseudo_f == pytest.approx(every_f[-1])
    assert result.p == pytest.approx(np.mean(every_f >= every_f[-1]), abs=0.015)
    assert result.r2 == pytest.approx(np.corrcoef(values, group)[0, 1] ** 2)
    assert explained_share(products, group.astype(int)) == pytest.approx(result.r2)


def test_copies_within_a_cluster_add_no_evidence():
    values = np.random.default_rng(4).normal(size=24)
    group, people = np.arange(24) >= 12, np.arange(24)

    def p_values(rows):
        products = gower(squareform(pdist(values[rows, None])))
        return permanova(products, group[rows], rows, 1, 999).p, welch(
            values[rows], group[rows], rows
        ).p

    assert p_values(np.repeat(people, 5)) == pytest.approx(p_values(people))


def test_welch_equals_scipy_and_is_withheld_where_nothing_varies():
    values, group = np.random.default_rng(5).gamma(2, size=40), np.arange(40) >= 29
    ours = welch(values, group, np.arange(40))
    theirs = stats.ttest_ind(values[group], values[~group], equal_var=False)
    assert (ours.t, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert welch(np.full(40, 0.1), group, np.arange(40)).p is None


def test_rarefied_richness_is_the_mean_over_every_draw():
    reads = "aaaabbcd"
    mean = np.mean([len(set(draw)) for draw in itertools.combinations(reads, 5)])
    counts = as_table(pd.DataFrame([[4, 2, 1, 1], [5, 0, 0, 0], [1, 1, 0, 0]]))
    assert rarefied_richness(counts, 5) == pytest.approx([mean, 1, np.nan], nan_ok=True)


def test_reads_left_at_a_higher_rank_are_no_further_taxon():
    table = replace(as_table(pd.DataFrame([[4, 0, 1, 3], [5, 1, 2, 0]])), remainders=1)
    assert alpha_diversity(table)["observed"].tolist() == [2, 3]
    assert rarefied_richness(table, 8) == pytest.approx([2, 3])


def test_one_failed_sample_does_not_set_the_equal_depth():
    assert equal_depth(np.array([12.0, *range(4567, 4587)])) == 4500


def test_depth_alone_does_not_differ_at_equal_depth():
    rng = np.random.default_rng(6)
    deep = np.arange(200) >= 100
    counts = rng.multinomial(np.where(deep, 20_000, 2000), rng.dirichlet(np.full(300, 0.2)))
    contrasts = describe(replace(as_table(pd.DataFrame(counts)), is_counts=True), deep).contrasts
    assert contrasts["observed"].t > 50
    assert abs(contrasts["observed_at_equal_depth"].t) < 3


def test_neither_row_order_nor_workers_matter(monkeypatch):
    monkeypatch.setattr(description, "MOST_ORDINATED", 50)
    table = simulate_cohort(80, 30, seed=2)
    results = []
    for jobs, ids in [(1, table.samples.sheet.index), (2, table.samples.sheet.index[::-1])]:
        with workers(jobs):
            results.append(describe(table.only(ids), table.samples.sheet["sex"][ids] == "male"))
    assert results[0].subsample == 50
    assert results[0].to_dict()["beta"] == results[1].to_dict()["beta"]


def test_permanova_shared_between_threads_is_the_anova_of_one_dimension():
    values, group = np.random.default_rng(7).normal(size=400), np.arange(400) >= 170
    products, results = gower(squareform(pdist(values[:, None]))), []
    for jobs in (1, 2):
        with workers(jobs):
            results.append(permanova(products, group, np.arange(400), seed=1))
    anova = stats.f_oneway(values[group], values[~group])
    assert results[0] == results[1]
    assert results[0].pseudo_f == pytest.approx(anova.statistic)
    assert results[0].p == pytest.approx(anova.pvalue, abs=0.02)


def test_identical_profiles_are_refused():
    with pytest.raises(InputError, match="same profile"):
        describe(as_table(pd.DataFrame(np.ones((8, 4)))), np.arange(8) > 3)
