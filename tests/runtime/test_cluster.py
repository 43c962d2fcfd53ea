"""With a real scheduler and workers, on loopback, in a folder and with a cache of their own."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pytest
from distributed import Client
from typer.testing import CliRunner

import smhd_core
from smhd_core import InputError
from smhd_core.cli.commands import commands
from smhd_core.errors import Insufficient
from smhd_core.runtime import cluster as connection
from smhd_core.runtime import spread, workers
from tests.cache.counting import computed
from tests.report.provenance.reports import COMPARISON, write_study
from tests.runtime import tasks
from tests.runtime.tasks import SECRET, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs signals")]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
MEMBERS = [
    COMPARISON,
    COMPARISON | {"name": "paper", "inference": "published", "permutations": 99, "splits": 50},
    COMPARISON | {"name": "own", "comparison": "Valley", "self_check": True, "replicates": 20},
]


class Site:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        note = folder / "scheduler.json"
        stack.enter_context(self.dask("scheduler", "--port", "0", "--scheduler-file", str(note)))
        wait_until(lambda: note.exists() and note.read_text().endswith("}"))
        self.address = json.loads(note.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, set_as_default=False))

    @contextmanager
    def dask(self, *arguments, code=None):
        paths = os.pathsep.join(map(str, filter(None, [code, Path(__file__).parents[2]])))
        own = {"SMHD_CACHE": str(self.folder / "cache"), "TMPDIR": str(self.folder)}
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK],
                cwd=self.folder,
                env={**os.environ, **own, "PYTHONPATH": paths},
                stdout=log,
                stderr=log,
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    @contextmanager
    def worker(self, code=None):
        before = set(self.client.nthreads())
        with self.dask("worker", self.address, "--no-nanny", "--nthreads=2", code=code) as process:
            (address,) = wait_until(lambda: set(self.client.nthreads()) - before)
            yield process
        wait_until(lambda: address not in self.client.nthreads())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        yield Site(tmp_path_factory.mktemp("far"), stack)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path / "cache"))


def smhd(*arguments):
    return json.loads(
        CliRunner()
        .invoke(commands, [*map(str, arguments), "--json"], catch_exceptions=False)
        .stdout
    )


def test_numbers_equal_a_local_runs_though_a_worker_is_killed(site, tmp_path, monkeypatch):
    study = write_study(tmp_path, top={"comparisons": MEMBERS})
    power = ["power", study, "--comparison", "own", "--sizes", "200"]
    here = smhd("analyze", study, "--no-cache", "--jobs", 1), smhd(*power, "--no-cache")
    with site.worker() as doomed, site.worker():

        def kill_part_way(counts):
            if counts["describe_community"]:
                doomed.kill()

        for name in ("community.description.permanova", "robustness.power.generator"):
            monkeypatch.setattr(f"smhd_core.{name}", None)  # only a worker can compute now
        monkeypatch.setattr("smhd_core.mediation.published.splitting.halve", None)
        with computed(kill_part_way):
            assert smhd("analyze", study, "--scheduler", site.address) == here[0]
        assert doomed.poll() is not None
        assert smhd(*power, "--scheduler", site.address) == here[1]

        with workers(scheduler=site.client), pytest.raises(Insufficient, match=SECRET):
            spread(tasks.too_few, range(9), "Step")
    with computed() as counts:
        assert smhd("analyze", study) == here[0]
    assert not counts
    assert not (site.folder / "cache").exists() and SECRET not in (site.folder / "log").read_text()


def test_a_killed_workers_tasks_are_done_again(site):
    with site.worker() as doomed, site.worker(), workers(scheduler=site.address):
        numbers = list(range(20))
        assert spread(partial(tasks.die_if, doomed.pid), numbers, "Step") == numbers
        assert doomed.wait(60) == -9


def test_a_run_stops_when_its_last_worker_dies(site, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_WITHOUT_WORKERS", 0)
    failing = pytest.raises(InputError, match="has had no workers")
    with site.worker() as doomed, failing, workers(scheduler=site.address):
        spread(partial(tasks.die_if, doomed.pid), range(3), "Step")


@pytest.mark.parametrize("fault", ["edited", "absent"])
def test_a_worker_with_other_code_is_refused_also_if_it_joins_late(site, tmp_path, fault):
    copy = tmp_path / "smhd_core"
    if fault == "edited":
        shutil.copytree(Path(smhd_core.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])
    copy.mkdir(exist_ok=True)
    with (copy / "__init__.py").open("a") as source:
        source.write("# edited\n")
    cause = r"source is \w+ there and \w+ here" if fault == "edited" else "cannot load this smhd"
    refused = pytest.raises(InputError, match=f"A worker.*{cause}.*Install the same")
    with ExitStack() as late, refused, workers(scheduler=site.address):
        late.enter_context(site.worker(code=tmp_path))
        spread(abs, range(3), "Step")


def test_without_workers_a_family_fails_and_loses_no_member(site, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_WITHOUT_WORKERS", 0)
    study = write_study(tmp_path, comparison=["Highland", "Valley"], inference="published")
    with pytest.raises(InputError, match=r"^The Dask scheduler.*no workers.*`dask worker tcp://"):
        smhd("analyze", study, "--scheduler", site.address)


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{silent.getsockname()[1]}", "", "what://127.0.0.1"):
            with pytest.raises(InputError, match="No Dask scheduler answers"):
                workers(scheduler=address).__enter__()


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(connection, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'"\.\[cluster\]".*"smhd\[cluster\] @ git\+URL"'):
        workers(scheduler="").__enter__()
