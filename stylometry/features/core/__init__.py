"""What a feature family is, the registry of families, and what several families share."""
