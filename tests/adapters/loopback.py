"""A web server on this machine that serves a folder, and misbehaves on request."""

from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from unittest.mock import patch
from urllib.parse import urlsplit

PAGE = b"<!DOCTYPE html>\n<html><body>Please sign in</body></html>"


@dataclass
class Site:
    folder: Path
    url: str = ""
    faults: dict = field(default_factory=dict)  # a part of a path -> a status, or a fault's name
    missing: int = 404
    requests: list = field(default_factory=list)
    resumed_at: list = field(default_factory=list)
    closing: Event = field(default_factory=Event)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, path = self.server.site, urlsplit(self.path).path
        site.requests.append(path)
        fault = next((fault for part, fault in site.faults.items() if part in path), None)
        file = site.folder / path.lstrip("/")
        with suppress(ConnectionError):
            if isinstance(fault, int):
                self.answer(fault, PAGE, len(PAGE))
            elif not file.is_file():
                self.answer(site.missing, PAGE, len(PAGE))
            else:
                self.serve(file.read_bytes(), fault)

    def serve(self, whole, fault):
        if fault == "cut, then resumed" and self.headers["If-Range"] == '"1"':
            start = int(self.headers["Range"].strip("bytes=-"))
            self.server.site.resumed_at.append(start)
            return self.answer(206, whole[start:], len(whole) - start)
        half = whole[: len(whole) // 2]
        body, length = {
            None: (whole, len(whole)),
            "page": (PAGE, len(PAGE)),
            "empty": (b"", 0),
            "cut": (half, len(whole)),
            "cut, then resumed": (half, len(whole)),
            "cut unannounced": (half, None),
            "unannounced": (whole, None),
            "stall": (half, len(whole)),
        }[fault]
        self.answer(200, body, length)
        if fault == "stall":
            self.server.site.closing.wait()
        return None

    def answer(self, status, body, length):
        self.send_response(status)
        self.send_header("ETag", '"1"')
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    no_pauses = patch("smhd_adapters.download.PAUSES_SECONDS", (0, 0))
    with no_pauses, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.site = Site(folder, f"http://127.0.0.1:{server.server_port}")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.site.closing.set()
            server.shutdown()
