"""A transformed outcome, in the units that it was measured in."""
