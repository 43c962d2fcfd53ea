import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from smhd_core.app.process import without_places
from smhd_core.app.uploads import MOST_FILES, TooLarge, Uploads, safe_name
from smhd_core.errors import InputError


def receive(uploads, name, *chunks):
    async def stream():
        for chunk in chunks:
            yield chunk

    with ThreadPoolExecutor(1) as thread:  # Playwright may hold this thread's event loop
        thread.submit(asyncio.run, uploads.receive(name, 0, stream())).result()


@given(st.text())
@example("..")
@example("../../x")
@example("C:x")
@example("é" * 300)
def test_a_name_stays_inside_its_folder(name):
    safe = safe_name(name)
    assert Path(safe).name == PureWindowsPath(safe).name == safe
    assert safe != ".." and not safe.startswith("~") and 0 < len(safe.encode()) < 255


@pytest.mark.parametrize(
    ("name", "stored"),
    [("aux.csv", "_aux.csv"), ("NUL", "_NUL"), ('a<"b">?*|.csv', "a__b_____.csv"), ("a.", "a_")],
)
def test_a_name_is_one_that_windows_can_store(name, stored):
    assert safe_name(name) == stored


def test_an_ordinary_name_is_kept():
    assert safe_name("Küste (2) v1.2.tsv.gz") == "Küste (2) v1.2.tsv.gz"


def test_the_limit_counts_all_files_but_the_one_replaced(tmp_path):
    uploads = Uploads(tmp_path, 10)
    receive(uploads, "a.csv", b"123456")
    receive(uploads, "a.csv", b"1234567")
    with pytest.raises(TooLarge):
        receive(uploads, "c.csv", b"12", b"34")
    receive(uploads, "d.csv", b"123")
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["a.csv", "d.csv"]


def test_the_number_of_files_is_limited(tmp_path):
    uploads = Uploads(tmp_path, 100)
    for number in (*range(MOST_FILES), 0):
        receive(uploads, f"{number}.csv", b"1")
    with pytest.raises(InputError, match="put them in one zip"):
        receive(uploads, "more.csv", b"1")


def test_messages_name_files_and_not_their_folders():
    lab = Path("/srv/lab").absolute().as_posix()
    settings = {"datasets": {"d": {"metadata": f"{lab}/map.txt", "mirror": f"{lab}/hub"}}}
    message = f"{lab}/map.txt is empty, as are '{lab}/hub/2021' and {Path.cwd() / 'a.csv'}."
    assert without_places(message, settings) == "map.txt is empty, as are 'hub/2021' and a.csv."


def test_a_folder_is_also_left_out_as_windows_quotes_it():
    sheet = Path("/srv/lab/map.txt").absolute()
    message = f"{str(PureWindowsPath(sheet))!r} is empty."
    assert without_places(message, {"metadata": str(sheet)}) == "'map.txt' is empty."
