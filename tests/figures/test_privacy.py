"""No one's value can be read back from a vector file."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from smhd_core.cohort.result import Step
from smhd_core.figures.microaggregation import Microaggregates, limits_of, prevalence
from smhd_core.figures.plot import render
from smhd_core.sections.cohort.figures import inclusion_flow, propensity
from smhd_core.sections.community.composition_figures import mean_shares
from smhd_core.sections.community.figures import alpha_diversity, ordination, outcome_by_group
from smhd_core.sections.decomposition.taxon_figures import abundances, associations
from tests.figures.drawn import marks, svg_words, words
from tests.figures.studies import binary, demo, with_cohort, with_outcome

PALETTE = {"Coast": "#0072b2", "Highland": "#e69f00"}


def vector_part(plot):
    """The SVG without the pixels of its images, but with their places and sizes."""
    return re.sub(r'base64,[^"]*|id="image\w+"', "", render(plot, "svg").decode())


def stretched(values):
    """Each group's most extreme people moved further out, and their neighbours as far inwards."""
    values = values.astype(float)
    for _, own in values.dropna().groupby(demo().cohort.analysed.group):
        order = own.sort_values().index
        for outer, inner, innermost in (order[:3], order[::-1][:3]):
            step = (own[innermost] - own[inner]) / 2
            values[outer] -= step
            values[inner] += step
    return values


def outcome(analysis):
    return outcome_by_group(analysis.cohort, analysis.outcome, PALETTE)


def test_the_outcomes_violins_are_blind_to_the_extremes_but_not_to_the_data():
    values = demo().cohort.analysed.outcome
    assert stretched(values).max() > values.max() and stretched(values).min() < values.min()
    before = vector_part(outcome(demo()))
    assert vector_part(outcome(with_outcome(demo(), stretched(values)))) == before
    assert vector_part(outcome(with_outcome(demo(), values + 0.01))) != before


def test_diversity_and_propensity_are_blind_to_the_extremes():
    cohort, community = demo().cohort, demo().community
    moved = replace(community, alpha=community.alpha.apply(stretched))
    assert not moved.alpha["shannon"].equals(community.alpha["shannon"])
    first, second = (vector_part(alpha_diversity(cohort, c, PALETTE)) for c in (community, moved))
    assert first == second

    cohort = replace(cohort, eligible=cohort.analysed)
    scores = stretched(cohort.matching.propensity[cohort.analysed.group.index])
    other = replace(cohort, matching=replace(cohort.matching, propensity=scores))
    assert vector_part(propensity(cohort, PALETTE)) == vector_part(propensity(other, PALETTE))


def test_abundances_are_blind_to_the_extremes():
    taxa = demo().cohort.taxa
    shares = np.exp(np.log(taxa.shares.where(taxa.shares > 0)).apply(stretched)).fillna(0)
    other = with_cohort(demo(), taxa=replace(taxa, shares=shares))
    assert vector_part(abundances(demo(), PALETTE)) == vector_part(abundances(other, PALETTE))


def test_points_are_one_image_of_the_whole_panel():
    cohort = demo().cohort
    for plot in (ordination(cohort, demo().community, PALETTE), associations(demo(), PALETTE)):
        svg = vector_part(plot)
        sizes = re.findall(r'<image .*?width="([\d.]+)" height="([\d.]+)"', svg, re.DOTALL)
        panels = [72 * axes.bbox.size / plot.figure.dpi for axes in plot.figure.axes]
        assert np.array(sizes, dtype=float) == pytest.approx(np.array(panels), abs=0.75)
        assert len(re.findall("<use|<path", svg)) < len(cohort.analysed.group) / 3
        assert cohort.analysed.group.index[0] not in svg + plot.caption + plot.alt


@given(st.integers(0, 3000), st.integers(0, 99))
def test_pools_hold_everyone_and_at_least_five_each(people, seed):
    values = np.random.default_rng(seed).lognormal(size=people)
    pooled = Microaggregates.of(pd.Series(values))
    assert (pooled.sizes >= 5).all()
    assert pooled.means @ pooled.sizes == pytest.approx(values.sum() if people >= 5 else 0)


