"""The feature families: one module or subpackage each."""
