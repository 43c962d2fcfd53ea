"""The open visits. Each outlasts its page for a while, so that a reload loses nothing."""

import asyncio
from collections.abc import Callable

from smhd_core.app.sources import Operator
from smhd_core.app.visit import Visit

Dismiss = Callable[[], object]  # tells a page that it no longer shows its visit


class Visits:
    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self.open: dict[str, Visit] = {}  # by token, as are these:
        self._pages: dict[str, Dismiss] = {}
        self._endings: dict[str, asyncio.TimerHandle] = {}  # of those without a page

    def attend(self, token: str, page: Dismiss) -> Visit | None:
        """The visit with this token, or else a new one. None if the server is full."""
        if visit := self.open.get(token) or self._begin():
            self._release(visit.token)
            self._pages[visit.token] = page
        return visit

    def leave(self, token: str, page: Dismiss) -> None:
        if self._pages.get(token) is page:
            del self._pages[token]
            seconds = 60 * self._operator.keep_minutes
            self._endings[token] = asyncio.get_running_loop().call_later(seconds, self.end, token)

    def end(self, token: str) -> None:
        self._release(token)
        self.open.pop(token).close()

    def _release(self, token: str) -> None:
        if ending := self._endings.pop(token, None):
            ending.cancel()
        if dismiss := self._pages.pop(token, None):
            dismiss()

    def _begin(self) -> Visit | None:
        if len(self.open) >= self._operator.visits:
            # The browser keeps the choices, so a visit without files can be made again.
            spare = [token for token in self._endings if not self.open[token].uploads.files]
            if not spare:
                return None
            self.end(spare[0])
        visit = Visit(self._operator)
        self.open[visit.token] = visit
        return visit
