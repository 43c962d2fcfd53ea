"""Controls as HTML. The browser keeps the choices, and fills them in."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from hashlib import sha256

from htmltools import Tag, TagAttrs, TagChild, TagList, tags

from smhd_core.app.controls import CONTAINERS, NOTHING, Choices, Control, Options

_MOST_WITHOUT_A_FILTER = 14


def form(controls: Iterable[Control], choices: Choices) -> TagList:
    return TagList(*(_widget(x, choices) for x in controls if x.parts or x.kind != "fold"))


def with_code(text: str, form: Iterable[Control] = ()) -> list[TagChild]:
    """A description or a message, with its `settings` set apart. Those of `form` lead there."""
    pieces = text.split("`") if text.count("`") % 2 == 0 else [text]
    known = fields(form)
    return [_setting(piece, known) if at % 2 else piece for at, piece in enumerate(pieces)]


def _setting(words: str, known: Mapping[str, Control]) -> Tag:
    name, colon, value = words.partition(":")
    control = known.get(name)
    return link(control, control.label + colon + value) if control else tags.code(words)


def link(control: Control, words: str, style: str | None = None) -> Tag:
    """A button that leads to a control, or that makes a button's choices."""
    does: TagAttrs = (
        {"data-choose": json.dumps(control.sets)} if control.sets else {"data-field": _id(control)}
    )
    return tags.button(words, does, type="button", class_=style)


def fields(form: Iterable[Control]) -> dict[str, Control]:
    """By the name of its setting, the first control that takes the focus."""
    return dict(reversed(list(_fields(form))))


def _fields(controls: Iterable[Control]) -> Iterator[tuple[str, Control]]:
    for control in controls:
        if control.kind == "optional" or control.kind not in CONTAINERS:
            yield control.name, control
        elif control.kind == "mapping":
            yield control.name, replace(control.parts[-1].parts[0], label=control.label)
        yield from _fields(control.parts)


def _widget(control: Control, choices: Choices) -> Tag:
    if control.kind in CONTAINERS:
        return _container(control, choices)
    if control.kind == "switch":
        return _switch(control)
    if control.kind == "button":
        return tags.div(link(control, control.label, "button"), _help(control), class_="field")
    name = _id(control)
    misfits = tuple((value, f"{value} (no longer fits)") for value in control.misfits(choices))
    options, likely = (*misfits, *control.options), len(misfits) + control.likely
    control = replace(control, options=options, likely=likely if control.likely else 0)
    label = tags.legend(control.label) if control.kind == "many" else _label(control)
    field = tags.fieldset if control.kind == "many" else tags.div
    entry = {"one": _select, "many": _ticks}.get(control.kind, _text)(control)
    entry.attrs.update({"id": name, "aria-describedby": f"{name}-help"})
    if control.kind != "many":
        entry.attrs["name"] = control.key
    if misfits:
        entry.attrs["aria-invalid"] = "true"
    whole = field(label, entry, _help(control), class_="field")
    if not control.parts:
        return whole
    range_ = Control("", f"{control.key}.range", "Or a range", "fold", parts=control.parts)
    return tags.div({"data-holds": control.key}, whole, _container(range_, choices))


def _container(control: Control, choices: Choices) -> Tag:
    # The browser patches inside an element that has `data-holds`, and replaces any other.
    parts = form(control.parts if control.is_on(choices) else (), choices)
    holds: TagAttrs = {"data-holds": control.key}
    if control.kind == "fold":
        return tags.details(holds, tags.summary(control.label), parts, class_="fold")
    if control.kind == "optional":
        return tags.div(holds, _switch(control), parts, class_="nested")
    heading = [tags.h3(control.label), _help(control)] if control.label else []
    style = {"": "section", "rule": "rule", "row": "rule"}.get(
        control.name, "nested" if heading else None
    )
    return tags.div(holds, *heading, parts, class_=style)


def _label(control: Control) -> Tag:
    return tags.label(control.label, {"for": _id(control)})


def _help(control: Control) -> Tag | None:
    words = [control.help]
    if control.takes:
        words.append(f"{control.takes.capitalize()}.")
    if control.kind == "text" and control.nullable and control.default:
        words.append(f"Type `{NOTHING}` to lift it.")
    if control.kind == "lines":
        words.append("One on each line.")
    if control.kind == "many" and control.default:
        words.append(f"With none ticked: {control.default}.")
    text = " ".join(filter(None, words))
    return tags.p(*with_code(text), id=f"{_id(control)}-help", class_="help") if text else None


def _text(control: Control) -> Tag:
    entry = tags.textarea(rows=2) if control.kind == "lines" else tags.input(type="text")
    entry.attrs.update(placeholder=control.default, autocomplete="off", spellcheck="false")
    return entry


def _select(control: Control) -> Tag:
    blank = "Choose…" if control.required else f"({control.default or 'automatic'})"
    likely, others = control.options[: control.likely], control.options[control.likely :]
    options: list[Tag] = _options(control.options)
    if likely and others:
        groups = {"Likely": likely, "Other columns": others}
        options = [tags.optgroup(*_options(each), label=name) for name, each in groups.items()]
    first = None if "" in dict(control.options) else tags.option(blank, value="")
    return tags.select(first, *options, required=control.required)


def _options(options: Options) -> list[Tag]:
    return [tags.option(label, value=value) for value, label in options]


def _ticks(control: Control) -> Tag:
    ticks = [
        tags.label(tags.input(type="checkbox", name=control.key, value=value), tags.span(label))
        for value, label in control.options
    ]
    search = tags.input(
        {"aria-label": f"Filter: {control.label}"},
        type="search",
        placeholder="Filter…",
    )
    is_long = len(ticks) > _MOST_WITHOUT_A_FILTER
    return tags.div(search if is_long else None, tags.div(*ticks, class_="ticks"))


def _switch(control: Control) -> Tag:
    box = tags.input(
        id=_id(control),
        name=control.key,
        type="checkbox",
        role="switch",
        checked=bool(control.default),
    )
    row = tags.div(box, _label(control), class_="switch")
    return tags.div(row, _help(control), class_="field")


def _id(control: Control) -> str:
    return f"field-{sha256(control.key.encode(errors='replace')).hexdigest()[:12]}"
