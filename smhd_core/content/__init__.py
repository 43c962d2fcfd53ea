"""What pages are made of: blocks, cells and the wording of numbers. All of it is plain text."""
