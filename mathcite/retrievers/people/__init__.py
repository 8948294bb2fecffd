"""What users make. It is in a file of its own, which no rebuilding of the indexes touches."""
