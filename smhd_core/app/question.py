"""The form of a comparison. A setting that is not placed here appears under "Advanced"."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from smhd_core.app.controls import MOST_ROWS, Choices, Control, as_options, controls_of
from smhd_core.app.entering import as_choice
from smhd_core.app.lenders import borrowing
from smhd_core.app.sources import role_controls
from smhd_core.app.summary import SheetSummary
from smhd_core.errors import InputError
from smhd_core.study.loading import validate
from smhd_core.study.rules import Bounds, Rule
from smhd_core.study.schema import Comparison, Study

ROLES, STUDY = "roles", "study"  # groups of settings that all the comparisons share

# No other setting of the study is offered: `pages` and `templates` name files to read and run.
_OF_THE_STUDY = ("title", "authors", "seed")
_NOT_ASKED = ("dataset", "family.size", "family.subgroup", "family.versus", "family.differences")
_FOLDS = {
    "Time to an event": ("status", "horizon", "censored"),
    "Many groups, subgroups and outcomes": (
        *("compare", "levels", "min_subjects", "by", "outcomes", "family", "pool"),
    ),
    "Diet and other causes upstream": ("upstream",),
    "Borrow other cohorts' slopes": ("borrow",),
    "Repeats, surveys and batches": (ROLES, "repeats", "follow_up"),
}
_THRESHOLDS = tuple((name, f"is {name.replace('_', ' ')}") for name in Bounds.model_fields)
_CONDITIONS = (("is", "is"), ("is_not", "is not"), *_THRESHOLDS, ("present", "has an answer"))


def question_form(
    sheet: SheetSummary, adapter: str, choices: Choices, name: str
) -> tuple[Control, ...]:
    """The controls that apply, given the choices so far. `name` is its name by default."""
    plain = controls_of(Comparison, without=_NOT_ASKED, choices=choices)
    for one in ("reference", "comparison", "event", "censored"):  # even though a list may do
        plain[one] = replace(plain[one], kind="text", parts=())
    between = [*_between(plain, sheet, choices)]
    taken = [between[0].chosen(choices)]
    outcome = sheet.with_columns(plain.pop("outcome"), "outcomes", taken)
    taken.append(outcome.chosen(choices))
    plain["by"] = replace(plain["by"], label="Subgroups by", names_columns=True)
    rest = {x: _with_columns(each, sheet, taken) for x, each in plain.items()}
    for one in ("compare", "by", "status"):
        rest[one] = replace(rest[one], default="none")
    censored = rest.pop("censored")
    if status := rest["status"].chosen(choices):
        rest["horizon"] = replace(rest["horizon"], required=True)
        rest["censored"] = sheet.with_levels(censored, status)
    rest["borrow"] = borrowing(sheet, adapter, choices)
    event = _event(rest.pop("event"), sheet, taken[1], status, choices)
    rest["unit"] = replace(rest["unit"], key=f"unit@{taken[1]}")
    rest["name"] = replace(rest["name"], required=False, default=name)
    rest["outcomes"] = replace(rest["outcomes"], label="Further outcomes")
    rest["family"] = _family(rest["family"])
    rest["upstream"] = _upstream(rest["upstream"], sheet)
    rest[ROLES] = Control(ROLES, ROLES, "", "group", parts=tuple(_roles(adapter, sheet)))
    study = tuple(map(controls_of(Study, f"{STUDY}.").pop, _OF_THE_STUDY))
    return (
        _section("Between whom?", *between),
        _section("A gap in what?", outcome, *event),
        _section(
            "What is held equal?",
            rest.pop("adjust"),
            _matching(rest.pop("match"), choices),
            help="Covariates, such as age, that differ between the groups and bear on the "
            "outcome. Adjusting keeps every subject; matching discards some.",
        ),
        _section("Who is included?", _inclusion(rest.pop("include"), sheet, choices)),
        *(_fold(label, *(rest.pop(x) for x in its if x in rest)) for label, its in _FOLDS.items()),
        _fold("Advanced", *rest.values(), Control(STUDY, STUDY, "", "group", parts=study)),
    )


def steering(comparison: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The choices for the settings that the form asks for in its own way, and those remaining."""
    rest, choices = dict(comparison), dict[str, Any]()
    if isinstance(event := rest.get("event"), str):
        choices[f"event@{rest.get('status') or rest.get('outcome')}"] = rest.pop("event")
    elif isinstance(event, dict) and event:
        choices[f"event.condition@{rest.get('outcome')}"] = next(iter(event))
    if isinstance(rest.get("outcomes"), list):
        rest["outcomes"] = [x for x in rest["outcomes"] if x != rest.get("outcome")]
    steps = rest.pop("include") if isinstance(rest.get("include"), list) else []
    if presets := [step for step in steps if isinstance(step, str)]:
        choices["include.presets"] = presets
    for number, (rule, condition) in enumerate(_conditions(steps), 1):
        if number == MOST_ROWS:
            raise InputError(f"The app takes fewer than {MOST_ROWS} conditions in a comparison.")
        made = {"column": rule.column, "condition": condition, "if_missing": rule.if_missing}
        value = rule.model_dump(mode="json", by_alias=True).get(condition or "")
        made[f"{condition}@{rule.column}" if isinstance(value, list) else str(condition)] = value
        for key, choice in (made | {"label": rule.label}).items():
            if choice not in (None, []):
                choices[f"rule{number}.{key}"] = as_choice(choice)
    return choices, rest


