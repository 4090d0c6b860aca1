"""The reference on many seeds. Any refutation or `undecided` is a fault of ours.

python benchmarks/false_alarms.py [PROFILE [FIRST_SEED [SEEDS]]]     (quick 0 100 by default)
"""

import sys

import besovcheck


def main(profile: str = "quick", first: str = "0", count: str = "100") -> int:
    alarms = 0
    for seed in range(int(first), int(first) + int(count)):
        report = besovcheck.run(profile=profile, seed=seed, workers=1)
        bad = [result for result in report.results if result.failed or result.verdict == "undecided"]
        alarms += len(bad)
        print(f"seed {seed}: {len(report.results)} properties, {len(bad)} alarms", flush=True)
        for result in bad:
            print(f"  {result.id} {result.verdict}: {result.message}", flush=True)
    return 1 if alarms else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
