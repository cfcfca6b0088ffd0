"""Constituent trees: projected from a dependency parse, or read from Penn brackets."""
