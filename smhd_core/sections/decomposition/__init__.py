"""The gap, and its part that runs through the microbiome."""
