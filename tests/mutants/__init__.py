"""Subtly broken implementations. Each module has MUTANTS: pairs of a property's id and the functions to swap in.

For an erratum the swap is the correction, under which the expected refutation must go away.
"""
