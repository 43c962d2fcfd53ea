"""Mistakes that a user can mend, and the words for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, NamedTuple, Self

FEWEST_PUBLISHED = 5  # people behind any published count or mean


class Mend(NamedTuple):
    """A change of settings that gets past an error, for a front end to offer as a control."""

    label: str  # as on a button
    setting: str  # of the dataset or the comparison, or else of `column`
    value: Any = None  # None where the user has to choose it
    column: str | None = None


class Mistake(NamedTuple):
    """One setting that the schema refuses."""

    place: tuple[str, ...]
    text: str
    given: Any = None  # the value, if it is its type or size that is wrong


class InputError(ValueError):
    """A problem in the user's files or settings. Front ends show its message and no traceback.

    Attributes
    ----------
    cause : str
        What is wrong, as whole sentences.
    advice : str
        How to mend it, with any examples from the data. A report prints only the cause.
    mends : tuple of Mend
        The settings that would get past it. `mendable` gives them.
    what_to_write : str
        The same in words, for those who write a study file.
    about : tuple of str
        Where the problem lies, from the outside in. `concerning` adds to it.
    """

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.cause, self.advice = cause, advice
        self.mends: tuple[Mend, ...] = ()
        self.what_to_write = ""
        self.about: tuple[str, ...] = ()

    def mendable(self, what_to_write: str, *mends: Mend) -> Self:
        self.what_to_write, self.mends = what_to_write, mends
        return self

    def __str__(self) -> str:
        words = " ".join(filter(None, [self.cause, self.advice, self.what_to_write]))
        return ": ".join([*self.about, words])


class Insufficient(InputError):
    """The settings and files are sound, but these people are too few or too unlike to analyse.

    A family's report prints it, so it counts people with `counted`.
    """


class InvalidSettings(InputError):
    """Settings that the schema refuses."""

    mistakes: tuple[Mistake, ...] = ()


class WorkersFailed(Exception):
    """Says nothing about the data, so it becomes an InputError only where the work ends.

    Before that, it could pass for a reason to leave a comparison or a check out.
    """


def missing_extra(what: str, extra: str) -> InputError:
    return InputError(
        f"{what} needs the `{extra}` extra. In the folder that you installed smhd from, run: "
        f'pip install ".[{extra}]". If you installed it from git, run: '
        f'pip install "smhd[{extra}] @ git+URL".'
    )


@contextmanager
def concerning(subject: str) -> Iterator[None]:
    """Say what any InputError inside the block is about."""
    try:
        yield
    except InputError as error:
        error.about = (subject, *error.about)
        raise


def counted(count: int, noun: str) -> str:
    """`8 pairs`, or `fewer than 5 pairs` for a count that is too small to publish."""
    if 0 < count < FEWEST_PUBLISHED:
        return f"fewer than {FEWEST_PUBLISHED} {noun}s"
    return f"{count:,} {noun}s" if count else f"no {noun}s"


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a message, cut short after `most`."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    spellings = {str(option).casefold(): str(option) for option in known}
    nearest = get_close_matches(str(name).casefold(), spellings, n=1)
    hint = f"Did you mean {spellings[nearest[0]]!r}? " if nearest else ""
    choices = f"The choices are {listing(spellings.values(), most=20)}." if spellings else ""
    return InputError(f"There is no {kind} {str(name)!r}.", hint + choices)
