from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smhd_core.content import numbers, wording
from smhd_core.mediation.result import Estimate
from tests.figures.studies import binary, demo, in_terms

LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",")


def read(text):
    return float(text.translate(LOWERED).replace("×10", "e"))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (100, "100"),
        (-2.5, "−2.5"),
        (23.456, "23.5"),
        (123456.7, "123,457"),
        (0.00012345, "0.000123"),
        (0.9996, "1"),
        (2e-9, "2×10⁻⁹"),
        (-1.5e10, "−1.5×10¹⁰"),
        (float("inf"), "∞"),
    ],
)
def test_numbers(value, text):
    assert numbers.number(value) == text


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((0.4512, -0.6871, 1.5895), "0.45 (−0.69 to 1.59)"),
        ((4512.3, -6871.0, 15895.0), "4,512 (−6,871 to 15,895)"),
        ((1.0, 0.003, 1.997), "1.00 (0.003 to 2.00)"),
        ((-0.001, -1.0, 1.0), "0.00 (−1.00 to 1.00)"),
        ((4.5e-9, -6.9e-9, 1.59e-8), "4.5×10⁻⁹ (−6.9×10⁻⁹ to 1.59×10⁻⁸)"),
        ((0, 0, 0), "0 (0 to 0)"),
    ],
)
def test_intervals(values, text):
    value, lower, upper = values
    assert numbers.interval(Estimate(value, 1, lower, upper)) == text


@given(st.floats(-50, 50), st.floats(0.01, 10), st.integers(-12, 12))
def test_an_interval_reads_back_closely_and_on_its_side_of_zero(centre, half, power):
    values = [x * 10.0**power for x in (centre, centre - half, centre + half)]
    written = list(map(read, numbers.bounds(Estimate(values[0], 1, *values[1:]))))
    assert written == pytest.approx(values, abs=0.03 * half * 10.0**power)
    assert (written[1] > 0, written[2] < 0) == (values[1] > 0, values[2] < 0)


@pytest.mark.parametrize(
    ("p", "text"),
    [(0.3141, "p = 0.31"), (0.0499, "p = 0.0499"), (0.0503, "p = 0.0503"), (0.0009, "p < 0.001")],
)
def test_p_values(p, text):
    assert numbers.p_value(p) == text


def test_few_people_are_never_counted():
    assert [numbers.count(n) for n in (0, 1, 4, 5, 1204)] == ["0", "<5", "<5", "5", "1,204"]
    shown = [numbers.proportion(n, 200) for n in (0, 4, 5, 196, 200)]
    assert shown == ["0%", "<5 people", "2.5%", "all but <5", "100%"]


@pytest.mark.parametrize(
    ("name", "rank", "text", "italic"),
    [
        ("Escherichia_coli", "species", "Escherichia coli", True),
        ("s__Escherichia_coli", None, "Escherichia coli", True),
        ("[Ruminococcus] gnavus", "species", "[Ruminococcus] gnavus", True),
        ("Escherichia-Shigella", "genus", "Escherichia-Shigella", True),
        ("Blautia_A_wexlerae", "species", "Blautia A wexlerae", True),
        ("Lachnospiraceae_unclassified", "genus", "Lachnospiraceae unclassified", False),
        ("Unclassified Blautia", "species", "Unclassified Blautia", False),
        ("Firmicutes_bacterium_CAG_83", "species", "Firmicutes bacterium CAG 83", False),
        ("Blautia (Lachnospiraceae)", "genus", "Blautia (Lachnospiraceae)", True),
        ("Firmicutes", "phylum", "Firmicutes", False),
        ("Firmicutes", None, "Firmicutes", False),
        ("TM7-3", "genus", "TM7-3", False),
        ("_", "genus", "_", False),
    ],
)
def test_only_named_species_and_genera_are_italic(name, rank, text, italic):
    taxa = SimpleNamespace(rank=rank, taxonomy=pd.DataFrame({rank: [name]}, [name]))
    cohort = SimpleNamespace(taxa=taxa, table=SimpleNamespace(kind="taxa"))
    assert wording.taxon_label(name, cohort) == wording.Label(text, italic)


def test_pathways_are_written_as_they_are():
    cohort = replace(demo().cohort, table=replace(demo().cohort.table, kind="pathways"))
    assert wording.taxon_label("Urea_cycle", cohort) == wording.Label("Urea_cycle")


def test_a_gap_has_its_unit_and_a_risk_is_in_points():
    def gap(analysis):
        return numbers.gap(Estimate(0.1, 0.025, 0.05, 0.15), analysis.cohort.outcome)

    assert gap(demo()) == "0.100 kg/m² (95% CI 0.050 to 0.150)"
    assert gap(in_terms(demo(), unit="SD")).startswith("0.100 SD ")
    assert gap(binary(demo())) == "10.0 percentage points (95% CI 5.0 to 15.0)"
