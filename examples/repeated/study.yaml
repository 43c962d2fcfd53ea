# Repeated samples: the HMP2 cohort of inflammatory bowel disease (Lloyd-Price et al. 2019).
# Put HMP2_taxonomy.tsv and HMP2_metadata.tsv beside this file. Both are in inst/extdata of
# https://github.com/biobakery/maaslin3 (commit e5f6782).
#
#     smhd report examples/repeated/study.yaml -o repeated
title: Antibiotic use in Crohn's disease and ulcerative colitis
datasets:
  hmp2:
    abundance: HMP2_taxonomy.tsv
    metadata: HMP2_metadata.tsv
    subject: participant_id
    time: week_num
    batch: site_name
comparisons:
  # Every visit, with each person as a cluster. Antibiotics change the microbiome, so here the
  # outcome surely acts on the mediator: this one can only be read as an association.
  - &visits
    name: Same visit
    dataset: hmp2
    group: diagnosis
    reference: UC
    comparison: CD
    outcome: antibiotics
    event: "Yes"
    repeats: all
    adjust: [age, sex]
    taxa: {top: 10}  # these alone, in place of the whole microbiome
  # The microbiome comes first: use at the next visit, allowing for use at this one.
  - <<: *visits
    name: Next visit
    follow_up: {outcome_at: next}
