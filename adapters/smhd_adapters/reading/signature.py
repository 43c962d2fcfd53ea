"""How files identify themselves. One answer for each file, so no two adapters claim it."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from smhd_adapters.reading import limits
from smhd_core.errors import InputError

R_FILE = re.compile(rb"(RD[XAB]\d\r?\n)?([XB]\n\0|[XB]\n[\2\3]|A\r?\n[23]\r?\n)")
QZA = rb"(?s)PK\x03\x04.{26}[0-9a-f-]{36}/"  # a zip of one folder, named by a UUID
HDF5 = b"\x89HDF\r\n\x1a\n"
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')

# Searched for in a file's first lines; the first that matches wins.
_TEXT_FORMATS = {
    "humann": rb'^"?# ?(Pathway|Gene ?Family)\b',
    "metaphlan": rb'^#mpa_v|^"?#?clade_name\b|^#SampleID\tMetaphlan',
    "kraken": rb"^name\ttaxonomy_id\ttaxonomy_lvl\t|^#Classification\t|^#?perc\ttot_all\t"
    rb"|^ *[\d.]+(\t\d+)+\t[UR]\t[01]\t(unclassified|root)\b"
    rb"|^d__\w+\t.*\nd__\w+\|[kp]__[^|\t]+\t",
    "mothur": rb"^label\tGroup\tnum\w+\t",
    "biom": rb"^# Constructed from biom file",
    "dada2": rb'\A("?"?[,\t])?"?[ACGTN]{40,}"?[,\t]',
}
# A slot that every phyloseq object has, and the package of an experiment's assays.
_R_CLASSES = {"phyloseq": b"\x08sam_data", "tse": b"SummarizedExperiment"}


def is_biom(start: bytes) -> bool:
    """Whether a file that starts so is BIOM in JSON or HDF5."""
    keys = rb'Biological Observation Matrix|"(matrix_type|format_url|rows|data)"\s*:'
    return start.startswith(HDF5) or bool(_JSON.match(start) and re.search(keys, start))


def format_of(path: Path) -> str | None:
    status = path.stat()
    return _format_of(path, status.st_size, status.st_mtime_ns)


@lru_cache(1)
def _format_of(path: Path, *_version: int) -> str | None:
    start = limits.head(path)
    if R_FILE.match(start):  # an S4 object names its class last, so the file is unpacked
        with suppress(InputError):  # dada2 meets the same fault, and reports it
            data = limits.unpacked(path)
            return next((name for name, sign in _R_CLASSES.items() if sign in data), "dada2")
        return "dada2"
    if re.match(QZA, start):
        return "qiime2"
    if is_biom(start):
        return "biom"
    top = b"" if b"\0" in start else b"\n".join(start.removeprefix(BOM_UTF8).splitlines()[:1000])
    return next((name for name, sign in _TEXT_FORMATS.items() if re.search(sign, top, re.M)), None)
