"""What the columns of a sample sheet hold: their types, levels and missing values."""
