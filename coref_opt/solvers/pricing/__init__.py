"""Branch and price: an LP with a variable for each cluster, and the searches that find its clusters."""
