"""Times a Gaussian-process fit through `to_sklearn` beside scikit-learn's own kernels: python benchmarks/fit.py"""

import time
import warnings
from functools import partial

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared, Matern, RationalQuadratic, WhiteKernel
from threadpoolctl import threadpool_limits

import kernelalgebra as ka

REPEATS = 7


def mauna_loa(uneven=0.0):
    """The kernel of scikit-learn's CO₂ example, on a made-up monthly series of that length and shape."""
    kernel = (
        50.0**2 * RBF(50.0)
        + 2.0**2 * RBF(100.0) * ExpSineSquared(1.0, 1.0, periodicity_bounds="fixed")
        + 0.5**2 * RationalQuadratic(1.0, 1.0)
        + 0.1**2 * RBF(0.1)
        + WhiteKernel(0.1**2, (1e-5, 1e5))
    )
    random = np.random.default_rng(0)
    years = (np.arange(521) + uneven * random.random(521)) / 12
    wander = (0.4 * RationalQuadratic(1.2, 0.8) + 0.03 * RBF(0.13) + WhiteKernel(0.04))(years[:, None])
    seasons = (2.7 + 0.01 * years) * np.sin(2 * np.pi * years) + 0.7 * np.cos(4 * np.pi * years)
    level = 0.8 * years + 0.012 * years**2 + seasons + np.linalg.cholesky(wander) @ random.normal(size=len(years))
    return kernel, 1958 + years[:, None], level - level.mean()


def regression(kernel, rows, columns):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    return kernel, X, np.sin(X @ np.linspace(1, 0.1, columns)) + random.normal(size=rows) / 10


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def row(label, threads, kernel, X, y):
    models = [GaussianProcessRegressor(k) for k in (kernel, ka.to_sklearn(kernel))]
    theirs, first = (seconds(partial(model.fit, X, y)) for model in models)
    again = seconds(partial(models[1].fit, X, y))
    steps = [partial(model.log_marginal_likelihood, kernel.theta, True, False) for model in models]
    their_step, our_step = np.min([list(map(seconds, steps)) for _ in range(REPEATS)], axis=0)
    optima = " / ".join(f"{model.log_marginal_likelihood_value_:.3f}" for model in models)
    return (
        f"| {label} | {threads} | {their_step * 1e3:.1f} / {our_step * 1e3:.1f} | {their_step / our_step:.1f} "
        f"| {theirs:.2f} / {first:.2f} / {again:.2f} | {theirs / first:.1f} / {theirs / again:.1f} | {optima} |"
    )


def main():
    warnings.simplefilter("ignore")
    print("| workload | BLAS threads | one likelihood, ms: theirs / ours | × ", end="")
    print("| fit, s: theirs / our first / our second | × | log likelihood: theirs / ours |")
    print("|---|---|---|---|---|---|---|")
    for label, threads, workload in [
        ("Mauna Loa, monthly, n=521", 1, mauna_loa()),
        ("Mauna Loa, uneven times, n=521", 1, mauna_loa(uneven=0.9)),
        ("Mauna Loa, monthly, n=521", 2, mauna_loa()),
        ("Matérn 5/2 with 8 lengthscales, n=800", 1, regression(1.0 * Matern([1] * 8, nu=2.5) + WhiteKernel(), 800, 8)),
        ("Gaussian, d=3, n=1000", 1, regression(1.0 * RBF() + WhiteKernel(), 1000, 3)),
        ("Gaussian, d=3, n=50", 1, regression(1.0 * RBF() + WhiteKernel(), 50, 3)),
    ]:
        with threadpool_limits(threads, "blas"):
            print(row(label, threads, *workload), flush=True)


if __name__ == "__main__":
    main()