def _conditions(steps: list[Any]) -> Iterator[tuple[Rule, str | None]]:
    """The form has a rule for each condition. Together they keep the same samples."""
    for step in (step for step in steps if not isinstance(step, str)):
        if isinstance(step, dict) and [*step] == ["column"]:  # it was saved unfinished
            yield Rule.model_construct(column=str(step["column"])), None
            continue
        rule = validate(Rule, step, at="include")
        yield from _conditions(list(rule.all))
        yield from ((Rule.model_construct(column=name), "present") for name in rule.present)
        given = rule.model_dump(by_alias=True, exclude_defaults=True, exclude={"present"})
        yield from ((rule, condition) for condition, _ in _CONDITIONS if condition in given)


def _section(label: str, *parts: Control, help: str = "") -> Control:
    return Control("", f"section.{label}", label, "group", help, parts=parts)


def _fold(label: str, *parts: Control) -> Control:
    return Control("", f"fold.{label}", label, "fold", parts=parts)


def _with_columns(control: Control, sheet: SheetSummary, taken: list[str | None]) -> Control:
    if control.names_columns:
        control = sheet.with_columns(control, "covariates", taken)
        if control.kind == "many" and control.nullable:  # an empty list differs from the default
            control = replace(control, options=(*control.options, ("", "(nothing)")))
    parts = tuple(_with_columns(part, sheet, taken) for part in control.parts)
    return replace(control, parts=parts)


def _matching(match: Control, choices: Choices) -> Control:
    """Matching waits for its covariates, unless other choices supply some."""
    needed = not (choices.get("match.exact") or choices.get("screen"))
    parts = (replace(x, required=needed) if x.name == "covariates" else x for x in match.parts)
    return replace(match, parts=tuple(parts))


def _between(plain: dict[str, Control], sheet: SheetSummary, choices: Choices) -> Iterator[Control]:
    """Takes its controls out of `plain`. The first is the column that people are contrasted by."""
    group, reference, comparison = map(plain.pop, ("group", "reference", "comparison"))
    exposure, per, levels = map(plain.pop, ("exposure", "per", "levels"))
    group = sheet.with_columns(group, "groups")
    exposure = replace(exposure, label="Or along a number", help="Such as years or income.")
    exposure = sheet.with_columns(replace(exposure, default="none"), "outcomes")
    if choices.get(exposure.key):
        yield from (exposure, per)
        return
    yield group
    if (column := group.chosen(choices)) is None:
        yield exposure
        return
    compare = plain["compare"].chosen(choices)
    if compare != "pairs":
        yield (reference := replace(sheet.with_levels(reference, column), required=True))
    if compare:
        plain["levels"] = sheet.with_levels(levels, column)
    else:  # asked for even where only one level is left, as the next sheet may have another
        comparison = sheet.with_levels(comparison, column, taken=reference.chosen(choices))
        yield replace(comparison, required=True)


