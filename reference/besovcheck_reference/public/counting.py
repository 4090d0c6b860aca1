"""Public names: counting."""
