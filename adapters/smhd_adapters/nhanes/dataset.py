"""NHANES's files, joined by the participant's number, SEQN."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from smhd_adapters.phyloseq import Phyloseq
from smhd_adapters.reading import limits
from smhd_adapters.reading.parsing import sheet_in
from smhd_adapters.reading.profiles import Profiles
from smhd_adapters.reading.r import read_r
from smhd_adapters.reading.sheet import side_by_side
from smhd_core.cache import remember
from smhd_core.study.columns import Column
from smhd_core.table import Samples, Source

CITATION = (
    "National Center for Health Statistics. National Health and Nutrition Examination Survey "
    "2009–2012, with its oral microbiome and its public-use linked mortality files to 2019. The "
    "files are those of github.com/terry-b-cho/OralMicroNHANES (profiles), "
    "github.com/dayoonkwon/BioAge (examinations) and github.com/ehsanx/EpiMethods (deaths)."
)

_MEASURES = {
    "bmi": ("BMI", "kg/m²"),
    "sbp": ("systolic blood pressure", "mmHg"),
    "hba1c": ("HbA1c", "%"),
    "months": ("time from the examination", "months"),
    "RIDAGEYR": ("age", "years"),
    "Age": ("age", "years"),
    "INDFMPIR": ("ratio of family income to the poverty line", None),
    "Ratio_Family_Income_Poverty": ("ratio of family income to the poverty line", None),
    "DR1TKCAL_adj": ("energy intake on the first day", "kcal"),
    "DR2TKCAL_adj": ("energy intake on the second day", "kcal"),
}
# Coded answers, with the codes for "refused" and "don't know".
_CODED = {
    "RIDRETH1": ("race and Hispanic origin", ()),
    "RIAGENDR": ("sex", ()),
    "RIDEXPRG": ("pregnancy", ("3",)),
    "DMDCITZN": ("citizenship", ("7", "9")),
    "DMDEDUC2": ("education", ("7", "9")),
    "DMDEDUC3": ("education of youths", ("77", "99")),
    "DMDMARTL": ("marital status", ("77", "99")),
    "DMDYRSUS": ("time in the USA", ("77", "99")),
    "INDHHIN2": ("household income", ("77", "99")),
    "INDFMIN2": ("family income", ("77", "99")),
    "DMDHREDU": ("education of the head of household", ("7", "9")),
    "DMDHRMAR": ("marital status of the head of household", ("77", "99")),
    "DMDHSEDU": ("education of the head of household's spouse", ("7", "9")),
}
_LABELS = {
    "dead": "death",
    "cause": "cause of death",
    "Ethnicity": "race and Hispanic origin",
    "Gender": "sex",
    "EducationLevel": "education",
    "BornInUSA": "place of birth",
    "Marital_Status": "marital status",
    "Household_Size": "household size",
}
COLUMNS = {
    **{
        name: Column(type="number", label=a, unit=b, extremes="real")
        for name, (a, b) in _MEASURES.items()
    },
    **{name: Column(type="category", label=a, missing=b) for name, (a, b) in _CODED.items()},
    **{name: Column(label=label) for name, label in _LABELS.items()},
}
# Places in a line of the linked mortality files.
_DEATHS = {"SEQN": (0, 6), "dead": (15, 16), "cause": (16, 19), "months": (45, 48)}
_CAUSES = {1: "heart disease", 2: "cancer"}


def read(files: Sequence[Path], further: Sequence[Path]) -> tuple[Samples, Profiles]:
    """`files` are the profiles, the examinations and each cycle's deaths."""
    for path in further:
        limits.refuse_large_file(path)
    sources = tuple(map(Source.of, (*files, *further)))
    sheet, profiles = remember(_joined, files, sources[: len(files)])
    if further:
        more, notes = remember(_further, further, profiles.ids, sources)
        more = more.rename(columns=lambda name: f"{name} (added)" if name in sheet else name)
        sheet, profiles = sheet.join(more), profiles.noting(*notes)
    samples = Samples(
        sheet,
        sources=sources,
        description="NHANES 2009–2012",
        citation=CITATION,
        body_site="oral",
        columns=COLUMNS,
        weight="WTMEC4YR",
        stratum="SDMVSTRA",
        cluster="psu",
    )
    return samples, profiles


def _joined(files: Sequence[Path], _sources: object) -> tuple[pd.DataFrame, Profiles]:
    """The sources' checksums key the cache, here and below."""
    profiles = Phyloseq(abundance=files[0]).read_profiles(None)
    (table,) = read_r(files[1]).values()
    examined = table.frame()
    examined.index = examined["sampleID"].str.rpartition("_")[2]
    sheet = pd.DataFrame(profiles.sheet).join(examined[["bmi", "sbp", "hba1c"]])
    sheet = sheet.join(pd.concat(map(_deaths, files[2:])))
    sheet = sheet.assign(
        SEQN=sheet.index,
        # Each cycle's weights stand for the whole nation, so two cycles' are halved.
        WTMEC4YR=sheet["WTMEC2YR"] / 2,
        psu=10 * sheet["SDMVSTRA"] + sheet["SDMVPSU"],
    )
    return sheet, replace(profiles, sheet=None)


def _further(paths: Sequence[Path], ids: pd.Index, _sources: object) -> tuple[pd.DataFrame, list]:
    sheets = {path: sheet_in(path) for path in paths}
    return side_by_side(sheets, ids, "SEQN" if "SEQN" in sheets[paths[0]] else None)


def _deaths(path: Path) -> pd.DataFrame:
    """People who could not be followed up, such as minors, have no values."""
    places, names = list(_DEATHS.values()), list(_DEATHS)
    deaths = pd.read_fwf(path, colspecs=places, names=names, na_values=".", dtype=float)
    cause = deaths["cause"].map(_CAUSES).fillna("other").where(deaths["dead"] == 1, "alive")
    deaths["cause"] = cause.where(deaths["dead"].notna()).astype(object)
    return deaths.set_index(deaths.pop("SEQN").astype(int).astype(str))
