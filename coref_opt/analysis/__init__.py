"""What the rows of a comparison mean: statistics, causes of error, thresholds, explanations."""
