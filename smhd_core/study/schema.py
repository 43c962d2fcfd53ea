"""A study: its datasets, and the comparisons made in them."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from smhd_core.errors import InputError, listing, unknown
from smhd_core.study.borrowing import Borrow, Lending, refuse_borrowing
from smhd_core.study.cohort import PAPER_TAXA, CohortSettings, Taxa
from smhd_core.study.families import FamilySettings, LeftOut, refuse_too_many
from smhd_core.study.inference import InferenceSettings
from smhd_core.study.report import ReportSettings, Wording
from smhd_core.study.robustness import RobustnessSettings
from smhd_core.study.settings import Settings

_FOLDER_NAME = re.compile(r"\w([\w .+–-]{0,98}\w)?")
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)

NO_SIMULATED_GRADIENT = (
    "`self_check` and `smhd power` draw new studies from each of two groups, so they do not cover "
    "a numeric `exposure`. To plan a study, compare two bands of it, made with `cut`."
)


def refuse_published(design: str | None) -> None:
    if design is not None:
        raise InputError(
            f"`inference: published` does not cover {design}. The paper's procedure models a "
            "number, measured once and with the microbiome, in people who each give one sample. "
            "Leave out `inference`, to use the calibrated one."
        )


class Dataset(Settings):
    """Where samples come from. Further settings belong to the adapter, which checks them."""

    model_config = ConfigDict(extra="allow")

    adapter: str | None = Field(
        None, description="What reads the data. It may be left out where a file identifies itself."
    )


class Comparison(Wording, FamilySettings, RobustnessSettings, InferenceSettings, CohortSettings):
    """One gap between two groups, to be decomposed."""

    name: str = Field(description="Names the comparison's page and its folder of results.")
    dataset: str = Field(description="The dataset that holds both groups.")
    borrow: Borrow = Field(
        False,
        description="Also estimate MDM with the slopes of other cohorts: `true` for the dataset's "
        "other people who pass `include`, or a list of datasets and lent files.",
    )

    @field_validator("name")
    @classmethod
    def _is_a_safe_folder_name(cls, name: str) -> str:
        if not _FOLDER_NAME.fullmatch(name) or RESERVED_ON_WINDOWS.fullmatch(name):
            raise ValueError(
                f"{name!r} cannot name a folder. Use up to 100 letters, digits, spaces, hyphens "
                "and dots, with a letter or digit at each end."
            )
        return name

    @model_validator(mode="after")
    def _design_is_possible(self) -> Self:
        if self.inference == "published":
            refuse_published(self.beyond_the_paper)
        if self.exposure and self.compare:
            raise ValueError("`compare` needs groups, and an `exposure` has none.")
        if self.exposure and self.self_check:
            raise ValueError(NO_SIMULATED_GRADIENT)
        if self.compare is None and (self.levels or self.min_subjects):
            raise ValueError(
                "`levels` and `min_subjects` need `compare: each` or `compare: pairs`."
            )
        if self.compare and self.comparison is not None:
            raise ValueError("With `compare`, list several groups or leave out `comparison`.")
        if self.compare == "each" and self.reference is None:
            raise ValueError("Name the `reference` group, which each other is compared with.")
        if len(self.outcomes) > 1 and self.status:
            raise ValueError("A `status` belongs to one time. Give each outcome its own entry.")
        if len(self.outcomes) > 1 and self.unit:
            raise ValueError("Give each outcome its own `unit`, under the dataset's `columns`.")
        used = [
            name.casefold()
            for name in (self.group, *self.covariates, *self.outcomes, *self.upstream_entries)
        ]
        for outcome in self.outcomes:
            if used.count(outcome.casefold()) > 1:
                raise ValueError(f"The outcome {outcome!r} is listed twice, or has another role.")
        outcomes = (("outcome", name) for name in self.outcomes or (self.outcome,))
        for role, column in (("group", self.group), *outcomes):
            if self.by is not None and self.by.casefold() == column.casefold():
                raise ValueError(f"{column!r} is the {role}, so it cannot also make subgroups.")
        return self

    @model_validator(mode="after")
    def _can_borrow(self) -> Self:
        refuse_borrowing(self.beyond_borrowing if self.borrow else None)
        sources = [each.dataset or each.file for each in self.lenders]
        if len(set(sources)) < len(sources):
            raise ValueError("`borrow` lists a lender twice.")
        if len(self.outcomes) > 1 and any(each.outcome for each in self.lenders):
            raise ValueError("With several outcomes, a lender must name each as it is named here.")
        return self

    @property
    def lenders(self) -> tuple[Lending, ...]:
        return (Lending(dataset=self.dataset),) if self.borrow is True else self.borrow or ()

    @property
    def beyond_borrowing(self) -> str | None:
        """What these settings ask for that lenders cannot help with, if anything."""
        designs = {
            "a numeric exposure": self.exposure,
            "upstream blocks": self.upstream,
            "an outcome from a later visit": self.follow_up,
            "a time to an event": self.status,
            "a chosen set of taxa": not self.modelled_taxa.is_whole,
        }
        return next((design for design, asked in designs.items() if asked), None)

    @property
    def is_written_out(self) -> bool:
        """Whether its settings are complete without the study's other comparisons or its data."""
        is_sized = self.family is None or self.family.size is not None
        has_its_taxa = self.taxa.from_ is None or bool(self.taxa.names)
        is_one = self.compare is None and self.by is None and not self.outcomes
        return is_one and is_sized and has_its_taxa

    @property
    def family_size(self) -> int:
        """The number of comparisons that it is corrected for."""
        return (self.family and self.family.size) or 1

    def beyond_the_paper_with(self, event: str | None) -> str | None:
        """As `beyond_the_paper`, once the data have shown whether the outcome is an event."""
        return self.beyond_the_paper or (event and f"a binary outcome ({event})")

    def unit_among(self, units: Mapping[str, str]) -> str | None:
        """The outcome's unit: the user's, or else the one that the source gives its column."""
        return self.unit or super().unit_among(units)

    @property
    def imputes_by_default(self) -> bool:
        return self.match is None and self.inference != "published"

    @property
    def modelled_taxa(self) -> Taxa:
        """Least squares cannot fit a whole table, so it takes the paper's taxa by default."""
        if self.estimator == "whole" and self.taxa.is_whole:
            return self.taxa.model_copy(update={"top": PAPER_TAXA.top, "whole": False})
        return self.taxa

    @property
    def splits_are_unadjusted(self) -> bool:
        """As in the paper, whose models hold no covariate once the groups are matched."""
        return self.inference == "published" and self.match is not None and self.adjust is None


