"""From the files that a user names to problems and answers."""