def test_one_persons_visits_count_as_one_person():
    visits = pd.Series(np.arange(12.0)).repeat(10)
    assert Microaggregates.of(visits).sizes.tolist() == [41, 79]
    assert prevalence(visits == 11) == (None, "<5 people")
    assert prevalence(visits < 6) == (0.5, "50%")


def test_the_density_is_that_of_the_values():
    pooled = Microaggregates.of(pd.Series(np.random.default_rng(1).normal(size=20_000)))
    grid, density = pooled.density(limits_of(pooled))
    assert density == pytest.approx(np.exp(-(grid**2) / 2) / np.sqrt(2 * np.pi), abs=0.015)
    assert pooled.quantiles([0.25, 0.75]) == pytest.approx([-0.674, 0.674], abs=0.03)


@pytest.mark.parametrize(
    ("lineage", "phyla", "genera"),
    [
        (("C", "c"), ["A"], ["a1", "a2"]),  # the whole less A and B would be theirs
        (("B", "b2"), ["A", "B"], ["a1", "a2"]),  # B less b1 would
        (("A", "a3"), ["A", "B"], ["a1", "b1"]),
    ],
)
def test_composition_gives_no_mean_of_a_few_carriers_even_by_subtraction(lineage, phyla, genera):
    cohort = demo().cohort
    group, lineages = cohort.analysed.group, [("A", "a1"), ("A", "a2"), ("B", "b1"), lineage]

    def given(carriers):
        has = group.eq("Coast") & group.groupby(group).cumcount().lt(carriers)
        counts = np.c_[np.tile([5, 3, 2], (len(group), 1)), 1000 * has]
        table = replace(
            cohort.table.only(group.index),
            abundance=sparse.csr_array(counts),
            taxonomy=pd.DataFrame(lineages, columns=["phylum", "genus"]),
        )
        found = mean_shares(replace(cohort, table=table), ["phylum", "genus"])
        return [list(each.index) for each in found]

    assert given(4) == [phyla, genera]
    assert given(5)[1] == ["a1", "a2", "b1", lineage[1]]


def test_the_flow_prints_no_count_of_a_few():
    flow = (
        Step("all", 103, 50, 53),
        Step("adults", 101, 50, 51, unknown=2),
        Step("healthy", 80, 40, 40),
        Step("matched", 60, 30, 30),
    )
    assert words(inclusion_flow(replace(demo().cohort, flow=flow)))[1:] == [
        *("All", "Adults (<5 kept without an answer)", "Healthy", "Matched"),
        *("Total", "103", "↓", "101", "↓ −21", "80", "↓ −20", "60"),
        *("Coast", "50", "↓", "50", "↓ −10", "40", "↓ −10", "30"),
        *("Highland", "53", "↓", "51", "↓ −11", "40", "↓ −10", "30"),
    ]


def test_the_flow_keeps_a_columns_own_case():
    flow = (Step("all", 100, 50, 50), Step("eGFR above 60", 80, 40, 40))
    assert words(inclusion_flow(replace(demo().cohort, flow=flow)))[1:3] == ["All", "eGFR above 60"]


def test_a_rare_event_has_no_bar_and_no_percentage():
    group = demo().cohort.analysed.group
    events = group.groupby(group).cumcount() < np.where(group == "Coast", 3, 90)
    plot = outcome(with_outcome(binary(demo()), events))
    (bar,) = plot.figure.axes[0].patches
    assert bar.get_height() == pytest.approx(100 * 90 / (group == "Highland").sum())
    assert "<5 people" in svg_words(plot) and "<5 people in Coast" in plot.alt
    scatter = associations(with_outcome(binary(demo()), events), PALETTE).figure.axes[0]
    assert not marks(scatter, color=PALETTE["Coast"]) and marks(scatter, color=PALETTE["Highland"])
