# Two views of one gap in HMP2 (Lloyd-Price et al. 2019): species, and HUMAnN's pathways.
# Put three files beside this one:
#   HMP2_taxonomy.tsv and HMP2_metadata.tsv, from inst/extdata of
#     https://github.com/biobakery/maaslin3 (commit e5f6782)
#   pathabundance_relab.tsv, from examples/tutorial/stats_vis/input of
#     https://github.com/biobakery/biobakery_workflows
# Any joined HUMAnN table serves, if its sample IDs are those of the sample sheet.
#
#     smhd report examples/pathways/study.yaml -o pathways
title: Later antibiotic use, through species and through pathways
datasets:
  species: &hmp2
    abundance: HMP2_taxonomy.tsv
    metadata: HMP2_metadata.tsv
    subject: participant_id
    time: week_num
    batch: site_name
  pathways:
    <<: *hmp2
    adapter: humann
    abundance: pathabundance_relab.tsv
comparisons:
  - &gap
    name: Species
    dataset: species
    group: diagnosis
    reference: UC
    comparison: CD
    outcome: antibiotics
    event: "Yes"
    repeats: all
    follow_up: {outcome_at: next}
    adjust: [age, sex]
    taxa: {top: 10}  # these alone, in place of the whole microbiome
  - <<: *gap
    name: Pathways
    dataset: pathways
