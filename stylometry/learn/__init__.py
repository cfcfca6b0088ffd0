"""Recipes, the stack, augmenting, calibrating and the model file."""
