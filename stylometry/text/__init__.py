"""Normalising, tokens and sentences."""
