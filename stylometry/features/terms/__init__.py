"""Vocabularies and sparse blocks of terms."""
