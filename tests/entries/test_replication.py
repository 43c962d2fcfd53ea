import pytest

from smhd_core import InputError, analyse, analyse_study
from smhd_core.overview.pools import replications
from tests.entries.clinics import cohort, files, study

FIRST = {"name": "first", "comparison": "Highland", "taxa": {"top": 6}}
SECOND = {"name": "second", "dataset": "other", "comparison": "Highland"}


def modelled(analysis):
    return set(analysis.cohort.taxa.shares.columns)


def test_taxa_are_taken_across_spellings_and_the_rest_are_listed(clinic, tmp_path):
    renamed, lost, *same = analyse(study(clinic, FIRST), "first", jobs=1).cohort.taxa.shares
    sheet, counts = cohort(seed=4)
    spelled = {name: name.replace("_", " ").upper() for name in same}
    counts = counts.rename(columns={**spelled, renamed: "Nova prima", lost: "Nova secunda"})
    taxa = {"from": "first", "synonyms": {renamed: "nova_prima"}}
    both = study(clinic | files(tmp_path, "other", sheet, counts), SECOND | {"taxa": taxa}, FIRST)
    found = analyse_study(both, jobs=1)
    assert modelled(found["second"]) == {*spelled.values(), "Nova prima"}
    result = found["second"].to_dict()
    assert f"By a synonym: {renamed} as Nova prima. Not matched: {lost!r}." in str(
        result["notes"]
    ).replace("\\", "")
    assert any("1 had no sure match" in caution for caution in result["cautions"])
    assert analyse(both, "second", jobs=1).to_dict() == result
    assert "tested 5 of those 6" in replications(list(found.values()))[0]
    assert "no replication" not in replications(list(found.values()))[0]


def test_taxa_pass_down_a_chain_and_shared_subjects_replicate_nothing(clinic):
    chain = [
        {"name": name, "comparison": "Valley", "taxa": {"from": lender}}
        for name, lender in (("third", "second"), ("second", "first"))
    ]
    found = analyse_study(study(clinic, *chain, FIRST), jobs=1)
    assert modelled(found["third"]) == modelled(found["first"])
    assert all("no replication" in line for line in replications(list(found.values())))


def test_serial_numbers_do_not_match_those_of_another_table(tmp_path):
    datasets = {}
    for name, seed in (("clinic", 3), ("other", 4)):
        sheet, counts = cohort(seed)
        numbered = counts.set_axis([f"OTU{n}" for n in range(20)], axis="columns")
        datasets |= files(tmp_path, name, sheet, numbered)
    with pytest.raises(InputError, match="none matched here"):
        analyse_study(study(datasets, FIRST, SECOND | {"taxa": {"from": "first"}}), jobs=1)


@pytest.mark.parametrize(
    ("lenders", "message"),
    [("ba", r"in a circle \(a → b → a\)"), ("ab", r"\(a → a\)"), ("zz", "no comparison 'z'")],
)
def test_a_lender_must_have_taxa_of_its_own(clinic, lenders, message):
    entries = [
        {"name": name, "comparison": "Valley", "taxa": {"from": lender}}
        for name, lender in zip("ab", lenders, strict=True)
    ]
    with pytest.raises(InputError, match=message):
        analyse_study(study(clinic, *entries))


def test_the_rank_comes_with_the_taxa():
    datasets = {"clinic": {"adapter": "simulated", "subjects": 150, "species": 40}}
    first, second = FIRST | {"taxa": {"rank": "genus", "top": 3}}, SECOND | {"dataset": "clinic"}
    found = analyse(study(datasets, first, second | {"taxa": {"from": "first"}}), "second", jobs=1)
    assert (found.cohort.taxa.rank, len(modelled(found))) == ("genus", 3)
    with pytest.raises(InputError, match="different ranks are never matched"):
        analyse_study(study(datasets, first, second | {"taxa": {"from": "first", "rank": "order"}}))


def test_a_whole_microbiome_is_replicated_whole_and_the_papers_model_keeps_its_taxa():
    datasets = {
        name: {"adapter": "simulated", "subjects": 300, "species": 40, "seed": seed}
        for name, seed in (("clinic", 1), ("other", 2))
    }
    second = SECOND | {"taxa": {"from": "first"}}
    paper = second | {"name": "paper", "estimator": "whole"}
    alone = SECOND | {"name": "alone", "taxa": {}}
    found = analyse_study(study(datasets, FIRST | {"taxa": {}}, second, paper, alone), jobs=1)
    assert found["second"].decomposition.calibrated == found["alone"].decomposition.calibrated
    assert modelled(found["paper"]) == set(found["first"].cohort.taxa.shares.columns[:25])
