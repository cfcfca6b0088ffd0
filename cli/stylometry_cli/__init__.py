"""The `stylometry` command: one thin module a subcommand."""
