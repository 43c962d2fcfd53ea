"""The options of every command that computes."""

import errno
import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smhd_core.cli.terminal import say, showing_progress
from smhd_core.errors import InputError

if TYPE_CHECKING:
    from smhd_core.study.schema import Study

_INTERRUPTED = 130

StudyFile = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Cores to use.", show_default="all")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Recompute every result, and keep none.")]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Compute on the workers of this Dask scheduler. They receive people's data.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def checked_study(study_file: Path) -> "Study":
    """Each kind of mistake is reported before the imports that only the next kind needs."""
    from smhd_core.study.loading import load_study

    study = load_study(study_file)

    from smhd_core.datasets.registry import open_datasets

    open_datasets(study)
    return study


@contextmanager
def running(
    jobs: int | None = None, no_cache: bool = False, scheduler: str | None = None
) -> Iterator[None]:
    from smhd_core.cache import without_cache
    from smhd_core.runtime import workers

    # A request to end, such as Slurm's at its time limit, cleans up as Ctrl-C does.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            showing_progress(),
            without_cache() if no_cache else nullcontext(),
            workers(jobs, scheduler),
        ):
            yield
    except KeyboardInterrupt:
        say("Interrupted." if no_cache else "Interrupted. What was finished is in the cache.")
        raise typer.Exit(_INTERRUPTED) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"{error.strerror}. Make room, as with `smhd cache --clear`, or choose folders on "
            "another disk for the output and for SMHD_CACHE."
        ) from error
    finally:
        signal.signal(signal.SIGTERM, handler)
