"""Tables that set comparisons side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import context_of
from smhd_core.content.blocks import Cell, DataTable, Rows, folded_if_long, in_context, table
from smhd_core.content.cells import count_cell, estimate_cell, label_cell, people_cell
from smhd_core.content.wording import direction_of, series
from smhd_core.mediation.correction import simultaneous
from smhd_core.mediation.result import Calibrated
from smhd_core.overview.consensus import dependent_pairs, features_of, findings, titles
from smhd_core.sections.decomposition.prose import at_most, reading_of
from smhd_core.sections.decomposition.tables import CRUDE, MEASURES, measure_names, share_cell


def summary_table(
    analyses: Sequence[Analysis], links: Mapping[str, str] | None = None
) -> DataTable:
    labels = {each.cohort.outcome.label.casefold() for each in analyses}
    size = analyses[0].settings.family_size
    links = links or {}
    rows: Rows = []
    for analysis in analyses:
        name, outcome = analysis.settings.name, analysis.cohort.outcome
        both = analysis.decomposition
        result, crude = analysis.corrected, simultaneous(analysis.crude, size)
        sizes = {"comparison": both.n_comparison, "reference": both.n_reference}
        if analysis.cohort.per:
            sizes = {"all": sum(sizes.values())}
        rows.append(
            [
                Cell(
                    f"{name}: {titles([analysis])[name]}".removesuffix(f": {name}"),
                    link=links.get(name),
                ),
                *([outcome.label] if len(labels) > 1 else []),
                Cell(" / ".join(f"{n:,}" for n in sizes.values()), dict(sizes)),
                *(estimate_cell(gap, outcome.factor) for gap in (crude, result.odm, result.mdm)),
                _summary_share_cell(result),
            ]
        )
    columns = [
        "Samples",
        "Crude gap",
        MEASURES["odm"],
        measure_names(*analyses)["mdm"],
        "Share of the gap, %",
    ]
    what = "Gap in each outcome" if len(labels) > 1 else analyses[0].cohort.outcome.difference
    direction = direction_of(each.cohort for each in analyses)
    allowing = f" that allow for the {size:,} comparisons" if size > 1 else ""
    order = "Samples are the comparison group's / the reference group's. "
    has_groups = any(not each.cohort.per for each in analyses)
    whole = table(
        "summary",
        f"{what}, {direction}, with 95% confidence intervals{allowing}.",
        ["Comparison", *(["Outcome"] if len(labels) > 1 else []), *columns],
        rows,
        f"{order if has_groups else ''}{CRUDE} Where the interval of MDM includes zero, the share "
        "is only bounded, or is inconclusive if it may be over a third.",
    )
    return replace(whole, context=tuple(map(context_of, analyses)))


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
    return folded_if_long(in_context(whole, shared_context(analyses)))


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


def shared_context(analyses: Sequence[Analysis]) -> dict[str, str]:
    """For a table whose every row concerns several comparisons."""
    each = [context_of(analysis) for analysis in analyses]
    return {key: "; ".join(dict.fromkeys(own[key] for own in each)) for key in each[0]}


def _summary_share_cell(result: Calibrated) -> Cell:
    """A summary's reader would quote an estimate without the interval that makes it doubtful."""
    cell, reading = share_cell(result), reading_of(result)
    if result.share is None or reading == "clear":
        return cell
    return replace(
        cell, text=f"at most {at_most(result.share)}" if reading == "little" else reading
    )
