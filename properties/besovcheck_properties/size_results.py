"""Reading and comparing a result that is a size (L, W, S, B)."""

import reprlib
from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

from besovcheck_properties.claims import Claim, Equal
from besovcheck_properties.implementation import OutOfRangeError
from besovcheck_reference.networks.network import Size


def read_size(result: Any) -> Size:
    """Four numbers in any other form may be in another order, so they are not judged."""
    if not isinstance(result, Size):
        raise OutOfRangeError(f"the result {reprlib.repr(result)} is no besovcheck.reference.Size")
    return result


def same_size(whose: str, found: Size, wanted: Size, letters: str = "LWSB") -> Iterator[Claim]:
    for letter, one, other in zip(letters, astuple(found), astuple(wanted), strict=False):
        yield Equal(f"{whose} {letter}", one, other)
