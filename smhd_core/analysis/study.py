"""All the comparisons of a study, shared among the workers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import tee

from smhd_core.analysis.comparison import Prepared, finish, open_source, prepare
from smhd_core.analysis.result import Analysis
from smhd_core.entries.expansion import expand_study, leave_out
from smhd_core.errors import Insufficient, concerning
from smhd_core.progress import track
from smhd_core.runtime import gather, workers
from smhd_core.study.schema import Comparison, Study
from smhd_core.table import Loss

_CALLS = 3  # the most that a comparison has for the workers


def analyse_study(study: Study, jobs: int | None = None) -> dict[str, Analysis]:
    """Every comparison of a study, by name. All are checked before any is computed."""
    return run_study(study, jobs)[1]


def run_study(study: Study, jobs: int | None = None) -> tuple[Study, dict[str, Analysis]]:
    """The study written out as the plain comparisons that could be made, and their analyses."""
    plain = expand_study(study)
    analyses, failures = attempt(study, plain, plain.comparisons, jobs)
    return leave_out(plain, failures), analyses


def losses_in(analyses: Iterable[Analysis]) -> tuple[Loss, ...]:
    """The samples that only one of a dataset's files lists."""
    losses = (loss for each in analyses for loss in each.cohort.table.samples.losses)
    return tuple(dict.fromkeys(losses))


def attempt(
    study: Study, plain: Study, comparisons: Sequence[Comparison], jobs: int | None = None
) -> tuple[dict[str, Analysis], dict[str, Insufficient]]:
    """Too few data are a mistake in a comparison that `study` writes by hand, and in no other."""
    by_hand = {each.name for each in study.comparisons}
    analyses: dict[str, Analysis] = {}
    failures: dict[str, Insufficient] = {}
    source = cache(partial(open_source, plain))

    @contextmanager
    def excusing(name: str) -> Iterator[None]:
        with concerning(f"Comparison {name!r}"):
            try:
                yield
            except Insufficient as error:
                if name in by_hand:
                    raise
                failures[name] = error.with_traceback(None)

    def prepare_or_excuse(comparison: Comparison) -> Prepared | None:
        with excusing(comparison.name):
            return prepare(*source(comparison.dataset), comparison, plain.seed)
        return None

    # The next cohorts are built here while the workers take the calls of the last.
    prepared, ahead = tee(map(prepare_or_excuse, comparisons))
    calls = (call for each in ahead if each for call in each.for_workers.values())
    with workers(jobs), gather(calls, _CALLS * len(comparisons)) as answers:
        for each in track(prepared, "Comparisons", len(comparisons)):
            if each is not None:
                answered = dict(zip(each.for_workers, answers, strict=False))
                with excusing(each.settings.name):
                    analyses[each.settings.name] = finish(each, answered)
    return analyses, {e.name: failures[e.name] for e in comparisons if e.name in failures}
