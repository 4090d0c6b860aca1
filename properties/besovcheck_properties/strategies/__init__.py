"""Hypothesis strategies that yield valid cases by construction."""
