"""Every example in a docstring of the package runs, and prints what it shows."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    for root, package in ((PROJECT, "smhd_core"), (PROJECT / "adapters", "smhd_adapters"))
    for file in sorted((root / package).rglob("*.py"))
    if ">>> " in file.read_text("utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(import_module(name), optionflags=flags)
    assert attempted
    assert not failed
