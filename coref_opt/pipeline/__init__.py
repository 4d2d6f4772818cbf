"""From documents to problems: the set-up, the key, training, cross-validation and resolving."""
