"""Borrowed slopes, where the lenders are like the comparison group and where they are not."""

from dataclasses import dataclass, replace
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from benchmarks.validation.scoring import Truth, rates, score, streams
from benchmarks.validation.tables import Results, Row
from smhd_core.datasets.registry import open_files
from smhd_core.lending.enrolment import enrol_lenders, passing
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.borrowing.estimation import Borrowing
from smhd_core.mediation.borrowing.frames import loan_of
from smhd_core.mediation.borrowing.summary import Members
from smhd_core.mediation.calibrated.inference import measures
from smhd_core.mediation.correction import p_value_of
from smhd_core.mediation.observations import observe
from smhd_core.mediation.result import Tests
from smhd_core.simulation.outcomes import skewed_noise
from smhd_core.study.schema import Comparison

COLUMNS = ("truth", "bias", "mdm", "rdm", "width", "own_width", "fdr", "found", "disagrees")
REFERENCE, COMPARISON, WILD = "JPN", "DNK", "NLD"
MOST = 600  # people drawn from a country
DIRECT, MDM, NOISE = 1.0, 1.5, 3.5
EXPLAINED = 1.3  # the SD of the taxa's effect, so about a tenth of the variance
SHALLOW, DEEP = 2_000, 50_000  # reads


@dataclass(frozen=True, eq=False)
class World:
    shares: np.ndarray
    names: pd.Index
    country: np.ndarray
    logs: np.ndarray  # of the widespread genera
    widespread: pd.Index

    def gap(self, values):
        return values[self.country == COMPARISON].mean(0) - values[self.country == REFERENCE].mean(
            0
        )

    @property
    def along(self):
        """Slopes along the shift whose MDM is one."""
        shift = self.gap(self.logs)
        return shift / (shift @ shift)

    def scattered(self, rng):
        spread = np.sqrt(self.logs[self.country == COMPARISON].var(axis=0).sum())
        return rng.normal(0, EXPLAINED / spread, len(self.widespread))


@dataclass(frozen=True)
class Case:
    slopes: object  # of a world and a random stream: each country's, and the true mediators
    lenders: tuple | None = None  # by default every other country
    size: int | None = None  # of each compared group
    elsewhere: bool = False  # the lenders are another dataset
    shallow: bool = False
    binary: bool = False


def _each(world, slopes):
    return {country: slopes(country) for country in np.unique(world.country)}


def _dense(world, rng):
    slopes = world.scattered(rng)
    return slopes + world.along * (MDM - world.gap(world.logs) @ slopes)


def nothing(world, rng):
    return _each(world, lambda _: 0 * world.along), frozenset()


def alike(world, rng):
    shared = _dense(world, rng)
    return _each(world, lambda _: shared), None


def four_taxa(world, rng, but=None):
    order, signs = np.argsort(world.along), np.zeros(len(world.along))
    signs[rng.choice(order[-10:], 2, replace=False)] = 1
    signs[rng.choice(order[:10], 2, replace=False)] = -1
    slopes = signs * MDM / world.gap(world.logs @ signs)
    mediators = frozenset(() if but else world.widespread[signs != 0])
    return _each(world, lambda country: slopes * (country != but)), mediators


def unlike(world, rng):
    shared = _dense(world, rng)
    return _each(world, lambda _: shared + world.scattered(rng)), None


def along_the_shift(world, rng, sd):
    shared = _dense(world, rng)
    return _each(world, lambda _: shared + rng.normal(0, sd) * world.along), None


def one_wild(world, rng):
    shared = _dense(world, rng)
    wild = 3 * world.scattered(rng) - 8 * world.along
    return _each(world, lambda country: wild if country == WILD else shared), None


CASES = {
    "No taxon acts": Case(nothing),
    "Many taxa act, alike everywhere": Case(alike),
    "Four taxa act, alike everywhere": Case(four_taxa),
    "Binary, four taxa": Case(four_taxa, binary=True),
    "Each cohort adds as much of its own": Case(unlike),
    "The same, with two lenders": Case(unlike, lenders=(REFERENCE, WILD)),
    "The same, 80 a group, lent from elsewhere": Case(unlike, size=80, elsewhere=True),
    "One wild lender": Case(one_wild),
    "Lenders at 2,000 reads, against 50,000": Case(four_taxa, shallow=True),
    "Cohorts differ only along the shift, SD 2": Case(partial(along_the_shift, sd=2)),
    "Cohorts differ only along the shift, SD 0.7": Case(partial(along_the_shift, sd=0.7)),
    "Four taxa act in all but the comparison group": Case(partial(four_taxa, but=COMPARISON)),
}


