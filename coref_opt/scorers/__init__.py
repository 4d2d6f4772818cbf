"""The learners: what scores pairs of mentions, and what detects mentions."""
