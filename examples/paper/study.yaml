# The three comparisons of Wang et al. (2023), with the paper's own procedure beside the
# calibrated one. The first two also borrow the slopes of cMD's other healthy adults. The data are
# downloaded on the first run and then kept in the cache.
#
#     smhd report examples/paper/study.yaml -o paper
title: BMI disparity between regions and ethnic groups
seed: 1
datasets:
  cmd:
    adapter: cmd
    release: "3.2.3"  # gives the paper's counts, although the paper cites 3.4.2
  american-gut:
    adapter: agp
comparisons:
  - name: china-usa
    dataset: cmd
    group: country
    reference: CHN
    comparison: USA
    outcome: BMI
    include: healthy-adults
    match: {covariates: [age, gender], exact: [gender], caliper: 0.2}
    inference: published
    borrow: true
  - name: china-uk
    dataset: cmd
    group: country
    reference: CHN
    comparison: GBR
    outcome: BMI
    include: healthy-adults
    match: {covariates: [age, gender], exact: [gender], caliper: 0.2}
    inference: published
    borrow: true
  # The paper's list of 44 candidate covariates is not available: the adapter has its own.
  - name: api-caucasian
    dataset: american-gut
    group: race
    reference: Asian or Pacific Islander
    comparison: Caucasian
    outcome: BMI
    include: healthy-adults
    screen: true
    match: {caliper: 0.2}
    inference: published
