"""Compares the checker with the simulated driver on random programs."""
