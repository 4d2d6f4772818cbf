"""What a comparison is asked to do and what it finds: settings, rows, gaps and totals."""
