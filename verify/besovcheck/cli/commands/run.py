"""Check the properties against an implementation."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?")
    parser.add_argument("-k", default="")
    parser.add_argument("--profile", default="ci")
    parser.add_argument("--seed", type=int, default=0)


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.runner import run

    report = run(arguments.source, select=arguments.k, profile=arguments.profile, seed=arguments.seed)
    lines = "\n".join(f"{result.verdict} {result.id}: {result.message}" for result in report.results)
    print(json.dumps(report.as_json()) if arguments.json else lines)
    return report.exit_status
