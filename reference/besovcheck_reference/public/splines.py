"""Public names: splines."""
