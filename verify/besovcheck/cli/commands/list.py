"""List the properties, or the functions that an implementation may define."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("-k", default="", metavar="EXPR", help="select ids as `run -k` does")
    choice.add_argument("--functions", action="store_true", help="list the functions instead")
    choice.add_argument("--markdown", action="store_true", help="print the catalogue page of the docs")


def main(arguments: argparse.Namespace) -> int:
    from besovcheck import manual
    from besovcheck.running.entries import chosen, entries
    from besovcheck_properties.catalogue import function_names

    if arguments.markdown:
        page = manual.markdown()
        print(json.dumps({"markdown": page}) if arguments.json else page.rstrip())
    elif arguments.functions:
        functions = [manual.describe_function(name) for name in function_names()]
        lines = (f"{function['signature']}\n    {function['summary']}" for function in functions)
        print(json.dumps({"functions": functions}) if arguments.json else "\n".join(lines))
    else:
        known = entries(True)
        facts = [
            manual.describe_property(known[id].prop, known[id].variant) for id in chosen([*known], arguments.k)
        ]
        width = max(len(fact["id"]) for fact in facts)
        lines = (f"{fact['id']:{width}}  {_said(fact)}" for fact in facts)
        print(json.dumps({"properties": facts}) if arguments.json else "\n".join(lines))
    return 0


def _said(fact: dict[str, str]) -> str:
    return f"  (of the reference's {fact['variant']} variant)" if fact["variant"] else fact["statement"]
