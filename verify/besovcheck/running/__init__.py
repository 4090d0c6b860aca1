"""Choosing the properties of a run, and the processes in which they are checked."""
