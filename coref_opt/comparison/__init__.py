"""Running solvers side by side, and keeping what they found."""
