# Migration from Thailand to the USA, in Hmong and Karen women (Vangay et al. 2018).
# Put taxatable_L6.txt, map.txt and nutrients.txt beside this file, as they are. They are in
# https://github.com/knights-lab/IMP_analyses (commit 7f5c370).
#
#     smhd report examples/migration/study.yaml -o migration
title: Migration, diet and the gut microbiome
datasets:
  imp:
    abundance: taxatable_L6.txt
    metadata: [map.txt, nutrients.txt]
    subject: Subject.ID
    time: Sample.Order
    columns:
      Sample.Group:
        label: group
        levels: {KarenThai: Thailand Karen, Karen1st: US Karen, Hmong1st: US Hmong}
      Waist.Height.Ratio: {label: waist-to-height ratio}
      Years.in.US: {label: years in the USA}
      Highest.Education: {label: education}
      Age: {label: age}
      Ethnicity: {label: ethnicity}
comparisons:
  # Is it just diet? The nutrients are of one day's meals, so they stand for diet only roughly.
  - name: Karen
    dataset: imp
    group: Sample.Group
    reference: Thailand Karen
    comparison: US Karen
    outcome: Waist.Height.Ratio
    include:
      - {label: In the cross-sectional study, column: Sub.Study, is: CS} # the others were sampled on arrival
    adjust: [Age]
    upstream: {diet: nutrients.txt}
  # Those born in the USA are recorded with 0 years, so the gradient is of the first generation.
  - name: Years in the USA
    dataset: imp
    exposure: Years.in.US
    per: 10
    outcome: Waist.Height.Ratio
    include:
      - {label: Born abroad and living in the USA, column: Sample.Group, is: [US Hmong, US Karen]}
    adjust: [Age, Ethnicity, Highest.Education]
    missing: impute
