"""The gap split among upstream blocks, the microbiome and the rest."""
