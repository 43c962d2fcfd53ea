from hashlib import sha256

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from smhd_adapters.nhanes import Nhanes, adapter
from smhd_core.errors import InputError
from tests.adapters import r_files as r
from tests.adapters.files import load
from tests.adapters.loopback import serving

IDS = ["51624", "51625", "62161"]


def follow_up(seqn, status, months):
    return f"{seqn:<14}{status:<31}{months:>3}\n".encode()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Three people in the layout of the four files, whose checksums stand in for the real ones."""
    counts = pd.DataFrame([[5, 9], [7, 0], [2, 4]], IDS, ["RSV_genus1", "RSV_genus2"])
    design = {"RIDAGEYR": [40, 15, 60], "WTMEC2YR": [10, 20, 30], "SDMVSTRA": [75, 75, 90]}
    people = {name: r.reals(values) for name, values in (design | {"SDMVPSU": [1, 2, 1]}).items()}
    phyloseq = r.s4(
        "phyloseq",
        otu_table=r.matrix(counts, taxa_are_rows=r.logical(False)),
        sam_data=r.named_list(people, **{"row.names": r.texts(IDS)}),
    )
    examined = {name: r.reals([1, 30, 20]) for name in ("bmi", "sbp", "hba1c")}
    examined["sampleID"] = r.texts(["1999_2", "2011_62161", "2009_51624"])
    contents = [
        r.rds(phyloseq),
        r.rdata(NHANES4=r.named_list(examined)),
        follow_up(IDS[0], "10", "111") + follow_up(IDS[1], "2.", "."),
        follow_up(IDS[2], "11002", "7"),
    ]
    for name, content in zip(adapter.FILES, contents, strict=True):
        (tmp_path / name).write_bytes(content)
        monkeypatch.setitem(adapter.FILES, name, ("", sha256(content).hexdigest()))
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path


def test_the_files_are_joined_by_participant(mirror):
    samples = Nhanes(mirror=mirror).read_samples()
    assert samples.sheet[["bmi", "months", "dead", "cause", "WTMEC4YR"]].astype(object).fillna(
        ""
    ).to_numpy().tolist() == [
        [20, 111, 0, "alive", 5],
        ["", "", "", "", 10],
        [30, 7, 1, "cancer", 15],
    ]
    assert samples.column(samples.cluster).is_unique
    assert samples.body_site == "oral"


def test_downloads_are_checked_and_then_not_needed(mirror, monkeypatch):
    with serving(mirror) as site:
        monkeypatch.setattr(adapter, "HOST", site.url)
        site.faults = {"NHANES4": "cut unannounced"}
        with pytest.raises(InputError, match=r"NHANES4\.rda.*checksum.*Set `mirror`"):
            Nhanes().read_samples()
        site.faults = {}
        downloaded = Nhanes().read_samples()
    assert Nhanes().read_samples().sources == downloaded.sources
    assert downloaded.sheet.equals(Nhanes(mirror=mirror).read_samples().sheet)


def test_a_mirror_must_hold_the_published_files(mirror):
    (mirror / "NHANES4.rda").write_bytes(b"another")
    with pytest.raises(InputError, match=r"NHANES4\.rda is not the published file"):
        Nhanes(mirror=mirror).read_samples()
    (mirror / "NHANES4.rda").unlink()
    with pytest.raises(InputError, match=r"lacks NHANES4\.rda"):
        Nhanes(mirror=mirror).read_samples()


def test_each_cycles_file_fills_the_same_column(mirror):
    cycles = {"F": {51624: 92.5, 51000: 70}, "G": {62161: 101}}
    for cycle, waists in cycles.items():
        frame = pd.DataFrame({"SEQN": list(waists), "BMXWAIST": list(waists.values())}, dtype=float)
        pyreadstat.write_xport(frame, mirror / f"BMX_{cycle}.XPT", file_format_version=5)
    samples = Nhanes(mirror=mirror, metadata=sorted(mirror.glob("*.XPT"))).read_samples()
    assert samples.sheet["BMXWAIST"].fillna("").tolist() == ["92.5", "", "101"]
    assert len(samples.sources) == 6


@pytest.mark.slow
def test_the_real_files_give_the_reference_gap(shared):
    table = load(Nhanes(mirror=shared / "data/nhanes"))
    sheet = table.samples.sheet
    assert (table.abundance.shape, table.is_counts) == ((9847, 1349), True)
    assert (sheet.dead.count(), sheet.dead.sum(), sheet.bmi.count()) == (8671, 447, 8103)
    adults = sheet[sheet.RIDAGEYR >= 20].dropna(subset="bmi").groupby("Ethnicity")
    means = adults.apply(lambda group: np.average(group.bmi, weights=group.WTMEC4YR))
    reference = pd.read_csv(shared / "reference/nhanes.csv").estimate[0]
    assert means["Black"] - means["White"] == pytest.approx(reference, abs=1e-6)
