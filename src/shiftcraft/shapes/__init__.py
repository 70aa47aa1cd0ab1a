"""Binary thin edges (BTEs)."""
