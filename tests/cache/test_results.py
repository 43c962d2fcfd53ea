import errno
import os
import stat
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smhd_core.cache import (
    Ignored,
    cache_folder,
    keys,
    remember,
    results,
    shared_cache,
    trim,
    upkeep,
    without_cache,
)
from smhd_core.cache.keys import key_of
from tests.cache.counting import computed

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def times_computed(*numbers):
    with computed() as counts:
        assert [remember(sum, range(n)) for n in numbers] == [n * (n - 1) // 2 for n in numbers]
    return counts.total()


def files(root):
    return sorted(path for path in root.rglob("output.pkl"))


def test_only_new_content_or_another_function_is_computed():
    assert times_computed(4, 4, 5) == 2
    assert remember(max, range(5)) == 4


def test_changed_code_is_computed_again(monkeypatch):
    times_computed(4)
    monkeypatch.setattr(keys, "fingerprint", lambda package: "edited")
    assert times_computed(4) == 1


@given(*[st.lists(st.lists(st.integers(0, 1), max_size=2), max_size=3)] * 2)
def test_keys_are_equal_only_for_equal_content(one, other):
    found = [key_of([np.array(row, np.uint8) for row in rows]) for rows in (one, other)]
    assert (found[0] == found[1]) == (one == other)


def test_a_key_sees_every_label_and_not_which_objects_are_shared():
    frame = pd.DataFrame({"group": ["a", "b"], "x": [1.0, 2.0]}, ["s1", "s2"])
    others = [frame.replace("b", "c"), frame.rename({"s2": "s3"}), frame.replace(2.0, 3.0)]
    assert len(set(map(key_of, [frame, *others]))) == 4
    assert key_of([frame, frame]) == key_of([frame, frame.copy()])


def test_a_key_of_settings_is_the_same_in_every_run():
    code = (
        "from smhd_core.cache.keys import key_of; from smhd_core.study.cohort import Taxa;"
        "print(key_of(Taxa(rank='genus', top=5, min_mean=0.1, min_prevalence=0.1)))"
    )
    runs = [{**os.environ, "PYTHONHASHSEED": seed} for seed in "12"]
    assert len({subprocess.check_output([sys.executable, "-c", code], env=e) for e in runs}) == 1


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-3], lambda b: b"", lambda b: b[:-2] + b"\x07" + b[-1:]]
)
def test_a_damaged_entry_is_computed_again_and_mended(root, damage):
    times_computed(4)
    (entry,) = files(root)
    entry.write_bytes(damage(entry.read_bytes()))
    assert times_computed(4, 4) == 1


def test_an_entry_under_another_name_is_not_believed(root):
    times_computed(4, 5)
    first, second = files(root)
    first.replace(second)
    assert times_computed(4, 5) == 2


def test_writers_and_a_trimming_at_once_give_right_values(monkeypatch):
    monkeypatch.setenv("SMHD_CACHE_GIB", "0.002")
    sizes = [100_000 + n % 7 for n in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert [len(b) for b in pool.map(lambda n: remember(bytes, n), sizes)] == sizes


def test_without_a_cache_nothing_is_read_or_written_and_nothing_done_twice(root):
    times_computed(4)
    before = files(root)
    with without_cache():
        assert times_computed(4, 5, 5) == 2
    assert files(root) == before


@pytest.mark.parametrize("cache", [nullcontext, without_cache])
def test_a_child_process_shares_the_results_and_without_a_cache_none_is_left(root, cache):
    code = (
        "import os; from smhd_core.cache import remember;"
        "print(remember(os.getpid), remember(os.urandom, 8).hex())"
    )
    with cache():
        remember(os.getpid)
        with shared_cache() as shared:
            said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | shared)
            assert said.decode().split() == [str(os.getpid()), remember(os.urandom, 8).hex()]
    assert len(files(root)) == (0 if cache is without_cache else 2)


