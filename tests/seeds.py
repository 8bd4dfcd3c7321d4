"""The command line of a random campaign: FIRST_SEED COUNT."""

import sys
from collections import Counter


def run_seeds(run):
    """`run(seed, tally)` counts what it checks, and raises at a fault."""
    first, number = map(int, sys.argv[1:])
    totals = Counter()
    for seed in range(first, first + number):
        try:
            run(seed, totals)
        except Exception as error:
            totals["faults"] += 1
            print(f"seed {seed}: {error!r}", flush=True)
    print(dict(totals))
