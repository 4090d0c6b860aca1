"""The reference implementation and its constructions."""

from besovcheck_reference.public import *  # noqa: F403
