"""What simulated studies show, as plain text: the self-check, and a power curve."""

import textwrap
from collections.abc import Iterable

from smhd_core.analysis import Analysis
from smhd_core.analysis.planning import StudyPlan
from smhd_core.cohort.result import Cohort
from smhd_core.content.numbers import number
from smhd_core.content.wording import features, group_labels, series, taxon_label
from smhd_core.mediation.outcomes import Outcome
from smhd_core.robustness.power import POWER, Planned, PowerCurve, power_error
from smhd_core.robustness.result import Rate, Robustness, SelfCheck, Skipped, Trial
from smhd_core.sections.robustness.prose import amount

_MOSTLY_REAL = 0.7  # of the squared shift
_VAGUE = 0.5  # of the detectable MDM; past it, the delta method's figure means little
_COLUMNS = ("Power", "Coverage", "False alarms", "Detectable MDM")


def power_in_words(plan: StudyPlan) -> str:
    cohort, curve = plan.cohort, plan.curve
    outcome = cohort.outcome
    header = *group_labels(cohort), *_COLUMNS
    rows = [header, *(_row(size, outcome) for size in curve.sizes)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.rjust, row, widths)) for row in rows]
    trials = [each for size in curve.sizes for each in (size.no_effect, size.target) if each]
    notes = [
        f"Each rate is a share of {curve.replicates:,} simulated studies, ± its Monte Carlo "
        f"error. The detectable MDM is the smallest with {POWER:.0%} power. Sizes count analysed "
        f"samples, after any matching; this study has {curve.samples:,}."
        + _on_refusals(trials, curve.replicates),
        on_pilot(curve, cohort),
        *(
            f"{size.reference + size.comparison:,} samples: {size.skipped}"
            for size in curve.sizes
            if size.skipped
        ),
    ]
    title = f"{plan.settings.name}: detecting an MDM of {amount(curve.mdm, outcome)}"
    wrapped = (textwrap.indent(textwrap.fill(note, 98), "  ") for note in notes)
    simulated = ["  Simulated data: these results describe no real people."]
    return "\n".join(
        [title, *lines, *wrapped, *(simulated if cohort.table.samples.simulated else [])]
    )


def on_self_check(analysis: Analysis, found: Robustness) -> list[str]:
    check, outcome = found.self_check, analysis.cohort.outcome
    if isinstance(check, Skipped):
        return [check.skipped]
    if analysis.cohort.per:
        return ["Studies like this one cannot be simulated, as that takes two groups."]
    if check is None:
        return [
            "This check was not asked for. The setting “self_check” simulates outcomes "
            "with a known MDM on these profiles, to measure how often the interval is right and "
            "how small an MDM the study could detect."
        ]
    trials = [each for each in (check.no_effect, check.cancelling, check.planted) if each]
    rates = (
        f"Outcomes with a known MDM were simulated on this study's own profiles, covariates and "
        f"sample size, {check.replicates:,} times for each case. Where nothing was planted, the "
        f"analysis raised a false alarm in {_in_words(check.no_effect.excludes_zero)}; it should "
        "in 5%. Where an MDM was planted, the interval held it in "
        f"{_in_words(check.planted.coverage)}; it should in 95%."
    )
    if any(trial.coverage.upper < 0.93 for trial in trials):
        rates += " On these data the intervals are too narrow, so read them with care."
    reach = (
        f"The smallest MDM that this study would detect {POWER:.0%} of the time is about "
        f"{amount(check.detectable, outcome)}. A smaller one could easily be missed."
        if check.detectable
        else f"No MDM up to {amount(abs(check.planted.mdm), outcome)} would be detected "
        f"{POWER:.0%} of the time."
    )
    rates += _on_refusals(trials, check.replicates)
    return [rates, f"{reach} {on_pilot(check, analysis.cohort)}"]


def _on_refusals(trials: Iterable[Trial], replicates: int) -> str:
    most = max((trial.refused for trial in trials), default=0)
    if not most:
        return ""
    return (
        f" Up to {most:,} of {replicates:,} simulated studies had too few events to be analysed. "
        "They count as finding nothing, and not towards coverage."
    )


def on_pilot(found: SelfCheck | PowerCurve, cohort: Cohort) -> str:
    """What a simulated power rests on, beyond the Monte Carlo error."""
    names = [taxon_label(name, cohort).text for name in found.mediators]
    words = (
        f"The MDM is planted, in both groups, on the {features(cohort)[1]} whose log shares differ "
        "most: "
        f"{series(names, len(names))}. The same MDM through others may be harder or easier to "
        "detect. "
    )
    if found.real_shift < _MOSTLY_REAL:
        words += "Much of that difference is sampling noise, so they may not be the ones. "
    if found.pilot_error > _VAGUE:
        return f"{words}Another sample of this study's size could give a very different power."
    return words + (
        "Another sample of this study's size would typically move the detectable MDM by "
        f"{found.pilot_error:.0%}, and a power of {POWER:.0%} by "
        f"{100 * power_error(found.pilot_error):.0f} points."
    )


def _row(size: Planned, outcome: Outcome) -> tuple[str, ...]:
    counts = f"{size.reference:,}", f"{size.comparison:,}"
    if size.target is None or size.no_effect is None:
        return *counts, *["–"] * len(_COLUMNS)
    rates = size.target.excludes_zero, size.target.coverage, size.no_effect.excludes_zero
    detectable = number(outcome.factor * size.detectable, 2) if size.detectable else "none"
    return *counts, *map(_rate, rates), detectable


def _rate(rate: Rate) -> str:
    return f"{rate.estimate:.0%} ± {100 * rate.se:.1f}"


def _in_words(rate: Rate) -> str:
    return f"{rate.estimate:.1%} of them (Monte Carlo error {100 * rate.se:.1f} points)"
