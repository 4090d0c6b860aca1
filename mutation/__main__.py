"""Judge a random sample of mutants. Run it again to resume; docs/mutation.md has the method."""

import argparse
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

from mutation.campaign import CAUGHT, Campaign, Record
from mutation.judges import MODES
from mutation.mutants import drawn

_HERE = Path(__file__).resolve().parent
_REQUIRED = {"reference": 0.95, "units": 0.0, "provers": 1.0}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m mutation", description=__doc__)
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("--sample", type=int, default=300, help="how many mutants (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="which sample (default: %(default)s)")
    parser.add_argument("--match", default="", metavar="REGEX", help="draw only from these paths or ids")
    parser.add_argument("--folder", type=Path, help="for the copy and the outcomes (default: .mutation/MODE)")
    parser.add_argument("--refresh", action="store_true", help="copy the project anew, and retry the survivors")
    options = parser.parse_args()

    folder = options.folder or _HERE.parent / ".mutation" / options.mode
    campaign = Campaign(MODES[options.mode], folder.resolve(), options.refresh)
    mutants = [mutant for mutant in campaign.mutants() if re.search(options.match, f"{mutant.path} {mutant.id}")]
    if not (sample := drawn(mutants, options.sample, options.seed)):
        parser.error("no mutant is selected")
    harmless = _harmless(options.mode)
    counts: Counter[str] = Counter()
    for mutant in sample:
        record = campaign.records.get(mutant.id) or campaign.judge(mutant)
        if record["outcome"] in CAUGHT:
            counts[record["outcome"]] += 1
        elif mutant.id in harmless:
            counts["harmless"] += 1
        else:
            counts["missed"] += 1
            print(_described(record), flush=True)
    caught = sum(counts[outcome] for outcome in CAUGHT)
    print(f"{len(sample)} of {len(mutants)} mutants:", ", ".join(f"{n} {name}" for name, n in counts.items()))
    print(f"caught {caught} of the {caught + counts['missed']} that are not listed as harmless")
    return 0 if caught >= _REQUIRED[options.mode] * (caught + counts["missed"]) else 1


def _harmless(mode: str) -> set[str]:
    """The ids in survivors/MODE.toml, whose tables map each kind's mutants to their reasons."""
    file = _HERE / "survivors" / f"{mode}.toml"
    kinds = tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    return {id for reasons in kinds.values() for id in reasons}


def _described(record: Record) -> str:
    heading = f"{record['id']} {record['outcome']} {record['path']}:{record['line']} {record['message']}"
    return "\n    ".join([heading.strip(), *record["change"]])


if __name__ == "__main__":
    sys.exit(main())
