"""The web server: Shiny's page, and beside it the routes for a visit's files."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from shiny import App, reactive
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from smhd_core.app.downloads import STUDY, download, study_file
from smhd_core.app.folders import clear_abandoned
from smhd_core.app.guard import Guard
from smhd_core.app.opening import choices_of
from smhd_core.app.page import page
from smhd_core.app.process import for_a_visitor
from smhd_core.app.session import server
from smhd_core.app.sources import Operator
from smhd_core.app.uploads import TooLarge
from smhd_core.app.visit import Visit
from smhd_core.app.visits import Visits
from smhd_core.errors import InputError
from smhd_core.report.rendering.markup import BOOK
from smhd_core.study.loading import read_settings

_STATIC = {
    "/static": Path(__file__).parent / "static",
    "/static/report.css": BOOK / "_static" / "report.css",
}
_MOST_MESSAGE_BYTES = 2**20


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (
            str(error.strerror).partition(" (while")[0].rstrip(".")
        )  # less Python's own addition
        raise InputError(
            f"Cannot listen on port {port} of {host}: {cause}. Name another with --port, or give "
            "--port 0 for any that is free."
        ) from error


def serve(listener: socket.socket, operator: Operator) -> None:
    """Run until interrupted."""
    config = uvicorn.Config(
        application(operator),
        log_level="warning",
        access_log=False,  # addresses hold visits' tokens and files' names
        ws_max_size=_MOST_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    with suppress(KeyboardInterrupt):
        asyncio.run(uvicorn.Server(config).serve([listener]))


def application(operator: Operator) -> ASGIApp:
    visits = Visits(operator)
    shiny = App(page(operator), server(visits), static_assets=_STATIC)
    shiny.sanitize_errors = True

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[dict[str, Visits]]:
        clear_abandoned()
        try:
            yield {"visits": visits}
        finally:
            for token in list(visits.open):
                visits.end(token)

    routes = [
        Route("/visit/{token}", _presence, methods=["GET", "DELETE"]),
        Route("/visit/{token}/file", _file, methods=["PUT", "DELETE"]),
        Route(f"/visit/{{token}}/{STUDY}", _study_file, methods=["GET", "PUT"]),
        Route("/visit/{token}/{run}/{name}", _download),
        Mount("/session", Response(status_code=404)),  # Shiny's own uploads have no limit
        Mount("/", shiny),
    ]
    return Guard(Starlette(routes=routes, lifespan=lifespan), operator.hosts)


async def _presence(request: Request) -> Response:
    token = _visit(request).token
    if request.method == "DELETE":
        request.state.visits.end(token)
    return Response(status_code=204, headers={"Cache-Control": "no-store"})


async def _file(request: Request) -> Response:
    visit, name = _visit(request), request.query_params.get("name", "")
    if request.method == "DELETE":
        visit.uploads.remove(name)
    else:
        await _receive(request, name)
    async with reactive.lock():
        visit.replan()
        await reactive.flush()
    return Response(status_code=204)


async def _study_file(request: Request) -> Response:
    """Save the choices as a study file, or answer one with its choices."""
    visit, name = _visit(request), request.query_params.get("name", STUDY)
    if request.method != "PUT":
        with reactive.isolate():
            return _attachment(STUDY, study_file(visit))
    await _receive(request, name)
    path = visit.uploads.files[name]
    try:
        settings = await asyncio.to_thread(read_settings, path)
        return JSONResponse(await asyncio.to_thread(choices_of, settings, visit.operator))
    except InputError as error:
        raise HTTPException(400, str(for_a_visitor(error, str(path)))) from error
    finally:
        visit.uploads.remove(name)


async def _receive(request: Request, name: str) -> None:
    announced = int(request.headers.get("content-length", 0))
    try:
        await _visit(request).uploads.receive(name, announced, request.stream())
    except InputError as error:
        raise HTTPException(413 if isinstance(error, TooLarge) else 400, str(error)) from error
    except ClientDisconnect as error:
        raise HTTPException(400) from error


async def _download(request: Request) -> Response:
    name = request.path_params["name"]
    with reactive.isolate():
        return _attachment(name, download(_visit(request), request.path_params["run"], name))


def _attachment(name: str, content: str | Path | None) -> Response:
    if content is None:
        raise HTTPException(404, "The choices have changed since this link was made.")
    headers = {"Cache-Control": "no-store", "Content-Disposition": f'attachment; filename="{name}"'}
    if isinstance(content, Path):
        return FileResponse(content, headers=headers)
    return Response(content, headers=headers, media_type="application/octet-stream")


def _visit(request: Request) -> Visit:
    visit: Visit | None = request.state.visits.open.get(request.path_params["token"])
    if visit is None:
        raise HTTPException(404, "This visit has ended. Reload the page to begin another.")
    return visit
