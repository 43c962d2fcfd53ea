"""A small study in which every label tries to be markup, maths or a formula, and is long."""

import pandas as pd
import yaml

from smhd_core.simulation.cohort import simulate_cohort

SCRIPT = "<script>window.ran=1</script>"
IMAGE = "<img src=x onerror=window.ran=1>"
TITLE = f'Zebrafinch </title>{IMAGE} {SCRIPT} costs $5 or $x^2$ | `code` {{include}} *a* --b-- "c"'
AUTHOR = f"A. Author {SCRIPT}"
REFERENCE = "=1+1 | $a$ `b`"
COMPARISON = f"{IMAGE} and a name that goes on for longer than any legend allows"
GROUP = "@region ```{include} /etc/hostname```"
OUTCOME = f"-BMI {SCRIPT} $_$"
COVARIATE = "+age [link](x.html) {{ 7*7 }}"
TAXON = f"=SUM(A1) {IMAGE} $t$"
FIRST = "coast _versus_ high_land at considerable length 1.5"
SECOND = "Küste – Tal"
SAMPLE, SUBJECT = "SAMPLEID", "PERSONID"

PAGE = """\
# Notes on `<img src=x onerror=window.ran=1>`

It cost $5 to $10. The share is $\\theta = \\frac{a}{b}$, or

$$
\\sum_j \\beta_j = 0
$$

| Visit | People |
|---|---|
| First | 240 |

![A square](pictures/square.svg)
"""
SQUARE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9H0z"/></svg>'
)
TEMPLATE = """\
# %% tags=["parameters"]
comparison = ""

# %% [markdown]
# # Group sizes

# %%
import warnings

from smhd_core.report.comparison import open_comparison

warnings.warn("Never shown")
print("Analysed:", open_comparison(comparison).analysis.decomposition.n_reference)
"""


def write_study(folder, **settings):
    """Writes the data and a study file, whose path it returns. `settings` replace the study's."""
    folder.mkdir(parents=True, exist_ok=True)
    table = simulate_cohort(subjects=240, taxa=20, seed=1, mdm=3)
    known = table.samples.sheet
    ids = pd.Index([f"{SAMPLE}{number:03}" for number in range(len(known))], name="sample")
    taxa = [f"{TAXON} {number}" for number in range(len(table.taxonomy))]
    pd.DataFrame(table.abundance.toarray(), ids, taxa).astype(int).to_csv(folder / "taxa.csv")
    sheet = {
        "person": [f"{SUBJECT}{number:03}" for number in range(len(known))],
        GROUP: known["region"].replace({"Coast": REFERENCE, "Highland": COMPARISON}).to_numpy(),
        OUTCOME: known["BMI"].to_numpy(),
        COVARIATE: known["age"].to_numpy(),
        "sex": known["sex"].to_numpy(),
    }
    pd.DataFrame(sheet, ids).to_csv(folder / "samples.csv")
    (folder / "pictures").mkdir(exist_ok=True)
    (folder / "pictures" / "square.svg").write_text(SQUARE)
    (folder / "notes.md").write_text(PAGE)
    (folder / "sizes.py").write_text(TEMPLATE)
    # Kernels start in this folder, and every build fails if they import from it.
    (folder / "ipykernel_launcher.py").write_text("raise SystemExit(1)")
    both = {
        "dataset": "clinic",
        "group": GROUP,
        "reference": REFERENCE,
        "outcome": OUTCOME,
        "unit": "<b>kg</b>",
        "taxa": {"top": 6},
        "splits": 4,
    }
    files = {"abundance": "taxa.csv", "metadata": "samples.csv"}
    study = {
        "title": TITLE,
        "authors": [AUTHOR, "B. Author"],
        "pages": ["notes.md"],
        "templates": ["sizes.py"],
        "datasets": {"clinic": {"adapter": "csv", "subject": "person", **files}},
        "comparisons": [
            {"name": FIRST, "comparison": COMPARISON, "match": {"covariates": COVARIATE}, **both},
            {
                "name": SECOND,
                "comparison": "Valley",
                "adjust": [COVARIATE, "sex"],
                "inference": "published",
                "permutations": 3,
                **both,
            },
        ],
        **settings,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"
