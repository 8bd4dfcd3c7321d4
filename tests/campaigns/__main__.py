"""Run a campaign over a range of seeds, print each fault, and count the outcomes of the distinct inputs."""

import argparse
import sys
from collections import Counter

from tests.campaigns import forgeries, formulas, readers

CAMPAIGNS = {"formulas": formulas.run, "forgeries": forgeries.run, "readers": readers.run}


def tally(campaign, seeds):
    counts, seen = Counter(), set()
    for seed in seeds:
        for subject, outcome in CAMPAIGNS[campaign](seed):
            if subject not in seen:
                seen.add(subject)
                try:
                    counts[outcome()] += 1
                except Exception as error:
                    counts["fault"] += 1
                    print(f"seed {seed}: {subject!r}: {error!r}", flush=True)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.campaigns", description=__doc__)
    parser.add_argument("campaign", choices=CAMPAIGNS)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("stop", type=int, help="the seed to stop before")
    options = parser.parse_args()
    totals = tally(options.campaign, range(options.first, options.stop))
    for name, count in [*sorted(totals.items()), ("in all", totals.total())]:
        print(f"{count:8,} {name}")
    sys.exit(totals["fault"] > 0)
