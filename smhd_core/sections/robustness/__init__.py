"""How far the estimate can be trusted."""
