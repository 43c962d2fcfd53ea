"""The parts of the page that follow a visit's state."""

from htmltools import HTML, Tag, TagChild, TagList, tags

from smhd_core.app import downloads, sources, widgets
from smhd_core.app.controls import Control
from smhd_core.app.obstacles import Unfit
from smhd_core.app.sources import UPLOAD
from smhd_core.app.visit import Visit
from smhd_core.app.worker import Run
from smhd_core.errors import InputError

_RESULTS = ("cohort", "association", "disparity", "robustness")
OUTPUTS = ("status", "read", "downloads", *_RESULTS)


def outputs(visit: Visit) -> dict[str, Tag]:
    """Each is marked with the choices that it answers, and the browser shows no other."""
    parts = {
        "status": _status(visit),
        "read": _article(visit.found("reading", "html")),
        "downloads": _downloads(visit),
        **{name: _article(visit.found("analysis", name)) for name in _RESULTS},
    }
    return {name: tags.div(part, data_revision=visit.revision) for name, part in parts.items()}


def forms(visit: Visit) -> dict[str, str]:
    reading = Control("", "reading", "How the data are read", "fold", parts=visit.reading_form)
    parts = {
        "files": _files(visit) if visit.source == UPLOAD else TagList(),
        "reading": widgets.form([reading] if visit.source and reading.parts else [], visit.choices),
        "question": widgets.form(visit.question_form, visit.choices),
    }
    return {name: str(part) for name, part in parts.items()}


def _article(html: str | None) -> TagChild:
    return html and tags.article(HTML(html), class_="bd-article")


def _status(visit: Visit) -> Tag:
    run = next(reversed(visit.runs.values()), None)
    form = (*visit.reading_form, *visit.question_form)
    if isinstance(visit.obstacle, Unfit):
        lines: list[TagChild] = []
        for control, text in visit.obstacle.faults:
            lines += [widgets.link(control, control.label), ": "] if control else []
            lines += [*widgets.with_code(text, form), "\n"]
        return tags.p(tags.span(*lines), data_state="invalid", role="alert")
    if isinstance(visit.obstacle, InputError):
        return _message("invalid", str(visit.obstacle), form)
    if run and run.task.status() == "running":
        return _progress(run)
    if run and run.task.status() == "error":
        return _message("failed", str(run.task.error()), form)
    if run and run.task.status() == "cancelled":
        return _message("cancelled", "Cancelled. Nothing is running.")
    if visit.obstacle:
        return _message("waiting", str(visit.obstacle))
    return _message("done", "Panels 2 to 4 answer your present choices.")


def _message(state: str, text: str, form: tuple[Control, ...] = ()) -> Tag:
    role = "alert" if state in ("invalid", "failed") else None
    return tags.p(tags.span(*widgets.with_code(text, form)), data_state=state, role=role)


def _progress(run: Run) -> Tag:
    step, done, total = run.progress()
    is_counted = total > 1
    return tags.p(
        f"{step}: {done:,} of {total:,}" if is_counted else f"{step or 'Starting'}…",
        tags.progress(value=done, max=total) if is_counted else tags.progress(),
        data_state="running",
    )


def _downloads(visit: Visit) -> TagChild:
    if "analysis" not in visit.runs:
        return None

    def link(label: str, name: str, style: str = "button") -> Tag:
        address = f"visit/{visit.token}/{visit.runs['analysis'].token}/{name}"
        return tags.a(label, href=address, download=name, class_=style)

    if not visit.found("analysis", "numbers"):
        return link("Study file", downloads.STUDY)
    report = tags.button(
        "Build the report",
        type="button",
        data_action="report",
        disabled="report" in visit.runs and visit.runs["report"].task.status() == "running",
        class_="button main",
    )
    if visit.found("report", "archive"):
        report = link("Download the report", downloads.REPORT, "button main")
    return TagList(report, link("Study file", downloads.STUDY), link("Numbers", downloads.NUMBERS))


def _files(visit: Visit) -> TagList:
    adapter = visit.adapter if visit.reading_form else None
    slots = sources.file_settings(adapter)
    slots |= {slot: "" for slot in visit.uploads.files if slot not in slots}
    return TagList(*(_slot(visit, *slot) for slot in slots.items()))


def _slot(visit: Visit, slot: str, description: str) -> Tag:
    upload = visit.uploads.files.get(slot)
    remove = tags.button("Remove", type="button", data_remove=slot)
    return tags.div(
        tags.label(
            tags.strong(slot.capitalize()),
            tags.span(description, class_="help"),
            tags.span(upload.name if upload else "Choose or drop a file", class_="file"),
            tags.input(
                type="file", data_slot=slot, data_upload=upload.parent.name if upload else ""
            ),
        ),
        remove if upload else None,
        class_="slot filled" if upload else "slot",
    )
