"""Jupyter Book as a process that loads first, and is told its folder on standard input."""

import gc
import os
import sys
from importlib import import_module

_SLOW_TO_LOAD = (
    "jupyter_book.sphinx",
    "myst_nb.sphinx_ext",
    "sphinx.builders.html",
    "sphinx_book_theme",
    "smhd_core.report.rendering.extension",
)

if __name__ == "__main__":
    gc.set_threshold(100_000)  # nearly all of its objects live to its end
    from jupyter_book.cli.main import main

    for module in _SLOW_TO_LOAD:
        import_module(module)
    if source := os.fsdecode(sys.stdin.buffer.read()):  # empty if the build was killed
        main(["build", source, "-q", "-W", "--keep-going"])
