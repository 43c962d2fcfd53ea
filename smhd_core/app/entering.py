"""From settings to the choices that stand for them, which is the reverse of `gather`."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from smhd_core.app.controls import MOST_ROWS, NOTHING, Choices, Control, named

Form = Callable[[Choices], Iterable[Control]]

_SWITCH = TypeAdapter(bool)


def entered(form: Form, settings: Mapping[str, Any], choices: Choices) -> tuple[Choices, list[str]]:
    """The choices with these settings added, and the names of those that no control takes."""
    while True:  # as a choice may bring further controls
        made = dict(choices)
        lost = _enter_each(form(choices), settings, made)
        if made == choices:
            return made, lost
        choices = made


def as_choice(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(as_choice, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _enter_each(
    controls: Iterable[Control], settings: Mapping[str, Any], made: dict[str, Any]
) -> list[str]:
    by_name = {control.name: control for control in named(controls)}
    lost = []
    for name, value in settings.items():
        if name in by_name:
            lost += _enter(by_name[name], value, made)
        elif value not in (None, [], {}):
            lost.append(str(name))
    return lost


def _enter(control: Control, value: Any, made: dict[str, Any]) -> list[str]:
    kind, key = control.kind, control.key
    values = value if isinstance(value, list | tuple) else [value]
    is_flat = not any(isinstance(each, dict | list | tuple) for each in values)
    if value is None:
        if kind == "text" and control.nullable and control.default:
            made[key] = NOTHING
    elif isinstance(value, dict) and kind == "mapping":
        return _enter_rows(control, value, made)
    elif isinstance(value, dict) and (control.parts or kind == "optional"):
        if kind == "optional":
            made[key] = True
        return _enter_each(control.parts, value, made)
    elif kind in ("switch", "optional"):
        with suppress(ValidationError):
            made[key] = _SWITCH.validate_python(value)
            return []
        return [control.name]
    elif is_flat and kind in ("lines", "many"):
        nothing = [""] if control.nullable else []
        made[key] = [*dict.fromkeys(control.lines(made) + as_choice(values))] or nothing
    elif is_flat and kind in ("text", "one") and len(values) == 1:
        made[key] = as_choice(values[0])
    else:
        return [control.name]
    return []


def _enter_rows(mapping: Control, entries: dict[Any, Any], made: dict[str, Any]) -> list[str]:
    """An entry goes to the row that has its name, or else to a new one."""
    rows = {row.parts[0].chosen(made): row for row in mapping.parts if row.parts[1:]}
    new = [name for name in entries if str(name).strip() not in rows]
    if len(mapping.parts) + len(new) > MOST_ROWS or not all(str(x).strip() for x in new):
        return [mapping.name]
    for number, name in enumerate(new, len(mapping.parts) - 1):
        made[f"{mapping.key}.{number}.name"] = str(name)
    known = ((rows[str(name).strip()], value) for name, value in entries.items() if name not in new)
    return [lost for row, value in known for lost in _enter(row.parts[1], value, made)]
