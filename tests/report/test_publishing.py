import itertools
import multiprocessing
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from smhd_core.errors import InputError
from smhd_core.report.provenance.files import altered, write_text
from smhd_core.report.provenance.manifest import read_manifest
from smhd_core.report.provenance.recording import seal
from smhd_core.report.publishing import Destination, claim
from tests.report.provenance.reports import FORMAT_1, contents

OLD = {"index.html": "old", "same.css": "same", "results/gone/results.json": "1"}
NEW = {"index.html": "new", "same.css": "same", "results/new/results.json": "2"}
USERS = {".git/HEAD": "ref", "CNAME": "example.org", "results/gone/mine.txt": "mine"}

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and links")


def write(folder, files):
    for name, text in files.items():
        write_text(folder / name, text)


def publish(output, files, inputs=()):
    with claim(output, inputs=inputs) as destination:
        write(destination.site, files)
        seal(read_manifest(FORMAT_1), destination.site)
        destination.publish()
    return destination.set_aside


def held(folder):
    return {
        name: data.decode() for name, data in contents(folder).items() if name != "manifest.json"
    }


def is_whole(folder):
    return not altered(folder, read_manifest(folder).files)


@pytest.fixture(params=["as a whole", "file by file"])
def output(request, tmp_path, monkeypatch):
    if request.param == "file by file":
        monkeypatch.setattr(Destination, "_can_be_replaced", lambda _: False)
    return tmp_path / "résultats {final} 2"


def test_a_new_report_replaces_the_former_and_leaves_nothing_behind(output):
    publish(output, OLD)
    assert publish(output, NEW) == []
    assert held(output) == NEW and is_whole(output)
    assert not (output / "results" / "gone").exists()
    assert list(output.parent.iterdir()) == [output]


def test_what_the_user_added_stays_where_it_is(output):
    publish(output, OLD)
    write(output, USERS)
    (output / "empty").mkdir()
    publish(output, NEW)
    assert held(output) == NEW | USERS and (output / "empty").is_dir()


def test_a_file_that_the_user_edited_or_put_in_the_way_is_kept(output):
    publish(output, OLD)
    mine = {"index.html": "edited", "results/new": "a file", "index.yours-1.html": "earlier"}
    write(output, {**mine, "results/gone/results.json": "edited too"})
    assert publish(output, NEW) == [
        "index.yours-2.html",
        "results/new.yours-1",
        "results/gone/results.yours-1.json",
    ]
    assert held(output) == NEW | {
        "index.yours-1.html": "earlier",
        "index.yours-2.html": "edited",
        "results/new.yours-1": "a file",
        "results/gone/results.yours-1.json": "edited too",
    }


@pytest.mark.parametrize(
    "files", [{"thesis.docx": "x"}, {"index.html": "x"}, {"manifest.json": '{"name": "my app"}'}]
)
def test_a_folder_of_other_things_is_refused_untouched(tmp_path, files):
    write(tmp_path / "mine", files)
    with pytest.raises(InputError, match="may be your own files"), claim(tmp_path / "mine"):
        pass
    assert {k: v.decode() for k, v in contents(tmp_path / "mine").items()} == files
    assert len(list(tmp_path.iterdir())) == 1


def test_files_that_arrive_during_the_build_are_safe(tmp_path):
    with claim(tmp_path / "out") as destination:
        write(destination.site, NEW)
        seal(read_manifest(FORMAT_1), destination.site)
        write(tmp_path / "out", {"index.html": "mine"})
        with pytest.raises(InputError, match="may be your own files"):
            destination.publish()
    assert held(tmp_path / "out") == {"index.html": "mine"}


def test_a_fresh_clone_takes_a_report(output):
    write(output, {".git/HEAD": "ref"})
    publish(output, NEW)
    assert held(output) == NEW | {".git/HEAD": "ref"}


def test_a_file_is_no_place_for_a_report(tmp_path):
    write(tmp_path, {"report.html": "mine"})
    with pytest.raises(InputError, match="is a file"):
        publish(tmp_path / "report.html", NEW)
    with pytest.raises(InputError, match="Cannot write the report"):
        publish(tmp_path / "report.html" / "inside", NEW)


def test_a_folder_that_holds_the_inputs_is_refused(tmp_path):
    publish(tmp_path / "out", OLD)
    with pytest.raises(InputError, match="study's own files"):
        publish(tmp_path / "out", NEW, inputs=[tmp_path / "out" / "results" / "gone"])


def test_the_working_directory_stays_the_reports_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    publish(Path(), OLD)
    publish(Path(), NEW)
    assert held(Path()) == NEW


def test_a_mounted_folder_is_worked_on_from_inside(tmp_path, monkeypatch):
    (output := tmp_path / "volume").mkdir()
    monkeypatch.setattr(os.path, "ismount", lambda path: path == output)
    before = output.stat().st_ino
    publish(output, OLD)
    publish(output, NEW)
    assert held(output) == NEW and output.stat().st_ino == before


@posix
def test_links_are_followed_to_the_folder_and_never_out_of_it(output, tmp_path):
    publish(output, OLD)
    output.chmod(0o700)
    (link := tmp_path / "link").symlink_to(output)
    publish(link, NEW)
    assert link.is_symlink() and held(output) == NEW and output.stat().st_mode & 0o777 == 0o700
    (output / "results").rename(tmp_path / "elsewhere")
    (output / "results").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "new" / "results.json").write_text("mine")
    assert publish(link, OLD) == ["results.yours-1"]
    assert held(tmp_path / "elsewhere") == {"new/results.json": "mine"} and is_whole(output)


def test_builds_at_once_never_mix(output):
    editions = [{f"page{n}.html": str(edition) for n in range(edition, 9)} for edition in range(6)]
    with ThreadPoolExecutor(len(editions)) as threads:
        assert list(threads.map(lambda files: publish(output, files), editions)) == [[]] * 6
    assert held(output) in editions and is_whole(output)
    assert list(output.parent.iterdir()) == [output]


def killed_at(step, output):
    """Whether a build was killed before its `step`th call on the file system, or had finished."""

    def build():
        calls = itertools.count()
        changes = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "shutil.copyfile")

        def kill(event, _):
            if event in changes and next(calls) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(kill)
        publish(output, NEW)

    process = multiprocessing.get_context("fork").Process(target=build)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


@posix
@pytest.mark.slow
def test_a_build_killed_at_any_step_leaves_a_whole_report(tmp_path):
    output, seen, absences = tmp_path / "out", [], 0
    publish(output, OLD)
    for step in itertools.count():
        if not killed_at(step, output):
            break
        if not output.exists():  # between the two renames
            absences += 1
            assert held(tmp_path / "out.smhd-unfinished" / "former") == OLD
            with claim(output):
                assert held(output) == NEW
        assert is_whole(output) and not list(tmp_path.glob(".*"))
        seen.append(held(output))
        publish(output, OLD)
        assert list(tmp_path.iterdir()) == [output]
    assert absences == 1
    assert OLD in seen and NEW in seen and all(each in (OLD, NEW) for each in seen)


@posix
@pytest.mark.slow
def test_among_the_users_files_a_killed_build_is_finished_by_the_next(tmp_path):
    output, seen = tmp_path / "out", []
    publish(output, OLD)
    write(output, USERS)
    for step in itertools.count():
        if not killed_at(step, output):
            break
        assert USERS.items() <= held(output).items()
        with claim(output):
            assert is_whole(output)
        seen.append(held(output))
        assert publish(output, OLD) == []
    assert OLD | USERS in seen and all(each in (OLD | USERS, NEW | USERS) for each in seen)
