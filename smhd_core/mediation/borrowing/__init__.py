"""The comparison group's slopes, sharpened by those of other cohorts."""
