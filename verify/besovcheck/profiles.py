"""How much effort a run spends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    cases: int
    """Distinct generated cases for each property."""
    proof_steps: int
    """The provers' budget for each case."""
    shrinks: int = 300
    """Cases tried in search of a simpler witness."""


PROFILES = {
    "quick": Profile(15, 300_000, 100),
    "ci": Profile(100, 1_000_000, 300),
    "thorough": Profile(1000, 10_000_000, 2000),
}
