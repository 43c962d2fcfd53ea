"""Whether a table's samples are its rows or its columns."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_adapters.reading.columns import describes_features, is_annotation, is_taxon
from smhd_adapters.reading.settings import Axis
from smhd_core.microbes import is_level


def by_sample_ids(listed: pd.Index, rows: Sequence[str], columns: Sequence[str]) -> Axis | None:
    """The axis whose names agree best with the sample sheet's IDs."""
    ids = set(listed)
    down, across = (len(ids.intersection(axis)) / len(ids.union(axis)) for axis in (rows, columns))
    return _larger(down, across, by=2)


def by_evidence(
    rows: Sequence[str], columns: Sequence[str], labels: Sequence[str], values: sparse.csr_array
) -> tuple[Axis, str] | None:
    """The samples' axis and the reason for it. `labels` heads the columns that are not numbers."""
    names_samples = any(re.match(r"#?sample", label, re.I) for label in labels)
    names_features = any(map(describes_features, labels))
    has_sample_data = any(not is_annotation(label) for label in labels[1:])
    clues = {
        "the features' names": _larger(_share(columns, is_taxon), _share(rows, is_taxon), by=2),
        "the header": _larger(names_samples, names_features and not names_samples),
        "the sample data beside them": _larger(has_sample_data, False),
        "the totals": _larger(is_level(values.sum(axis=1)), is_level(values.sum(axis=0))),
        "the form of the names": _larger(_share(columns, _is_word), _share(rows, _is_word), by=2),
    }
    return next(((axis, clue) for clue, axis in clues.items() if axis), None)


def _larger(rows: float, columns: float, by: float = 1) -> Axis | None:
    return "rows" if rows > by * columns else "columns" if columns > by * rows else None


def _share(names: Sequence[str], test: Callable[[str], bool]) -> float:
    share = float(np.mean([test(name) for name in names[:1000]] or [False]))
    return share if share > 0.25 else 0


def _is_word(name: str) -> bool:
    """Taxa are Latin words, while samples are mostly numbered."""
    return bool(re.fullmatch(r"\[?[A-Z][a-z]{3,}\D*", name))
