import gzip

import pytest

from smhd_adapters import download as downloads
from smhd_adapters.download import DownloadError, FileOrUrl, FolderOrUrl, below, download
from smhd_core.errors import InputError
from smhd_core.progress import listening
from smhd_core.study.loading import validate
from smhd_core.study.settings import Settings
from tests.adapters.loopback import serving

CONTENT = gzip.compress(b"profile " * 400_000, compresslevel=0)
ADVICE = "Set `mirror` to a folder."


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache" / "downloads"


@pytest.fixture
def site(tmp_path, cache):
    (tmp_path / "table.gz").write_bytes(CONTENT)
    with serving(tmp_path) as site:
        yield site


def unpacks(path):
    try:
        gzip.decompress(path.read_bytes())
    except EOFError:
        raise InputError("It ends early.") from None


def fetch(url, **limits):
    return download(url, unpacks, advice=ADVICE, **limits)


def test_a_file_is_fetched_once_and_keeps_its_name(site):
    first, second = fetch(f"{site.url}/table.gz"), fetch(f"{site.url}/table.gz")
    assert (first, first.name, first.read_bytes()) == (second, "table.gz", CONTENT)
    assert site.requests == ["/table.gz"]


def test_a_damaged_copy_is_fetched_again(site):
    fetch(f"{site.url}/table.gz").write_bytes(b"damaged")
    assert fetch(f"{site.url}/table.gz").read_bytes() == CONTENT


def test_a_transfer_that_breaks_off_goes_on_where_it_stopped(site):
    site.faults = {"table": "cut, then resumed"}
    assert fetch(f"{site.url}/table.gz").read_bytes() == CONTENT
    assert len(site.requests) == 2
    assert site.resumed_at[0] > len(CONTENT) / 3


def test_progress_is_reported(site):
    heard = []
    with listening(lambda *news: heard.append(news)):
        fetch(f"{site.url}/table.gz")
    assert [done for _, done, _ in heard][:5] == [0, 0, 0, 1, 1]
    assert heard[-1] == ("Downloading table.gz (MiB)", 3, 3)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "cut off"),
        ("cut unannounced", "ends early"),
        ("stall", "silent"),
        ("page", "web page"),
        ("empty", "empty file"),
        (403, "answered 403"),
        (503, "answered 503"),
    ],
)
def test_a_failure_is_explained_leaves_nothing_and_can_be_retried(
    site, cache, monkeypatch, fault, cause
):
    site.faults = {"table": fault}
    with monkeypatch.context() as patch:
        if fault == "stall":
            patch.setattr(downloads, "PATIENCE_SECONDS", 0.2)
        with pytest.raises(DownloadError, match=rf"table\.gz.*{cause}.*{ADVICE}"):
            fetch(f"{site.url}/table.gz")
    assert list(cache.iterdir()) == []
    site.faults = {}
    assert fetch(f"{site.url}/table.gz").read_bytes() == CONTENT


@pytest.mark.parametrize("fault", [None, "unannounced"])
def test_an_oversized_file_is_refused(site, cache, fault):
    site.faults = {"table": fault}
    with pytest.raises(DownloadError, match="over 1 MiB, the limit"):
        fetch(f"{site.url}/table.gz", most_bytes=2**20)
    assert list(cache.iterdir()) == []


def test_only_a_cached_file_is_there_once_the_server_is_gone(tmp_path, cache):
    (tmp_path / "table.gz").write_bytes(CONTENT)
    with serving(tmp_path) as site:
        fetch(f"{site.url}/table.gz")
    assert fetch(f"{site.url}/table.gz").read_bytes() == CONTENT
    with pytest.raises(DownloadError, match=f"could not be reached.*{ADVICE}"):
        fetch(f"{site.url}/other.gz")


@pytest.mark.parametrize("fault", [403, "cut"])
def test_secrets_stay_out_of_messages_and_paths(site, fault):
    url = site.url.replace("//", "//ann:secret@") + "/table.gz?token=secret"
    site.faults = {"table": fault}
    with pytest.raises(DownloadError) as failure:
        fetch(url)
    site.faults = {}
    assert "secret" not in f"{failure.value} {fetch(url).parts[-2:]}"


def test_addresses_that_differ_in_their_query_are_different_files(site):
    assert fetch(f"{site.url}/table.gz?data=a") != fetch(f"{site.url}/table.gz?data=b")


def test_a_path_goes_before_the_query():
    assert below("http://127.0.0.1/hub/?key=1", "a/b") == "http://127.0.0.1/hub/a/b?key=1"


class Places(Settings):
    file: FileOrUrl | None = None
    folder: FolderOrUrl | None = None


def test_places_are_addresses_or_lie_beside_the_study(tmp_path):
    (tmp_path / "hub").mkdir()
    places = validate(Places, {"file": "http://127.0.0.1/a", "folder": "hub"}, folder=tmp_path)
    assert (places.file, places.folder) == ("http://127.0.0.1/a", tmp_path / "hub")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"file": "maps.txt"}, "file: There is no file .* Did you mean 'map.txt'"),
        ({"folder": "map.txt"}, "folder: There is no folder"),
        ({"file": "ftp://127.0.0.1/a"}, "starts with http"),
        ({"folder": ["a"]}, "a path or an address"),
    ],
)
def test_a_wrong_place_is_named(tmp_path, settings, message):
    (tmp_path / "map.txt").touch()
    with pytest.raises(InputError, match=message):
        validate(Places, settings, folder=tmp_path)
