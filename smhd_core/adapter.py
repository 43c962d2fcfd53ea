"""What an adapter is. Its fields are its settings in the study file.

Settings are checked before NumPy, pandas or SciPy is imported, so that mistakes are told at once.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from smhd_core.study.columns import Column
from smhd_core.study.rules import Rule
from smhd_core.study.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    from smhd_core.table import Samples, Table


class Adapter(Settings):
    """Reads one source in two steps, so that only the abundances that are needed get loaded.

    Attributes
    ----------
    presets
        Named tuples of `Rule`, for `include`.
    candidates
        The columns that `screen: true` tries.
    cohorts
        The column that names the studies of a compendium.
    public
        Whether its default data need no file, so that `verify` needs no study file.
    """

    presets: ClassVar[dict[str, tuple[Rule, ...]]] = {}
    candidates: ClassVar[tuple[str, ...]] = ()
    cohorts: ClassVar[str | None] = None
    public: ClassVar[bool] = False

    subject: str | None = Field(None, description="The column that names a sample's person.")
    time: str | None = Field(None, description="The column that orders a person's samples.")
    cluster: str | None = Field(
        None, description="The column that names families, households or a survey's sampling units."
    )
    batch: str | None = Field(None, description="The column that names studies, runs or labs.")
    depth: str | None = Field(
        None, description="The column of reads a sample, where the table holds shares."
    )
    weight: str | None = Field(
        None, description="The column of a survey's sampling weights. Zero leaves a sample out."
    )
    stratum: str | None = Field(
        None, description="The column of a survey's strata, in which `cluster` is nested."
    )
    body_site: str | None = Field(
        None, max_length=40, description="Whose microbiome it is, such as gut, oral or skin."
    )
    columns: dict[str, Column] = Field(
        {}, description="What a column of the sample sheet is, where that needs saying."
    )

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Whether the file identifies itself as this adapter's format.

        Users can then leave `adapter` out. It needs a setting named `abundance`.
        """
        return False

    def read_companion(self, path: Path) -> pd.DataFrame | None:
        """For `smhd inspect`: a sample sheet or taxonomy that goes with this format, as text."""
        return None

    @abstractmethod
    def read_samples(self) -> Samples:
        """Every sample of the source."""

    @abstractmethod
    def read_table(self, samples: Samples) -> Table:
        """The abundances of `samples`, which are some of the source's, in their order."""

    def samples(self) -> Samples:
        """The source's samples, with their columns and roles as the study file declares them."""
        from smhd_core.columns.declaring import declare
        from smhd_core.table import ROLES

        named = self.model_dump(include={*ROLES, "body_site"}, exclude_none=True)
        return replace(declare(self.read_samples(), self.columns), **named)
