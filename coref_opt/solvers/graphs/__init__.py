"""The problem as a weighted graph: reductions, bounds, local search, and the branch and bound."""
