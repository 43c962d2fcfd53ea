"""Whether a gap, and its mediated part, differ between subgroups."""
