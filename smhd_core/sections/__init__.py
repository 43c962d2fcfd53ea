"""The parts of a comparison's page. Each folder holds one's figures, tables and words."""
