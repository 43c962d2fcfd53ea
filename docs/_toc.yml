format: jb-book
root: index
parts:
  - chapters:
      - file: own-data
      - file: reading
  - caption: Questions
    chapters:
      - file: formats
      - file: public-data
      - file: cohort
      - file: designs
      - file: upstream
      - file: borrowing
      - file: robustness
      - file: report
      - file: reviewers
      - file: app
      - file: python
      - file: cluster
      - file: cache
      - file: plugins
  - caption: Reference
    chapters:
      - file: study-file
      - file: api
      - file: method
      - file: published
      - file: architecture
  - caption: Evidence
    chapters:
      - file: validation
      - file: paper
      - file: performance
