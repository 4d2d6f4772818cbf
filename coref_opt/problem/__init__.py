"""The problem, its objectives and constraints, its files, and the pricing of a clustering."""
