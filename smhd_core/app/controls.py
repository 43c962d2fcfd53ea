"""A form's controls, made from the schema's fields, and the settings that they stand for."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from smhd_core.study.rules import Bounds
from smhd_core.study.settings import NAMES_A_COLUMN

Choices = Mapping[str, Any]  # as the browser sent them, by key: nothing about them is trusted
Container = Literal["group", "optional", "list", "mapping", "fold"]
Kind = Literal["text", "lines", "one", "many", "switch", "button"] | Container
Options = tuple[tuple[str, str], ...]  # value, label

NOTHING = "none"  # typed for a setting that has a default, but may be left without a value
CONTAINERS = get_args(Container)
MOST_ROWS = 100  # of a list of rules, or of a mapping

_UNSET: Any = object()
_NO_CHOICES: Choices = {}
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
_NUMBERS = {int: "a whole number", float: "a number"}
# By the end of a key. The schema's own descriptions of these show how a study file writes them.
_HELP = {
    "reference": "The group that the other is measured from.",
    "comparison": "The group whose gap is decomposed.",
    "group": "The column that holds the groups.",
    "outcome": "The column that holds the health outcome.",
    "levels": "The groups to compare. By default, all.",
    "adjust": "Covariates of both models. By default, what was matched on.",
    "screen": "Find further covariates in the data.",
    "upstream": "Blocks of columns, such as diet, that differ by group and feed the microbiome. "
    "The gap is split among them.",
    "value.levels": "A new name for each value that is named here. Equal names merge them.",
    "value.missing": "Values that stand for no answer.",
}


@dataclass(frozen=True)
class Control:
    """One setting. Without a name, it only arranges its parts or steers which are shown."""

    name: str
    key: str  # what the browser keeps the choice under
    label: str
    kind: Kind
    help: str = ""
    options: Options = ()
    likely: int = 0  # how many of the first options are suggested
    default: str = ""  # in words; "on" for a switch that starts so
    takes: str = ""  # such as "a whole number, at least 2"
    required: bool = False
    nullable: bool = False
    names_columns: bool = False
    taken: tuple[object, ...] = ()  # in the data, but not offered, as they serve another setting
    why: str = ""  # the cause, where it is required only because of what the data hold
    parts: tuple["Control", ...] = ()  # of "lines": a range, which may be given in their place
    sets: Choices = field(default_factory=dict)  # the choices that a button makes

    def offering(self, options: Options, likely: int = 0) -> "Control":
        kind: Kind = "many" if self.kind in ("lines", "many") else "one"
        return replace(self, kind=kind, options=options, likely=likely)

    def value(self, choices: Choices) -> Any:
        """The setting. It leaves out the `misfits`, so look for those first."""
        if self.kind in ("switch", *CONTAINERS):
            return self._compound(choices)
        given = choices.get(self.key)
        if self.kind == "many":
            offered = dict(self.options)
            values = [value for value in _texts(given) if value in offered]
            return [value for value in values if value] if values else _UNSET
        if self.kind == "lines":
            if given == [""]:  # ticked as "nothing"
                return []
            return self.lines(choices) or gather(self.parts, choices) or _UNSET
        if not (isinstance(given, str) and given.strip()):
            return _UNSET
        if self.kind == "one":
            return given if given in dict(self.options) else _UNSET
        is_lifted = self.nullable and self.default and given.strip().casefold() == NOTHING
        return None if is_lifted else given.strip()

    def lines(self, choices: Choices) -> list[str]:
        given = choices.get(self.key)
        lines = given.splitlines() if isinstance(given, str) else _texts(given)
        return [line.strip() for line in lines if line.strip()]

    def chosen(self, choices: Choices) -> Any:
        value = self.value(choices)
        return None if value is _UNSET else value

    def misfits(self, choices: Choices) -> list[str]:
        """What was chosen, but is no longer offered."""
        given = choices.get(self.key) if self.kind in ("one", "many") else None
        offered = dict(self.options)
        return [value for value in _texts(given) if value and value not in offered]

    def is_on(self, choices: Choices) -> bool:
        return self.kind not in ("switch", "optional") or bool(choices.get(self.key, self.default))

    def _compound(self, choices: Choices) -> Any:
        is_on, was_on = self.is_on(choices), bool(self.default)
        if self.kind == "switch":
            return _UNSET if is_on == was_on else is_on
        if self.kind == "list":
            items = [part.chosen(choices) or [] for part in self.parts]
            return [x for item in items for x in (item if isinstance(item, list) else [item])] or (
                _UNSET
            )
        if self.kind == "mapping":
            rows = [gather(part.parts, choices) for part in self.parts]
            return {row["name"]: row["value"] for row in rows if "value" in row} or _UNSET
        if not is_on:
            return (None if self.nullable else False) if was_on else _UNSET
        settings = gather(self.parts, choices)
        return settings if settings or (self.kind == "optional" and not was_on) else _UNSET


def gather(controls: Iterable[Control], choices: Choices) -> dict[str, Any]:
    """The settings that were chosen, as a study file would hold them."""
    settings: dict[str, Any] = {}
    for control in controls:
        if not control.name:
            settings |= gather(control.parts, choices)
        elif (value := control.value(choices)) is not _UNSET:
            settings[control.name] = value
    return settings


def named(controls: Iterable[Control]) -> Iterator[Control]:
    """The controls of one level of settings, however the form arranges them."""
    for control in controls:
        yield from [control] if control.name else named(control.parts)


def in_use(controls: Iterable[Control], choices: Choices) -> Iterator[Control]:
    """Every control at any depth, but for those below a switch that is off."""
    for control in controls:
        yield control
        if control.is_on(choices):
            yield from in_use(control.parts, choices)


def controls_of(
    model: type[BaseModel],
    prefix: str = "",
    without: Collection[str] = (),
    choices: Choices = _NO_CHOICES,
) -> dict[str, Control]:
    """A control for each setting, but never for one that says where a file lies."""
    fields = {
        field.alias or name: field
        for name, field in model.model_fields.items()
        if model not in types_in(field.annotation)  # a rule may hold rules, but a form must end
    }
    made = (
        _control(name, field, prefix + name, without, choices) for name, field in fields.items()
    )
    return {control.name: control for control in made if control}


def as_options(values: Iterable[str]) -> Options:
    return tuple((value, value) for value in values)


def _texts(given: Any) -> list[str]:
    values = given if isinstance(given, list | tuple) else [given]
    return [value for value in values if isinstance(value, str)]


def _control(
    name: str, field: FieldInfo, key: str, without: Collection[str], choices: Choices
) -> Control | None:
    types = [*types_in(field.annotation), *field.metadata]
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    control = Control(
        name,
        key,
        field.title or name.replace("_", " ").capitalize(),
        "lines" if tuple in types or list in types else "text",
        _HELP.get(".".join(key.split(".")[-2:]), field.description or ""),
        default=_in_words(default),
        takes=_takes(field, types),
        required=field.is_required(),
        nullable=type(None) in types,
        names_columns=NAMES_A_COLUMN in types and dict not in types,
    )
    models = [each for each in types if isinstance(each, type) and issubclass(each, BaseModel)]
    is_switch = bool in types and not models
    if key in without or (Path in types and not is_switch):
        return None
    if is_switch:
        return replace(control, kind="switch", default="on" if default else "")
    if dict in types:
        values = next(get_args(each)[1] for each in types if get_origin(each) is dict)
        return replace(control, kind="mapping", default="", parts=(*_rows(key, values, choices),))
    parts = tuple(controls_of(models[0], f"{key}.", without, choices).values()) if models else ()
    if Bounds in models and control.kind == "lines":
        return replace(control, parts=parts)
    if models and str not in types:  # of two forms, the plainer is offered
        kind: Kind = "optional" if control.nullable or bool in types else "group"
        return replace(control, kind=kind, parts=parts, default="on" if default else "")
    if words := [x for each in types if get_origin(each) is Literal for x in get_args(each)]:
        return control.offering(as_options(map(str, words)))
    return control


def _rows(key: str, values: Any, choices: Choices) -> Iterator[Control]:
    """A mapping's entries so far, and a row for one more."""
    for row in (f"{key}.{number}" for number in range(MOST_ROWS)):
        name = Control("name", f"{row}.name", "Name", "text")
        value = _control("value", FieldInfo.from_annotation(values), f"{row}.value", (), choices)
        if value and value.kind == "group":
            value = replace(value, label="")
        parts = (name, value) if value and name.chosen(choices) else (name,)
        yield Control("row", row, "", "group", parts=parts)
        if name.key not in choices:
            return


def types_in(annotation: Any) -> Iterator[Any]:
    """An annotation, and every type and marker within it."""
    yield from (annotation, get_origin(annotation))
    for argument in get_args(annotation) if get_origin(annotation) is not Literal else ():
        yield from types_in(argument)


def _in_words(default: Any) -> str:
    if isinstance(default, tuple | list):
        return ", ".join(map(str, default))
    return "" if default is None else str(default)


def _takes(field: FieldInfo, types: list[Any]) -> str:
    number = next((words for kind, words in _NUMBERS.items() if kind in types), "")
    bounds = " and ".join(
        f"{words} {getattr(constraint, sign):,}"
        for constraint in field.metadata
        for sign, words in _BOUNDS.items()
        if hasattr(constraint, sign)
    )
    return ", ".join(filter(None, [number, bounds]))
