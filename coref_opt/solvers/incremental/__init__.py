"""Solvers that decide one pair after another: the beams and the greedy ones."""
