"""What the checks on a result say, in plain text that follows their numbers."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from smhd_core.analysis import Analysis
from smhd_core.cohort.result import Cohort
from smhd_core.content.numbers import gap, in_unit, number, p_value, percent, plural
from smhd_core.content.wording import (
    column_label,
    features,
    group_phrases,
    modelled,
    series,
    taxon_label,
)
from smhd_core.mediation.outcomes import Outcome
from smhd_core.robustness.result import Batches, Confounding, Rerun, Robustness, Skipped
from smhd_core.sections.decomposition.prose import LITTLE, reading_of

CONCLUSION = (
    "The conclusion is where the 95% interval of MDM lies: above zero, below zero, or across it. "
    "A choice changes the conclusion if it moves the interval from one of these to another."
)
_UNCORRECTED = ", before correcting for the other comparisons"
_LITTLE_OVERLAP = 0.5  # of the reference group lies outside
_SIGNIFICANT = 0.01
_SKEWED = 1
_MOST_MEDIATORS = 6  # named in a clause; the table has them all


def verdict(analysis: Analysis) -> str:
    """One line, for the first page. It is empty where the checks are turned off."""
    found = analysis.robustness
    if found is None:
        return ""
    is_clear = analysis.decomposition.calibrated.mdm.excludes_zero
    ran, changed = _ran(found.choices), _changed(found.choices)
    stays = "the result holds" if is_clear else "the interval of MDM includes zero"
    parts = []
    if changed:
        parts.append(
            f"the conclusion changes under {len(changed)} of {len(ran)} other analysis choices "
            f"({_choices(changed)})"
        )
    elif ran:
        parts.append(f"{stays} under all {len(ran)} other analysis choices")
    if loose := _loosening(analysis):
        parts.append(
            f"MDM may exceed a third of the gap under {len(loose)} of them ({_choices(loose)})"
        )
    parts += _on_mediators(analysis, found)
    if is_clear:
        parts.append(_undoing(found.confounding.interval_value, "the interval"))
    if isinstance(found.batches, Batches) and not found.batches.shared:
        parts.append("group cannot be told from batch")
    if odd := _standing_out(found.batches):
        parts.append(f"{plural(len(odd), 'batch stands', 'batches stand')} out ({series(odd, 3)})")
    if found.influence.without.changes_conclusion:
        parts.append(f"leaving out {found.influence.without.label} changes the conclusion")
    if _extrapolates(found):
        parts.append("the groups' profiles overlap little, so MDM extrapolates")
    own = _UNCORRECTED if analysis.settings.family_size > 1 else ""
    return f"Robustness{own}: {'; '.join(parts)}." if parts else ""


def family_verdict(members: Sequence[Analysis], title: Mapping[str, str]) -> str:
    """The same for a family: each finding once, with the members that it applies to."""
    checked = {title[a.settings.name]: a.robustness for a in members if a.robustness}
    findings: dict[str, Callable[[Robustness], object]] = {
        "other analysis choices change the conclusion": lambda found: _changed(found.choices),
        "some rerun no longer calls a mediator": (
            lambda found: any(each.lost for each in found.mediators)
        ),
        "a batch stands out": lambda found: _standing_out(found.batches),
        "leaving out the most influential people changes the conclusion": (
            lambda found: found.influence.without.changes_conclusion
        ),
        "MDM extrapolates, as the groups' profiles overlap little,": _extrapolates,
    }
    parts = (
        ["no other analysis choice changes a conclusion"]
        if (all(_ran(found.choices) and not _changed(found.choices) for found in checked.values()))
        else []
    )
    for finding, applies in findings.items():
        if names := [name for name, found in checked.items() if applies(found)]:
            parts.append(f"{finding} in {len(names):,} of {len(checked):,} ({series(names, 3)})")
    if loose := [title[each.settings.name] for each in members if _loosening(each)]:
        parts.append(
            f"under other choices, MDM may exceed a third of the gap in {series(loose, 3)}"
        )
    clear = {
        title[each.settings.name]: each.robustness.confounding.interval_value
        for each in members
        if each.robustness and each.corrected.mdm.excludes_zero
    }
    if clear:
        weakest = min(clear, key=clear.__getitem__)
        parts.append(_undoing(clear[weakest], f"the interval of {weakest}"))
    return f"Robustness{_UNCORRECTED}: {'; '.join(parts)}." if checked and parts else ""


def on_confounding(analysis: Analysis, found: Confounding) -> list[str]:
    cohort, mdm = analysis.cohort, analysis.decomposition.calibrated.mdm
    outcome = analysis.cohort.outcome
    tells = "follows the exposure" if cohort.per else "tells the groups apart"
    value = (
        f"MDM rests on one pattern of {features(cohort)[1]}: the one that best {tells}. "
        f"A confounder that explained {percent(found.robustness_value)} of the remaining "
        f"variation in {modelled(cohort)}, both of that pattern and of {outcome.name}, "
        f"could move MDM to zero. That share is the robustness value. {outcome.weaker_confounder}"
    )
    reach = (
        f"With {percent(found.interval_value)} of both, the interval could reach zero."
        if mdm.excludes_zero
        else "The interval includes zero with no confounder at all, and a confounder can hide an "
        "effect as well as make one."
    )
    opening = (
        f"Something that was not measured{'' if analysis.settings.upstream else ', such as diet,'} "
        "may affect both the microbiome and "
        f"{outcome.name}."
    )
    return [f"{opening} {value}", reach, _on_benchmark(found, cohort)]


def on_choices(analysis: Analysis, found: Robustness) -> list[str]:
    ran, outcome = _ran(found.choices), analysis.cohort.outcome
    if not ran:
        return ["No other choice could be tried on these data.", _on_direction(analysis, found)]
    reported = analysis.decomposition.calibrated.mdm.estimate
    estimates = [each.mdm.estimate for each in ran if each.mdm]
    flips = sum(estimate * reported < 0 for estimate in estimates)
    changed = [f"{each.choice.lower()} ({each.label})" for each in _changed(ran)]
    words = (
        f"The analysis was run again {plural(len(ran), 'time', 'times')}, each with one choice "
        f"made otherwise. MDM ranges from {number(outcome.factor * min(estimates), 2)} to "
        f"{amount(max(estimates), outcome)}, and its sign turns in {flips or 'none'} of them. "
    ) + (
        f"The conclusion changes with {series(changed, len(changed))}."
        if changed
        else "None changes the conclusion."
    )
    return [words, _on_direction(analysis, found)]


def on_batches(analysis: Analysis, found: Batches) -> list[str]:
    cohort, share = analysis.cohort, found.variation
    both = "more than one third of the exposure" if cohort.per else "both groups"
    if not found.shared:
        overlap = (
            f"None holds {both}, so "
            "group cannot be told from batch: any difference between "
            "their microbiomes could come from the laboratories alone, and no analysis of these "
            "data can rule that out."
        )
    else:
        overlap = f"{found.shared:,} of them hold{'s' if found.shared == 1 else ''} {both}."
        if found.adjusted.mdm is not None:
            overlap += (
                " With the groups also compared within batches, MDM is "
                f"{gap(found.adjusted.mdm, cohort.outcome)}"
                f", which {_changes(found.adjusted)}."
            )
    variation = (
        f"Batch explains {percent(share.batch)} of the variation between microbiomes "
        f"(Bray–Curtis), and group {percent(share.group)}. Batches within the same group explain "
        f"{percent(share.batch_within_groups)}, where chance alone would give "
        f"{percent(share.by_chance)}."
    )
    opening = (
        f"Slopes are fitted within {found.count:,} batches ({column_label(cohort, found.column)})."
    )
    return [f"{opening} {overlap}", variation, _on_leaving_out(found)]


def on_models(analysis: Analysis, found: Robustness) -> list[str]:
    cohort, outcome, without = analysis.cohort, analysis.cohort.outcome, found.influence.without
    reference, comparison = group_phrases(cohort)
    influence = (
        f"The {found.influence.people} most influential people account for "
        f"{percent(found.influence.share)} of the variance of MDM. "
    ) + (
        f"Without them it is {gap(without.mdm, outcome)}, which {_changes(without)}."
        if without.mdm
        else f"They cannot be left out. {without.skipped}"
    )
    if found.overlap is None:
        return [_on_residuals(analysis, found), influence]
    overlap = (
        f"MDM applies the slopes found in {comparison} to the profiles of {reference}. Along the "
        f"pattern that best tells the groups apart, {found.overlap.outside:.0%} of the latter lies "
        "outside the central 95% of the former "
        "(about 5% would if they were alike), and its mean lies "
        f"{found.overlap.distance:.1f} standard deviations away."
    )
    if _extrapolates(found):
        overlap += " So MDM relies on the slopes holding where there are few data to check them."
    return [_on_residuals(analysis, found), influence, overlap]


def amount(value: float, outcome: Outcome) -> str:
    return in_unit(number(outcome.factor * value, 2), outcome)


def _on_mediators(analysis: Analysis, found: Robustness) -> list[str]:
    """Clauses that say whether each mediator is still called in the reruns that test it."""
    tested = {taxon_label(m.taxon, analysis.cohort).text: m for m in found.mediators if m.tested}
    steady = [name for name, each in tested.items() if not each.lost]
    shaky = [f"{name} ({len(m.lost)} of {m.tested})" for name, m in tested.items() if m.lost]
    stays, them = ("stays a mediator", "it") if len(steady) == 1 else ("stay mediators", "them")
    return [
        *(
            [f"{series(steady, _MOST_MEDIATORS)} {stays} in every rerun that tests {them}"]
            if steady
            else []
        ),
        *([f"some reruns no longer call {series(shaky, _MOST_MEDIATORS)}"] if shaky else []),
    ]


def _loosening(analysis: Analysis) -> list[Rerun]:
    """Where the finding is that little of the gap is mediated, the choices that allow more."""
    odm, found = analysis.corrected.odm.estimate, analysis.robustness
    if found is None or reading_of(analysis.corrected) != "little":
        return []
    ran = [(each, each.mdm) for each in found.choices if each.mdm]
    return [each for each, mdm in ran if max(mdm.lower / odm, mdm.upper / odm) > LITTLE]


def _choices(reruns: Iterable[Rerun]) -> str:
    return series(dict.fromkeys(each.choice.lower() for each in reruns))


def _extrapolates(found: Robustness) -> bool:
    return found.overlap is not None and found.overlap.outside > _LITTLE_OVERLAP


def _undoing(strength: float, interval: str) -> str:
    return (
        f"a hidden confounder that explained {percent(strength)} of both the outcome and one "
        f"pattern in the microbiome could bring {interval} to zero"
    )


def _on_benchmark(found: Confounding, cohort: Cohort) -> str:
    if not found.benchmarks:
        return "The models hold no covariate with which to compare a confounder's strength."
    first, outcome = found.benchmarks[0], cohort.outcome
    covariate = column_label(cohort, first.covariate)
    words = (
        f"For scale, the strongest measured covariate is {covariate}. A confounder as strong "
        f"would explain {percent(first.microbiome)} of the pattern and {percent(first.outcome)} "
        f"of {outcome.name}, and could move MDM to {gap(first.mdm, outcome)}."
    )
    if found.attained:
        return words
    return f"{words} That is the most that it could do."


def _on_direction(analysis: Analysis, found: Robustness) -> str:
    other, (reference, comparison) = found.other_direction, group_phrases(analysis.cohort)
    if analysis.cohort.per:
        return "Along an exposure the slopes are everyone's, so there is no other direction to try."
    question = (
        f"What would change if the microbiome of {reference} were as in {comparison}, and not the "
        f"reverse, is a different question: it uses the slopes found in {reference}."
    )
    if other.mdm is None:
        return f"{question} It cannot be answered here. {other.skipped}"
    agreement = "another" if other.changes_conclusion else "the same"
    return (
        f"{question} As a part of the same difference, its MDM is "
        f"{gap(other.mdm, analysis.cohort.outcome)}, which leads to {agreement} conclusion."
    )


def _on_leaving_out(found: Batches) -> str:
    ran = _ran(each.rerun for each in found.left_out)
    if not ran:
        return "No batch could be left out."
    which = (
        f"The {len(found.left_out)} batches that pull hardest on the result were left out in turn."
        if found.not_left_out
        else "Each batch was left out in turn."
    )
    odd, changed = _standing_out(found), [each.label for each in _changed(ran)]
    standing = (
        f"The result moves more than chance allows without {series(odd)}."
        if odd
        else "None moves the result more than chance allows."
    )
    if not changed:
        return f"{which} {standing} The conclusion stays the same."
    return (
        f"{which} {standing} The conclusion changes without {series(changed)}; fewer samples "
        "alone can do that, as they widen the interval."
    )


def _on_residuals(analysis: Analysis, found: Robustness) -> str:
    residuals, comparison = found.residuals, modelled(analysis.cohort)
    curve = (
        f"curve ({p_value(residuals.curvature_p)}), so the model may misstate MDM"
        if residuals.curvature_p < _SIGNIFICANT
        else f"show no curve at the {_SIGNIFICANT:.0%} level ({p_value(residuals.curvature_p)})"
    )
    traits = [
        *(["are skewed"] if abs(residuals.skewness or 0) > _SKEWED else []),
        *(
            ["vary in spread"]
            if residuals.spread_p is not None and residuals.spread_p < _SIGNIFICANT
            else []
        ),
    ]
    allowed = f" They {series(traits)}, which the intervals allow for." if traits else ""
    return f"The outcome model's residuals in {comparison} {curve}.{allowed}"


def _ran(reruns: Iterable[Rerun]) -> list[Rerun]:
    return [each for each in reruns if each.mdm is not None]


def _changed(reruns: Iterable[Rerun]) -> list[Rerun]:
    return [each for each in reruns if each.changes_conclusion]


def _changes(rerun: Rerun) -> str:
    return (
        "changes the conclusion" if rerun.changes_conclusion else "leaves the conclusion as it is"
    )


def _standing_out(found: Batches | Skipped) -> list[str]:
    left_out = found.left_out if isinstance(found, Batches) else ()
    return [each.rerun.label for each in left_out if each.stands_out]
