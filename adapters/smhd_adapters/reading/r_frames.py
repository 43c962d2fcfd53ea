"""R's data frames, as the cells that `write.csv` would make of them."""

from pathlib import Path

from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.r import RValue, read_r
from smhd_adapters.reading.workbook import as_text
from smhd_core.errors import InputError


def frame_cells(value: RValue, name: str) -> TextTable:
    frame = value.frame()
    if frame.index.dtype == object:  # row names of its own, not automatic ones
        frame = frame.reset_index(names="")
    rows = [list(map(as_text, row)) for row in frame.to_numpy(object, na_value="").tolist()]
    return TextTable(name, [], list(frame.columns), lambda: iter(rows))


def read_frame(path: Path) -> TextTable:
    """The one data frame of an .rds or .RData file."""
    with limits.readable(path.name, "an R data frame"):
        frames = [value for value in read_r(path).values() if value.is_frame]
        if len(frames) != 1:
            raise InputError(
                f"{path.name} holds {len(frames)} data frames, so `metadata` is unclear. "
                "Save the sample sheet alone, with saveRDS() or write.csv()."
            )
        return frame_cells(frames[0], path.name)
