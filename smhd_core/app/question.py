"""The form of a comparison. A setting that is not placed here appears under "Advanced"."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from smhd_core.app.controls import MOST_ROWS, Choices, Control, as_options, controls_of, gather
from smhd_core.app.summary import SheetSummary
from smhd_core.study.families import FamilySettings
from smhd_core.study.rules import Bounds, Rule
from smhd_core.study.schema import Comparison, Study

DATASET, COMPARISON = "cohort", "main"

# No other setting of the study is offered: `pages` and `templates` name files to read and run.
_OF_THE_STUDY = ("title", "authors", "seed")
# The app makes one comparison, so it leaves out the settings that make or join several.
_OF_SEVERAL = {"dataset", "taxa.from", *FamilySettings.model_fields}
_THRESHOLDS = tuple((name, f"is {name.replace('_', ' ')}") for name in Bounds.model_fields)
_CONDITIONS = (("is", "is"), ("is_not", "is not"), *_THRESHOLDS, ("present", "has an answer"))


def question_form(
    sheet: SheetSummary, roles: dict[str, Control], choices: Choices
) -> tuple[Control, ...]:
    """The controls that apply, given the choices so far. `roles` are the adapter's own."""
    found = sheet.suggestions
    plain = controls_of(Comparison, without=_OF_SEVERAL, choices=choices)
    for name in ("group", "reference", "comparison", "outcome"):  # one each, even if lists may do
        plain[name] = replace(plain[name], kind="text")
    group = sheet.with_columns(plain.pop("group"), found.groups)
    exposure, per = sheet.with_columns(plain.pop("exposure")), plain.pop("per")
    along = exposure.chosen(choices)
    taken = [along or group.chosen(choices)]
    outcome = sheet.with_columns(plain.pop("outcome"), found.outcomes, taken)
    taken.append(outcome.chosen(choices))
    rest = {name: _with_columns(each, sheet, taken) for name, each in plain.items()}
    levels = _levels(rest.pop("reference"), rest.pop("comparison"), sheet, taken[0], choices)
    event = _event(rest.pop("event"), sheet, taken[1], choices)
    rest["unit"] = replace(rest["unit"], key=f"unit@{taken[1]}")
    rest["name"] = replace(rest["name"], required=False, default=COMPARISON)
    study = controls_of(Study, "study.")
    between = [exposure, per] if along else [group, *levels, exposure]
    match = _matching(rest.pop("match"), choices)
    return (
        _section("Between whom?", *between),
        _section("A gap in what?", outcome, *event),
        _section(
            "What is held equal?",
            rest.pop("adjust"),
            *[match] * (not along),
            rest.pop("missing"),
            help="Covariates, such as age, that differ between the groups and bear on the "
            "outcome. Adjusting keeps every subject; matching discards some.",
        ),
        _fold("Diet, and other things upstream", rest.pop("upstream")),
        _section("Who is included?", _inclusion(rest.pop("include"), sheet, choices)),
        _fold(
            "Repeats, families and batches",
            Control("roles", "roles", "", "group", parts=tuple(_roles(roles, sheet))),
            rest.pop("repeats"),
            rest.pop("follow_up"),
        ),
        _fold(
            "Advanced",
            *rest.values(),
            Control("study", "study", "", "group", parts=tuple(map(study.pop, _OF_THE_STUDY))),
        ),
    )


def study_settings(
    form: tuple[Control, ...], choices: Choices, dataset: dict[str, Any]
) -> dict[str, Any]:
    """What the study file of these choices would hold."""
    comparison = gather(form, choices)
    return {
        **comparison.pop("study", {}),
        "datasets": {DATASET: {**dataset, **comparison.pop("roles", {})}},
        "comparisons": [{"name": COMPARISON, "dataset": DATASET, **comparison}],
    }


def _section(label: str, *parts: Control, help: str = "") -> Control:
    return Control("", f"section.{label}", label, "group", help, parts=parts)


def _fold(label: str, *parts: Control) -> Control:
    return Control("", f"fold.{label}", label, "fold", parts=parts)


def _with_columns(control: Control, sheet: SheetSummary, taken: list[str | None]) -> Control:
    if control.names_columns:
        control = sheet.with_columns(control, sheet.suggestions.covariates, taken)
        if control.kind == "many" and control.nullable:  # an empty list differs from the default
            control = replace(control, options=(*control.options, ("", "(nothing)")))
    parts = tuple(_with_columns(part, sheet, taken) for part in control.parts)
    return replace(control, parts=parts)


def _matching(match: Control, choices: Choices) -> Control:
    """Matching waits for its covariates, unless other choices supply some."""
    needed = not (choices.get("match.exact") or choices.get("screen"))
    parts = (replace(x, required=needed) if x.name == "covariates" else x for x in match.parts)
    return replace(match, parts=tuple(parts))


def _levels(
    reference: Control,
    comparison: Control,
    sheet: SheetSummary,
    group: str | None,
    choices: Choices,
) -> Iterator[Control]:
    if group is None:
        return
    reference = replace(sheet.with_levels(reference, group), required=True)
    yield reference
    comparison = sheet.with_levels(comparison, group, taken=reference.chosen(choices))
    # Asked for even where only one level is left, as the next sheet may have another.
    yield replace(comparison, required=True, help="The group whose gap is decomposed.")


def _event(
    event: Control, sheet: SheetSummary, outcome: str | None, choices: Choices
) -> Iterator[Control]:
    if outcome is None:
        return
    level = sheet.with_levels(replace(event, kind="text", parts=(), required=True), outcome)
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
        yield Control(event.name, event.key, "", "group", parts=(limit,))


def _inclusion(include: Control, sheet: SheetSummary, choices: Choices) -> Control:
    presets = Control("preset", "include.presets", "Presets", "many", "The source's own criteria.")
    parts = (
        [presets.offering(as_options(sheet.presets))]
        if sheet.presets or choices.get(presets.key)
        else []
    )
    rules = []
    for number in range(1, MOST_ROWS + 1):
        rules.append(_rule(number, sheet, choices))
        if f"rule{number}.column" not in choices:
            break
    used = [rule for rule in rules if choices.get(f"{rule.key}.column")]
    last = rules.index(used[-1]) + 1 if used else 0
    return Control(include.name, include.key, "", "list", parts=(*parts, *used, *rules[last:][:1]))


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
    return Control("rule", key, "", "group", parts=tuple(parts))


def _roles(roles: dict[str, Control], sheet: SheetSummary) -> Iterator[Control]:
    for role, control in roles.items():
        control = replace(control, default=sheet.roles.get(role, "none"))
        yield sheet.with_columns(control, getattr(sheet.suggestions, role, ()))
