"""What the command and the library both assume. Light to import, for the sake of `--help`."""

DEFAULT_SOLVERS = ("aggressive-merge", "best-first", "beam", "ilp", "balas")
