title: A stored report of release 0.2.0, on simulated data
authors: []
format: 1
seed: 1
datasets:
  gap:
    adapter: bundle
    folder: tables/gap
  overweight:
    adapter: bundle
    folder: tables/overweight
comparisons:
- group: region
  reference: Coast
  comparison: Highland
  outcome: BMI
  event: null
  include:
  - above: null
    at_least: null
    below: null
    at_most: null
    label: null
    column: antibiotics
    is: []
    is_not:
    - 'yes'
    if_missing: null
    present: []
    all: []
  repeats: first
  follow_up: null
  screen: null
  match:
    covariates:
    - age
    - sex
    exact:
    - sex
    caliper: 0.2
  adjust: null
  taxa:
    rank: null
    top: 3
    min_prevalence: 0.1
    min_mean: 0
    names: []
    from: null
    synonyms: {}
  inference: calibrated
  estimator: auto
  splits: 2
  permutations: 1000
  pseudocount: null
  robustness: true
  self_check: false
  replicates: 400
  compare: null
  levels: []
  min_subjects: null
  by: null
  family: null
  pool: null
  unit: null
  name: gap
  dataset: gap
- group: region
  reference: Coast
  comparison: Highland
  outcome: BMI
  event:
    above: null
    at_least: 25.0
    below: null
    at_most: null
  include: []
  repeats: first
  follow_up: null
  screen: null
  match: null
  adjust:
  - age
  taxa:
    rank: null
    top: 3
    min_prevalence: 0.1
    min_mean: 0
    names: []
    from: null
    synonyms: {}
  inference: calibrated
  estimator: auto
  splits: 50
  permutations: 1000
  pseudocount: null
  robustness: true
  self_check: false
  replicates: 400
  compare: null
  levels: []
  min_subjects: null
  by: null
  family: null
  pool: null
  unit: null
  name: overweight
  dataset: overweight
left_out: []
