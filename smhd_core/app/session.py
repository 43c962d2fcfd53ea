"""Ties a visit to its page: choices go in, and views come out."""

from collections.abc import Callable
from typing import Any

from htmltools import Tag
from shiny import Inputs, Outputs, Session, reactive, render

from smhd_core.app import views
from smhd_core.app.sources import Operator
from smhd_core.app.visit import Visit

Visits = dict[str, Visit]  # the open ones, by token


def server(visits: Visits, operator: Operator) -> Callable[[Inputs, Outputs, Session], None]:
    def serve(input: Inputs, output: Outputs, session: Session) -> None:
        visit = Visit(operator) if len(visits) < operator.visits else None

        @reactive.effect(priority=2)
        async def _greet() -> None:
            await session.send_custom_message("visit", {"token": visit and visit.token})

        if visit:
            visits[visit.token] = visit
            session.on_ended(lambda: visits.pop(visit.token).close())
            _listen(visit, input)
            _show(visit, output, session)

    return serve


def _listen(visit: Visit, input: Inputs) -> None:
    actions = {"cancel": visit.cancel, "resume": visit.resume, "report": visit.build_report}

    @reactive.effect(priority=2)
    def _choose() -> None:
        visit.choose(int(input.choices()["revision"]), dict(input.choices()["values"]))

    @reactive.effect
    @reactive.event(input.action)
    def _act() -> None:
        actions[input.action()]()


def _show(visit: Visit, output: Outputs, session: Session) -> None:
    """Send only what has changed, so that a panel keeps its open folds while others arrive."""
    shown = {name: reactive.Value[Tag]() for name in views.OUTPUTS}
    sent: dict[str, Any] = {}
    for name, value in shown.items():
        # A hidden panel is kept up to date too, so that it opens without delay.
        output(id=name, suspend_when_hidden=False)(render.ui(value.get))

    @reactive.effect
    async def _() -> None:
        visit.planned()
        forms = (visit.revision, visit.reading_form, visit.question_form)
        if forms != sent.get("forms"):
            sent["forms"] = forms
            await session.send_custom_message("forms", {**views.forms(visit)})
        for name, view in views.outputs(visit).items():
            if view != sent.get(name):
                sent[name] = view
                shown[name].set(view)
