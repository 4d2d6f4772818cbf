"""Scoring one corpus against another: which documents, tokens and mentions are the same."""
