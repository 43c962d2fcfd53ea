"""The `bundle` adapter, which reads one comparison's data back from a report."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from smhd_core.adapter import Adapter
from smhd_core.study.rules import Rule
from smhd_core.study.settings import beside_study

if TYPE_CHECKING:
    from smhd_core.report.provenance.bundle_files import StoredTable
    from smhd_core.table import Samples, Table


class Bundle(Adapter):
    """The data that `smhd report --include-data` put in a report."""

    folder: Annotated[Path, AfterValidator(beside_study)] = Field(
        description="One comparison's folder, under data/tables in the report."
    )

    @property
    def presets(self) -> dict[str, tuple[Rule, ...]]:  # type: ignore[override]
        return self._contents.presets

    @property
    def candidates(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._contents.candidates

    @cached_property
    def _contents(self) -> StoredTable:
        from smhd_core.report.provenance import bundle_files

        return bundle_files.read_contents(self.folder)

    def read_samples(self) -> Samples:
        return self._contents.read_samples(self.folder)

    def read_table(self, samples: Samples) -> Table:
        return self._contents.read_table(self.folder, samples)
