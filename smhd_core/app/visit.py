"""One visitor's state: their choices, and the work that follows from them.

Each step is a Run of one job. A step is kept only while the choices lead to that very job, so no
result outlives its settings. A visit belongs to no Shiny session: a page only shows it.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from secrets import token_urlsafe
from typing import Any

from shiny import reactive
from shiny.session import session_context

from smhd_core.app import sources
from smhd_core.app.controls import Choices, Control, gather
from smhd_core.app.folders import private_folder
from smhd_core.app.obstacles import Incomplete, check, in_the_form
from smhd_core.app.question import question_form, study_settings
from smhd_core.app.sources import UPLOAD, Operator
from smhd_core.app.uploads import Uploads
from smhd_core.app.worker import Job, Run, Worker
from smhd_core.errors import InputError, InvalidSettings
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study

_DEBOUNCE_SECONDS = 0.3


class Visit:
    def __init__(self, operator: Operator) -> None:
        self._held = ExitStack()
        folder = self._held.enter_context(private_folder())
        self.operator = operator
        self.token = token_urlsafe(32)  # known only to the visitor's own page
        self.uploads = Uploads(folder, operator.upload_bytes)
        self.revision = 0  # the browser's count of its changes
        self.choices: Choices = {}
        self.runs: dict[str, Run] = {}
        self.adapter: str | None = None
        self.reading_form: tuple[Control, ...] = ()
        self.question_form: tuple[Control, ...] = ()
        self.obstacle: Incomplete | InputError | None = None
        self._worker = Worker(folder, operator)
        self._wants_report = False
        with session_context(None):
            self._changed = reactive.Value(object())
            self.planned = reactive.Value(object())  # read it to follow the attributes above
            self._planner = reactive.effect(priority=1)(self._plan)

    @property
    def source(self) -> str | None:
        given = self.choices.get("source")
        return given if given in (UPLOAD, *sources.public_sources()) else None

    def found(self, step: str, name: str) -> Any:
        return self.runs[step].found().get(name) if step in self.runs else None

    def replan(self) -> None:
        self._changed.set(object())

    def choose(self, revision: int, choices: Choices) -> None:
        if choices.get("source") != self.choices.get("source"):
            self.question_form = ()
        self.revision, self.choices = revision, choices
        self.replan()

    def build_report(self) -> None:
        self.resume()
        self._wants_report = bool(self.found("analysis", "numbers"))

    def cancel(self) -> None:
        for run in self.runs.values():
            run.task.cancel()
        self._worker.interrupt()

    def resume(self) -> None:
        stopped = ("cancelled", "error")
        self._wants_report = "report" in self.runs
        self.runs = {x: run for x, run in self.runs.items() if run.task.status() not in stopped}
        self.replan()

    def close(self) -> None:
        """End the work, and delete the data."""
        with self._held:
            self._planner.destroy()
            self._worker.close()
            self.cancel()

    def _plan(self) -> None:
        """Keep the steps that the choices still lead to, start the next, and drop the others."""
        self._changed()
        former, self.runs, self.obstacle = self.runs, {}, None
        try:
            for step, job in self._jobs():
                if step in former and former[step].job == job:
                    self.runs[step] = former.pop(step)
                elif step != "report" or self._wants_report:
                    self.runs[step] = Run(job, self._worker, _DEBOUNCE_SECONDS * (step in former))
        except (Incomplete, InputError) as obstacle:
            self.obstacle = obstacle
        for run in former.values():
            run.task.cancel()
        self._wants_report = False
        self.planned.set(object())

    def _jobs(self) -> Iterator[tuple[str, Job]]:
        """Each step's job in turn, with the forms that lead to it made along the way."""
        if self.source is None:
            raise Incomplete("Choose your data to begin.")
        if self.source == UPLOAD:
            yield from self._recognising()
            dataset = self._uploaded_dataset()
            yield "reading", Job("read_upload", dataset)
        else:
            dataset = self._public_dataset(self.source)
            yield "reading", Job("read_source", dataset)
        settings = self._study(dataset)
        yield "analysis", Job("analyse_choices", settings)
        yield "report", Job("report", settings)

    def _recognising(self) -> Iterator[tuple[str, Job]]:
        files = self.uploads.settings()
        if "abundance" not in files:
            self.reading_form = ()
            raise Incomplete("Upload a table of abundances.")
        yield "format", Job("recognise", {"abundance": files["abundance"]})

    def _uploaded_dataset(self) -> dict[str, Any]:
        detected, files = self.found("format", "adapter"), self.uploads.settings()
        if self.runs["format"].task.status() in ("running", "cancelled"):
            raise Incomplete
        tied = partial(sources.tied_to_files, uploads=self.uploads.files)
        which = tied(sources.format_control(detected))
        self.adapter, self.reading_form = which.chosen(self.choices) or detected, (which,)
        if self.adapter is None:
            raise Incomplete
        controls = sources.reading_controls(UPLOAD, self.adapter, files, self.choices)
        self.reading_form += tuple(map(tied, controls))
        sources.refuse_leftovers(self.adapter, files)
        sources.refuse_unasked_downloads(self.adapter, files)
        return {"adapter": self.adapter, **files, **self._reading_settings()}

    def _public_dataset(self, source: str) -> dict[str, Any]:
        fixed = self.operator.settings.get(source, {})
        self.adapter = source
        self.reading_form = tuple(sources.reading_controls(source, source, fixed, self.choices))
        return {"adapter": source, **self._reading_settings(), **fixed}

    def _reading_settings(self) -> dict[str, Any]:
        check(self.reading_form, self.choices)
        settings = gather(self.reading_form, self.choices)
        sources.refuse_places(settings)
        return settings

    def _study(self, dataset: dict[str, Any]) -> dict[str, Any]:
        sheet = self.found("reading", "sheet")
        if sheet is None:
            is_read = self.runs["reading"].task.status() == "success"
            raise Incomplete("Upload the sample sheet too, under Metadata." if is_read else "")
        roles = sources.role_controls(dataset["adapter"])
        self.question_form = question_form(sheet, roles, self.choices)
        check(self.question_form, self.choices)
        settings = study_settings(self.question_form, self.choices, dataset)
        try:
            validate(Study, settings)
        except InvalidSettings as error:
            raise in_the_form(error, self.question_form, self.choices) from error
        return settings
