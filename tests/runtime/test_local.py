import os
import signal
import subprocess
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path

import nbformat
import psutil
import pytest

from smhd_core import InputError, analyse_study
from smhd_core.cache import remember, without_cache
from smhd_core.errors import Insufficient
from smhd_core.progress import listening
from smhd_core.report.rendering.kernel import Kernels, execute
from smhd_core.report.site import _side_by_side
from smhd_core.runtime import local, remember_each, remote, spread, while_wanted, workers
from smhd_core.study.schema import Study
from tests.cache.counting import computed
from tests.runtime import tasks
from tests.runtime.tasks import wait_until

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")
HANGING = """
import os, sys
from functools import partial
from smhd_core.cli.running import running, typer
from smhd_core.runtime import local, spread
from tests.runtime.tasks import hang_unless
local.SECONDS_TO_START = -1
try:
    with running(jobs=2):
        spread(partial(hang_unless, os.getpid(), sys.argv[1]), range(20), "Hanging")
except typer.Exit as end:
    sys.exit(end.exit_code)
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("threads", [False, True])
def test_answers_come_in_order_and_progress_counts_tasks_not_batches(threads):
    heard = []
    with workers(3), listening(lambda *news: heard.append(news)):
        assert spread(abs, range(0, -50, -1), "Step", batch=13, threads=threads) == [*range(50)]
    assert heard == sorted(heard) and (heard[0], heard[-1]) == (("Step", 0, 50), ("Step", 50, 50))


@pytest.mark.parametrize(
    ("first", "others", "count", "starts"),
    [(0.1, 0.1, 30, False), (20, 0.1, 30, False), (0.1, 0.1, 100, True), (5, 5, 6, True)],
)
def test_processes_start_only_where_they_gain(monkeypatch, first, others, count, starts):
    clock, started = [], []
    monkeypatch.setattr(local, "process_time", lambda: sum(clock))
    monkeypatch.setattr(local, "_on_processes", lambda _, cores: started.append(cores) or ())
    with workers(2):
        spread(clock.append, [first] + [others] * (count - 1), "Step")
    assert started == [2] * starts


@pytest.mark.slow
@posix
def test_processes_answer_raise_and_report_a_death(monkeypatch):
    monkeypatch.setattr(local, "SECONDS_TO_START", -1)
    with pytest.raises(InputError, match=r"killed.*fewer --jobs"), workers(2):
        others = set(spread(tasks.where, range(20), "Step")) - {os.getpid()}
        with pytest.raises(Insufficient, match="Too few"):
            spread(tasks.too_few, range(9), "Step")
        with monkeypatch.context() as edited:
            edited.setattr(remote, "software", lambda: {"smhd's source": "as it was"})
            assert set(spread(tasks.where, range(9), "Step")) == {os.getpid()}
        try:
            spread(partial(tasks.die_unless, os.getpid()), range(9), "Step")
        except InputError:
            pytest.fail("A killed worker passed for a fault in the data.")
    assert others and wait_until(lambda: all(map(is_gone, others)))


@pytest.mark.parametrize("seconds", [2.5, pytest.param(-1, marks=pytest.mark.slow)])
def test_remembered_calls_are_kept_here_and_a_refusal_takes_its_place(monkeypatch, seconds):
    monkeypatch.setattr(local, "SECONDS_TO_START", seconds)
    calls = [partial(tasks.too_few, number) for number in range(6)]
    with without_cache(), workers(2), computed() as counts:
        assert remember(tasks.too_few, 1) == 1
        values = remember_each(calls, "Step")
        assert isinstance(values.pop(4), Insufficient) and values == [0, 1, 2, 3, 5]
        assert remember(tasks.too_few, 5) == 5
    assert counts == {"too_few": 5}


def test_a_few_comparisons_on_threads_give_the_numbers_of_one_core():
    gap = {"dataset": "d", "group": "region", "reference": "Coast", "outcome": "BMI"}
    both = [gap | {"name": group, "comparison": group} for group in ("Highland", "Valley")]
    datasets = {"d": {"adapter": "simulated", "subjects": 180, "species": 20}}
    study, found = Study(datasets=datasets, comparisons=both), []
    for jobs in (2, 1):
        with without_cache():
            found.append([each.to_json() for each in analyse_study(study, jobs).values()])
    assert found[0] == found[1]


def test_threads_are_let_go_when_one_fails():
    def task(number):
        for _ in while_wanted(iter(int, 1)) if number else ():
            pass
        raise ValueError

    before = threading.active_count()
    with workers(2), pytest.raises(ValueError):
        spread(task, range(4), "Step", threads=True)
    wait_until(lambda: threading.active_count() <= before)


@pytest.mark.slow
@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_a_command(tmp_path, ending):
    command = subprocess.Popen(
        [sys.executable, "-c", HANGING, str(tmp_path)],
        cwd=Path(__file__).parents[2],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: list(tmp_path.iterdir()))
    children = [child.pid for child in psutil.Process(command.pid).children(recursive=True)]
    # Ctrl-C reaches the whole group.
    (os.killpg if ending == "SIGINT" else os.kill)(command.pid, getattr(signal, ending))
    command.wait(60)
    assert wait_until(lambda: all(map(is_gone, children)))
    said = [line for line in command.stderr.read().splitlines() if "Hanging" not in line]
    if ending == "SIGINT":
        assert said == ["Interrupted. What was finished is in the cache."]
        assert command.returncode == 130


@pytest.mark.slow
def test_no_kernel_outlives_an_interrupted_build(tmp_path):
    code = "import os, time; open(str(os.getpid()), 'w'); time.sleep(600)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])

    def interrupt():
        wait_until(lambda: list(tmp_path.iterdir()))
        raise KeyboardInterrupt

    kernels = Kernels({})
    with workers(2), pytest.raises(KeyboardInterrupt):
        _side_by_side(interrupt, [partial(execute, notebook, "gap", tmp_path, kernels)], kernels)
    assert is_gone(int(next(tmp_path.iterdir()).name))


@pytest.mark.slow
@pytest.mark.parametrize("length", [80, 200])
def test_a_kernel_starts_under_a_long_tmpdir(tmp_path, monkeypatch, length):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("6 * 7")])
    with tempfile.TemporaryDirectory() as folder:
        (long := Path(f"{folder}/t".ljust(length, "t"))).mkdir()
        monkeypatch.setenv("TMPDIR", str(long))
        monkeypatch.setattr(tempfile, "tempdir", None)
        executed = execute(notebook, "gap", tmp_path, Kernels({}))
    assert executed.cells[-1].outputs[0].data["text/plain"] == "42"
