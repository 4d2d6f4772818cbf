"""Showing a comparison: in the terminal, as a page, and for a paper."""
