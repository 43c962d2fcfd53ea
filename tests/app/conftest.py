import os
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.app.running import Visitor, eventually, serving

CENSUS = """
from smhd_core.analysis.section import Section
from smhd_core.content.blocks import Paragraph

class Census(Section):
    title = "Census"

    def compute(self, analysis, study):
        return {"people": len(analysis.cohort.analysed.group)}

    def blocks(self, analysis, palette):
        yield Paragraph(f"The census found {analysis.sections['census']['people']} <b>people.")
"""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """An app with an outside section installed, which downloads NHANES from loopback."""
    plugin = tmp_path_factory.mktemp("plugin")
    (plugin / "smhd_census.py").write_text(CENSUS)
    (record := plugin / "smhd_census-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: smhd-census\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[smhd.sections]\ncensus = smhd_census:Census\n")
    path = os.pathsep.join(filter(None, [str(plugin), os.environ.get("PYTHONPATH")]))
    nhanes = Path(__file__).resolve().parents[3] / "shared/data/nhanes"
    files = partial(SimpleHTTPRequestHandler, directory=nhanes)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as mirror:
        Thread(target=mirror.serve_forever, daemon=True).start()
        options = ["--max-upload", "1", "--max-visits", "2", "--allow-host", "lab.example"]
        options += ["--set", f"nhanes.mirror=http://127.0.0.1:{mirror.server_port}"]
        with serving(*options, "--set", "simulated.species=20", PYTHONPATH=path) as app:
            yield app
        mirror.shutdown()


@pytest.fixture(scope="module")
def lasting_visitor(browser, server):
    """Whatever its tests did, nothing may be left once it has deleted its data."""
    visitor = Visitor(browser, server.address)
    yield visitor
    visitor.delete()
    eventually(lambda: not any(server.scratch.iterdir()) and not server.descendants())
    kept = [path for path in server.cache.rglob("*") if path.is_file()]
    assert all(path.is_relative_to(server.cache / "downloads") for path in kept)
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in visitor.requests)


@pytest.fixture
def visitor(lasting_visitor):
    """One visit serves many tests, as each visit's process takes seconds to start."""
    lasting_visitor.start_afresh()
    return lasting_visitor
