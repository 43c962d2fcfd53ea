"""The outcome and its mediated part along a numeric exposure."""
