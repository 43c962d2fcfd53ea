"""The drawn values of one comparison are its result's."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex

from smhd_core.content.numbers import interval
from smhd_core.figures.palette import ACCENT, GREY, group_colours
from smhd_core.overview.gap_figures import overview
from smhd_core.sections.cohort import figures as cohort
from smhd_core.sections.community import figures as community
from smhd_core.sections.community.composition_figures import composition
from smhd_core.sections.decomposition import measure_figures as measures
from smhd_core.sections.decomposition import taxon_figures as taxa
from smhd_core.sections.decomposition.prose import headline
from tests.figures.drawn import collisions, marks, words
from tests.figures.studies import (
    binary,
    calling,
    countries,
    demo,
    in_terms,
    in_units,
    taxa_of,
    with_cohort,
    with_groups,
)

PALETTE = {"Coast": "#0072b2", "Highland": "#e69f00"}


def rows_of(axes):
    """Each interval's estimate, lower and upper end, from the top row down."""
    ends = [
        line.get_xydata().reshape(-1, 3, 2)
        for line in axes.lines
        if np.isnan(line.get_xdata()).any()
    ]
    spans = {y: (lower, upper) for (lower, y), (upper, _), _ in np.concatenate(ends)}
    return np.array([(x, *spans[y]) for x, y in sorted(marks(axes), key=lambda point: point[1])])


def as_rows(estimates):
    return np.array([(each.estimate, each.lower, each.upper) for each in estimates])


def three(result):
    return [result.odm, result.mdm, result.rdm]


@pytest.mark.parametrize(("variant", "factor"), [(lambda analysis: analysis, 1), (binary, 100)])
def test_bars_and_diagram_show_the_measures(variant, factor):
    analysis = variant(demo())
    estimates = three(analysis.decomposition.calibrated)
    plot = measures.measure_bars(analysis)
    (axes,) = plot.figure.axes
    assert rows_of(axes) == pytest.approx(factor * as_rows(estimates))
    assert [bar.get_width() for bar in axes.patches] == [factor * e.estimate for e in estimates]
    assert [interval(each, factor) for each in estimates] == words(plot)[5:8]
    shown = words(measures.diagram(analysis))
    for name, each in zip(("(ODM)", "(MDM)", "(RDM)"), estimates, strict=True):
        beneath = shown[1 + next(at for at, line in enumerate(shown) if name in line)]
        printed = beneath.split()[0].replace("−", "-")
        assert float(printed) == round(factor * each.estimate, len(printed.partition(".")[2]))


def test_the_forest_puts_each_taxons_paths_beside_its_name():
    analysis = calling(demo(), "one", called=[7])
    plot = taxa.taxon_forest(analysis)
    by_name = {p.taxon.replace("_", " "): p for p in analysis.decomposition.calibrated.taxa}
    parts = [by_name[line] for line in words(plot) if line in by_name]
    parts, named = parts[:25], parts[25:]
    assert parts[0].mediator and {part.kind for part in parts} == {"taxon"}
    assert {"Shannon diversity", "Richness"} <= {part.taxon for part in named}
    panels = plot.figure.axes
    assert panels[2].get_xlim() == panels[5].get_xlim()
    for axes, beneath, path in zip(panels, panels[3:], ("shift", "slope", "mdm"), strict=False):
        assert rows_of(axes) == pytest.approx(as_rows(getattr(part, path) for part in parts))
        assert rows_of(beneath) == pytest.approx(as_rows(getattr(part, path) for part in named))
        assert [x for x, _ in marks(axes, color=ACCENT)] == [getattr(parts[0], path).estimate]
    assert "Of the 25 taxa tested, 1 is called a mediator." in plot.caption


@pytest.mark.parametrize("called", [(), (7,), range(25)])
def test_shift_against_slope_has_every_taxon_and_leads_each_name_to_its_point(called):
    analysis = calling(demo(), "one", called)
    plot = taxa.shift_against_slope(analysis)
    (axes,), parts = plot.figure.axes, taxa_of(analysis)
    at = {p.taxon.replace("_", " "): (p.shift.estimate, p.slope.estimate) for p in parts}
    assert sorted(marks(axes)) == sorted(at.values())
    assert marks(axes, color=ACCENT) == [list(at.values())[j] for j in called]
    assert all(text.xy == at[text.get_text()] for text in axes.texts)
    assert sum(text.get_color() == ACCENT for text in axes.texts) == min(len(called), 20)
    assert not collisions(plot)


def test_composition_stacks_each_groups_mean_shares_to_the_whole():
    table, group = demo().cohort.table, demo().cohort.analysed.group
    counts = table.to_frame().loc[group.index]
    means = counts.div(counts.sum(axis=1), axis=0).groupby(group).mean().loc[list(PALETTE)].T
    for axes, rank in zip(composition(demo().cohort).figure.axes, ("phylum", "genus"), strict=True):
        expected = 100 * means.groupby(table.taxonomy[rank]).sum()
        names = [text.get_text() for text in axes.get_legend().texts][::-1]
        drawn = {name: bars.datavalues for name, bars in zip(names, axes.containers, strict=True)}
        assert sum(drawn.values()) == pytest.approx([100, 100])
        drawn.pop("All others", None)
        assert list(drawn) == list(expected.sum(axis=1).nlargest(8).index)
        assert np.array(list(drawn.values())) == pytest.approx(expected.loc[list(drawn)].to_numpy())


