import json

import pytest
from typer.testing import CliRunner

from smhd_core.cache import cache_folder, remember
from smhd_core.cli.commands import commands

USERS = [
    "thesis.docx",
    "results/table.result",
    "results/film.part",
    "downloads/survey/export.csv",
    f"builds/{'b' * 32}/program",
    "builds/poetry.lock",
    "copies/notes.json",
]


def held(*options):
    found = json.loads(CliRunner().invoke(commands, ["cache", "--json", *options]).stdout)
    return [found[kind]["entries"] for kind in ("results", "downloads", "builds")]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A cache in a folder that the user also keeps files in."""
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path))
    for kind in ("results", "downloads", "builds", "copies"):
        cache_folder(kind)
    for name in USERS:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    return tmp_path


def test_it_shows_and_clears_what_is_smhds_and_nothing_else(home, monkeypatch):
    monkeypatch.setenv("SMHD_CACHE_GIB", "0")  # so that each entry is followed by a trimming
    remember(sum, range(4))
    (cache_folder("results") / f"{'0' * 40}.result").touch()  # as 0.2.0 named them
    (cache_folder("downloads") / ("a" * 24)).mkdir()
    (cache_folder("builds") / f"smhd-{'0' * 32}").mkdir()
    assert held() == [2, 1, 1]
    assert held("--clear", "--keep-downloads") == [0, 1, 0]
    assert held("--clear") == [0, 0, 0]
    left = [path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()]
    assert sorted(name for name in left if "smhd-joblib" not in name) == sorted(USERS)
    assert f"The cache is in {home}" in CliRunner().invoke(commands, ["cache"]).stdout
