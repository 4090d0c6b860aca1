"""Show one property: its statement, its place in the paper, what it needs and how it is judged."""

import argparse
import json
import textwrap

from besovcheck.suggestions import did_you_mean
from besovcheck_reference.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.manual import describe_function, describe_property
    from besovcheck.running.entries import entries

    if (entry := entries(True).get(arguments.id)) is None:
        hint = did_you_mean(arguments.id, entries(True)) or "; `besovcheck list` shows the ids"
        raise InputError(f"there is no property {arguments.id!r}{hint}")
    prop = entry.prop
    facts, functions = describe_property(prop, entry.variant), [describe_function(name) for name in prop.needs]
    if arguments.json:
        print(json.dumps({**facts, "functions": functions}))
        return 0
    cases = ["pinned ones, whatever the seed"] * bool(prop.pinned) + ["generated ones"] * bool(prop.given)
    rows = [
        ("statement", prop.statement),
        ("source", prop.source),
        *(("needs", f"{function['signature']}: {function['summary']}") for function in functions),
        ("cases", ", then ".join(cases)),
        ("tolerance", prop.tolerance or "none"),
        ("expected", prop.expected and f"to be refuted: {prop.expected}"),
        ("variants", ", ".join(f"{prop.id}.{variant}" for variant in facts["variants"])),
        ("run", f"besovcheck run -k {entry.id}"),
    ]
    print(entry.id)
    for label, fact in rows:
        if fact:
            print(textwrap.fill(fact, 110, initial_indent=f"  {label:11}", subsequent_indent=" " * 13))
    return 0