def test_split_intervals_lie_beneath_the_calibrated_ones():
    result, plot = demo().decomposition, measures.split_intervals(demo())
    drawn = rows_of(plot.figure.axes[0])
    assert drawn[::2] == pytest.approx(as_rows(three(result.calibrated)))
    assert drawn[1::2] == pytest.approx(as_rows(three(result.published)))
    assert "Published: split-to-split variation only" in words(plot)


def test_the_overview_gives_each_unit_its_own_axes():
    first, second, third = countries(3)
    plot = overview([first, in_terms(second, unit="SD"), in_terms(third, term="bmi")])
    for measure in range(3):
        for axes, block in zip(
            plot.figure.axes[measure::3], ([first, third], [second]), strict=True
        ):
            estimates = [three(each.decomposition.calibrated)[measure] for each in block]
            assert rows_of(axes) == pytest.approx(as_rows(estimates))
            assert len(marks(axes, color=ACCENT)) == sum(each.excludes_zero for each in estimates)
    assert "Difference in BMI (SD)" in words(plot)


def test_balance_and_screening():
    rows = demo().cohort.balance
    (axes,) = cohort.balance(demo().cohort).figure.axes
    before, after = ([x for x, _ in marks(axes, color=colour)] for colour in (GREY, ACCENT))
    assert set(zip(before, after, strict=True)) == {(r.smd_before, r.smd_after) for r in rows}
    plot = cohort.screening(demo().cohort)
    assert [10**x for x, _ in marks(plot.figure.axes[0])] == pytest.approx([1e-6, 0.4])
    assert "Not tested: stands for the outcome" in words(plot)


def test_balance_without_matching_is_that_of_the_weights():
    plot = cohort.balance(with_cohort(demo(), matching=None).cohort)
    assert "After weighting" in words(plot) and "match" not in plot.caption + plot.alt


def test_violins_have_their_groups_means_quartiles_and_colours():
    people = demo().cohort.analysed
    plot = community.outcome_by_group(demo().cohort, demo().outcome, PALETTE)
    (axes,) = plot.figure.axes
    for place, (group, colour) in enumerate(PALETTE.items()):
        values = people.outcome[people.group == group]
        assert marks(axes)[place] == pytest.approx((place, values.mean()))
        assert axes.lines[place].get_ydata() == pytest.approx(
            values.quantile([0.25, 0.75]), abs=0.15
        )
        assert to_hex(axes.patches[place].get_edgecolor()) == colour


def test_each_violin_is_labelled_with_its_group():
    panels = community.alpha_diversity(demo().cohort, demo().community, PALETTE).figure.axes
    for axes in panels:
        assert [label.get_text() for label in axes.get_xticklabels()] == list(PALETTE)


def test_coded_groups_are_named_with_their_column():
    coded = with_groups(demo(), "0", "1").cohort
    plot = community.ordination(coded, demo().community, group_colours([coded]))
    assert {"region = 0", "region = 1"} < set(words(plot)) and "region = 0" in plot.alt
    assert len(marks(plot.figure.axes[0])) == len(coded.analysed.group) + 2


@pytest.mark.parametrize("factor", [1, -1])
def test_an_estimate_has_the_same_sign_in_the_headline_as_in_the_diagram(factor):
    analysis = in_units(demo(), factor)
    drawn = [text for text in words(measures.diagram(analysis)) if "95% CI" in text]
    mdm, _, odm = drawn
    assert odm.startswith("−") == (factor < 0)
    assert all(f" {text}" in headline(analysis) for text in (odm, mdm))


def test_a_chosen_set_of_taxa_is_not_called_the_microbiome():
    result = demo().decomposition
    result = replace(result, model=replace(result.model, whole_microbiome=False))
    for figure in (measures.diagram, measures.measure_bars, measures.split_intervals):
        shown = " ".join(words(figure(replace(demo(), decomposition=result))))
        assert "Through these taxa (MDM)" in shown and "icrobiome" not in shown


def test_centroids_and_fitted_lines_belong_to_their_groups():
    people, part = demo().cohort.analysed, taxa.leading(demo(), 1)[0]
    pcoa = community.ordination(demo().cohort, demo().community, PALETTE).figure.axes[0]
    scatter = taxa.associations(demo(), PALETTE).figure.axes[0]
    coordinates = demo().community.ordinations["bray_curtis"].coordinates
    for group, colour in PALETTE.items():
        own = people.group.index[people.group == group]
        (centroid,) = marks(pcoa, color=colour, markersize=8)
        assert centroid == pytest.approx(coordinates.loc[own].mean().to_list())
        assert len(marks(scatter, color=colour)) == len(own)
        x = np.log10(100 * demo().cohort.taxa.shares.loc[own, part.taxon].loc[lambda s: s > 0])
        (line,) = (each for each in scatter.lines if each.get_color() == colour and each.zorder)
        run, rise = np.diff(line.get_xydata(), axis=0)[0]
        assert rise / run == pytest.approx(x.cov(people.outcome[x.index]) / x.var())


def test_every_group_of_a_study_has_one_colour_of_its_own():
    cohorts = [with_groups(demo(), "first", f"country {n}").cohort for n in range(16)]
    palette = group_colours(cohorts)
    assert len(palette) == len(set(palette.values())) == 17
    assert group_colours(cohorts[:2]).items() <= palette.items()
