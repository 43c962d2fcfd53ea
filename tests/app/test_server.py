"""What the server refuses, and what it leaves behind."""

import json
import os
import signal
import socket
import sys
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from smhd_core.app import folders
from smhd_core.cli import app as command
from smhd_core.errors import InputError
from tests.app.running import PATIENCE, eventually, lives, serving


@contextmanager
def bare_visit(server):
    """The token of a visit that is made without a browser."""
    address = f"ws://127.0.0.1:{server.port}/websocket/"
    with connect(address, origin=server.address[:-1], max_queue=None, proxy=None) as line:
        line.send(json.dumps({"method": "init", "data": {"token": ""}}))
        while "visit" not in (news := json.loads(line.recv(PATIENCE)).get("custom", {})):
            pass
        yield (token := news["visit"]["token"])
    with suppress(requests.ConnectionError):  # the server has been ended
        requests.delete(f"{server.address}visit/{token}", headers={"Origin": server.address[:-1]})


def put(server, path, content, **headers):
    headers = {"Origin": server.address[:-1], **headers}
    return requests.put(server.address + path, content, headers=headers)


class OtherSite(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()


def test_another_sites_page_cannot_open_a_visit(browser, server):
    opening = """address => new Promise(done => {
        const line = new WebSocket(address);
        line.onopen = () => done("open");
        line.onerror = () => done("refused");
    })"""
    address = f"ws://127.0.0.1:{server.port}/websocket/"
    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site, browser.new_page() as page:
        Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
        assert page.evaluate(opening, address) == "refused"
        page.goto(f"{server.address}static/app.css")
        assert page.evaluate(opening, address) == "open"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9"}, 200),
        ({"Host": "Lab.example", "Origin": "https://lab.example"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "lab.example.rebound.example"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(server, headers, status):
    assert requests.get(server.address, headers=headers).status_code == status


@pytest.mark.parametrize("origin", [None, "http://rebound.example"])
def test_the_websocket_checks_them_too(server, origin):
    host = "rebound.example" if origin else f"127.0.0.1:{server.port}"
    line = socket.create_connection(("127.0.0.1", server.port))
    with line, pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://{host}/websocket/", sock=line, origin=origin, proxy=None).close()


def test_an_upload_needs_a_visit_and_the_apps_own_origin(server):
    with bare_visit(server) as token:
        path = f"visit/{token}/file?name=a.csv"
        assert put(server, path, b"a", Origin="https://other.example").status_code == 403
        assert put(server, path, b"a", Origin=None).status_code == 403
        assert put(server, path.replace(token, "guess"), b"a").status_code == 404
        assert not list(server.scratch.glob("*/upload-*/a.csv"))
        assert put(server, path, b"a").status_code == 204


def test_the_upload_limit_is_enforced_while_receiving(server):
    with bare_visit(server) as token:
        line = HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
        line.putrequest("PUT", f"/visit/{token}/file?name=endless.csv")
        line.putheader("Origin", server.address[:-1])
        line.putheader("Transfer-Encoding", "chunked")
        line.endheaders()
        line.send(b"%x\r\n%s\r\n" % (2**20 + 1, b"0" * (2**20 + 1)))  # and no last chunk
        answer = line.getresponse()
        assert (answer.status, b"may hold 1 MiB in all" in answer.read()) == (413, True)
        assert not list(server.scratch.glob("*/upload-*/endless.csv"))
        line.close()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_nothing_outlives_the_server(ending):
    with serving() as server, bare_visit(server) as token:
        put(server, f"visit/{token}/file?name=people.csv", b"id,age\n")
        assert list(server.scratch.glob("*/upload-*/people.csv"))
        workers = eventually(server.descendants)
        server.process.send_signal(getattr(signal, ending))
        eventually(lambda: not any(map(lives, workers)))
        eventually(lambda: not any(server.scratch.glob(f"{folders.PREFIX}*")))
        assert not any(server.scratch.glob("*/*"))


def test_a_start_clears_abandoned_folders_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (abandoned := tmp_path / f"{folders.PREFIX}0123456789" / "cache").mkdir(parents=True)
    with folders.private_folder() as held:
        folders.clear_abandoned()
        assert held.stat().st_mode & 0o777 == 0o700 and not abandoned.parent.exists()
    assert not any(tmp_path.iterdir())


def test_a_busy_port_gets_a_message(server):
    with pytest.raises(
        InputError, match=rf"port {server.port} .*(in use|Only one usage.*)\. Name another"
    ):
        command.app(port=server.port)


def test_without_shiny_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "shiny", None)
    with pytest.raises(InputError, match=r'pip install "\.\[app\]"'):
        command.app()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"host": "0.0.0.0"}, "it has no login"),
        ({"settings": ["cnd.mirror=x"]}, "no public source 'cnd'. Did you mean 'cmd'"),
        ({"settings": ["cmd.mirror=nowhere"]}, "--set cmd > mirror: There is no folder"),
    ],
)
def test_an_operators_mistake_gets_a_message(options, message):
    with pytest.raises(InputError, match=message):
        command.app(**options)
