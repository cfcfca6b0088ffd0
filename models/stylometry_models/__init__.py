"""The default models, their cards and the recipes. Data only."""
