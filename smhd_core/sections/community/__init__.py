"""The two groups' whole communities, side by side."""
