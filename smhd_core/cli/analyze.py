"""`smhd analyze`."""

import json
import textwrap
from typing import TYPE_CHECKING

from smhd_core.cli.running import (
    AsJson,
    Jobs,
    NoCache,
    Scheduler,
    StudyFile,
    checked_study,
    running,
)
from smhd_core.cli.terminal import say

if TYPE_CHECKING:
    from smhd_core.analysis import Analysis
    from smhd_core.synthesis.pooling import Pool


def analyze(
    study_file: StudyFile,
    as_json: AsJson = False,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
) -> None:
    """Print a study's results, without building a report."""
    study = checked_study(study_file)
    with running(jobs, no_cache, scheduler):
        from smhd_core.analysis import losses_in, run_study
        from smhd_core.datasets.inspection import loss_in_words
        from smhd_core.overview.families import not_analysed
        from smhd_core.synthesis.pooling import pool_analyses

        study, analyses = run_study(study)
    pools = pool_analyses(analyses.values())
    for line in not_analysed(study.left_out):
        say(f"Not analysed: {line}")
    for loss in losses_in(analyses.values()):
        say(loss_in_words(loss))
    if as_json:
        results = {name: analysis.to_dict() for name, analysis in analyses.items()}
        print(json.dumps(results, indent=2, allow_nan=False))
    else:
        print(_in_words(list(analyses.values()), pools))


def _in_words(analyses: "list[Analysis]", pools: "dict[str, Pool]") -> str:
    from smhd_core.overview import pools as pooling
    from smhd_core.overview.consensus import families
    from smhd_core.overview.families import conclusion, mediators, reading
    from smhd_core.overview.finding import study_cautions, summaries
    from smhd_core.sections.cohort.prose import simulation_notice
    from smhd_core.sections.decomposition import prose

    blocks = [_wrapped(simulation_notice(analyses))]
    for analysis in analyses:
        paragraphs = [prose.headline(analysis), *summaries(analysis)]
        paragraphs += [f"Caution: {caution}" for caution in prose.cautions(analysis)]
        blocks.append(_headed(analysis.settings.name, paragraphs))
    for name, members in families(analyses).items():
        blocks.append(_headed(name, [conclusion(members), mediators(members), reading(members)]))
    blocks += map(_wrapped, pooling.replications(analyses))
    for name, pool in pools.items():
        cautions = (f"Caution: {caution}" for caution in pooling.pool_cautions(pool))
        blocks.append(_headed(f"Pooled: {name}", [pooling.pooled_result(pool), *cautions]))
    blocks += map(_wrapped, study_cautions(analyses))
    return "\n\n".join(filter(None, blocks))


def _headed(heading: str, paragraphs: list[str]) -> str:
    return "\n".join(
        [heading, *(_wrapped(paragraph, "  ") for paragraph in paragraphs if paragraph)]
    )


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, initial_indent=indent, subsequent_indent=indent * 2, break_on_hyphens=False
    )
