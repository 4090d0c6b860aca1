"""Public names: approximation."""
