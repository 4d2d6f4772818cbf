"""Documents, and one module for each corpus format."""
