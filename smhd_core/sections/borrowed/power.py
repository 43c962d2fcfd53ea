"""What borrowing would gain in a study of another size."""

import textwrap

from smhd_core.analysis.planning import StudyPlan
from smhd_core.content.numbers import number
from smhd_core.lending.borrowing import fit_borrowing
from smhd_core.mediation.borrowing.planning import Gain, gain
from smhd_core.study.schema import Study


def gains(study: Study, plan: StudyPlan) -> tuple[Gain, ...]:
    """For each size of the plan. There are none unless the comparison borrows."""
    if not plan.settings.borrow:
        return ()
    model, curve = fit_borrowing(study, plan.settings, plan.cohort), plan.curve
    totals = (size.reference + size.comparison for size in curve.sizes)
    return tuple(gain(model, total, curve.samples, curve.mdm) for total in totals)


def gains_in_words(plan: StudyPlan, found: tuple[Gain, ...]) -> str:
    if not found:
        return ""
    factor = plan.cohort.outcome.factor
    rows = [("Samples", "Power", "with borrowing", "Detectable MDM", "with borrowing")] + [
        (
            f"{each.samples:,}",
            f"{size.target.excludes_zero.estimate:.0%}" if size.target else "–",
            f"{each.power:.0%}",
            number(factor * size.detectable, 2) if size.detectable else "–",
            number(factor * each.detectable, 2),
        )
        for size, each in zip(plan.curve.sizes, found, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    note = (
        "The figures with borrowing follow from its standard error, and are not simulated. They "
        "keep today's lenders, and suppose that cohorts are as alike as they now seem."
    )
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return "\n\n" + textwrap.indent("\n".join([*lines, textwrap.fill(note, 98)]), "  ")
