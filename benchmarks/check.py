"""Time `check` and `verify`: on the labelled cases, from a cold start, and on long sums.

python -m benchmarks.check cases [labelled|fresh_valid|fresh_invalid|families|unseen] | cold | sums
"""

from __future__ import annotations

import json
import random
import resource
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import kernelalgebra as ka

CASES = Path(__file__).parent.parent / "tests" / "cases"
FAMILIES = ("Gaussian", "Matern32", "Matern52", "RationalQuadratic", "Laplacian", "Periodic", "Polynomial", "Cauchy")


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def spread(seconds: list[float]) -> str:
    slow = sorted(seconds)[int(0.9 * len(seconds))]
    return f"median {1000 * statistics.median(seconds):.1f} ms, 90th percentile {1000 * slow:.0f} ms"


def cases(name: str = "labelled") -> None:
    labelled = list(map(json.loads, (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()))
    runs = [timed(partial(ka.check, c["formula"], c["domain"], c.get("assume", ""))) for c in labelled]
    agreed = Counter(c["tier"] for c, (result, _) in zip(labelled, runs, strict=True) if result.verdict == c["truth"])
    for tier, count in Counter(c["tier"] for c in labelled).items():
        print(f"{tier}: {agreed[tier]} of {count} verdicts match the label")
    print(f"check: {spread([seconds for _, seconds in runs])}")
    print(f"verify: {spread([timed(partial(ka.verify, result.to_json()))[1] for result, _ in runs])}")


def cold() -> None:
    command = [str(Path(sys.executable).with_name("kernelalgebra")), "check", "exp(-norm(x-y)^2/(2*sigma^2))"]
    runs = [timed(partial(subprocess.run, command, check=True, capture_output=True))[1] for _ in range(9)]
    print(f"cold start on the Gaussian: median {statistics.median(runs):.2f} s")


def sum_of_products(count: int, largest: int = 999) -> ka.Kernel:
    """With a large range, each factor has values of its own, so that no proof is shared."""
    chance = random.Random(count)

    def member() -> ka.Kernel:
        kernel = getattr(ka, chance.choice(FAMILIES))()
        return kernel.bind(
            **{name: chance.randrange(2, 9 if name == "degree" else largest) for name in kernel.parameters}
        )

    return sum((member() * member() for _ in range(count - 1)), member() * member())


def sums() -> None:
    ka.check(sum_of_products(2))
    for count, largest in ((200, 9), (20, 999), (200, 999), (2000, 999)):
        result, seconds = timed(partial(ka.check, sum_of_products(count, largest), timeout=200))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"a sum of {count} products, values below {largest}: {result.verdict} in {seconds:.2f} s, {peak:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    {"cases": cases, "cold": cold, "sums": sums}[sys.argv[1]](*sys.argv[2:])