def test_an_ignored_argument_is_no_part_of_the_key():
    assert remember(repr, Ignored(1)) == remember(repr, Ignored(2)) == "Ignored(value=1)"


def test_a_key_follows_the_code_of_a_plugin_whose_object_is_an_argument(monkeypatch):
    before = key_of([Counter()]), key_of([pytest.approx(1)])
    real = keys.fingerprint
    monkeypatch.setattr(
        keys, "fingerprint", lambda name: "new" if name == "_pytest" else real(name)
    )
    assert key_of([Counter()]) == before[0] and key_of([pytest.approx(1)]) != before[1]


def test_the_least_recently_used_results_go(root, monkeypatch):
    monkeypatch.setenv("SMHD_CACHE_GIB", "0.001")
    with computed() as counts:
        for number in range(20):
            remember(bytes, 50_000 + number)
            remember(bytes, 7)
            assert sum(file.stat().st_size for file in files(root)) < 0.2 * 0.001 * 2**30
            for file in root.glob("results/**/*.*"):  # as if a day had passed
                status = file.stat()
                os.utime(file, (status.st_atime - 86_400, status.st_mtime - 86_400))
        remember(bytes, 50_019)
        assert counts.total() == 21
        remember(bytes, 50_000)
        assert counts.total() == 22


def test_the_least_recently_used_downloads_go_but_never_the_last(monkeypatch):
    monkeypatch.setenv("SMHD_CACHE_GIB", "0")
    for used in (2, 3, 1):
        (folder := cache_folder("downloads") / (str(used) * 24)).mkdir()
        (folder / "table.tsv").write_text("public")
        os.utime(folder / "table.tsv", (used, used))
    trim("downloads")
    assert [each.name for each in cache_folder("downloads").iterdir()] == ["3" * 24]


def test_the_folder_is_not_listed_for_each_entry(monkeypatch):
    listings, real = [], upkeep.entries
    monkeypatch.setattr(upkeep, "entries", lambda kind: listings.append(kind) or real(kind))
    times_computed(*range(50))
    assert listings == ["results"]


@pytest.mark.parametrize("kind", ["results", "downloads"])
def test_what_a_killed_run_left_goes_and_what_a_running_one_writes_stays(kind):
    old, new = (cache_folder(kind) / f"smhd-{name}.part" for name in ("old", "new"))
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    trim(kind)
    assert new.exists() and not old.exists()


@posix
def test_the_cache_is_private_even_in_a_folder_made_for_it(root):
    root.mkdir()
    root.chmod(0o775)
    times_computed(4)
    modes = [
        stat.S_IMODE(path.stat().st_mode) for path in (root, *root.glob("*"), *root.glob("*/*"))
    ]
    assert modes == [0o700] * 3


@posix
@pytest.mark.parametrize("place", [".", "results", "results/smhd-joblib"])
def test_a_folder_that_others_can_write_to_is_not_used(root, place, caplog):
    times_computed(4)
    (root / "notes.txt").touch()
    before = files(root)
    (root / place).chmod(0o777)
    assert times_computed(100 + len(place)) == 1 and files(root) == before
    assert results.Remembered(sum, range(4)).recall() is None
    assert "Others can write to" in caplog.text and "chmod go-w" in caplog.text


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_cache_still_answers_and_says_so_once(root, monkeypatch, caplog, fault):
    def refuse(*_):
        raise OSError(fault, os.strerror(fault))

    times_computed(4)
    monkeypatch.setattr("joblib.numpy_pickle.dump", refuse)
    assert times_computed(4, 5, 5, 6) == 2 and len(files(root)) == 1
    assert caplog.text.count("is read-only or its disk is full") == 1
    assert len(list(upkeep.entries("results"))) == 1  # and nothing half written


def test_where_there_can_be_no_cache_a_run_goes_on(root, caplog):
    root.touch()
    assert times_computed(7001, 7001) == 1
    assert os.access(cache_folder("downloads"), os.W_OK)
    assert "Set SMHD_CACHE to another folder" in caplog.text
