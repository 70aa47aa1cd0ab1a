"""Backbones, and the delivered model."""
