"""A visit outlasts a reload and a cut connection, until its data are deleted."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

import pytest
import requests

from tests.app.running import DONE, QUESTION, Visitor, cohort, eventually, serving
from tests.conftest import skip_outside_ci

pytestmark = pytest.mark.slow


class Relay:
    """Passes connections on to a port, and can go silent without closing them."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self.listener.getsockname()[1]}/"
        self.port, self.is_cut, self.ends = port, False, []
        Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self.port))
                self.ends += [near, far]
                for pair in ((near, far), (far, near)):
                    Thread(target=self.carry, args=pair, daemon=True).start()

    def carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(2**16):
                if self.is_cut:
                    return
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def close(self):
        for each in (self.listener, *self.ends):
            each.close()


def test_work_outlasts_a_reload_and_a_silent_cut_until_it_is_deleted(browser, server):
    relay = Relay(server.port)
    visitor = Visitor(browser, relay.address)
    page = visitor.page
    visitor.upload_cohort(*cohort(), QUESTION)
    visitor.read("cohort")
    before, link = visitor.read("disparity"), visitor.link("Numbers")
    page.reload()
    assert visitor.settled() == DONE
    assert visitor.field("Comparison").input_value() == "Highland"
    page.go_back()
    page.wait_for_selector("#panel-cohort article")
    page.go_forward()
    assert visitor.settled() == DONE

    relay.is_cut = True
    assert "connection is lost" in page.inner_text("#connection.ended")
    assert page.inner_text("#panel-disparity") == before
    with page.expect_event("load"):
        relay.is_cut = False
    assert visitor.settled() == DONE and visitor.link("Numbers") == link
    assert page.inner_text("#panel-disparity") == before

    page.on("dialog", lambda question: question.accept())
    with page.expect_event("load"):  # the address changes first, on the old page
        visitor.press("Delete my data now")
    assert visitor.settled() == "Choose your data to begin."
    assert not list(server.scratch.glob("*/upload-*")) and requests.get(link).status_code == 404
    visitor.delete()
    relay.close()


@contextmanager
def nginx(folder, port, upstream):
    """The manual's own settings, without their login."""
    manual = (Path(__file__).parents[2] / "docs" / "app.md").read_text("utf-8")
    location = re.search(r"```nginx\n(.*?)```", manual, re.S)[1].replace(":8000", f":{upstream}")
    location = re.sub(r" *auth_basic.*\n", "", location)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} "
        f"http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            eventually(lambda: (folder / "pid").exists() or proxy.poll())
            yield
        finally:
            proxy.terminate()


def test_a_visit_reconnects_behind_nginx(browser, server, tmp_path):
    if not shutil.which("nginx"):
        skip_outside_ci("needs nginx on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with nginx(tmp_path, port, server.port):
        visitor = Visitor(browser, f"http://127.0.0.1:{port}/smhd/")
        waiting, link = visitor.upload_cohort(*cohort()), visitor.link("Study file")
    assert "connection is lost" in visitor.page.inner_text("#connection.ended")
    with nginx(tmp_path, port, server.port):
        assert visitor.settled() == waiting == "Still to choose: group, outcome."
        assert "taxa.csv" in requests.get(link).text
        visitor.delete()


def test_a_visit_ends_when_its_time_is_up_or_its_place_is_needed(browser):
    with serving("--keep", "0.05", "--max-visits", "1") as server:
        Visitor(browser, server.address).context.close()  # has no files, so it gives up its place
        visitor = Visitor(browser, server.address)
        visitor.start_from("upload")
        with visitor.page.expect_response(lambda answer: answer.request.method == "PUT"):
            file = {"name": "people.csv", "mimeType": "text/csv", "buffer": b"id,age\n"}
            visitor.page.set_input_files("#files", file)
        assert list(server.scratch.glob("*/upload-*/people.csv"))
        visitor.context.close()
        eventually(lambda: not any(server.scratch.iterdir()) and not server.descendants())
