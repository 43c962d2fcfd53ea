"""The risk over time, up to the horizon."""
