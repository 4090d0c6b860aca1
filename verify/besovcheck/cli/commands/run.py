"""Check the properties against an implementation."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?")
    parser.add_argument("-k", default="")
    parser.add_argument("--profile", default="ci")
    parser.add_argument("--seed", type=int, default=0)


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.runner import run
    from besovcheck.terminal import present

    report = run(arguments.source, select=arguments.k, profile=arguments.profile, seed=arguments.seed)
    return present(report, arguments.json)
