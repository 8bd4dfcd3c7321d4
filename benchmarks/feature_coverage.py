"""How many valid cases get a symbolic map, and a computable one: python benchmarks/feature_coverage.py [CASES.jsonl]

A case is a JSON line with "formula", "domain", "tier", "truth" and optionally "assume".
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import kernelalgebra as ka

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
from tests.features.specimens import bound, error, points  # noqa: E402

STAGES = ("valid", "proved", "symbolic", "computable")


def converges(phi):
    """Exact to 1e-10, or sampled with an error under 5% that has at least halved over 64 times the features."""
    X = points(phi.claim)
    if "exact" in phi.methods:
        return error(phi, phi.kernel, X) < 1e-10
    few, many = (np.mean([error(phi.sample(n, seed), phi.kernel, X) for seed in range(2)]) for n in (2**9, 2**15))
    return many < 1e-5 or many < min(0.05, few / 2)


def stages_reached(case):
    yield "valid"
    phi = ka.feature_map(case["formula"], case["domain"], case.get("assume", ""))
    yield "proved"
    phi.symbolic()
    yield "symbolic"
    if not converges(bound(phi)):
        raise ka.FeatureError("the features did not converge")
    yield "computable"


def main(path=ROOT / "tests/cases/labelled.jsonl"):
    counts = defaultdict(Counter)
    for case in map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()):
        try:
            for stage in stages_reached(case) if case["truth"] == "valid" else ():
                counts[case["tier"]][stage] += 1
        except ka.KernelAlgebraError as reason:
            print(f"{case['formula']}: {reason}")
    print(f"{'tier':10}", *(f"{stage:>10}" for stage in STAGES))
    for tier, count in counts.items():
        print(f"{tier:10}", *(f"{count[stage]:10}" for stage in STAGES))


if __name__ == "__main__":
    main(*sys.argv[1:])
