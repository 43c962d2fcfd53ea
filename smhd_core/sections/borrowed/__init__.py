"""The result with slopes borrowed from other cohorts."""
