"""What the paths say, in plain text that follows their numbers."""

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import bounds, gap, percent
from smhd_core.content.wording import capitalised, column_label, series
from smhd_core.mediation.correction import simultaneous
from smhd_core.mediation.intervals import fieller
from smhd_core.mediation.result import Estimate, UpstreamBlock
from smhd_core.sections.decomposition.prose import through
from smhd_core.study.upstream import MICROBIOME, REST, through_microbiome


def blocks_of(analysis: Analysis) -> list[str]:
    return [block.name for block in analysis.decomposition.model.upstream]


def path_names(analysis: Analysis) -> dict[str, str]:
    """By their keys in the result, in its order."""
    names, route = {}, through(analysis)
    for block in blocks_of(analysis):
        names[block] = f"{capitalised(block)} alone"
        names[through_microbiome(block)] = f"{capitalised(block)} through {route}"
    apart = f"{capitalised(route)} apart from {series(blocks_of(analysis))}"
    return names | {MICROBIOME: apart, REST: "The rest"}


def accounted_for(analysis: Analysis, paths: dict[str, Estimate]) -> str:
    """How much of MDM the blocks account for, and what they do by themselves."""
    outcome, size, route = analysis.cohort.outcome, analysis.settings.family_size, through(analysis)
    blocks, mdm = blocks_of(analysis), analysis.corrected.mdm
    wide = {name: simultaneous(path, size) for name, path in paths.items()}
    share = None
    if len(blocks) == 1:
        share = fieller(wide[through_microbiome(blocks[0])], mdm, wide[MICROBIOME])
    portion = ", or {}% (95% CI {}% to {}%),".format(*bounds(share, 100)) if share else ""
    fed, alone = (
        series(f"{gap(wide[key(block)], outcome)}{more} is due to {block}" for block in blocks)
        for key, more in ((through_microbiome, portion), (str, ""))
    )
    own = [wide[key] for block in blocks for key in (block, through_microbiome(block))]
    unclear = f"No part of the gap can be shown to run through {series(blocks)}. "
    return (unclear if not any(path.excludes_zero for path in own) else "") + (
        f"Of the part that runs through {route}, {fed}, which leaves "
        f"{gap(wide[MICROBIOME], outcome)}. Of the gap that bypasses {route}, {alone}."
    )


def absorbed(analysis: Analysis) -> str:
    """Of the covariates that the study names under `adjust`."""
    found, settings = analysis.decomposition.model.absorption, analysis.settings
    asked = set(settings.adjust or ()) - set(settings.matched_on)
    names = [name for name in (found.covariates if found else ()) if name in asked]
    if not (found and names):
        return ""
    much = "all" if found.share >= 0.995 else percent(found.share)
    labels = series(column_label(analysis.cohort, name) for name in names)
    cause = "the exposure" if analysis.cohort.per else "the group"
    return (
        f"Adjusting takes away {much} of the gap, chiefly through {labels}. What follows from "
        f"{cause}, as diet or income may, is part of the gap and no confounder: it may belong "
        "under “upstream”, in place of “adjust”."
    )


def on_block(block: UpstreamBlock) -> str:
    """How it entered the model, where that was not simply as it is."""
    summarised = (
        f"The {block.columns:,} columns of {block.name} are too many for these samples, so they "
        f"entered as {block.terms} components: the direction of their gap, and their leading "
        f"principal components. These hold {percent(block.variance_kept)} of their variance. What "
        "they leave out can still pass for mediation."
    )
    constant = (
        f"In {block.name}, {series(block.constant)} had a level or a value that does not vary "
        "among those whose slopes are fitted, so its effect stays in the rest."
    )
    return " ".join(
        ([summarised] if block.summarised else []) + ([constant] if block.constant else [])
    )
