"""Solving under `ranking`, where each mention chooses one antecedent and no cost belongs to a pair."""
