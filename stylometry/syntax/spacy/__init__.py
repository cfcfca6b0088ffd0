"""Parsing with a spaCy pipeline."""
