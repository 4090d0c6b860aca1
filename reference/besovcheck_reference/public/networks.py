"""Public names: networks."""