def borrowing(source, replicates):
    world = _world(source)
    rows = [
        Row(label, rates([study(world, case, rng) for rng in streams(label, replicates)]))
        for label, case in CASES.items()
    ]
    return Results(rows, COLUMNS)


def study(world, case, rng):
    slopes, mediators = case.slopes(world, rng)
    rows = _drawn(world, case, rng)
    country = world.country[rows]
    centred = world.logs - world.logs[world.country == COMPARISON].mean(axis=0)
    by_country = pd.DataFrame(slopes).T.loc[world.country].to_numpy()
    own = centred @ slopes[COMPARISON]
    mean = np.sum(centred * by_country, axis=1) + DIRECT * (world.country == COMPARISON)
    if case.binary:
        own, mean = (expit(each / 2 - 1) for each in (own + DIRECT, mean))
    noisy = mean[rows] + NOISE * skewed_noise(len(rows), rng)
    y = 1.0 * (rng.random(len(rows)) < mean[rows]) if case.binary else noisy

    is_compared = np.isin(country, (REFERENCE, COMPARISON))
    everyone = Members(_sequenced(world, rows, is_compared, case, rng), y, pd.DataFrame(index=rows))
    two = everyone.take(np.flatnonzero(is_compared))
    data = observe(two.table, country[is_compared], two.y, reference=REFERENCE)
    lending = np.flatnonzero(~is_compared if case.elsewhere else country != COMPARISON)
    source = "elsewhere" if case.elsewhere else None
    loan = loan_of(source, everyone.take(lending), pd.Series(country[lending]), case.binary)
    alone = measures(data)
    model = Borrowing.of(data, two.table, two.take(data.rows[data.in_comparison]), [loan])
    found = model.result(alone.odm)
    tests = Tests(p_value_of(found.mdm), min(part.q for part in found.taxa))
    result = SimpleNamespace(**vars(found), odm=alone.odm, tests=tests)
    return score(result, Truth(world.gap(mean), world.gap(own), mediators)) | {
        "own_width": alone.mdm.upper - alone.mdm.lower,
        "disagrees": found.agreement.disagrees,
    }


def _drawn(world, case, rng):
    drawn = []
    for country in np.unique(world.country):
        pool, is_compared = (
            np.flatnonzero(world.country == country),
            country in (REFERENCE, COMPARISON),
        )
        if is_compared or case.lenders is None or country in case.lenders:
            drawn.append(rng.choice(pool, (is_compared and case.size) or min(len(pool), MOST)))
    return np.concatenate(drawn)


def _sequenced(world, rows, is_compared, case, rng):
    table = Abundances(sparse.csr_array(world.shares[rows]), pd.RangeIndex(len(rows)), world.names)
    if not case.shallow:
        return table
    reads = (np.where(is_compared, DEEP, SHALLOW) * rng.lognormal(0, 0.3, len(rows))).round()
    counts = rng.multinomial(reads.astype(int), world.shares[rows])
    shares = sparse.csr_array(counts / reads[:, None])
    return replace(table, shares=shares, reads=reads, known_from="counts")


@cache
def _world(source):
    """The genera of every healthy adult."""
    adapter = open_files({"mirror": source.mirror, "metadata": source.metadata}, "cmd")[1]
    settings = Comparison(
        name="all", dataset="cmd", group="country", outcome="BMI", include="healthy-adults"
    )
    samples = adapter.samples()
    people = enrol_lenders(adapter, samples, passing(adapter, samples, settings), settings, "genus")
    table = people.members.table
    shares, country = table.shares.toarray(), samples.sheet["country"][table.samples].to_numpy(str)
    widespread = np.mean(shares[country == COMPARISON] > 0, axis=0) >= 0.2
    logs = np.log(shares[:, widespread] + 3e-5)
    return World(shares, table.taxa, country, logs, table.taxa[widespread])
