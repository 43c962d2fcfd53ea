"""The section that asks whether it is just diet."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import DataTable, Paragraph, Rows, folded, table
from smhd_core.content.cells import error_cell, estimate_cell
from smhd_core.content.wording import column_label, contrast, modelled, series
from smhd_core.figures.palette import Palette
from smhd_core.mediation.result import Estimate
from smhd_core.sections.upstream import prose


class UpstreamSection(Section):
    title = "Upstream of the microbiome"
    order = 35

    def applies(self, analysis: Analysis) -> bool:
        return bool(analysis.decomposition.calibrated.paths or prose.absorbed(analysis))

    def summary(self, analysis: Analysis) -> str:
        paths = analysis.decomposition.calibrated.paths
        split = prose.accounted_for(analysis, paths) if paths else ""
        return f"{split} {prose.absorbed(analysis)}".strip()

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        from smhd_core.sections.upstream import figures

        if (paths := analysis.decomposition.calibrated.paths) is None:
            return [Paragraph(self.summary(analysis))]
        blocks = series(prose.blocks_of(analysis))
        notes = filter(None, map(prose.on_block, analysis.decomposition.model.upstream))
        return [
            Paragraph(self.summary(analysis), is_finding=True),
            Paragraph(
                f"The outcome model holds {blocks}, so MDM is net of what that does by itself, "
                "while the gap stays whole. The split supposes that a block feeds the microbiome, "
                "and not the reverse. What is measured with error, as diet is by recall, gets too "
                "small a part, and the remainder can pass for the microbiome's."
            ),
            figures.path_diagram(analysis, paths),
            figures.waterfall(analysis, paths),
            folded(_paths_table(analysis, paths)),
            *map(Paragraph, notes),
        ]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        cohort, used = analysis.cohort, analysis.decomposition.model.upstream
        if not used:
            return ()
        members = (
            f"{name} ({series((column_label(cohort, str(c)) for c in block), most=12)})"
            for name, block in cohort.analysed.blocks.items()
        )
        return [
            f"Taken as upstream of the microbiome: {series(members)}.",
            "Such a block entered the outcome model as unpenalised linear terms and indicators, "
            "and stayed out of ODM and the shifts (Jackson and VanderWeele 2018).",
            f"With Δ its gap, and with γ the outcome's and Γ the features' slopes on it in "
            f"{modelled(cohort)}, the block alone gave γ′Δ, and β′ΓΔ through the microbiome. The "
            "microbiome's own part was MDM less the latter, and the rest what remained of ODM.",
            "The paths' intervals include the error of every gap and slope in them.",
            "Each block's two paths were turned from log odds into the fall in risk that closing "
            "that path alone would give."
            if cohort.outcome.on_model_scale
            else "",
            *map(prose.on_block, used),
        ]

    def references(self, analysis: Analysis) -> Sequence[str]:
        if not analysis.decomposition.model.upstream:
            return []
        return [
            "Jackson JW, VanderWeele TJ. Decomposition analysis to identify intervention "
            "targets for reducing disparities. Epidemiology 2018;29:825–835."
        ]


def _paths_table(analysis: Analysis, paths: dict[str, Estimate]) -> DataTable:
    outcome = analysis.cohort.outcome
    named = [(name, paths[key]) for key, name in prose.path_names(analysis).items()]
    rows: Rows = [
        [name, estimate_cell(path, outcome.factor), error_cell(path, outcome.factor)]
        for name, path in [*named, ("Overall gap (ODM)", analysis.decomposition.calibrated.odm)]
    ]
    caption = f"{outcome.difference}, {contrast(analysis.cohort)}, by path."
    columns = ["Path", "Estimate (95% CI)", "Standard error"]
    return table("paths", caption, columns, rows, "The paths sum to ODM.")
