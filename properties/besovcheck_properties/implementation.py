"""The implementation under test, as a property sees it."""

from fractions import Fraction
from typing import Any, Protocol

from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import ExactArray
from besovcheck_reference.networks.network import Network


class MisbehaviourError(Exception):
    """The implementation raised, or returned NaN or a wrong shape, on a valid input. That refutes."""


class OutOfRangeError(Exception):
    """The declared ranges leave a property no case to try. It is skipped."""


class Implementation(Protocol):
    """Calls take and give exact numbers, whatever the function itself works in.

    Arguments are converted by their type, as the function declares: a Fraction to a float, an object array
    of Fractions to an array or tensor, a dict or list member by member. Anything else is passed as it is.
    """

    def takes(self, function: str) -> Declaration: ...

    def call(self, function: str, *arguments: Any) -> Any:
        """The result as the function gave it, for the body to check."""

    def number(self, function: str, *arguments: Any) -> Fraction:
        """A finite real result."""

    def array(self, function: str, *arguments: Any, shape: tuple[int, ...]) -> ExactArray:
        """A finite array of the given shape."""

    def network(self, function: str, *arguments: Any, inputs: int) -> Network:
        """A network with the given number of inputs and one output."""
