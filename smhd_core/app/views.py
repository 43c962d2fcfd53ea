"""The parts of the page that follow a visit's state."""

from collections.abc import Iterator

from htmltools import HTML, Tag, TagAttrs, TagChild, TagList, tags

from smhd_core.app import comparisons, downloads, sources, widgets
from smhd_core.app.controls import Control, as_options
from smhd_core.app.dataset import WORKSHEETS
from smhd_core.app.obstacles import Unfit
from smhd_core.app.opening import mending
from smhd_core.app.sources import UPLOAD
from smhd_core.app.visit import SHOWN, Visit
from smhd_core.app.worker import Run
from smhd_core.errors import InputError

_RESULTS = ("cohort", "association", "disparity", "robustness")
OUTPUTS = ("status", "read", "downloads", "overview", *_RESULTS)


def outputs(visit: Visit) -> dict[str, Tag]:
    """Each is marked with the choices that it answers, and the browser shows no other."""
    parts = {
        "status": _status(visit),
        "read": _article(visit.found("reading", "html")),
        "downloads": TagList(*_downloads(visit)),
        "overview": _overview(visit),
        **{name: _article(visit.found("one", name)) for name in _RESULTS},
    }
    return {name: tags.div(part, data_revision=visit.revision) for name, part in parts.items()}


def forms(visit: Visit) -> dict[str, str]:
    choices, reading = visit.choices, visit.dataset.shown
    worksheets = [x for x in reading if x.name in WORKSHEETS]
    others = tuple(x for x in reading if x.name not in WORKSHEETS)
    fold = Control("", "reading", "How the data are read", "fold", parts=others)
    has_data = visit.source != UPLOAD or visit.dataset.files
    question = comparisons.with_the_others(visit.question, choices) if visit.question else ()
    members = [("", first) for first in visit.members[:1]] + [*as_options(visit.members[1:])]
    shown = Control("", SHOWN, "Comparison shown", "one", options=tuple(members))
    parts = {
        "files": TagList(*_files(visit)),
        "reading": widgets.form([*worksheets, fold] if others and has_data else [], choices),
        "question": widgets.form(question, choices),
        "shown": widgets.form([shown] if members else [], {}),
    }
    return {name: str(part) for name, part in parts.items()}


def _overview(visit: Visit) -> TagChild:
    html = visit.found("all", "overview")
    return html and _article(html + str(tags.h2(f"In detail: {visit.shown}")))


def _article(html: str | None) -> TagChild:
    return html and tags.article(HTML(html), class_="bd-article")


def _status(visit: Visit) -> Tag:
    run = next((x for x in visit.runs.values() if x.task.status() != "success"), None)
    if isinstance(visit.obstacle, InputError):
        return _alert("invalid", visit.obstacle, visit)
    if run and run.task.status() == "error":
        return _alert("failed", run.task.error(), visit)
    if run and run.task.status() == "cancelled":
        return tags.p("Cancelled. Nothing is running.", data_state="cancelled")
    if run:
        return _progress(run)
    if visit.obstacle:
        return tags.p(str(visit.obstacle), data_state="waiting")
    return tags.p("Panels 2 to 4 answer your present choices.", data_state="done")


def _alert(state: str, error: BaseException, visit: Visit) -> Tag:
    form = (*visit.dataset.shown, *visit.question)
    lines: list[TagChild] = []
    for control, text in error.faults if isinstance(error, Unfit) else [(None, str(error))]:
        lines += [widgets.link(control, control.label), ": "] if control else []
        lines += [*widgets.with_code(text, form), "\n"]
    source, adapter = visit.source or UPLOAD, visit.dataset.adapter
    for mend in error.mends if isinstance(error, InputError) else ():
        if mend.value is None:
            control = widgets.fields(form).get(mend.setting)
        else:
            control = mending(mend, source, adapter, visit.choices, visit.recognised)
        lines += [widgets.link(control, mend.label, "button"), " "] if control else []
    return tags.p(tags.span(*lines), data_state=state, role="alert")


def _progress(run: Run) -> Tag:
    step, done, total = run.progress()
    is_counted = total > 1
    return tags.p(
        f"{step}: {done:,} of {total:,}" if is_counted else f"{step or 'Starting'}…",
        tags.progress(value=done, max=total) if is_counted else tags.progress(),
        data_state="running",
    )


def _downloads(visit: Visit) -> Iterator[Tag]:
    def link(label: str, name: str, run: Run | None = None, style: str = "button") -> Tag:
        address = "/".join(["visit", visit.token, *([run.token] if run else []), name])
        return tags.a(label, href=address, download=name, class_=style)

    if (run := visit.analysis) and run.found().get("numbers"):
        if visit.found("report", "archive"):
            yield link("Download the report", downloads.REPORT, run, "button main")
            yield link("Manuscript", downloads.MANUSCRIPT, run)
        else:
            yield tags.button(
                "Build the report",
                type="button",
                data_action="report",
                disabled="report" in visit.runs and visit.runs["report"].task.status() == "running",
                class_="button main",
            )
        yield link("Numbers", downloads.NUMBERS, run)
    if visit.source:
        yield link("Study file", downloads.STUDY)


def _files(visit: Visit) -> Iterator[Tag]:
    if visit.source == UPLOAD:
        about = "Abundances, the sample sheet, any taxonomy, or a study file that you saved."
    elif visit.source and sources.takes_sheets(visit.source):
        about = "Further sheets about the same people, if you have any."
    else:
        return
    yield tags.label(
        tags.strong("Choose or drop your files"),
        tags.span(about, class_="help"),
        tags.input(type="file", id="files", multiple=True),
        class_="drop",
    )
    for control in visit.dataset.files:
        path = visit.uploads.files.get(control.label)
        remove: TagAttrs = {"data-remove": control.label, "aria-label": f"Remove {control.label}"}
        yield tags.div(
            widgets.form([control], visit.choices),
            None if path else tags.span("Not here yet", class_="absent"),
            tags.button("Remove", remove, type="button", data_here=bool(path)),
            class_="file",
        )
