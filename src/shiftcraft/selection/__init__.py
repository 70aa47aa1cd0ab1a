"""Scores and choices, as pure functions of stored logits."""
