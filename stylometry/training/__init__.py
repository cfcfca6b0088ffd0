"""Recipes, sampling, augmenting, folds, fitting and calibrating. Scoring never imports this package."""
