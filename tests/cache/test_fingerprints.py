import pytest

from smhd_core.software import fingerprint

PLUGIN = {
    "lab_adapter/__init__.py": "import os, lab_units\nfrom lab_base.reader import Reader\n",
    "lab_adapter/synonyms.csv": "old,new\n",
    "lab_units.py": "def scale():\n    import lab_constants\n",
    "lab_constants.py": "PERCENT = 100\n",
    "lab_base/__init__.py": "",
    "lab_base/reader.py": "Reader = object\n",
    "unrelated.py": "",
}


@pytest.mark.parametrize("edited", PLUGIN)
def test_a_plugin_is_known_by_its_files_and_by_all_that_it_imports(tmp_path, monkeypatch, edited):
    for name, text in PLUGIN.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    before = fingerprint.__wrapped__("lab_adapter")
    (tmp_path / edited).write_text(PLUGIN[edited] + "# edited\n")
    assert (fingerprint.__wrapped__("lab_adapter") == before) == (edited == "unrelated.py")
