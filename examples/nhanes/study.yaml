# A national survey: the oral microbiome of NHANES 2009–2012, with deaths to 2019.
# The adapter downloads its four files, and declares the weights, strata and clusters.
# Smoking and diet are not held equal, and blood sugar may itself change the mouth's microbes.
#
#     smhd report examples/nhanes/study.yaml -o nhanes
title: The oral microbiome and health gaps among US adults

datasets:
  nhanes:
    adapter: nhanes
    columns:
      Ethnicity: {label: ethnicity}
      INDFMPIR: {label: income-to-poverty ratio}

comparisons:
  - name: ethnicity
    dataset: nhanes
    include: adults
    group: Ethnicity
    reference: White
    comparison: Black
    outcome: [bmi, hba1c]
    adjust: [RIDAGEYR, Gender]

  - name: mortality
    dataset: nhanes
    include: adults
    group: Gender
    reference: Female
    outcome: months
    status: dead
    horizon: 96
    adjust: [RIDAGEYR]

  - name: income
    dataset: nhanes
    include: adults
    exposure: INDFMPIR
    outcome: hba1c
    adjust: [RIDAGEYR, Gender, Ethnicity]