def _family(family: Control) -> Control:
    name = replace(family.parts[0], label=family.label, help=family.help, required=False)
    return replace(family, kind="group", label="", parts=(name,))


def _upstream(control: Control, sheet: SheetSummary) -> Control:
    """A further sheet's name stands for all its columns."""
    if control.kind == "many":
        files = tuple((name, f"all of {name}") for name in sheet.sheets if len(sheet.sheets) > 1)
        return replace(control, label="Columns", options=(*files, *control.options), required=True)
    return replace(control, parts=tuple(_upstream(part, sheet) for part in control.parts))


def _event(
    event: Control, sheet: SheetSummary, outcome: str | None, status: str | None, choices: Choices
) -> Iterator[Control]:
    if status:
        about = f"The level of {status} whose risk is compared, where it has several."
        yield sheet.with_levels(replace(event, help=about), status)
    if status or outcome is None:
        return
    level = sheet.with_levels(replace(event, required=True), outcome)
    why = ""
    if outcome in sheet.texts:
        why = (
            f"{outcome!r} holds text, such as {sheet.texts[outcome]!r}. Choose the level whose "
            "risk is compared. If it is a measurement, leave only numbers in that column."
        )
    if why or choices.get(level.key):  # a chosen level stands, should the next sheet hold numbers
        yield replace(level, help="The level whose risk is compared.", why=why)
        return
    how = Control(
        "",
        f"event.condition@{outcome}",
        event.label,
        "one",
        "Compares the risk of an event, such as a BMI of at least 30, in place of the mean.",
        (*_THRESHOLDS, ("is", "is")),
        default="none",
    )
    yield how
    if (condition := how.chosen(choices)) == "is":
        yield replace(level, key=f"event.level@{outcome}", label="Level", help="")
    elif condition:
        limit = Control(condition, f"event.limit@{outcome}", "Threshold", "text", required=True)
        limit = replace(limit, takes="a number")
        yield Control(event.name, event.key, "", "group", parts=(limit,))


def _inclusion(include: Control, sheet: SheetSummary, choices: Choices) -> Control:
    presets = Control("preset", "include.presets", "Presets", "lines", "The source's own criteria.")
    presets = presets.offering(as_options(sheet.presets)) if sheet.columns else presets
    parts = [presets] if sheet.presets or choices.get(presets.key) else []
    used = [number for number in range(1, MOST_ROWS) if choices.get(f"rule{number}.column")]
    parts += [_rule(number, sheet, choices) for number in (*used, max(used, default=0) + 1)]
    return Control(include.name, include.key, "", "list", parts=tuple(parts))


def _rule(number: int, sheet: SheetSummary, choices: Choices) -> Control:
    key = f"rule{number}"
    plain = controls_of(Rule, f"{key}.")
    column = replace(plain["column"], label="Keep samples where", help="", default="no rule")
    parts = [column := sheet.with_columns(column)]
    if name := column.chosen(choices):
        how = Control("", f"{key}.condition", "Condition", "one", "", _CONDITIONS, required=True)
        parts.append(how)
        if (condition := how.chosen(choices)) == "present":
            parts[0] = replace(column, name=condition)
        elif condition:
            value = replace(plain[condition], label="Value", required=True)
            is_a_level = value.kind == "lines"
            parts += [sheet.with_levels(value, name) if is_a_level else value, plain["if_missing"]]
    if name and plain["label"].key in choices:  # from a study file
        parts.append(plain["label"])
    return Control("rule", key, "", "group", parts=tuple(parts))


def _roles(adapter: str, sheet: SheetSummary) -> Iterator[Control]:
    for role, control in role_controls(adapter).items():
        default = sheet.roles.get(role, "none") if sheet.columns else ""
        yield sheet.with_columns(replace(control, default=default), role)
