"""The section on what it would take to change the estimate."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Heading, Paragraph, folded
from smhd_core.figures.palette import Palette
from smhd_core.robustness.result import Batches, SelfCheck
from smhd_core.sections.robustness import methods, prose, tables
from smhd_core.sections.robustness.power_prose import on_self_check


class RobustnessSection(Section):
    title = "Robustness"
    order = 90
    methods_title = "Sensitivity analyses"

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        from smhd_core.sections.robustness import choice_figures, model_figures

        if (found := analysis.robustness) is None:
            yield Paragraph("Not checked: the setting “robustness” is turned off.")
            return
        yield Paragraph(
            "How far can the estimate of MDM be trusted? These checks ask what it would take to "
            "change it."
        )
        if verdict := prose.verdict(analysis):
            yield Paragraph(verdict, is_finding=True)

        yield Heading("Hidden confounders")
        yield from map(Paragraph, prose.on_confounding(analysis, found.confounding))
        yield model_figures.contours(analysis)
        yield folded(tables.benchmark_table(analysis, found.confounding))

        yield Heading("Other choices in the analysis")
        yield from map(Paragraph, prose.on_choices(analysis, found))
        yield choice_figures.specifications(analysis)
        yield tables.not_run(found.choices)
        yield folded(tables.choices_table(analysis, found))
        yield tables.mediator_table(analysis, found)

        yield Heading("Batches")
        if isinstance(batches := found.batches, Batches):
            yield from map(Paragraph, prose.on_batches(analysis, batches))
            yield choice_figures.leave_one_out(analysis)
            reruns = [each.rerun for each in batches.left_out]
            yield tables.not_run([*reruns, *([batches.adjusted] if batches.shared else [])])
            yield folded(tables.batch_table(analysis, batches))
        else:
            yield Paragraph(f"Not checked. {batches.skipped}")

        yield Heading("Model checks")
        yield from map(Paragraph, prose.on_models(analysis, found))
        yield model_figures.model_fit(analysis, palette)

        yield Heading("A check on these data")
        yield from map(Paragraph, on_self_check(analysis, found))
        if isinstance(found.self_check, SelfCheck):
            yield tables.trial_table(analysis, found.self_check)

    def summary(self, analysis: Analysis) -> str:
        return prose.verdict(analysis)

    def methods(self, analysis: Analysis) -> Sequence[str]:
        if analysis.robustness is None:
            return ["No sensitivity analysis was made."]
        return methods.sentences(analysis, analysis.robustness)

    def references(self, analysis: Analysis) -> Sequence[str]:
        return methods.REFERENCES if analysis.robustness else ()
