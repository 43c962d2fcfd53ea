"""The community steps, beside SciPy and scikit-bio. Both sides may use every core."""

import warnings
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import pdist
from skbio import DistanceMatrix
from skbio.stats import distance, ordination

from benchmarks.timing import Target, fastest
from smhd_core.community.description import MOST_ORDINATED
from smhd_core.community.dissimilarity import bray_curtis, jensen_shannon
from smhd_core.community.ordination import gower, pcoa
from smhd_core.community.permanova import PERMUTATIONS, permanova
from smhd_core.runtime import workers
from smhd_core.simulation.cohort import simulate_cohort

PEERS = {
    "PERMANOVA": 'scikit-bio with `engine="numba"`',
    "Bray–Curtis matrix": "SciPy's `pdist`",
    "Jensen–Shannon matrix": "SciPy's `pdist`",
    "The two PCoA axes shown": "scikit-bio's fastest method of equal accuracy",
}


def measure(_folder, shared):
    found = defaultdict(dict)
    for case, (shares, group) in tables(shared):
        for step, theirs, ours in zip(PEERS, *seconds(shares, group), strict=True):
            found[step][f"{case}, {1000 * ours:,.1f} ms"] = theirs / ours
    for step, peer in PEERS.items():
        yield Target(step, peer, found[step], at_least=2)


def tables(shared):
    def simulated(samples):
        table = simulate_cohort(samples, 400, seed=7)
        return table.shares(), (table.samples.sheet["region"] == "Coast").to_numpy()

    country = pd.read_csv(shared / "reference" / "matched_CHN_GBR.csv", index_col=0)["country"]
    counts = pd.read_csv(shared / "data" / "cmd" / "cohort_counts.csv.gz", index_col=0)
    counts = counts.loc[country.index].pipe(lambda table: table.loc[:, table.any()]).to_numpy()
    group = (country == "CHN").to_numpy()
    full = np.random.default_rng(7).dirichlet(np.ones(300), len(group))
    yield "100 samples", simulated(100)
    yield "China–UK", (sparse.csr_array(counts / counts.sum(axis=1, keepdims=True)), group)
    yield "no zeros", (sparse.csr_array(full), group)
    yield f"{MOST_ORDINATED:,} samples", simulated(MOST_ORDINATED)


def seconds(shares, group):
    """The peers' and ours. Each side starts from the form of data that it takes."""
    dense, matrix = shares.toarray(), DistanceMatrix(bray_curtis(shares))
    theirs = [
        fastest(lambda: distance.permanova(matrix, group, None, PERMUTATIONS, engine="numba")),
        fastest(lambda: pdist(dense, "braycurtis")),
        fastest(lambda: pdist(dense, "jensenshannon")),
        fastest_accurate_pcoa(matrix, pcoa(gower(matrix.data))[0]),
    ]
    with workers(None):
        ours = [
            fastest(lambda: permanova(gower(matrix.data), group, np.arange(len(group)), seed=1)),
            fastest(lambda: bray_curtis(shares)),
            fastest(lambda: jensen_shannon(shares)),
            fastest(lambda: pcoa(gower(matrix.data))),
        ]
    return theirs, ours


def fastest_accurate_pcoa(matrix, eigenvalues):
    def axes(method):
        with warnings.catch_warnings(action="ignore"):  # of negative eigenvalues
            return ordination.pcoa(matrix, method=method, dimensions=2, seed=0)

    return min(
        fastest(lambda method=method: axes(method))
        for method in ("eigh", "fsvd")
        if np.allclose(axes(method).eigvals, eigenvalues, rtol=1e-6, atol=0)
    )
