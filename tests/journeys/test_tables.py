"""Files as people save them: the clean result, or a message whose fix gives the clean result."""

import gzip

import numpy as np
import pandas as pd
import pytest

from tests.journeys.clinic import COUNTS, SHARES, SHEET, analyze, same, with_cells
from tests.journeys.formats import lineages, stacked, tsv, workbook


def numbered(ids, name="SampleID"):
    return COUNTS.set_axis(pd.Index(ids, name=name)), SHEET.set_axis(pd.Index(ids, name=name))


def write_csv(frame, seed):
    """As R's write.csv saves a data frame that is in an order of its own: with row numbers."""
    return frame.sample(frac=1, random_state=seed).reset_index().set_axis(range(1, 81)).to_csv()


def in_columns(files):
    return files[0].T, files[1]


TUBES = numbered([str(number) for number in range(1, 81)], "Tube")
NAMED = COUNTS.T.set_axis(lineages(";"))
DEPTH = COUNTS.sum(axis=1)
SPELLINGS = [[sex, f"{sex.lower()} ", sex.upper(), f"{sex}.", f"\u200b{sex}"] for sex in SHEET.Sex]
AS_MEANT = {
    "IDs like 007": numbered([f"{number:03}" for number in range(80)]),
    "IDs like 1e5": in_columns(numbered([f"{number + 1}e5" for number in range(80)])),
    "IDs from Qiita": numbered([f"10317.{100 * number:09}" for number in range(80)]),
    "numbered tubes beside row numbers": (write_csv(TUBES[0], 1), TUBES[1]),
    "percentages, in columns": (100 * SHARES.T, SHEET),
    "another order": (COUNTS.iloc[::-1, ::-1], SHEET.sample(frac=1, random_state=2).iloc[:, ::-1]),
    "odd names": (COUNTS.set_axis(["TM7-3", "[R] gnavus", "a|b", "$x$", *"efgh"], axis=1), SHEET),
    "a taxon never seen": (COUNTS.assign(Blautia=0), SHEET),
    "a total by any name": (COUNTS.assign(Gesamt=DEPTH).T, SHEET),
    "diversity beside the taxa": (COUNTS.assign(Shannon=np.linspace(1, 3, 80)), SHEET),
    "sample data beside the taxa": (pd.concat([SHEET[["Age", "BMI"]].T, COUNTS.T]), SHEET),
    "sample data in rows above the taxa": (pd.concat([SHEET.T, COUNTS.T]), None),
    "row numbers that R has named": (COUNTS.reset_index().rename_axis("X"), SHEET),
    "row numbers that pandas has named": (COUNTS.reset_index().rename_axis("Unnamed: 0"), SHEET),
    "two columns of one name": (COUNTS, SHEET.assign(a=1, b=2).set_axis([*SHEET, *"nn"], axis=1)),
    "an outcome with percent signs": (COUNTS, SHEET.assign(BMI=SHEET.BMI.map("{}%".format))),
    "OTUs that share a lineage": (pd.concat([NAMED // 2, NAMED - NAMED // 2]), SHEET),
    "QIIME 2's bar plot": (NAMED.T.join(SHEET).rename_axis("index"), None),
    "write.table": (COUNTS.T.to_csv(sep=" ", index_label=False, quoting=2), tsv(SHEET)),
    "German Excel": [frame.to_csv(sep=";", decimal=",") for frame in (SHARES.T, SHEET)],
    "a title, empty rows, a BOM and CRLF": [
        f"\ufeffGut study\n\n{frame.to_csv()},,\n\n".replace("\n", "\r\n")
        for frame in (COUNTS, SHEET)
    ],
    "UTF-16, and gzip": (gzip.compress(tsv(COUNTS).encode()), tsv(SHEET).encode("utf-16")),
    "merged cells above the header": (COUNTS, f"Sample,Study,Clinical,,\n{SHEET.to_csv()}"),
    "a wrapped heading": (COUNTS, SHEET.rename(columns={"BMI": "BMI\n"})),
    "one level in many spellings": (
        COUNTS,
        SHEET.assign(Sex=[forms[row % 5] for row, forms in enumerate(SPELLINGS)]),
    ),
    "a combined sheet with its taxa first": (COUNTS.join(SHEET), None),
    "dates and an empty column beside the taxa": (
        SHEET.assign(Seen="03.01.2021").join(SHARES).assign(Remarks=""),
        None,
    ),
}


@pytest.mark.parametrize("form", AS_MEANT)
def test_read_as_meant(form, tmp_path, like):
    holds_shares = form.startswith(("percentages", "German Excel", "dates and"))
    assert same(analyze(tmp_path, *AS_MEANT[form]), like(holds_shares))


# The files, what the message must say, and the dataset's settings that follow its advice.
MENDED_BY_A_SETTING = {
    "row numbers that fit the IDs": (
        (write_csv(TUBES[0], 1), write_csv(TUBES[1], 2)),
        "both fit the table's sample IDs, but disagree. Name the one that holds the IDs with `id_c",
        {"id_column": "Tube"},
    ),
    "file names as IDs": (
        (COUNTS.T.add_suffix(".fastq.gz"), SHEET),
        "set `id_suffix: .fastq.gz`",
        {"id_suffix": ".fastq.gz"},
    ),
    "empty for zero": (
        (COUNTS.replace(0, ""), SHEET),
        "set `empty_as_zero: true`",
        {"empty_as_zero": "true"},
    ),
    "thousands": ((COUNTS.map("{:,}".format), SHEET), '`decimal: "."`', {"decimal": '"."'}),
    "Western Windows": (
        (COUNTS, SHEET.assign(Town="Zürich").to_csv().encode("cp1252")),
        "`encoding: cp1252`",
        {"encoding": "cp1252"},
    ),
    "one workbook": (
        (workbook(Taxa=COUNTS, People=SHEET), None),
        "`worksheet` for the abundances and `metadata_worksheet` for the sample sheet",
        {"worksheet": "Taxa", "metadata_worksheet": "People"},
    ),
    "codes for taxa": (
        (SHEET.join(COUNTS.set_axis([*"ABCDEFGH"], axis=1)), None),
        "Name the first with `first_taxon`",
        {"first_taxon": "A"},
    ),
}


@pytest.mark.parametrize("form", MENDED_BY_A_SETTING)
def test_the_advice_works(form, tmp_path, clean):
    files, advice, settings = MENDED_BY_A_SETTING[form]
    assert advice in analyze(tmp_path, *files).refusal
    assert same(analyze(tmp_path, *files, dataset=settings), clean)


REFUSED = {
    "R has rewritten the IDs": (COUNTS.rename(index=lambda id: id.replace("-", ".")), SHEET),
    "differ in punctuation": (COUNTS.rename(index={"GX-009": "gx_009"}), SHEET),
    "The sample sheet has 'GX-001'": (COUNTS.T.add_prefix("11520."), SHEET),
    "recur in the sample sheet: 'GX-001'": (COUNTS, pd.concat([SHEET, SHEET[:1]])),
    "Name the sample sheet as `metadata`": (COUNTS, None),
    "has a column for each sample. Transpose it": (COUNTS, SHEET.T),
    "the row 'Site' holds text, such as 'Rural'": (pd.concat([COUNTS.T, SHEET.T]), None),
    "log- or CLR-transformed": (np.log(SHARES + 1e-4), SHEET),
    "are log(count + 1)": (np.log1p(COUNTS).round(4), SHEET),
    "are log2(count + 1)": (np.log2(COUNTS + 1), SHEET),
    "are log10(count + 1)": (np.log10(COUNTS + 1).round(4).T, SHEET),
    "only presence and absence": (COUNTS.clip(upper=1), SHEET),
    "shares of each feature's total": (COUNTS / COUNTS.sum(), SHEET),
    "Each feature must occur once": (pd.concat([stacked(COUNTS), stacked(COUNTS)[5:]]), SHEET),
    "it is the sample sheet: give it as `metadata`": (SHEET, COUNTS),
    "the Hellinger transform": (np.sqrt(SHARES).round(4), SHEET),
    "of column 'Akkermansia muciniphila' holds 'n.d.'": (
        COUNTS.replace({"Akkermansia muciniphila": {0: "n.d."}}),
        SHEET,
    ),
    "has '25,3' for sample 'GX-001'": (COUNTS, with_cells("Age", "25,3")),
    "has '>90' for sample 'GX-001'": (COUNTS, with_cells("Age", ">90")),
    "has both 'F' and 'Female'": (COUNTS, with_cells("Sex", "F", "M")),
    "nothing separates its text into columns": (gzip.compress(b"ACGT\n" * 10**5), SHEET),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refused_with_the_cause(cause, tmp_path):
    assert cause in analyze(tmp_path, *REFUSED[cause]).refusal


@pytest.mark.parametrize(
    ("reference", "other"), [("NA", "EU"), ("None", "Some"), ("NO", "SE"), ("0", "1")]
)
def test_groups_are_labels(reference, other, tmp_path, clean):
    sheet = SHEET.replace({"Rural": reference, "Urban": other})
    assert same(analyze(tmp_path, sheet=sheet, reference=reference), clean)


def test_an_accent_is_one_letter_however_it_is_stored(tmp_path, clean):
    sheet = with_cells("Site", "Co\u0302te").replace({"Rural": "Côte"})
    assert same(analyze(tmp_path, sheet=sheet, reference="Côte", comparison="Urban"), clean)


def test_short_lineages_that_sum_to_one_are_bins(tmp_path):
    names = lineages()
    names[1] = names[0].partition("; s__")[0]
    taxa = analyze(tmp_path, SHARES.set_axis(names, axis=1).T).result["taxa"]
    assert sum(taxon["kind"] == "taxon" for taxon in taxa) == 8
    assert "unclassified Bacteroides" in [taxon["taxon"] for taxon in taxa]


def test_what_is_left_out_is_counted_in_the_results(tmp_path, clean):
    table = COUNTS.assign(Total=DEPTH, **{"Blautia x": 7, "Homo sapiens": 3 * (DEPTH + 7)})
    run = analyze(tmp_path, table.T, taxa="{exclude: [Blautia x]}")
    assert same(run, clean)
    left_out = {each["reason"]: each["share"] for each in run.result["left_out"]}
    assert list(left_out) == ["totals", "host, animal or plant reads", "excluded in the study file"]
    assert left_out["host, animal or plant reads"] == 0.75
    assert any("Homo sapiens" in note for note in run.result["notes"])


def test_rounding_a_stack_makes_no_taxa(tmp_path):
    table = stacked(100 * SHARES).round(2)
    species = analyze(tmp_path, table[table.index.str.contains("s__")]).result
    assert same(analyze(tmp_path, table), species)


def test_whoever_lacks_something_is_left_out_and_counted(tmp_path):
    expected = analyze(tmp_path, COUNTS[10:-1], SHEET[10:-1]).result
    no_answers = ("Unknown", "Unspecified", "no_data", "Not provided", "Missing: Not provided")
    table = COUNTS.drop(COUNTS.index[6:9])
    table.loc["GX-010"] = 0
    sheet = with_cells("Age", *no_answers, "not applicable")[:-1]
    run = analyze(tmp_path, table, sheet, missing="drop")
    assert same(run, expected)
    assert "sample sheet only: 3, such as 'GX-007'" in run.err
    assert "abundance table only: 1, such as 'GX-080'" in run.err
    assert [step["total"] for step in run.result["flow"]][-3:] == [76, 70, 69]


@pytest.mark.parametrize(("column", "code"), [("BMI", 999), ("BMI", 99.9), ("Age", -9)])
def test_a_code_for_no_answer_is_not_taken_as_measured(column, code, tmp_path):
    sheet = with_cells(column, code, code)
    advice = analyze(tmp_path, sheet=sheet).refusal.split("`")[1]
    expected = analyze(tmp_path, sheet=SHEET[2:]).result
    assert same(analyze(tmp_path, sheet=sheet, dataset=dict([advice.split(": ", 1)])), expected)


def test_a_real_ninety_nine_stays(tmp_path):
    assert sum(analyze(tmp_path, sheet=with_cells("Age", 99)).result["n"].values()) == 80


@pytest.mark.parametrize("column", ["Participant ID", "Study ID", "USUBJID"])
def test_a_person_counts_once(column, tmp_path):
    visit = np.arange(80) // 40
    sheet = SHEET.assign(**{column: [f"P{row % 40}" for row in range(80)]}, Visit=visit)
    assert f"Set `subject: {column}`" in analyze(tmp_path, sheet=sheet).refusal
    first_visits = analyze(tmp_path, sheet=SHEET[:40]).result
    declared = {"subject": column, "time": "Visit"}
    assert same(analyze(tmp_path, sheet=sheet, dataset=declared), first_visits)


def test_a_study_id_may_name_studies(tmp_path, clean):
    assert same(analyze(tmp_path, sheet=SHEET.assign(study_id=np.arange(80) // 16)), clean)
