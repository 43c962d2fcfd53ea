"""A mistake in a dataset's settings is told without waiting for the numerical libraries."""

import json
import subprocess
import sys
from importlib.metadata import distribution

from smhd_core.datasets.registry import GROUP
from tests.adapters.files import write

OPEN_EACH = """
import json, sys
from smhd_core.datasets.registry import open_files
from smhd_core.errors import InputError

answers = []
for adapter, settings in json.loads(sys.argv[1]):
    try:
        answers.append(open_files(settings, adapter)[0])
    except InputError as error:
        answers.append(str(error))
print(json.dumps([answers, sorted({"numpy", "pandas", "scipy"} & set(sys.modules))]))
"""
STARTS = {
    "biom": b"\x89HDF\r\n\x1a\n",
    "csv": b"sample,Dorea\n",
    "dada2": b"X\n\0",
    "humann": b"# Pathway\tS1\n",
    "kraken": b"#Classification\tS1\n",
    "metaphlan": b"#mpa_v30\n",
    "mothur": b"label\tGroup\tnumOtus\tOtu1\n",
    "phyloseq": b"X\n\0\x08sam_data",
    "qiime2": b"PK\x03\x04" + bytes(26) + b"0" * 36 + b"/",
    "tse": b"X\n\0SummarizedExperiment",
}


def opened_afresh(datasets):
    """Each one's adapter or mistake, and the numerical libraries that were imported."""
    command = [sys.executable, "-c", OPEN_EACH, json.dumps(datasets, default=str)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def test_every_built_in_adapter_checks_its_settings_without_numerical_libraries(tmp_path):
    file = write(tmp_path, "data", "")
    names = sorted(distribution("smhd").entry_points.select(group=GROUP).names)
    special = {"bundle": {"folder": tmp_path}, "cmd": {"metadata": file}, "simulated": {}}
    special["nhanes"] = {}
    sound = [(name, special.get(name, {"abundance": file})) for name in names]
    misspelt = [(name, {**settings, "subjetc": "id"}) for name, settings in sound]

    answers, imported = opened_afresh(sound + misspelt)

    assert answers[: len(names)] == names
    assert all("Did you mean 'subject'?" in answer for answer in answers[len(names) :])
    assert imported == []


def test_every_format_is_detected_without_numerical_libraries(tmp_path):
    files = [write(tmp_path, name, start) for name, start in STARTS.items()]

    answers, imported = opened_afresh([(None, {"abundance": file}) for file in files])

    assert answers == list(STARTS)
    assert imported == []
