"""The lent file: JSON, of which every later release must read format 1."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, StringConstraints, ValidationError, model_validator

from smhd_core.errors import InputError
from smhd_core.lending.offers import Offer
from smhd_core.lending.terms import LentRecord, Terms
from smhd_core.mediation.borrowing.estimation import Loan
from smhd_core.mediation.borrowing.summary import Summary
from smhd_core.source import Source

FORMAT = 1
MOST_BYTES = 2**30
_KEY = "smhd_loan"
_ROUNDING = 1e-6

Name = Annotated[str, StringConstraints(max_length=500)]


class LentCohort(LentRecord):
    name: Name
    people: int = Field(gt=0)
    batches: int = Field(gt=0)
    df: float = Field(gt=0)
    limit: float = Field(gt=0, lt=1)
    columns: list[tuple[str, str]] = Field(min_length=1)
    gram: list[float]  # its upper triangle, by rows
    cross: list[float]
    squares: float = Field(gt=0)

    @classmethod
    def of(cls, summary: Summary) -> Self:
        arrays = {
            "columns": summary.columns.to_list(),
            "gram": summary.gram[np.triu_indices(len(summary.gram))].tolist(),
            "cross": summary.cross.tolist(),
        }
        return cls(**(vars(summary) | arrays))

    def summary(self) -> Summary:
        gram = np.zeros((len(self.columns), len(self.columns)))
        gram[np.triu_indices(len(gram))] = self.gram
        arrays = {
            "columns": pd.MultiIndex.from_tuples(self.columns),
            "gram": gram + np.triu(gram, 1).T,
            "cross": np.array(self.cross),
        }
        return Summary(**(dict(self) | arrays))

    @model_validator(mode="after")
    def _are_sums_of_products(self) -> Self:
        width = len(self.columns)
        if not len(set(self.columns)) == len(self.cross) == width or len(self.gram) != (
            width * (width + 1) // 2
        ):
            raise ValueError("its sums do not fit its columns")
        found = self.summary()
        whole = np.block([[found.gram, found.cross[:, None]], [found.cross, found.squares]])
        sizes = np.sqrt(np.abs(whole.diagonal()) + _ROUNDING)
        if np.linalg.eigvalsh(whole / np.outer(sizes, sizes))[0] < -_ROUNDING:
            raise ValueError("no data could give its sums")
        return self


class LentSource(LentRecord):
    name: Name
    description: str
    citation: str
    terms: Terms
    too_small: int = Field(ge=0)
    sketch: list[Annotated[int, Field(ge=-(2**31), le=2**31)]] = Field(min_length=1)
    cohorts: list[LentCohort]
    is_own: bool = False  # these two are for a report's bundle
    file: Source | None = None


class LentFile(LentRecord):
    smhd_loan: int = FORMAT
    sources: list[LentSource] = Field(min_length=1)


def as_text(offers: Sequence[Offer]) -> str:
    sources = [
        LentSource(
            name=each.name,
            description=each.description,
            citation=each.citation,
            terms=each.terms,
            too_small=each.loan.too_small,
            sketch=each.sketch.tolist(),
            cohorts=list(map(LentCohort.of, each.loan.summaries)),
            is_own=each.loan.source is None,
            file=each.file,
        )
        for each in offers
    ]
    return LentFile(sources=sources).model_dump_json() + "\n"


def read_offers(path: Path) -> list[Offer]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is over 1 GiB, the limit for a lent file.")
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the lent file {path}: {error.strerror}.") from error
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        stored = None
    version = stored.get(_KEY) if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path.name} is not a whole file from `smhd lend`.")
    if version != FORMAT:
        raise InputError(
            f"{path.name} has format {version}, and this smhd reads format {FORMAT}.",
            "Install a newer smhd.",
        )
    try:
        sources = LentFile.model_validate(stored).sources
    except ValidationError as error:
        first = error.errors()[0]
        place = " > ".join(map(str, first["loc"]))
        raise InputError(f"{path.name} is damaged at {place!r}: {first['msg']}.") from error
    return list(map(_offer, sources))


def _offer(source: LentSource) -> Offer:
    summaries = tuple(each.summary() for each in source.cohorts)
    loan = Loan(None if source.is_own else source.name, summaries, source.too_small)
    described = source.name, source.description, source.citation, source.terms
    return Offer(*described, loan, np.array(source.sketch), source.file)
