"""Counting: sparse grids, and covers of a class of networks."""
