"""Coreference metrics, as counts per document that add up over a corpus."""
