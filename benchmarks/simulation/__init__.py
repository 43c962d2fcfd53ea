"""Studies with a known decomposition, for the validation and the tests."""
