"""CoNLL-U with coreference in the CorefUD notation."""
