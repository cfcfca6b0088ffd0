"""Metrics and breakdowns."""
