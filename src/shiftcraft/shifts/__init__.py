"""The 76 shifts in ten groups."""
