"""Lenders as a study names them: read from datasets or lent files, and checked for fit."""
