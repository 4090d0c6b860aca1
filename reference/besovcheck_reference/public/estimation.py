"""Public names: estimation."""
