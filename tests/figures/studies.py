"""Analyses to draw: one that was really run, and awkward variations on it."""

from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import smhd_core
from smhd_core.analysis.section import sections_of
from smhd_core.cohort.result import Screened
from smhd_core.figures.palette import group_colours
from smhd_core.figures.plot import Plot
from smhd_core.mediation.outcomes import Binary
from smhd_core.overview.finding import opening
from smhd_core.overview.gallery import study_plots

HOSTILE = "_$x^$ <script>alert(1)</script> \\frac 50% a\nb\x00 中国"


@cache
def demo():
    """A matched comparison of counts, under the published inference."""
    study = smhd_core.load_study(Path(smhd_core.__file__).parent / "simulation" / "demo.yaml")
    quick = {"inference": "published", "splits": 4, "permutations": 1}
    study = study.model_copy(
        update={"comparisons": (study.comparisons[0].model_copy(update=quick),)}
    )
    (analysis,) = smhd_core.analyse_study(study, jobs=1).values()
    screening = (
        Screened("age", 1e-12, True, "kept"),
        Screened("diet", 0.4, False, "not associated"),
        Screened("waist", None, False, "stands for the outcome"),
    )
    return with_cohort(analysis, screening=screening)


def comparison_plots(analysis, palette):
    pages = [opening(analysis), *(each.page(analysis, palette) for each in sections_of(analysis))]
    return {block.name: block for page in pages for block in page if isinstance(block, Plot)}


def every_plot(*analyses):
    """Those of the first comparison, and those of them all."""
    palette = group_colours(analysis.cohort for analysis in analyses)
    return comparison_plots(analyses[0], palette) | study_plots(analyses)


def with_cohort(analysis, **changes):
    return replace(analysis, cohort=replace(analysis.cohort, **changes))


def with_settings(analysis, **changes):
    return replace(analysis, settings=analysis.settings.model_copy(update=changes))


def in_terms(analysis, **changes):
    return with_cohort(analysis, outcome=replace(analysis.cohort.outcome, **changes))


def with_calibrated(analysis, **changes):
    calibrated = replace(analysis.decomposition.calibrated, **changes)
    return replace(analysis, decomposition=replace(analysis.decomposition, calibrated=calibrated))


def with_outcome(analysis, values):
    people = analysis.cohort.analysed
    outcome = pd.Series(np.asarray(values, dtype=float), people.outcome.index)
    return with_cohort(analysis, analysed=replace(people, outcome=outcome))


def with_groups(analysis, reference, comparison):
    cohort = analysis.cohort
    labels = {cohort.reference: reference, cohort.comparison: comparison}
    people = {
        stage: replace(getattr(cohort, stage), group=getattr(cohort, stage).group.map(labels))
        for stage in ("eligible", "analysed")
    }
    return with_cohort(analysis, reference=reference, comparison=comparison, **people)


def with_taxa(analysis, rename):
    taxa, result = analysis.cohort.taxa, analysis.decomposition
    taxa = replace(
        taxa, shares=taxa.shares.rename(columns=rename), taxonomy=taxa.taxonomy.rename(rename)
    )
    split = {rename(name): mdm for name, mdm in result.published.taxa.items()}
    result = replace(result, published=replace(result.published, taxa=split))
    parts = tuple(
        replace(part, taxon=rename(part.taxon)) if part.kind == "taxon" else part
        for part in result.calibrated.taxa
    )
    return with_calibrated(
        replace(with_cohort(analysis, taxa=taxa), decomposition=result), taxa=parts
    )


def taxa_of(analysis):
    return [part for part in analysis.decomposition.calibrated.taxa if part.kind == "taxon"]


def calling(analysis, name, called=(), tested=range(25)):
    """Under another name, with taxa called and tested by their position."""
    taxa = taxa_of(analysis)
    named = [part for part in analysis.decomposition.calibrated.taxa if part.kind != "taxon"]
    parts = tuple(replace(taxa[j], mediator=j in called) for j in tested)
    parts += tuple(replace(part, mediator=False) for part in named)
    return with_settings(with_calibrated(analysis, taxa=parts), name=name)


