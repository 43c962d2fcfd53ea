"""What the file adapters share, from bytes to the standard table.

A text table goes through `cells` (rows of text), `dialects` (a tool's layout made plain), `grid`
(numbers) and `layout` (samples and features). `biom` and `r` read the binary formats. All end in
`profiles`, where nothing is counted twice, and `parsing` joins those to the sample `sheet`.

An adapter's settings must not wait for pandas. So it imports only `files`, `limits`, `settings`
and `signature`, and calls the rest as `reading.biom.read_biom(...)`, which imports on first use.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import biom, cells, dialects, grid, layout, parsing, per_sample, profiles, r  # noqa: F401, I001
    from . import r_tables, sheet, taxonomy  # noqa: F401
else:  # hidden from mypy, which would take any misspelt name for a module

    def __getattr__(name: str) -> object:
        if not find_spec(f"{__name__}.{name}"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")
