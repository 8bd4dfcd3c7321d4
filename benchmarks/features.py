"""Feature maps against scikit-learn's: python benchmarks/features.py"""

import time

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures

import kernelalgebra as ka

FEATURES, SEEDS = 1024, 30


def normal(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


def medians(*calls, repeats):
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
    calls = [lambda _: phi(X), *(lambda _, peer=peer: peer.transform(X) for peer in peers)]
    width = phi(X[:1]).size
    times = medians(*calls, lambda _: np.empty((rows, width)).fill(1), repeats=21)
    return f"{rows:,}", columns, degree, f"{width:,}", *(f"{value:.2f}" for value in (first, *times))


def gaussian_row(columns, inverse_gamma, rows=1000):
    X, gamma = normal(rows, columns), 1 / inverse_gamma
    phi, gram = ka.feature_map(f"exp(-norm(x-y)^2/{inverse_gamma})"), rbf_kernel(X, gamma=gamma)
    ways = (
        lambda seed: phi.sample(FEATURES, seed)(X),
        lambda seed: RBFSampler(gamma=gamma, n_components=FEATURES, random_state=seed).fit_transform(X),
    )
    errors = [np.mean([np.mean((Z @ Z.T - gram) ** 2) for Z in map(way, range(SEEDS))]) for way in ways]
    ours, theirs = medians(*ways, repeats=SEEDS)
    figures = (f"{errors[1]:.1e}", f"{errors[0] / errors[1]:.2g}", f"{ours:.1f}", f"{theirs:.1f}")
    return columns, f"1/{inverse_gamma}", *figures


def main():
    sizes = [
        (100, 2, 3),
        (100_000, 2, 5),
        (10_000, 10, 3),
        (2_000, 100, 2),
        (500, 50, 3),
        (2_000, 8, 7),
        (20_000, 20, 3),
    ]
    header = ("rows", "d", "degree", "features", "first call", "later calls", 'order="C"', 'order="F"', "fill")
    print("Times are in ms. The last column only fills a new array of the result's size, in one thread.\n")
    table(header, [polynomial_row(*size) for size in sizes])
    widths = [(8, 8), (8, 128), (8, 32), (8, 2), (8, 1), (2, 2), (32, 32), (256, 256)]
    header = ("d", "gamma", "RBFSampler's MSE", "MSE ratio", "our time", "RBFSampler's time")
    table(header, [gaussian_row(*width) for width in widths])


if __name__ == "__main__":
    main()
