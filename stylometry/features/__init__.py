"""Measuring style: what a family is (`core`), vocabularies (`terms`), and the `families` themselves."""
