"""Ties a visit to its page: choices go in, and views come out."""

from collections.abc import Callable
from typing import Any

from htmltools import Tag
from shiny import Inputs, Outputs, Session, reactive, render

from smhd_core.app import views
from smhd_core.app.visit import Visit
from smhd_core.app.visits import Visits

_SECONDS_BETWEEN_BEATS = 2  # by their absence, the page knows of a connection that is silently cut


def server(visits: Visits) -> Callable[[Inputs, Outputs, Session], None]:
    def serve(input: Inputs, output: Outputs, session: Session) -> None:
        is_dismissed = False

        def dismiss() -> None:
            nonlocal is_dismissed
            is_dismissed = True
            for effect in effects:
                effect.destroy()

        effects: list[reactive.Effect_] = []

        @reactive.effect(priority=3)
        @reactive.event(input.token)
        async def _attend() -> None:
            _attend.destroy()  # a page has one visit
            visit = visits.attend(str(input.token()), dismiss)
            if visit:
                session.on_ended(lambda: visits.leave(visit.token, dismiss))
                effects.extend([*_listen(visit, input), _show(visit, output, session)])
            await session.send_custom_message("visit", {"token": visit and visit.token})

        @reactive.effect
        async def _beat() -> None:
            reactive.invalidate_later(_SECONDS_BETWEEN_BEATS)
            await session.send_custom_message("beat", {"dismissed": is_dismissed})

    return serve


def _listen(visit: Visit, input: Inputs) -> list[reactive.Effect_]:
    actions = {"cancel": visit.cancel, "resume": visit.resume, "report": visit.build_report}

    @reactive.effect(priority=2)
    def _choose() -> None:
        visit.choose(int(input.choices()["revision"]), dict(input.choices()["values"]))

    @reactive.effect
    @reactive.event(input.action)
    def _act() -> None:
        actions[input.action()]()

    return [_choose, _act]


def _show(visit: Visit, output: Outputs, session: Session) -> reactive.Effect_:
    """Send only what has changed, so that a panel keeps its open folds while others arrive."""
    shown = {name: reactive.Value[Tag]() for name in views.OUTPUTS}
    sent: dict[str, Any] = {}
    for name, value in shown.items():
        # A hidden panel is kept up to date too, so that it opens without delay.
        output(id=name, suspend_when_hidden=False)(render.ui(value.get))

    @reactive.calc
    def _forms() -> dict[str, str]:
        """Apart from the outputs, which follow every step of a job's progress."""
        visit.planned()
        return views.forms(visit)

    @reactive.effect
    async def _update() -> None:
        forms = _forms()
        if forms != sent.get("forms"):
            sent["forms"] = forms
            await session.send_custom_message("forms", {**forms})
        for name, view in views.outputs(visit).items():
            if view != sent.get(name):
                sent[name] = view
                shown[name].set(view)

    return _update
