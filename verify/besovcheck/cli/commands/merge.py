"""Join the JSON reports of `run --shard I/N` into the report of the whole run."""

import argparse

from besovcheck.cli.report_options import add_report_option, check_report_paths, deliver


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", metavar="SHARD.json")
    add_report_option(parser)


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.regression.shards import merge

    check_report_paths(arguments)
    return deliver(merge(arguments.shards), arguments)
