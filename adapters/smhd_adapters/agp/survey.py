"""The survey map, under one spelling of its columns and answers in every release."""

import re
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pandas as pd

from smhd_adapters.agp.runs import MOST_ARCHIVE_BYTES
from smhd_adapters.agp.scales import as_quantities
from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import TextTable, parse_cells, read_cells
from smhd_adapters.reading.sheet import read_sheet
from smhd_core.columns.cells import is_among, is_missing
from smhd_core.errors import InputError, listing

SUBJECT = "host_subject_id"
TIME = "collection_day"

_RENAMED = {
    "#sampleid": "sample_name",
    "host_age": "age_years",
    "host_body_mass_index": "bmi",
    "host_height": "height_cm",
    "host_weight": "weight_kg",
}
# The survey of 2023 asks some questions anew, as `<name>_v2`. Its answers, in the earlier words:
_REVISED = {
    "race": {
        "White": "Caucasian",
        "Asian": "Asian or Pacific Islander",
        "Native Hawaiian or Other Pacific Islander": "Asian or Pacific Islander",
        "Black or African American": "African American",
        "Hispanic or Latino": "Hispanic",
        "Native American or Alaska Native": "Other",
        "Multiracial": "Other",
    },
    "sex": {"Female": "female", "Male": "male", "Other": "other"},
}
_NO_ANSWER = ("Not sure", "LabControl test")  # beyond the spellings that any sheet has
_YES_OR_NO = {"true": "Yes", "yes": "Yes", "false": "No", "no": "No"}
_STOOL_TYPE = re.compile(r" - Type \d.*")  # added to an answer when the survey was revised
_SITES = ("body_site", "sample_type", "body_product", "simple_body_site")
_STOOL = ("UBERON:feces", "feces", "stool", "fecal")
_DATES = ("collection_timestamp", "collection_date")


def read_survey(path: Path, encoding: str) -> pd.DataFrame:
    if not limits.head(path).startswith(limits.ZIP) or path.suffix == ".xlsx":
        return _standard(read_cells(path, encoding)).drop_duplicates()
    with limits.open_archive(path, most_bytes=MOST_ARCHIVE_BYTES) as archive:
        # Some of Qiita's zips have a map beside each table, and so list a sample several times.
        members = [info for info in archive.infolist() if _is_a_map(archive, info)]
        size = sum(info.file_size for info in members)
        limits.refuse_above(limits.MOST_BYTES, size, "bytes of survey maps", path.name)
        members.sort(key=lambda info: info.filename)
        maps = [parse_cells(archive.read(info), info.filename, encoding) for info in members]
    if not maps:
        raise InputError(f"{path.name} holds no survey map: no text file has {SUBJECT!r}.")
    sheets = [_standard(cells) for cells in maps]
    sheet = pd.concat(sheets, ignore_index=True)
    return sheet.drop_duplicates(sheet.columns[0] if len(sheets) > 1 else None)


def _is_a_map(archive: ZipFile, info: ZipInfo) -> bool:
    if not info.filename.endswith((".txt", ".tsv", ".csv")):
        return False
    with archive.open(info) as member:
        return SUBJECT.encode() in member.read(2**16).lower()


def _standard(cells: TextTable) -> pd.DataFrame:
    sheet, name = read_sheet(cells), cells.name
    lower = sheet.columns.str.lower()
    sheet.columns = lower.where(~lower.duplicated(keep=False), sheet.columns)
    sheet = sheet.rename(columns={new: old for new, old in _RENAMED.items() if old not in sheet})
    if SUBJECT not in sheet or not sheet.columns.isin(_SITES).any():
        raise InputError(
            f"{name} is not an American Gut survey map: it needs {SUBJECT!r} and one of "
            f"{listing(_SITES)}. For another sample sheet, use `adapter: biom`."
        )
    return sheet


def cleaned(sheet: pd.DataFrame) -> pd.DataFrame:
    """Without non-answers, and with each question's two versions under its first name."""
    answers = {name: _answers(cells) for name, cells in sheet.items()}
    for name in [name for name in answers if name.endswith("_v2")]:
        first = "sex" if name == "gender_v2" else name.removesuffix("_v2")
        words = {new.casefold(): old for new, old in _REVISED.get(first, {}).items()}
        revised = answers[name].astype(object)
        revised = revised.map(str).str.casefold().map(words).astype(object).fillna(revised)
        answers[first] = answers.get(first, revised).astype(object).fillna(revised)
    return pd.DataFrame(answers, dtype=object)


def is_stool(sheet: pd.DataFrame) -> pd.Series:
    """By the first of the columns on body sites that has an answer."""
    sites = sheet[[column for column in _SITES if column in sheet]]
    return is_among(sites.bfill(axis="columns").iloc[:, 0], _STOOL)


def derived(sheet: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns that the criteria, screening and the choice of a person's sample need."""
    columns = as_quantities(sheet)
    if {"bmi", "weight_kg", "height_cm"} <= set(sheet.columns):
        bmi, weight, height = (
            pd.to_numeric(sheet[column], errors="coerce").astype(float)
            for column in ("bmi", "weight_kg", "height_cm")
        )
        calculated = weight.where(weight > 0) / (height.where(height > 0) / 100) ** 2
        columns["bmi_discrepancy"] = (bmi - calculated).abs() / calculated
    for column in reversed([column for column in _DATES if column in sheet]):
        moments = pd.to_datetime(sheet[column], format="mixed", errors="coerce", utc=True)
        days = (moments - moments.min()) / pd.Timedelta(days=1)
        if days.count():
            columns[TIME] = days
    return columns


def _answers(cells: pd.Series) -> pd.Series:
    spellings = pd.Series(cells.dropna().unique(), dtype=object)
    answers = spellings[~is_missing(spellings) & ~is_among(spellings, _NO_ANSWER)].tolist()
    meanings = {answer: _STOOL_TYPE.sub("", answer) for answer in answers}
    folded = {answer.lower() for answer in answers}
    if folded & {"true", "false"} and folded & {"yes", "no"}:
        meanings = {typed: _YES_OR_NO.get(text.lower(), text) for typed, text in meanings.items()}
    return cells.map(meanings)
