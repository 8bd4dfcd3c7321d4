"""Feature maps against scikit-learn's, and the share of a file of cases that gets a map.

python benchmarks/features.py [CASES.jsonl]

A case is a JSON line with "formula", "domain", "tier", "truth" and optionally "assume".
"""

import json
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures

import kernelalgebra as ka
from kernelalgebra.features.errors import NotProvedError

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.features.specimens import bound, error, points

FEATURES, SEEDS = 1024, 30


def normal(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


def medians(*calls, repeats=9):
    """In milliseconds, interleaved. Each call is given the number of the repeat."""
    times = np.empty((repeats, len(calls)))
    for repeat in range(repeats):
        for place, call in enumerate(calls):
            start = time.perf_counter()
            call(repeat)
            times[repeat, place] = time.perf_counter() - start
    return 1e3 * np.median(times, 0)


def table(header, rows):
    print(*(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)), "", sep="\n")


def polynomial_row(rows, columns, degree):
    X, phi = normal(rows, columns), ka.feature_map(f"(dot(x,y) + 1)^{degree}")
    first = medians(lambda _: phi(X), repeats=1)[0]
    peers = [PolynomialFeatures(degree, order=order).fit(X) for order in "CF"]
    ours, *theirs = medians(lambda _: phi(X), *(lambda _, peer=peer: peer.transform(X) for peer in peers))
    times = (f"{value:.2f}" for value in (first, ours, *theirs))
    return f"{rows:,}", columns, degree, f"{phi(X[:1]).size:,}", *times, f"{ours / theirs[0]:.2f}"


def gaussian_row(columns, inverse_gamma, rows=1000):
    X, gamma = normal(rows, columns), 1 / inverse_gamma
    phi, gram = ka.feature_map(f"exp(-norm(x-y)^2/{inverse_gamma})"), rbf_kernel(X, gamma=gamma)
    ways = (
        lambda seed: phi.sample(FEATURES, seed)(X),
        lambda seed: RBFSampler(gamma=gamma, n_components=FEATURES, random_state=seed).fit_transform(X),
    )
    errors = [np.mean([np.mean((Z @ Z.T - gram) ** 2) for Z in map(way, range(SEEDS))]) for way in ways]
    ours, theirs = medians(*ways, repeats=SEEDS)
    figures = (f"{errors[1]:.1e}", f"{errors[0] / errors[1]:.2f}", f"{ours:.1f}", f"{theirs:.1f}")
    return columns, f"1/{inverse_gamma}", *figures


def converges(phi):
    """Exact to 1e-10, or sampled with an error under 5% that has at least halved over 64 times the features."""
    X = points(phi.claim)
    if "exact" in phi.methods:
        return error(phi, phi.kernel, X) < 1e-10
    few, many = (np.mean([error(phi.sample(n, seed), phi.kernel, X) for seed in range(2)]) for n in (2**9, 2**15))
    return many < 1e-5 or many < min(0.05, few / 2)


def coverage(path):
    counts, missed = defaultdict(Counter), []
    for case in map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()):
        if case["truth"] != "valid":
            continue
        reached = ["valid"]
        try:
            phi = ka.feature_map(case["formula"], case["domain"], case.get("assume", ""))
            reached.append("proved")
            phi.symbolic()
            reached.append("symbolic")
            if phi.obstacle or not converges(bound(phi)):
                raise ka.KernelAlgebraError(phi.obstacle or "it did not converge")
            reached.append("computable")
        except NotProvedError:
            pass
        except ka.KernelAlgebraError as reason:
            missed.append(f"- `{case['formula']}`: {reason}")
        counts[case["tier"]].update(reached)
    stages = ("valid", "proved", "symbolic", "computable")
    table(("tier", *stages), [(tier, *(count[stage] for stage in stages)) for tier, count in counts.items()])
    print(*missed, sep="\n")


def main():
    sizes = [(100, 2, 3), (100_000, 2, 5), (10_000, 10, 3), (2_000, 100, 2), (500, 50, 3), (2_000, 8, 7)]
    header = ("rows", "d", "degree", "features", "first call, ms", "ours, ms", "scikit-learn, ms", 'order="F", ms')
    table((*header, "time ratio"), [polynomial_row(*size) for size in sizes])
    widths = [(8, 8), (8, 128), (8, 32), (8, 2), (8, 1), (2, 2), (32, 32), (256, 256)]
    header = ("d", "gamma", "RBFSampler's MSE", "MSE ratio", "ours, ms", "RBFSampler, ms")
    table(header, [gaussian_row(*width) for width in widths])
    if sys.argv[1:]:
        coverage(sys.argv[1])


if __name__ == "__main__":
    main()
