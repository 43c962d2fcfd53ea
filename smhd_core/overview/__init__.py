"""The figures, tables and words that set a study's comparisons side by side."""
