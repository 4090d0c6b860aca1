"""Mutation testing of the reference and the provers. See docs/mutation.md."""
