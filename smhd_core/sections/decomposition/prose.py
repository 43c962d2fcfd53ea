"""What a result says, in plain text that follows its numbers. Every front end prints these."""

from collections.abc import Iterable
from math import ceil
from typing import Literal

from smhd_core.analysis import Analysis
from smhd_core.cohort.remarks import Caution
from smhd_core.content.numbers import bounds, gap, number, plural
from smhd_core.content.wording import (
    Label,
    capitalised,
    column_label,
    exposure_label,
    features,
    group_phrases,
    modelled,
    series,
    taxon_label,
    weakness,
)
from smhd_core.mediation.result import Calibrated, Estimate, Share, TaxonPart
from smhd_core.sections.cohort.prose import covariate_list, matched_on

LITTLE = 1 / 3  # of a gap: an interval that reaches no further is a finding, though it holds zero


def reading_of(result: Calibrated) -> Literal["clear", "little", "inconclusive"]:
    """Whether MDM is told from zero, or else shown to be a small part of the gap, or neither."""
    if result.mdm.excludes_zero:
        return "clear"
    return "little" if result.share and result.share.upper <= LITTLE else "inconclusive"


def at_most(share: Share) -> str:
    """Its upper limit, rounded up so that the bound stays true."""
    return f"{max(ceil(round(100 * share.upper, 6)), 1):,}%"


def direction(difference: Estimate) -> str:
    return "higher" if difference.estimate > 0 else "lower"


def through(analysis: Analysis) -> str:
    """What MDM runs through."""
    if analysis.decomposition.model.whole_microbiome:
        return "the microbiome"
    return f"these {features(analysis.cohort).many}"


def headline(analysis: Analysis) -> str:
    """The gap, and how much of it runs through the microbiome."""
    family, size = analysis.settings.family, analysis.settings.family_size
    if family is None or size == 1:
        return gap_and_part(analysis)
    return (
        f"{gap_and_part(analysis)} These intervals allow for the {size:,} comparisons of "
        f"“{family.name}”."
    )


def gap_and_part(analysis: Analysis) -> str:
    return " ".join(filter(None, [_gap(analysis), _chosen(analysis), _mediated(analysis)]))


def depth(analysis: Analysis) -> str:
    """What the groups are compared at, and how that was known."""
    used, cohort = analysis.decomposition.model.depth, analysis.cohort
    who = "Samples" if cohort.per else "The groups"
    if used is None:
        return "Read depths are not made equal."
    if used.reads is None or used.median_reads is None:
        return (
            f"Read depth is not known, so {who.lower()} are compared at a common detection limit, "
            f"a share of {number(used.limit, 2)}."
        )
    column = f"the column {column_label(cohort, cohort.table.samples.depth or '')}"
    reference, comparison = group_phrases(cohort)
    if cohort.per:
        reference, comparison = "the lower", "the upper half of the exposure"
    return (
        f"{who} are compared at {used.reads:,} reads a sample, known from "
        f"{column if used.known_from == 'column' else 'the counts'} (the median is "
        f"{used.median_reads[1]:,.0f} in {comparison} and {used.median_reads[0]:,.0f} in "
        f"{reference})."
    )


def mediators(analysis: Analysis) -> str:
    result, corrected = analysis.decomposition.calibrated, analysis.corrected
    one, many = features(analysis.cohort)
    tested = f"{plural(sum(part.kind == 'taxon' for part in result.taxa), one, many)} tested"
    called = [part for part in sorted(result.taxa, key=weakness) if part.mediator]
    taxa, indices = (
        _names(analysis, [part for part in called if part.kind == kind])
        for kind in ("taxon", "diversity")
    )
    verb = "is called a mediator" if len(taxa) < 2 else "are called mediators"
    sentences = [
        f"Of the {tested}, {len(taxa) or 'none'} {verb} at a false discovery rate of 5%"
        f"{f': {series(taxa)}' if taxa else ''}."
    ]
    if indices:
        verb = "is" if len(indices) == 1 else "are"
        sentences.append(f"{series(indices)} {verb} called{' too' if taxa else ''}.")
    if opposed := _names(analysis, [part for part in called if is_opposed(part, analysis)]):
        sentences.append(
            f"{series(opposed)} work{'s' if len(opposed) == 1 else ''} against the gap."
        )
    if called and analysis.settings.family_size > 1:
        left = series(_names(analysis, [part for part in corrected.taxa if part.mediator]))
        sentences.append(
            f"With that rate held over the whole family, this leaves {left or 'none'}."
        )
    if called and not corrected.mdm.excludes_zero:
        sentences.append(
            "A mediator can be called while the total stays uncertain: parts may cancel."
        )
    elif not called:
        sentences.append(
            f"The evidence is for the {many} together, and singles out none."
            if corrected.mdm.excludes_zero
            else f"That does not show that no {one} mediates."
        )
    return " ".join(sentences)


