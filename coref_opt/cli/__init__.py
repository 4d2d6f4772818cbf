"""The command line: arguments and exit codes. Commands import their work when called, to start at once."""
