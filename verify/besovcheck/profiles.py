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
    timeout: float = 30
    """The seconds after which one call of a supervised implementation has hung."""


PROFILES = {
    "quick": Profile(15, 300_000, 100, 10),
    "ci": Profile(100, 1_000_000, 300, 30),
    "thorough": Profile(1000, 10_000_000, 2000, 300),
}
