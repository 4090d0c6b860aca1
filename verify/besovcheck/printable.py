"""Keeping other people's text harmless."""


def printable(text: str) -> str:
    r"""One line without control characters, which a terminal would obey and XML cannot hold.

    >>> print(printable("a\x1b[2J\nb"))
    a\x1b[2J\nb
    """
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
