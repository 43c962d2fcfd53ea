"""Mistakes that a user can mend, and the words for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

FEWEST_PUBLISHED = 5  # people behind any published count or mean


class InputError(ValueError):
    """A problem in the user's files or settings. Front ends show its message and no traceback.

    Attributes
    ----------
    cause : str
        What is wrong, as whole sentences.
    advice : str
        How to mend it, with any examples from the data. A report prints only the cause.
    about : tuple of str
        Where the problem lies, from the outside in. `concerning` adds to it.
    """

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.cause, self.advice = cause, advice
        self.about: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ": ".join([*self.about, f"{self.cause} {self.advice}".rstrip()])


class Insufficient(InputError):
    """The settings and files are sound, but these people are too few or too unlike to analyse.

    A family's report prints it, so it counts people with `counted`.
    """


class InvalidSettings(InputError):
    """Settings that the schema refuses. `mistakes` pairs each one's path with what is wrong."""

    mistakes: tuple[tuple[tuple[str, ...], str], ...] = ()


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
