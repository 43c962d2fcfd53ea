import pytest

from tests.cohort.sheets import Source, people


@pytest.mark.parametrize(("lost", "is_of_all"), [(1, False), (4, False), (5, True)])
def test_the_crude_gap_gives_away_no_outcome_of_a_few_who_were_left_out(lost, is_of_all):
    sheet = people()
    sheet["town"] = ["remote"] * lost + ["city"] * (200 - lost)
    sheet["site"] = ["B"] * lost + ["A", "B"] * 97 + ["A"] * (6 - lost)
    sheet = sheet[: lost + 194]
    cohort = Source(sheet).build(match={"exact": "town"})  # which leaves the remote unmatched
    assert len(cohort.eligible.group) - len(cohort.analysed.group) == lost
    shown = sheet if is_of_all else sheet.iloc[lost:]
    means = shown["bmi"].astype(float).groupby(shown["site"]).mean()
    assert cohort.to_dict()["crude_gap"] == pytest.approx(means["B"] - means["A"])
