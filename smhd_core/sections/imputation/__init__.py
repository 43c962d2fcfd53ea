"""Which values were imputed, and how."""
