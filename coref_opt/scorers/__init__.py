"""From a corpus to problems: the set-up, the pair scorers, training and cross-validation."""
