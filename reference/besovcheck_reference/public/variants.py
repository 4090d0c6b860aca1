"""Public names: variants."""
