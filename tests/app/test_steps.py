"""A visit's steps and its worker, with no browser."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import active_children

import pytest
import yaml
from shiny import reactive

from smhd_core.app.downloads import study_file
from smhd_core.app.sources import Operator, fixed_settings
from smhd_core.app.visit import Visit
from tests.app.running import PATIENCE

QUESTION = {
    "source": "agp",
    "group": "race",
    "reference@race": "Asian or Pacific Islander",
    "comparison@race": "Hispanic",
    "outcome": "bmi",
    "robustness": False,
}
ENDLESS = {**QUESTION, "inference": "published", "permutations": "1000000", "taxa.top": "5"}


async def choose(visit, choices):
    async with reactive.lock():
        visit.choose(visit.revision + 1, choices)
        await reactive.flush()


async def until(visit, condition):
    async with asyncio.timeout(PATIENCE):
        while not ((run := visit.analysis) and condition(run)):
            await asyncio.sleep(0.05)
    return run


async def scenario(visit, others):
    await choose(visit, ENDLESS)
    endless = await until(visit, lambda run: run.progress()[0] == "Permutations")
    assert list(endless.found()) == ["cohort", "association"]
    await choose(visit, {**ENDLESS, "unit@age": "not the outcome's"})
    assert visit.analysis is endless

    await choose(visit, {**ENDLESS, "permutations": "999999"})
    assert visit.found("one", "cohort") is None
    await until(visit, lambda run: run.progress()[::2] == ("Permutations", 999_999))
    assert endless.task.status() == "cancelled"

    (process,) = {*active_children()} - others
    process.kill()
    run = await until(visit, lambda run: run.task.status() == "error")
    assert "lack of memory" in str(run.task.error())
    await choose(visit, QUESTION)
    await until(visit, lambda run: run.found())
    return study_file(visit)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "words"),
    [({"most_gib": 0.01}, "0.01 GiB of memory"), ({"most_minutes": 0.001}, "0.001 minutes")],
)
def test_work_past_a_limit_ends_with_a_message(limit, words):
    async def visiting():
        others = {*active_children()}
        visit = Visit(Operator({}, 1, 1, 1, (), **limit))
        (process,) = {*active_children()} - others
        try:
            await choose(visit, {"source": "simulated", "simulated.subjects": "20000"})
            with reactive.isolate():
                while (task := visit.runs["reading"].task).status() == "running":
                    await asyncio.sleep(0.05)
                assert words in str(task.error()) and not process.is_alive()
        finally:
            visit.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, visiting()).result(PATIENCE)


@pytest.mark.slow
def test_a_visit_outlasts_superseded_jobs_and_a_dead_worker(shared):
    copies = {"abundance": "usa_genus_counts.biom", "metadata": "usa_map.txt"}
    given = {f"agp.{name}": str(shared / "data/agp" / file) for name, file in copies.items()}

    async def visiting():
        others = {*active_children()}
        visit = Visit(Operator(fixed_settings(given), 1, 1, 1, ()))
        try:
            with reactive.isolate():
                return await scenario(visit, others)
        finally:
            visit.close()

    with ThreadPoolExecutor(1) as thread:  # Playwright may hold this thread's event loop
        saved = thread.submit(asyncio.run, visiting()).result()
    assert yaml.safe_load(saved)["datasets"]["cohort"] == {"adapter": "agp", **copies}
    assert str(shared) not in saved
