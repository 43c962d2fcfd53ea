"""Workers on a Dask cluster. They need the same smhd, and no files.

Calls go through Dask's own executor. joblib's Dask backend would wait for ever once the workers
have left, or once a task has killed every worker that took it.
"""

import logging
import pickle
import warnings
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import islice
from time import monotonic, sleep
from typing import Any

from smhd_core.errors import InputError, WorkersFailed, missing_extra
from smhd_core.progress import during
from smhd_core.runtime.remote import Answers, Calls, OtherSoftware, packed
from smhd_core.software import software

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 30
_AHEAD = 4  # calls for each worker: enough to keep it busy, and few enough to hold in memory
_LARGE_CALL = "distributed.admin.large-graph-warning-threshold"
_RESUME = "What was finished is in the cache, and the same command goes on from there."


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A Dask client, from an address, a cluster or a client."""
    if not find_spec("distributed"):
        raise missing_extra("A cluster", "cluster")
    import dask
    from distributed import Client

    # Dask's warning of large calls advises shared files, which workers must do without.
    with ExitStack() as stack, dask.config.set({_LARGE_CALL: 2**62}):
        if not isinstance(scheduler, Client):
            log = logging.getLogger("distributed.client")  # tracebacks of what is explained here
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL + 1)
            try:
                if not str(scheduler).strip():  # Dask would start a cluster of its own
                    raise ValueError("the address is empty")
                # It warns of other versions. Those that matter are checked with each call.
                with during("Connecting to the cluster"), warnings.catch_warnings(action="ignore"):
                    client = Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise InputError(
                    f"No Dask scheduler answers at {str(scheduler)!r} ({error}). Give the address "
                    "that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
                ) from error
            scheduler = stack.enter_context(client)
        yield scheduler


def on_cluster(calls: Calls, client: Any) -> Answers:
    from distributed import KilledWorker

    executor, sent = client.get_executor(pure=False), set[Future]()
    parcels = (pickle.dumps(packed(*each)) for each in calls.items())
    left = len(calls)
    try:
        while left:
            for parcel in islice(parcels, max(_AHEAD * _threads(client) - len(sent), 0)):
                # As bytes and a lambda, so that the scheduler needs no smhd.
                sent.add(executor.submit(lambda parcel: pickle.loads(parcel)(), parcel))
            finished, sent = wait(sent, timeout=1, return_when=FIRST_COMPLETED)
            for answer in map(Future.result, finished):
                if isinstance(answer.error, OtherSoftware):
                    theirs = answer.error.args[0]
                    raise _refusal(
                        "; ".join(
                            f"{name} is {theirs.get(name)} there and {ours} here"
                            for name, ours in software().items()
                            if theirs.get(name) != ours
                        )
                    )
                left -= 1
                yield answer
    except ImportError as error:
        raise _refusal(f"it cannot load this smhd ({error})") from None
    except KilledWorker as error:
        raise WorkersFailed(
            "One task killed every worker that took it, perhaps for lack of memory. Give the "
            f"workers more, and see their logs. {_RESUME}"
        ) from error
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | OSError):
            raise
        raise WorkersFailed(f"The connection to the Dask scheduler was lost. {_RESUME}") from error
    finally:
        for future in sent:  # the cluster outlives this run
            future.cancel()


def _threads(client: Any) -> int:
    """Those of all the workers, once there is one."""
    deadline = monotonic() + SECONDS_WITHOUT_WORKERS
    with during("Waiting for a worker of the cluster"):
        while not (threads := sum(client.nthreads().values())):
            if monotonic() > deadline:
                address = client.scheduler.address
                raise WorkersFailed(
                    f"The Dask scheduler at {address} has had no workers for "
                    f"{SECONDS_WITHOUT_WORKERS} seconds. Start some, with `dask worker {address}`, "
                    f"or wait until their jobs have left the queue. {_RESUME}"
                )
            sleep(0.5)
    return threads


def _refusal(cause: str) -> WorkersFailed:
    return WorkersFailed(
        f"A worker of the cluster could give other numbers than this machine: {cause}. Install the "
        "same smhd and libraries there, and start the workers again."
    )
