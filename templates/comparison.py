# %% [markdown]
# How much of the gap in an outcome between two groups would close if their microbiomes were the
# same, and through which taxa? This notebook is the analysis of one comparison: the report's page
# and its `results.json` are what these cells give.
#
# To try another choice, put it in `changes` and run all cells. `help(smhd.decompose_gap)` and the
# like give each step's formula and reference.

# %% tags=["parameters"]
comparison = ""
study_file = "study.yaml"  # beside this notebook or one folder up; or the path to your own copy
data_folder = ""  # where the data files lie, if the study file does not lead to them
changes = {}  # written as in the study file, such as {"match": {"caliper": 0.05}}
results_file = "results.json"

# %%
from dataclasses import replace
from pathlib import Path

import smhd_core as smhd
from smhd_core.report.comparison import further_sections, open_study, show, show_result

study = open_study(study_file, data_folder)
settings = smhd.comparison_settings(study, comparison, changes)
# The rules of `include` may list people by ID, so they are not printed.
settings.model_dump(by_alias=True, exclude_none=True, exclude={"dataset", "include", "borrow"})

# %% [markdown]
# ## Step 1: read the data
#
# An adapter reads the sample sheet. The next step reads the abundances of eligible samples.

# %%
dataset = smhd.read_dataset(study, settings.dataset)
print(f"{len(dataset.samples.sheet):,} samples")

# %% [markdown]
# ## Step 2: build the cohort
#
# The rules in `include` say who is eligible, and `repeats` which of a person's samples count. Under
# `match`, people of the two groups are paired on a propensity score, and no pair may differ by more
# than `caliper` standard deviations of it. Covariates give each sample a weight, so that both
# groups stand for people who could be in either. Abundances are summed to a rank. The whole
# microbiome is modelled, unless `taxa` chooses some.

# %%
cohort = smhd.build_cohort(dataset, settings, study.seed)
analysis = smhd.Analysis(settings, study.seed, cohort)
show(analysis, "cohort")

# %% [markdown]
# ## Step 3: describe the community
#
# Do the groups' microbiomes differ at all? Diversity within samples is compared by Welch's t-test,
# and the differences between samples by PERMANOVA. This describes; no later step uses it.

# %%
community = smhd.describe_community(cohort, study.seed)
analysis = replace(analysis, community=community)
show(analysis, "community")

# %% [markdown]
# ## Step 4: decompose the gap
#
# ODM is the difference between the groups' weighted mean outcomes. The microbiome enters as
# features, at one read depth: each taxon's log share, presence and root share, and diversity and
# richness. A feature $k$ carries part of the gap only by two paths together: its *shift*
# $\delta_k$ between the groups, and its *slope* $\beta_k$ on the outcome in the comparison group,
# which is penalised and then debiased. For a numeric outcome,
#
# $$\mathrm{MDM} = \sum_k \beta_k \delta_k, \qquad \mathrm{RDM} = \mathrm{ODM} - \mathrm{MDM}.$$
#
# For an event the model is logistic, and all three are differences in risk. The intervals allow for
# the error of both shifts and slopes.

# %%
decomposition = smhd.decompose_gap(cohort, settings, study.seed)
analysis = replace(analysis, decomposition=decomposition)
show(analysis, "decomposition")

# %% [markdown]
# ## Step 5: check the result
#
# How strong must a hidden confounder be to undo MDM? Does its interval stay on the same side of
# zero under other choices, and without each batch? Does the outcome model fit?

# %%
robustness = smhd.check_robustness(cohort, settings, study.seed)
analysis = replace(analysis, robustness=robustness)
show(analysis, "robustness")

# %% [markdown]
# ## Step 6: further sections
#
# Any other installed section that applies to this comparison adds its numbers here. Under
# `borrow`, one of them reads the lenders, and estimates MDM again with the help of their slopes.

# %%
analysis = replace(analysis, sections=smhd.compute_sections(analysis, study))
show(analysis, *further_sections(analysis))

# %% [markdown]
# ## The result
#
# The file holds every number at full precision, and no person's own values.

# %%
Path(results_file).write_text(analysis.to_json(), "utf-8", newline="\n")
show_result(analysis)
