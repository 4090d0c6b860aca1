"""Deciding whether a network is within ε of a target on a box."""
