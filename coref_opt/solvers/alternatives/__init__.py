"""What lies beside the optimum: the next best clusterings, and the price of deciding a pair otherwise."""
