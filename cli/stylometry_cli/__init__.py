"""The `stylometry` command: each subcommand is a thin module that calls the library."""
