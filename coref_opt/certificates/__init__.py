"""Certificates: the prover that writes them, and `verify.py`, which checks them and shares no code with it."""
