"""What a user waits for, from files to results, with an empty cache and every core."""

from shutil import rmtree

from benchmarks.studies import paper, simulated, species_csv, variants_biom
from benchmarks.timing import PYTHON, SMHD, Target, Wait, cost

FROM_PYTHON = """
import sys, smhd_core
smhd_core.analyse_study(smhd_core.load_study(sys.argv[1]))
"""
# The app asks one question at a time. Its worker analyses it, and draws every panel.
IN_THE_APP = """
import sys, yaml
from smhd_core.app.jobs import analyse_one
study = yaml.safe_load(open(sys.argv[1]))
analyse_one({"study": study, "name": study["comparisons"][0]["name"]}, lambda **found: None)
"""
FRONT_ENDS = {
    "Python": [*PYTHON, "-c", FROM_PYTHON],
    "`smhd analyze`": [*SMHD, "analyze"],
    "`smhd report`": [*SMHD, "report", "--output", "{output}"],
    "The app": [*PYTHON, "-c", IN_THE_APP],
}
VARIATIONS = {
    "`robustness: false`": {"robustness": False},
    "a binary outcome": {"event": {"at_least": 27}},
}


def measure(folder, shared):
    small = simulated(folder, "small", species_csv(folder, 100, 300))
    yield wait("100 samples × 300 species", small)
    yield wait("The paper's three comparisons (the app: one)", paper(folder, shared))
    variants = simulated(folder, "variants", variants_biom(folder, 20_000, 2000))
    bare = simulated(folder, "bare", variants_biom(folder, 20_000, 2000, lineages=False))
    species = species_csv(folder, 20_000, 2000)
    biobanks = {
        "BIOM": wait("20,000 × 200,000 variants, BIOM", variants, ["`smhd report`"]),
        "without lineages": wait("The same without lineages", bare, ["`smhd report`"]),
        "CSV": wait("20,000 × 2,000 species, CSV", simulated(folder, "species", species)),
    }
    yield from biobanks.values()
    for variation, settings in VARIATIONS.items():
        study = simulated(folder, "variation", species, **settings)
        yield wait(f"The CSV, {variation}", study, ["`smhd analyze`"])
    peaks = {case: each.costs["`smhd report`"].gigabytes for case, each in biobanks.items()}
    yield Target("Peak memory of a biobank's report", "", peaks, at_most=4, unit=" GB")


def wait(name, study, front_ends=FRONT_ENDS):
    scratch, costs = study.with_suffix(".scratch"), {}
    for front_end in front_ends:
        scratch.mkdir()
        command = [
            scratch / "report" if part == "{output}" else part for part in FRONT_ENDS[front_end]
        ]
        costs[front_end] = cost([*command, study], cache=scratch / "cache")
        rmtree(scratch)
    return Wait(name, costs)
