"""Public names: approximation."""

from besovcheck_reference.approximation.compiling import block_gain, compile_expansion

__all__ = ["block_gain", "compile_expansion"]
