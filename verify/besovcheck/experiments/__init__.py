"""Experiments that hold measured errors against the paper's rates (docs/estimation.md)."""

from besovcheck.experiments.running import rates

__all__ = ["rates"]
