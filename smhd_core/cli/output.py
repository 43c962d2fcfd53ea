"""A single file that a command writes."""

from pathlib import Path

from smhd_core.cli.terminal import say
from smhd_core.errors import InputError


def write_output(path: Path, content: bytes) -> None:
    """Another file of that name is kept under a new one."""
    from smhd_core.report.publishing import move_aside

    try:
        if path.is_file() and path.read_bytes() != content:
            say(f"The file that was there has been kept as {move_aside(path)}")
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}.") from error
