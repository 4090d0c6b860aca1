"""Public names: spaces."""
