"""What a survey's design does to a result."""
