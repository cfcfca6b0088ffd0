"""Writes rows to files."""
