"""The command line. Commands import what they need when they run, so that help is instant."""

import gc
import sys
from io import TextIOWrapper

from smhd_core.errors import InputError


def main() -> None:
    gc.set_threshold(100_000)  # imports and parsers make many objects that are not garbage
    # Redirected output would otherwise take Windows' code page, which has no minus sign.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from smhd_core.cli.commands import commands

    try:
        commands(prog_name="smhd")
    except InputError as error:
        print(f"smhd: {error}", file=sys.stderr)
        sys.exit(2)
