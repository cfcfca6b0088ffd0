"""The feature families, one module each."""
