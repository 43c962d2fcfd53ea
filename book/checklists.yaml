# `in` is a page and one of its headings; `left` is what the report cannot know. Only a
# comparison that has what an item `needs` covers it.
AGReMA:
  - {item: 1. Title, left: Say in the title that this is a mediation analysis.}
  - {item: 2. Abstract, in: index#Findings, left: Write the abstract.}
  - {item: 3. Background and rationale, left: Explain why the microbiome might carry this gap.}
  - {item: 4. Objectives, in: index, left: Say whether the aim was fixed in advance.}
  - {item: 5. Study registration, left: "Cite any protocol or registration, and departures from it."}
  - item: 6. Design and source of data
    in: methods#Data and participants
    left: Describe the original study's design.
  - {item: 7. Participants, in: comparison#Inclusion, left: Describe the setting and recruitment.}
  - {item: 8. Sample size, left: Say how the size of the study was decided.}
  - {item: 9. Effects of interest, in: methods#Models and measures}
  - {item: 10. Assumed causal model, in: comparison, left: Add any unmeasured confounders to the diagram.}
  - item: 11. Causal assumptions
    in: index#What a causal reading assumes
    left: Argue how plausible each is here.
  - {item: 12. Measurement, left: "Say how and when group, microbiome, outcome and covariates were measured."}
  - item: 13. Measurement levels
    in: methods#Estimation and inference
    left: Name any clustering that the analysis was not told of.
  - {item: 14. Statistical methods, in: methods#Estimation and inference}
  - {item: 15. Sensitivity analyses, in: methods#Sensitivity analyses, needs: robustness}
  - {item: 16. Ethical approval, left: Name the approving body and describe consent.}
  - {item: 17. Participants analysed, in: comparison#Participants}
  - {item: 18. Outcomes and estimates, in: comparison#Decomposition}
  - {item: 19. Sensitivity parameters, in: comparison#Robustness, needs: robustness, left: Argue whether a confounder that strong is plausible.}
  - {item: 20. Limitations, in: index#Findings, left: "Discuss the cautions, and add your own."}
  - {item: 21. Interpretation, in: index#Findings, left: Set the results beside other evidence.}
  - {item: 22. Implications, left: "Say what follows for practice, policy and research."}
  - {item: 23. Funding, left: Name the funders and their role.}
  - {item: 24. Conflicts of interest, left: Declare them.}
  - {item: 25. Data and code, in: provenance, left: Say how others can get the data.}
STORMS:
  - item: 1.0–1.3 Abstract
    in: index#Findings
    left: "Write it, with the design, body site and sequencing method."
  - {item: 2.0–2.1 Background and hypotheses, left: "Give both, and say what was fixed in advance."}
  - item: 3.0–3.3 Design and participants
    in: methods#Data and participants
    left: "Give the design, population, places and dates."
  - item: 3.4–3.5 Eligibility and antibiotics
    in: comparison#Inclusion
    left: "Add the criteria used at recruitment, and what is known of antibiotic use."
  - item: 3.6 Analytic sample size
    in: comparison#Inclusion
    left: "Add samples lost in the laboratory, and any power calculation."
  - {item: 3.7 Follow-up, in: methods#Data and participants, left: Describe any visits and losses between them.}
  - {item: 3.8 Matching, in: comparison#Matching and balance, needs: groups}
  - {item: 3.9 Ethics, left: "Name the approving body, with the protocol's number and date, and describe consent."}
  - {item: 4.0–4.3 Specimens, left: "Give the laboratory, body site, collection, shipping and storage."}
  - {item: 4.4–4.6 DNA preparation, left: "Give the extraction, any host depletion or enrichment, and primers."}
  - {item: 4.7–4.10 Controls, left: "Describe positive and negative controls, contamination checks and replicates."}
  - {item: 4.11–4.12 Sequencing, left: "Give the strategy, platform and read length, and any absolute quantification."}
  - {item: 4.13 Batch effects, in: comparison#Robustness, needs: robustness, left: "Say how samples were allotted to batches, and where batches may arise."}
  - {item: 4.14–4.16 Other omics, left: "Describe any RNA, protein or metabolite methods."}
  - {item: 5.0 Other variables, left: "Say how the group, outcome and covariates were defined and measured."}
  - {item: 6.0 Design for causal inference, in: methods#Confounding, left: Justify the choice of covariates.}
  - {item: 6.1 Selection bias, left: "Discuss who is missing from the sample, and who did not survive to be in it."}
  - {item: 7.0 Transformations, in: methods#Models and measures, left: Add any that were made beforehand.}
  - item: 7.1–7.2 Quality control and profiling
    left: "Say how reads and samples were filtered, and how taxa were assigned."
  - {item: 7.3–7.4 Statistical methods and repeated samples, in: methods#Estimation and inference}
  - {item: 7.5 Subgroups, left: "Say how any subgroups were chosen, and list all that were tried."}
  - {item: 7.6 Missing data, in: comparison#Inclusion, left: Discuss why values are missing.}
  - {item: 7.7 Sensitivity analyses, in: methods#Sensitivity analyses, needs: robustness, left: Describe any others that were made.}
  - {item: 7.8 Criteria for findings, in: methods#Estimation and inference}
  - {item: 7.9 Software, in: provenance, left: "Cite the tools and databases that made the table, with their versions."}
  - {item: 8.0–8.4 Access to data and code, in: provenance, left: "Say where reads, tables and participants' data are kept, and on what terms."}
  - {item: 8.5 Full results, in: provenance#Records}
  - {item: 9.0 Descriptive data, in: comparison#Participants, left: "Add age, sex, diet and medication where they are not shown."}
  - {item: 10.0 Microbiome data, in: comparison#Community}
  - {item: 10.1 Taxonomy, in: comparison#What enters the models, left: Name the reference taxonomy.}
  - {item: 10.2 Differential abundance, in: comparison#Mediators}
  - {item: 10.3–10.4 Other data and analyses, in: comparison#Decomposition, left: Report any that were made elsewhere.}
  - {item: 11.0 Key results, in: index#Findings}
  - item: 12.0–13.2 Interpretation, limitations and bias
    in: index#What a causal reading assumes
    left: "Discuss them, with how far the results generalise."
  - {item: 14.0 Further work, left: Say what research is under way or should follow.}
  - {item: "15.0–15.2 Funding, acknowledgements and conflicts", left: State them.}
  - {item: 16.0–17.0 Supplements and their data, in: provenance#Records, left: Say where this report can be found.}