def scaled(each, factor):
    lower, upper = sorted([factor * each.lower, factor * each.upper])
    return replace(
        each, estimate=factor * each.estimate, se=abs(factor) * each.se, lower=lower, upper=upper
    )


def in_units(analysis, factor):
    result = analysis.decomposition.calibrated
    changed = with_calibrated(
        analysis,
        **{name: scaled(getattr(result, name), factor) for name in ("odm", "mdm", "rdm")},
        taxa=tuple(
            replace(p, mdm=scaled(p.mdm, factor), slope=scaled(p.slope, factor))
            for p in result.taxa
        ),
    )
    return with_outcome(changed, factor * analysis.cohort.analysed.outcome)


def binary(analysis):
    eligible, obese = analysis.cohort.eligible, analysis.cohort.analysed.outcome > 27
    eligible = replace(eligible, outcome=(eligible.outcome > 27).astype(float))
    analysis = with_outcome(in_units(analysis, 0.05), obese)
    return with_cohort(analysis, eligible=eligible, outcome=Binary("BMI above 27"))


def long_names(n=3):
    words = "Non-Hispanic Asian, Native Hawaiian or other Pacific Islander"
    analysis = with_taxa(demo(), lambda name: f"{name}_{'Lachnospiraceae_bacterium_' * 6}"[:150])
    analysis = in_terms(
        analysis, term="Homeostatic model assessment of insulin resistance", unit="mmol·mU/L²"
    )
    analysis = with_cohort(
        analysis,
        adjusted_for=("frequency_of_fermented_plant_consumption",) * 12,
        flow=tuple(replace(step, label=f"{step.label} {words * 2}") for step in demo().cohort.flow),
        balance=tuple(replace(row, level=words * 2) for row in demo().cohort.balance),
    )
    return [
        calling(
            with_groups(analysis, words, "W" * 59 + str(i)),
            f"{i} {words} {words}"[:100],
            [0, i],
            range(8),
        )
        for i in range(n)
    ]


@cache
def wide():
    """Three comparisons of 750 taxa, each a variation on one of the demo's."""
    rng, taxa = np.random.default_rng(2), demo().cohort.taxa
    own = taxa_of(demo())[:25] * 30
    names = [f"{part.taxon}_{j}" for j, part in enumerate(own)]
    like = [part.taxon for part in own]
    taxa = replace(
        taxa,
        shares=taxa.shares[like].set_axis(names, axis=1) / 30,
        taxonomy=taxa.taxonomy.loc[like].set_axis(names),
    )
    parts = tuple(
        replace(
            p,
            taxon=name,
            shift=scaled(p.shift, a),
            slope=scaled(p.slope, b),
            mdm=scaled(p.mdm, a * b),
        )
        for p, name, (a, b) in zip(own, names, rng.normal(size=(750, 2)), strict=True)
    )
    analysis = with_calibrated(with_cohort(demo(), taxa=taxa), taxa=parts)
    result = replace(analysis.decomposition, inference="calibrated")
    return [
        calling(
            replace(analysis, decomposition=result), name, rng.choice(9, 4, replace=False), tested
        )
        for name, tested in (("a", range(750)), ("b", range(600)), ("c", range(0, 750, 2)))
    ]


def countries(n):
    """Every pair of `n` countries."""
    rng = np.random.default_rng(1)
    names = [
        "CHN",
        "USA",
        "GBR",
        "DNK",
        "SWE",
        "NLD",
        "ITA",
        "ISR",
        "JPN",
        "KAZ",
        "IND",
        "FRA",
        "DEU",
    ]
    return [
        calling(
            with_groups(in_units(demo(), rng.normal()), a, b),
            f"{a}-{b}",
            rng.choice(8, rng.integers(3)),
            rng.choice(25, 20, replace=False),
        )
        for a, b in combinations(names[:n], 2)
    ]
