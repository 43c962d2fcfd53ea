import pandas as pd
import pytest

from smhd_core import analyse, analyse_study, pool_analyses
from smhd_core.datasets.registry import open_dataset
from smhd_core.entries.members import members_of
from smhd_core.overview.consensus import findings
from smhd_core.overview.finding import study_cautions
from smhd_core.overview.gallery import study_plots
from smhd_core.sections.cohort.prose import design
from smhd_core.sections.decomposition.prose import headline
from tests.examples import local_example

pytestmark = pytest.mark.slow


@pytest.fixture
def example(shared, tmp_path):
    return lambda name: local_example(name, shared, tmp_path, robustness=False, splits=2)


def test_overweight(example):
    found = analyse_study(example("overweight"), jobs=1)
    assert list(found) == ["Everyone", "Sexes-female", "Sexes-male"]
    assert found["Everyone"].cohort.matching.pairs == 328
    assert all(each.corrected.odm.lower > 0 for each in found.values())


@pytest.mark.parametrize(("name", "size"), [("countries", 12), ("pairs", 78)])
def test_thirteen_countries_have_sixty_healthy_adults(example, name, size):
    study = example(name)
    adapter = open_dataset(study, "cmd")
    members, _ = members_of(study.comparisons[0], adapter, adapter.samples())
    assert len(members) == size
    smallest = next(each for each in members if each.comparison == "FRA")
    one = study.model_copy(update={"comparisons": (smallest,)})
    assert analyse(one, smallest.name, jobs=1).decomposition.n_comparison == 60


def test_repeated_samples(example):
    found = analyse_study(example("repeated"), jobs=1)
    assert "685 samples of 58 people from the CD group" in design(found["Same visit"])
    assert "earlier antibiotics" in found["Next visit"].cohort.adjusted_for
    assert "people who started alike" in design(found["Next visit"])


def test_replication(example):
    found = analyse_study(example("replication"), jobs=1)
    (pool,) = pool_analyses(found.values()).values()
    discovery, replication = (
        {part.taxon for part in each.corrected.taxa if part.kind != "other"}
        for each in pool.members
    )
    assert len(pool.taxa) == len(discovery & replication) > 100
    assert all(each.corrected.odm.lower > 0 for each in pool.members)


def test_pathways_are_a_second_view_and_never_meet_taxa(example):
    both = list(analyse_study(example("pathways"), jobs=1).values())
    assert [each.cohort.table.kind for each in both] == ["taxa", "pathways"]
    assert not any(label.italic for label in (f.label for f in findings(both[1:])))
    assert all(len(finding.parts) == 1 for finding in findings(both))
    assert not {"overlap", "directions", "joint-forest"} & set(study_plots(both))
    assert "neither replicates the other" in " ".join(study_cautions(both))


def test_migration(shared, tmp_path):
    karen, years = analyse_study(local_example("migration", shared, tmp_path), jobs=1).values()
    result = karen.to_dict()
    assert len(result["upstream"]["diet"]) == 46 and result["odm"]["lower"] > 0
    total = sum(path["estimate"] for path in result["paths"].values())
    assert total == pytest.approx(result["odm"]["estimate"])
    assert years.to_dict()["n"] == {"reference": 94, "middle": 94, "comparison": 93}
    assert years.robustness.choices[-1].label == "complete cases only"
    assert "for each increase of 10" in headline(years)


def test_nhanes_reports_the_surveys_own_crude_gap(example, shared):
    study, reference = example("nhanes"), pd.read_csv(shared / "reference/nhanes.csv").iloc[0]
    found = analyse(study, "ethnicity-bmi", jobs=1)
    assert (found.crude.estimate, found.crude.se) == pytest.approx(
        reference[["estimate", "se"]].tolist(), rel=2e-6
    )
    assert len(found.cohort.unselected.group) == reference["n"] > len(found.cohort.analysed.group)
