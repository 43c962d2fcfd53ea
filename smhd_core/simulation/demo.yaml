# The study behind `smhd demo`. Its people and species are made up.
title: BMI between regions (simulated data)
seed: 1
datasets:
  simulated:
    adapter: simulated
comparisons:
  # Four species carry part of this gap.
  - name: coast-highland
    dataset: simulated
    group: region
    reference: Coast
    comparison: Highland
    outcome: BMI
    include: &adults
      - {column: age, at_least: 18}
      - {column: antibiotics, is_not: yes}
    match: {covariates: [age, sex], exact: [sex]}
    # The paper's own procedure beside the default, with fewer than its 1,000 permutations.
    inference: published
    permutations: 99
  # Nothing carries this one: the two regions have the same microbiome.
  - name: coast-valley
    dataset: simulated
    group: region
    reference: Coast
    comparison: Valley
    outcome: BMI
    include: *adults
    adjust: [age, sex]
