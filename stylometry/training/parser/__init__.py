"""Training the parser `builtin` on what spaCy makes of plain texts."""
