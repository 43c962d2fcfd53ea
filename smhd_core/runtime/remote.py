"""A call on its way to another process, on this machine or on a cluster, and its answer."""

import pickle
import traceback
from collections.abc import Callable, Generator, Mapping
from functools import partial
from typing import Any, NamedTuple

from smhd_core.cache import without_cache
from smhd_core.runtime.cores import on_one_core
from smhd_core.software import software


class Answer(NamedTuple):
    """An error is returned, not raised: a worker would log it, and it may quote people's data."""

    number: int
    value: Any = None
    error: Exception | None = None


Calls = Mapping[int, Callable[[], Any]]  # by number
Answers = Generator[Answer, None, None]  # in the order in which they finish


class OtherSoftware(Exception):
    """The worker's `software()`, which is the argument, is not the sender's."""


def answer(number: int, call: Callable[[], Any]) -> Answer:
    try:
        return Answer(number, call())
    except Exception as error:
        return Answer(number, error=error)


def packed(number: int, call: Callable[[], Any]) -> Callable[[], Answer]:
    """The call is pickled apart, so that a worker checks its software before it opens it."""
    return partial(_perform, number, pickle.dumps(call, pickle.HIGHEST_PROTOCOL), software())


def _perform(number: int, call: bytes, expected: dict[str, str]) -> Answer:
    if software() != expected:
        return Answer(number, error=OtherSoftware(software()))
    with without_cache():
        found = answer(number, lambda: on_one_core(pickle.loads(call)))
    if found.error:
        found.error.add_note("On the worker:\n" + "".join(traceback.format_exception(found.error)))
    return found
