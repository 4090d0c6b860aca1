"""Naming the nearest spelling."""

import difflib
from collections.abc import Iterable


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), list(known), 1, cutoff)), None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message, if there is anything to suggest.

    >>> did_you_mean("profil", ["seed", "profile"])
    '; did you mean profile?'
    """
    found = nearest(word, known)
    return f"; did you mean {found}?" if found else ""
