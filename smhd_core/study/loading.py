"""From a study file's text to validated settings, with messages that say where a mistake is."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from smhd_core.errors import InputError, InvalidSettings, Mistake
from smhd_core.study.schema import Study

Model = TypeVar("Model", bound=BaseModel)

MOST_STUDY_BYTES = 2**20
MOST_STUDY_VALUES = 200_000

_YAML_ADVICE = (
    "\nIndent with spaces, not tabs. Put quotes round any text that holds a colon. Write paths "
    "with /, since in double quotes a backslash starts an escape."
)


class _TextLoader(yaml.SafeLoader):
    """Leaves `NO`, `007` and `3.10` as typed: the schema knows which settings are numbers."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is set twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_TextLoader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def load_study(path: str | Path) -> Study:
    """Read and check a study file.

    Parameters
    ----------
    path : str or Path
        A YAML file. The paths in it are relative to its folder.

    Returns
    -------
    Study
        Its datasets' own settings are checked when they are opened.

    Raises
    ------
    InputError
        With the place of each mistake.

    Examples
    --------
    >>> from importlib.resources import files
    >>> load_study(files("smhd_core.simulation") / "demo.yaml").format
    1
    """
    return validate(Study, read_settings(Path(path)), folder=Path(path).resolve().parent)


def read_settings(path: Path) -> dict[str, Any]:
    """A study file's settings as they are written, which need not be complete."""
    try:
        if path.stat().st_size > MOST_STUDY_BYTES:
            raise InputError(f"{path} is over 1 MiB, the limit for a study file.")
        with path.open("rb") as stream:
            settings = yaml.load(stream, _TextLoader)
    except OSError as error:
        raise InputError(f"Cannot read the study file {path}: {error.strerror}.") from error
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path} is not valid YAML: {error}", "Save it as UTF-8.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}", _YAML_ADVICE) from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} is not a study file: it has no `datasets` and `comparisons`.")
    _refuse_runaway_aliases(settings, path)
    return settings


def validate(model: type[Model], settings: Any, *, folder: Path = Path(), at: str = "") -> Model:
    """`settings` as a `model`, or an InputError with one line for each mistake."""
    try:
        return model.model_validate(settings, context={"folder": folder})
    except ValidationError as error:
        mistakes = _mistakes(error, settings, at)
        lines = (f"{' > '.join(x.place)}: {x.text}" if x.place else x.text for x in mistakes)
        refusal = InvalidSettings("\n".join(lines))
        refusal.mistakes = mistakes
        raise refusal from error


def _mistakes(error: ValidationError, settings: Any, at: str) -> tuple[Mistake, ...]:
    found = [(_place(detail, settings), detail) for detail in error.errors()]
    # Of a setting that takes two forms, only the form that got furthest is of interest.
    deepest = (
        Mistake(
            tuple(filter(None, [at, *place])),
            _explain(detail),
            None if detail["type"] in ("value_error", "missing") else detail["input"],
        )
        for place, detail in found
        if not any(len(other) > len(place) and other[: len(place)] == place for other, _ in found)
    )
    return tuple({(each.place, each.text): each for each in deepest}.values())


def _place(detail: Any, settings: Any) -> list[str]:
    """The path to a mistake, as the user wrote it: no type names, and items by name or number."""
    place = []
    for step in detail["loc"]:
        if isinstance(step, int) and isinstance(settings, list):
            settings = settings[step]
            name = settings.get("name") if isinstance(settings, dict) else None
            place.append(str(name or f"item {step + 1}"))
        elif isinstance(settings, dict) and step in settings:
            settings = settings[step]
            place.append(str(step))
    return [*place, str(detail["loc"][-1])] if detail["type"] == "missing" else place


def _explain(detail: Any) -> str:
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] == "missing":
        return "This setting is required."
    expected = {
        "tuple_type": "Input should be a list",
        "model_type": "Input should be `name: value` settings",
    }
    given = f", not {detail['input']!r}" if isinstance(detail["input"], str) else ""
    return f"{expected.get(detail['type'], detail['msg'])}{given}."


def _refuse_runaway_aliases(settings: Any, path: Path) -> None:
    pending = [settings]
    for _ in range(MOST_STUDY_VALUES):
        if not pending:
            return
        value = pending.pop()
        if isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
    raise InputError(f"{path} expands to over {MOST_STUDY_VALUES:,} values, the limit.")
