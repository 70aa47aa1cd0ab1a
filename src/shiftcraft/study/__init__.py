"""Typed settings, the plan of runs and the keyed store. Nothing here imports torch."""
