"""Hard components of moderate size, held as matrices: annealing, and a branch and bound over stars."""
