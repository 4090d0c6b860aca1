"""Our own JSON file. A name without a suffix, such as /dev/stdin, is taken for one."""

from pathlib import Path

from besovcheck_reference.files import read_text
from besovcheck_reference.networks.json_file import parse_json
from besovcheck_reference.networks.network import Network

SUFFIXES = (".json", "")


def read(path: Path, inputs: object) -> Network:
    return parse_json(read_text(path))
