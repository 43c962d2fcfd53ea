import pytest

from tests.app.running import Visitor, eventually, serving


@pytest.fixture(scope="session")
def server():
    limits = ["--max-upload", "1", "--max-visits", "2", "--keep", "0"]
    with serving(*limits, "--allow-host", "lab.example", "--set", "simulated.subjects=150") as app:
        yield app


@pytest.fixture
def visit(browser, server):
    """Begins a visit. Whatever a test's visits did, nothing may be left once they have ended."""
    visitors = []

    def begin():
        visitors.append(Visitor(browser, server.address))
        return visitors[-1]

    yield begin
    for visitor in visitors:
        visitor.context.close()
    eventually(lambda: not any(server.scratch.iterdir()) and not server.descendants())
    assert not [path for path in server.cache.rglob("*") if path.is_file()]
    requests = [url for visitor in visitors for url in visitor.requests]
    assert all(url.startswith((server.address, "data:")) for url in requests)
