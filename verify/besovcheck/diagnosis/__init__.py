"""Helping with a refutation: the convention that explains it, and a script that repeats it."""
