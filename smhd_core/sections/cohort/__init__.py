"""Who was compared, and how alike the groups are."""
