"""Result folders: writing, resuming and reading."""
