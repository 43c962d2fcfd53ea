"""The simulations behind docs/robustness.md."""
