"""One call for each command, with the options of the command as keywords."""
