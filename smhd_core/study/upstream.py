"""The names of upstream blocks, and of the paths that they split a gap into."""

from collections.abc import Sequence

from smhd_core.errors import InputError

MICROBIOME, REST = "microbiome", "rest"
MOST_BLOCKS = 6


def through_microbiome(block: str) -> str:
    return f"{block} > {MICROBIOME}"


def refuse_block_names(names: Sequence[str]) -> None:
    if len(names) > MOST_BLOCKS:
        raise InputError(f"`upstream` takes up to {MOST_BLOCKS} blocks, not {len(names):,}.")
    for name in names:
        if name.casefold() in (MICROBIOME, REST) or ">" in name or not 0 < len(name.strip()) <= 60:
            raise InputError(
                f"{name!r} cannot name a block. Use up to 60 characters without '>', other than "
                f"{MICROBIOME!r} and {REST!r}, which are paths of their own."
            )
