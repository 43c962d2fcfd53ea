"""All the comparisons of a study, shared among the workers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from smhd_core.analysis.result import Analysis
from smhd_core.analysis.steps import analyse_cohort, cohort_from, slow_calls
from smhd_core.entries.expansion import Sources, expand_study, leave_out, sources_of
from smhd_core.errors import Insufficient, concerning
from smhd_core.progress import track
from smhd_core.runtime import remember_each, workers
from smhd_core.study.schema import Study
from smhd_core.table import Loss

# Two thirds of their time is spent outside the interpreter, and so few do not repay processes.
_MOST_ON_THREADS = 4  # comparisons


def analyse_study(study: Study, jobs: int | None = None) -> dict[str, Analysis]:
    """Every comparison of a study, by name. All are checked before any is computed."""
    return run_study(study, jobs)[1]


def run_study(study: Study, jobs: int | None = None) -> tuple[Study, dict[str, Analysis]]:
    """The study written out as the plain comparisons that could be made, and their analyses."""
    source = sources_of(study)
    plain = expand_study(study, source)
    analyses, failures = _attempt(study, plain, source, jobs)
    return leave_out(plain, failures), analyses


def losses_in(analyses: Iterable[Analysis]) -> tuple[Loss, ...]:
    """The samples that only one of a dataset's files lists."""
    losses = (loss for each in analyses for loss in each.cohort.table.samples.losses)
    return tuple(dict.fromkeys(losses))


def _attempt(
    study: Study, plain: Study, source: Sources, jobs: int | None
) -> tuple[dict[str, Analysis], dict[str, Insufficient]]:
    """Too few data are a mistake in a comparison that `study` writes by hand, and in no other."""
    by_hand = {each.name for each in study.comparisons}
    analyses: dict[str, Analysis] = {}
    failures: dict[str, Insufficient] = {}
    comparisons = plain.comparisons

    @contextmanager
    def excusing(name: str) -> Iterator[None]:
        with concerning(f"Comparison {name!r}"):
            try:
                yield
            except Insufficient as error:
                if name in by_hand:
                    raise
                failures[name] = error.with_traceback(None)

    cohorts, calls = [], []
    with workers(jobs):
        for settings in track(comparisons, "Cohorts", len(comparisons)):
            with excusing(settings.name):
                cohort = cohort_from(*source(settings.dataset), settings, plain.seed)
                calls += slow_calls(cohort, settings, plain.seed)
                cohorts.append((cohort, settings))
        # The steps then find each result in the cache, or meet its error again.
        remember_each(calls, "Comparisons", threads=1 < len(cohorts) <= _MOST_ON_THREADS)
        for cohort, settings in cohorts:
            with excusing(settings.name):
                analyses[settings.name] = analyse_cohort(cohort, settings, plain)
    return analyses, {e.name: failures[e.name] for e in comparisons if e.name in failures}
