"""Regression: the rates that the theory gives, and estimators to hold against them."""
