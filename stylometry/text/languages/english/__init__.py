"""English word lists. Saved models depend on them, so a change needs a new version of the part that reads it."""
