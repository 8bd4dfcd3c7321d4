"""Time `check` and `verify`: on the labelled cases, from a cold start, and on long sums.

python -m benchmarks.check [cases|cold|sums ...]
"""

from __future__ import annotations

import json
import random
import statistics
import subprocess
import sys
import time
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


def cases() -> None:
    lines = (CASES / "labelled.jsonl").read_text(encoding="utf-8").splitlines()
    runs = [timed(partial(ka.check, c["formula"], c["domain"], c.get("assume", ""))) for c in map(json.loads, lines)]
    print(f"check, {len(runs)} cases: {spread([seconds for _, seconds in runs])}")
    print(f"verify: {spread([timed(partial(ka.verify, result.to_json()))[1] for result, _ in runs])}")


def cold() -> None:
    command = [str(Path(sys.executable).with_name("kernelalgebra")), "check", "exp(-norm(x-y)^2/(2*sigma^2))"]
    runs = [timed(partial(subprocess.run, command, check=True, capture_output=True))[1] for _ in range(9)]
    print(f"cold start on the Gaussian: median {statistics.median(runs):.2f} s")


def sum_of_products(count: int) -> ka.Kernel:
    """Each factor has values of its own, so that no proof is shared."""
    chance = random.Random(count)

    def member() -> ka.Kernel:
        kernel = getattr(ka, chance.choice(FAMILIES))()
        return kernel.bind(**{name: chance.randrange(2, 9 if name == "degree" else 999) for name in kernel.parameters})

    return sum((member() * member() for _ in range(count - 1)), member() * member())


def sums() -> None:
    for count in (50, 100, 200, 400, 2000):
        result, seconds = timed(partial(ka.check, sum_of_products(count), timeout=200))
        print(f"a sum of {count} products: {result.verdict} in {seconds:.2f} s", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("cases", "cold", "sums"):
        {"cases": cases, "cold": cold, "sums": sums}[part]()
