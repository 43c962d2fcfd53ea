"""`smhd cache`."""

import json
from contextlib import suppress
from typing import Annotated

import typer

from smhd_core.cli.running import AsJson

Clear = Annotated[
    bool, typer.Option("--clear", help="Delete it all, but for what a running command is writing.")
]
KeepDownloads = Annotated[
    bool, typer.Option("--keep-downloads", help="With --clear: spare the public data.")
]

_HOLDS = {
    "results": "Results, parsed files and notebooks, with people's data",
    "downloads": "Public data",
    "builds": "What killed builds of former releases left",
    "copies": "Notes of where your copies of public data lie",
    "compiled": "Compiled code that has no other place",
}


def cache(
    clear: Clear = False, keep_downloads: KeepDownloads = False, as_json: AsJson = False
) -> None:
    """Say where the cache is and what it holds, or clear it."""
    from smhd_core.cache.folders import KINDS, cache_root

    for kind in KINDS if clear else ():
        if not (keep_downloads and kind == "downloads"):
            _clear(kind)
    held = {kind: _held(kind) for kind in KINDS}
    if as_json:
        print(json.dumps({"folder": str(cache_root()), **held}, indent=2))
        return
    print(f"The cache is in {cache_root()}")
    for kind, found in held.items():
        most = f" of {found['limit'] / 2**20:,.0f}" if "limit" in found else ""
        size = f"{found['bytes'] / 2**20:,.1f}{most} MiB"
        print(f"  {kind:<10}{found['entries']:>7,}  {size:<24}{_HOLDS[kind]}")


def _held(kind: str) -> dict[str, int]:
    from smhd_core.cache.upkeep import SHARES, entries, limit

    sizes = [entry.size for entry in entries(kind)]
    most = {"limit": round(limit(kind))} if kind in SHARES else {}
    return {"entries": len(sizes), "bytes": sum(sizes), **most}


def _clear(kind: str) -> None:
    from smhd_core.cache.upkeep import entries

    with suppress(OSError):  # what could not be deleted is listed afterwards
        for entry in entries(kind):
            if not entry.is_in_use:
                entry.delete()
