"""Evidence for one text, and feature importance for a model."""