def untested(analysis: Analysis) -> str:
    """Why fewer are tested than are modelled."""
    tested = sum(part.kind == "taxon" for part in analysis.decomposition.calibrated.taxa)
    rare, noun = analysis.cohort.taxa.shares.shape[1] - tested, features(analysis.cohort)
    if rare <= 0:
        return ""
    return (
        f"{capitalised(modelled(analysis.cohort))} carries {plural(rare, *noun)} of those modelled "
        f"too rarely for a slope. Those are not tested, and count among all other {noun.many}."
    )


def mediator_labels(analysis: Analysis) -> list[Label]:
    parts = sorted(analysis.decomposition.calibrated.taxa, key=weakness)
    return [taxon_label(part.taxon, analysis.cohort) for part in parts if part.mediator]


def is_opposed(part: TaxonPart, analysis: Analysis) -> bool:
    """Whether its part has the other sign than a clear gap."""
    odm = analysis.corrected.odm
    return odm.excludes_zero and part.mdm.estimate * odm.estimate < 0


def _names(analysis: Analysis, parts: Iterable[TaxonPart]) -> list[str]:
    return [taxon_label(part.taxon, analysis.cohort).text for part in parts]


def cautions(analysis: Analysis) -> tuple[Caution, ...]:
    """Whatever should temper this comparison's result."""
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    found = list(cohort.cautions)
    if left_out := [name for name in matched_on(analysis) if name not in cohort.adjusted_for]:
        words = (
            f"What was matched on is not in the models ({covariate_list(cohort, left_out)}). It "
            "can still confound the slopes, and so show mediation that is not there."
        )
        found.append(Caution("matched but not modelled", words))
    if result.odm.excludes_zero and cohort.crude_gap * result.odm.estimate < 0:
        words = "The crude gap and the adjusted gap point in opposite directions."
        found.append(Caution("reversed gap", words))
    return tuple(found)


def _chosen(analysis: Analysis) -> str:
    """What "these taxa" are."""
    if analysis.decomposition.model.whole_microbiome:
        return ""
    one, many = features(analysis.cohort)
    chosen = plural(analysis.cohort.taxa.shares.shape[1], f"chosen {one}", f"chosen {many}")
    return f"The models hold {chosen} beside the sum of the rest, and not the whole microbiome."


def _gap(analysis: Analysis) -> str:
    odm, outcome = analysis.corrected.odm, analysis.cohort.outcome
    reference, comparison = group_phrases(analysis.cohort)
    if analysis.cohort.per:
        moves = "rises" if odm.estimate > 0 else "falls"
        moves = moves if odm.excludes_zero else "shows no clear trend"
        return (
            f"{capitalised(outcome.average)} {moves} with {exposure_label(analysis.cohort)}: the "
            f"gap for each increase of {number(analysis.cohort.per, 6)} is {gap(odm, outcome)}."
        )
    if not odm.excludes_zero:
        return (
            f"{capitalised(outcome.average)} in {comparison} cannot be told from that in "
            f"{reference}: the difference is {gap(odm, outcome)}."
        )
    return (
        f"{capitalised(outcome.average)} is {direction(odm)} in {comparison} than in {reference}: "
        f"the difference is {gap(odm, outcome)}."
    )


def _mediated(analysis: Analysis) -> str:
    """Every estimate keeps its sign, comparison less reference. Words give the direction."""
    result, outcome, route = analysis.corrected, analysis.cohort.outcome, through(analysis)
    share, mdm = result.share, gap(result.mdm, outcome)
    reference, comparison = group_phrases(analysis.cohort)
    alike = f"if {route} in {comparison} were as in {reference}"
    if analysis.cohort.per:
        alike = f"if {route} did not change with {exposure_label(analysis.cohort)}"
    if share is None and not result.mdm.excludes_zero:
        return f"The difference through {route} is inconclusive: {mdm}, which includes zero."
    if share is None:
        move = "fall" if result.mdm.estimate > 0 else "rise"
        return (
            f"Even so, a difference of {mdm} runs through {route}: supposing the link is causal, "
            f"{outcome.average} would {move} {alike}. No share is given of a gap that may be zero."
        )
    against = " It may instead work against the gap." if share.lower < -LITTLE else ""
    if reading_of(result) == "little":
        return (
            f"At most {at_most(share)} of the gap runs through {route}. That part is {mdm}: it may "
            f"be zero, and its interval rules out a larger share than that.{against}"
        )
    if reading_of(result) == "inconclusive":
        much = "all" if share.upper >= 1 else at_most(share)
        return (
            f"The part that runs through {route} is inconclusive: {mdm}. The data allow anything "
            f"from none of the gap to {much} of it.{against}"
        )
    if share.estimate < 0:
        return (
            f"The part that runs through {route}, {mdm}, works against this gap. Supposing the "
            f"link is causal, the gap would widen by that much {alike}."
        )
    portion = "{}% of the gap (95% CI {}% to {}%)".format(*bounds(share, 100))
    opening = f"The part that runs through {route} is {mdm}, or {portion}."
    if share.estimate > 1:
        return (
            f"{opening} That is more than the whole gap: supposing the link is causal, the gap "
            f"would be reversed {alike}."
        )
    return f"{opening} Supposing the link is causal, the gap would narrow by that much {alike}."
