"""The `besovcheck` command.

Each module of `commands` is one command. Its docstring is the help, `add_arguments(parser)` declares its
flags and `main(arguments)` returns the exit status. It imports what its work needs inside `main`, so that
start-up stays fast.
"""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from besovcheck.cli import commands
from besovcheck.collector import collect_less_often
from besovcheck.printable import printable
from besovcheck.streams import abandon_stdout, prepare_streams
from besovcheck_reference.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


class _Version(argparse.Action):
    """argparse's own action would have the version looked up at every start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"besovcheck {version('besovcheck')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="besovcheck", description=sys.modules["besovcheck"].__doc__)
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{found.name}")
        summary = (command.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(found.name, help=summary, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.add_argument("--json", action="store_true", help="print one JSON document and nothing else")
        subparser.set_defaults(main=command.main)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    collect_less_often()
    try:
        arguments = _parser().parse_args(argv)
        status: int = arguments.main(arguments)
        sys.stdout.flush()
    except InputError as error:
        return _refuse(str(error))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader left, as `head` does.
        abandon_stdout()
        return 141
    # Left to Python, these would exit 1, which says that something was refuted.
    except MemoryError:
        return _refuse("the memory ran out")
    except (OSError, UnicodeError) as error:
        abandon_stdout()
        return _refuse(str(error))
    return status


def _refuse(cause: str) -> int:
    print(f"besovcheck: {printable(cause)}", file=sys.stderr)
    return 2
