"""Truncating a decomposition, and compiling what is kept into a network."""
