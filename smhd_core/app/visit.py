"""One visitor's state: their choices, and the work that follows from them.

Each step is a Run of one job. A step is kept only while the choices lead to that very job, so no
result outlives its settings. A visit belongs to no Shiny session: a page only shows it.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from secrets import token_urlsafe
from typing import Any

from shiny import reactive
from shiny.session import session_context

from smhd_core.app import comparisons, sources
from smhd_core.app.comparisons import comparison_form, study_settings
from smhd_core.app.controls import Choices, Control, gather
from smhd_core.app.dataset import FILE, LENT, DatasetForm, Recognised, dataset_form, file_names
from smhd_core.app.folders import private_folder
from smhd_core.app.obstacles import Incomplete, Unfit, check, check_files, in_the_form
from smhd_core.app.sources import UPLOAD, Operator
from smhd_core.app.summary import SheetSummary
from smhd_core.app.uploads import Uploads
from smhd_core.app.worker import Job, Run, Worker
from smhd_core.errors import InputError
from smhd_core.study.loading import validate
from smhd_core.study.schema import Comparison, Study

SHOWN = "shown"  # the key of the comparison that the panels show, where there are several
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
        self.recognised: dict[str, Recognised] = {}
        self.dataset = DatasetForm()
        self.question: tuple[Control, ...] = ()
        self.obstacle: Incomplete | InputError | None = None
        self._worker = Worker(folder, operator)
        self._sheet: SheetSummary | None = None  # the last that could be read
        self._wants_report = False
        with session_context(None):
            self._changed = reactive.Value(object())
            self.planned = reactive.Value(object())  # read it to follow the attributes above
            self._planner = reactive.effect(priority=1)(self._plan)

    @property
    def source(self) -> str | None:
        given = self.choices.get("source")
        return given if given in (UPLOAD, *sources.public_sources()) else None

    @property
    def fixed(self) -> Mapping[str, str]:
        return self.operator.settings.get(self.source or "", {})

    @property
    def analysis(self) -> Run | None:
        """The run that gives the numbers of every comparison."""
        return self.runs.get("all") or self.runs.get("one")

    @property
    def members(self) -> list[str]:
        """The comparisons that have been made, where the choices ask for several."""
        study = self.found("all", "written_out")
        return [each["name"] for each in study["comparisons"]] if study else []

    @property
    def shown(self) -> str:
        return next((x for x in self.members if x == self.choices.get(SHOWN)), self.members[0])

    def found(self, step: str, name: str) -> Any:
        return self.runs[step].found().get(name) if step in self.runs else None

    def replan(self) -> None:
        self._changed.set(object())

    def choose(self, revision: int, choices: Choices) -> None:
        if choices.get("source") != self.choices.get("source"):
            self._sheet = None
        self.revision, self.choices = revision, choices
        self.replan()

    def build_report(self) -> None:
        self.resume()
        self._wants_report = bool(self.analysis and self.analysis.found().get("numbers"))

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
        self.question = ()
        if self._sheet:
            number, adapter = comparisons.edited(self.choices), self.dataset.adapter
            self.question = comparison_form(number, self._sheet, adapter, self.choices)
        self._wants_report = False
        self.planned.set(object())

    def _jobs(self) -> Iterator[tuple[str, Job]]:
        """Each step's job in turn, with the forms that lead to it made along the way."""
        if (source := self.source) is None:
            self.dataset = DatasetForm()
            raise Incomplete("Choose your data to begin.")
        here = {x: path for x, path in self.uploads.files.items() if x in file_names(self.choices)}
        if source == UPLOAD:
            for name, path in here.items():
                yield FILE + name, Job("recognise", {"file": str(path)})
        self.recognised = {x: found for x in here if (found := self.found(FILE + x, "file"))}
        self.dataset = dataset_form(source, self.choices, self.recognised, self.fixed)
        if source == UPLOAD and len(self.recognised) < len(here):
            raise Incomplete
        dataset = self._dataset_settings(source)
        yield "reading", Job("read_upload" if source == UPLOAD else "read_source", dataset)
        settings, study = self._study(dataset)
        if len(study.comparisons) == 1 and study.comparisons[0].is_written_out:
            yield "one", Job("analyse_one", {"study": settings, "name": study.comparisons[0].name})
        else:
            yield "all", Job("analyse_all", settings)
            if written_out := self.found("all", "written_out"):
                yield "one", Job("analyse_one", {"study": written_out, "name": self.shown})
        yield "report", Job("report", settings)

    def _dataset_settings(self, source: str) -> dict[str, Any]:
        form, choices = self.dataset, self.choices
        check_files(form, source, self.uploads.files, choices)
        check(form.reading, choices)
        sources.refuse_places(gather(form.reading, choices))
        dataset = {**form.settings(choices, lambda x: str(self.uploads.files[x])), **self.fixed}
        with in_the_form(form.reading, choices):
            settings = {name: value for name, value in dataset.items() if name != "adapter"}
            validate(sources.adapters()[form.adapter], settings)
        return dataset

    def _study(self, dataset: dict[str, Any]) -> tuple[dict[str, Any], Study]:
        if (sheet := self.found("reading", "sheet")) is None:
            is_read = self.runs["reading"].task.status() == "success"
            raise Incomplete("Add the sample sheet too." if is_read else "")
        self._sheet = sheet = replace(sheet, lent=tuple(self.dataset.names(LENT)))
        choices = self.choices
        settings, edited = study_settings(choices, dataset), comparisons.edited(choices)
        entries = dict(zip(comparisons.numbers(choices), settings["comparisons"], strict=True))
        for number in sorted(entries, key=lambda number: number != edited):
            form = comparison_form(number, sheet, self.dataset.adapter, choices)
            try:
                check(form, choices)
                with in_the_form(form, choices):
                    validate(Comparison, entries[number])
            except (Incomplete, Unfit) as obstacle:
                if number == edited:
                    raise
                raise Unfit([(comparisons.way_to(number, choices), str(obstacle))]) from obstacle
        for name in settings["datasets"].keys() & self.operator.settings.keys():
            settings["datasets"][name] |= self.operator.settings[name]
        for lender in comparisons.lent_files(settings):
            if lender["file"] not in sheet.lent:
                raise Incomplete(f"Add {lender['file']!r}, or borrow from it no more.")
            lender["file"] = str(self.uploads.files[lender["file"]])
        with in_the_form(form, choices):
            return settings, validate(Study, settings)