class Study(ReportSettings):
    """Everything that a report is made from."""

    format: int = Field(1, ge=1, le=1, description="The version of the study file's format.")
    seed: int = Field(1, ge=0, description="Fixes every random draw.")
    datasets: dict[str, Dataset] = Field(min_length=1, description="The datasets, by name.")
    comparisons: tuple[Comparison, ...] = Field(min_length=1, description="The gaps to decompose.")
    left_out: tuple[LeftOut, ...] = Field(
        (), description="What was too small to analyse. A report's own study file records it."
    )

    _folder: Path = Path()

    def model_post_init(self, context: dict[str, Path] | None) -> None:
        self._folder = (context or {}).get("folder", Path())

    @property
    def folder(self) -> Path:
        """The folder that the study's paths are relative to."""
        return self._folder

    def comparison(self, name: str) -> Comparison:
        for comparison in self.comparisons:
            if comparison.name == name:
                return comparison
        raise unknown("comparison", name, (comparison.name for comparison in self.comparisons))

    def is_bundled(self, comparison: Comparison) -> bool:
        """Whether it reads a report's own data, which then hold its lenders' sums too."""
        return self.datasets[comparison.dataset].adapter == "bundle"

    def datasets_of(self, comparison: Comparison) -> tuple[str, ...]:
        """Its own, and those that it borrows from."""
        lenders = () if self.is_bundled(comparison) else comparison.lenders
        return tuple(
            dict.fromkeys([comparison.dataset, *(e.dataset for e in lenders if e.dataset)])
        )

    @model_validator(mode="after")
    def _families_are_counted(self) -> Self:
        refuse_too_many(len(self.comparisons))
        families = [each.family for each in self.comparisons if each.family]
        members = Counter(family.name for family in families)
        for family in families:
            if family.size is not None and family.size < members[family.name]:
                raise ValueError(
                    f"The family {family.name!r} has {members[family.name]} members, more than "
                    f"its `size` of {family.size}. Leave `size` out."
                )
        return self

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for comparison in self.comparisons:
            if comparison.dataset not in self.datasets:
                raise unknown("dataset", comparison.dataset, self.datasets)
            for name in (e for e in self.datasets_of(comparison) if e not in self.datasets):
                raise unknown("dataset", name, self.datasets)
        uses = Counter(comparison.name.casefold() for comparison in self.comparisons)
        repeated = [each.name for each in self.comparisons if uses[each.name.casefold()] > 1]
        if repeated:
            raise ValueError(
                f"Comparisons need names that differ in more than case: {listing(repeated)}."
            )
        return self
