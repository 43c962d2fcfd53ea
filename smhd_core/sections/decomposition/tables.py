"""Tables of results, as values that any front end can show."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import Cell, DataTable, folded_if_long, table
from smhd_core.content.cells import (
    count_cell,
    error_cell,
    estimate_cell,
    label_cell,
    p_cell,
    people_cell,
)
from smhd_core.content.wording import features, slope_wording, taxon_label, weakness
from smhd_core.mediation.correction import simultaneous
from smhd_core.mediation.result import Calibrated, TaxonPart
from smhd_core.overview.consensus import dependent_pairs, features_of, findings, titles
from smhd_core.sections.decomposition.prose import outcome_of, series

Rows = list[list[Cell | str]]

MEASURES = {
    "odm": "Overall gap (ODM)",
    "mdm": "Through the microbiome (MDM)",
    "rdm": "Remaining gap (RDM)",
}
_CRUDE = "The crude gap comes before any matching or adjustment, and ODM after."


def summary_table(
    analyses: Sequence[Analysis], links: Mapping[str, str] | None = None
) -> DataTable:
    labels = {outcome_of(each).label.casefold() for each in analyses}
    title, size = titles(analyses), analyses[0].settings.family_size
    rows: Rows = []
    for analysis in analyses:
        name, outcome = analysis.settings.name, outcome_of(analysis)
        both = analysis.decomposition
        result, crude = analysis.corrected, simultaneous(analysis.crude, size)
        sizes = {"comparison": both.n_comparison, "reference": both.n_reference}
        rows.append(
            [
                Cell(
                    name if title[name] == name else f"{name}: {title[name]}",
                    link=(links or {}).get(name),
                ),
                *([outcome.label] if len(labels) > 1 else []),
                Cell("{:,} / {:,}".format(*sizes.values()), dict(sizes)),
                *(estimate_cell(gap, outcome.factor) for gap in (crude, result.odm, result.mdm)),
                _share_cell(result) if result.mdm.excludes_zero else _unclear_share_cell(result),
            ]
        )
    columns = ["Samples", "Crude gap", MEASURES["odm"], MEASURES["mdm"], "Share of the gap, %"]
    what = "Gap in each outcome" if len(labels) > 1 else outcome_of(analyses[0]).difference
    allowing = f" that allow for the {size:,} comparisons" * (size > 1)
    return table(
        "summary",
        f"{what}, comparison group less reference group, with 95% confidence intervals{allowing}.",
        ["Comparison", *(["Outcome"] if len(labels) > 1 else []), *columns],
        rows,
        f"Samples are the comparison group's / the reference group's. {_CRUDE} No share is given "
        "here where the interval of ODM or of MDM includes zero.",
    )


def measures_table(analysis: Analysis) -> DataTable:
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    outcome = outcome_of(analysis)
    gaps = {"Crude gap": analysis.crude}
    if cohort.matching and cohort.adjusted_for:
        gaps["Gap after matching alone"] = result.crude
    gaps |= {name: getattr(result, key) for key, name in MEASURES.items()}
    rows: Rows = [
        [name, estimate_cell(gap, outcome.factor), error_cell(gap, outcome.factor)]
        for name, gap in gaps.items()
    ]
    on_share = ""
    if result.share is None:
        on_share = " No share is given of a gap that may be zero."
    elif not result.mdm.excludes_zero:
        on_share = " The interval of MDM includes zero, so the share is inconclusive too."
    rows.append(["Share of the gap (MDM / ODM), %", _share_cell(result), ""])
    return table(
        "measures",
        f"{outcome.difference}, {cohort.comparison} less {cohort.reference}, and its parts.",
        ["Measure", "Estimate (95% CI)", "Standard error"],
        rows,
        f"ODM = MDM + RDM. {_CRUDE}{on_share}",
    )


def tests_table(analysis: Analysis) -> DataTable:
    both, (one, _) = analysis.decomposition, features(analysis.cohort)
    calibrated = both.calibrated.tests
    rows: Rows = [
        ["OMD", "MDM is zero", p_cell(calibrated.omd)],
        ["CMD", f"No {one} mediates", p_cell(calibrated.cmd)],
    ]
    if both.published and both.published.tests:
        null = "The complete null: the groups share one microbiome, unrelated to the outcome"
        rows.append(["OMD, as published", null, p_cell(both.published.tests.omd)])
        rows.append(["CMD, as published", null, p_cell(both.published.tests.cmd)])
    return table("tests", "Tests of mediation.", ["Test", "Null hypothesis", "p"], rows)


def taxa_table(analysis: Analysis) -> DataTable:
    one, _ = features(analysis.cohort)
    parts = analysis.decomposition.calibrated.taxa
    return folded_if_long(_parts_table("taxa", f"Each {one}", parts, analysis))


def mediators_table(analysis: Analysis) -> DataTable | None:
    """The called rows of a table that is folded away."""
    called = [part for part in analysis.decomposition.calibrated.taxa if part.mediator]
    if not called or not taxa_table(analysis).is_folded:
        return None
    return _parts_table("mediators", "Each mediator", called, analysis)


def _parts_table(
    name: str, whose: str, parts: Sequence[TaxonPart], analysis: Analysis
) -> DataTable:
    cohort, outcome = analysis.cohort, outcome_of(analysis)
    one, _ = features(cohort)
    slopes, product = slope_wording(outcome, analysis.decomposition.binary)
    rows: Rows = [
        [
            label_cell(taxon_label(part.taxon, cohort), bold=part.mediator),
            estimate_cell(part.shift),
            estimate_cell(part.slope, slopes.factor),
            estimate_cell(part.mdm, outcome.factor),
            p_cell(part.q),
            "yes" if part.mediator else "not called",
        ]
        for part in sorted(parts, key=weakness)
    ]
    return table(
        name,
        f"{whose}'s part of MDM{f' ({outcome.unit})' * bool(outcome.unit)} and its two paths, with "
        "95% confidence intervals, strongest evidence first.",
        [one.capitalize(), "Shift", "Slope", "Part of MDM", "q", "Mediator"],
        rows,
        f"Shift: mean log share in {cohort.comparison} less that in {cohort.reference}. Slope: "
        f"change in {slopes.label} per unit of log share, in {cohort.comparison}. The part is "
        f"{product}. A call rests on q ≤ 0.05, which allows for the number of tests and draws "
        "on the reference group too. The intervals do neither, so the two can disagree.",
    )


def split_table(analysis: Analysis) -> DataTable | None:
    """The paper's estimates beside the calibrated ones; under `published`, each taxon's too."""
    both, outcome = analysis.decomposition, outcome_of(analysis)
    if both.published is None:
        return None
    pairs = [
        (Cell(name), getattr(both.published, key), getattr(both.calibrated, key))
        for key, name in MEASURES.items()
    ]
    note = ""
    if both.inference == "published":
        for part in sorted(both.calibrated.taxa, key=weakness):
            label = label_cell(taxon_label(part.taxon, analysis.cohort))
            pairs.append((label, both.published.taxa[part.taxon], part.mdm))
        note = (
            f"The paper calls a {features(analysis.cohort)[0]} identified when its split-to-split "
            "range excludes zero. That happens to many that do not mediate, so it is no call."
        )
    whole = table(
        "splits",
        f"The mean over {both.published.splits:,} half splits beside the calibrated estimate, as "
        f"differences in {outcome.label}.",
        ["Measure", "Published (split-to-split variation)", "Calibrated (95% CI)"],
        [[name, *(estimate_cell(x, outcome.factor) for x in pair)] for name, *pair in pairs],
        note,
    )
    return folded_if_long(whole)


def consensus_table(analyses: Sequence[Analysis]) -> DataTable:
    one, _ = features_of(analyses)
    rows: Rows = [
        [
            label_cell(found.label, bold=bool(found.called)),
            count_cell(len(found.parts)),
            count_cell(sum(part.mdm.estimate > 0 for part in found.parts.values())),
            count_cell(len(found.called)),
            series(found.called, most=len(analyses)),
        ]
        for found in findings(analyses)
    ]
    whole = table(
        "consensus",
        f"How many comparisons tested each {one}, estimated a positive part of MDM, and called it "
        "a mediator.",
        [one.capitalize(), "Tested", "Positive", "Called", "Called in"],
        rows,
        f"A comparison that did not test a {one} says nothing about it.",
    )
    return folded_if_long(whole)


def shared_table(analyses: Sequence[Analysis]) -> DataTable | None:
    rows: Rows = [
        [first, second, people_cell(shared)] for first, second, shared in dependent_pairs(analyses)
    ]
    caption = (
        "Comparisons that analyse some of the same people, and so cannot replicate each other."
    )
    columns = ["Comparison", "Other comparison", "People in both"]
    shared = table("shared-subjects", caption, columns, rows)
    return folded_if_long(shared) if rows else None


def _share_cell(result: Calibrated) -> Cell:
    return Cell("no clear gap") if result.share is None else estimate_cell(result.share, 100)


def _unclear_share_cell(result: Calibrated) -> Cell:
    """A summary's reader would quote the number without its interval."""
    cell = _share_cell(result)
    return replace(cell, text="inconclusive") if result.share else cell
