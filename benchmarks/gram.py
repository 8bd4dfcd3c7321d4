"""Gram matrices against scikit-learn, GPyTorch and several JAX spellings: python benchmarks/gram.py [WORD...]

Words pick the rows whose title contains one of them.
"""

import sys
from functools import partial

import gpytorch
import jax
import jax.numpy as jnp
import numpy as np
import torch
from gram_timing import BACKENDS, best_times, jitted, ours, picked
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import kernelalgebra as ka

RANDOM = np.random.default_rng(0)
# OpenBLAS's and OpenMP's threads spin for about this long after a call.
PAUSE = 0.12
MAUNA_LOA = (
    "a^2*exp(-(x-y)^2/(2*b^2)) + c^2*exp(-(x-y)^2/(2*f^2))*exp(-2*sin(pi*(x-y))^2/g^2)"
    " + h^2*(1+(x-y)^2/(2*k*l^2))^(-k) + m^2*exp(-(x-y)^2/(2*q^2)) + noise(s)"
)
THETA = {
    "a": 66,
    "b": 67,
    "c": 2.4,
    "f": 90,
    "g": 1.3,
    "h": 0.66,
    "k": 0.78,
    "l": 1.2,
    "m": 0.18,
    "q": 0.134,
    "s": 0.04,
}


def summed(term):
    """JAX's two ways to sum a term over the coordinates."""
    return {
        "broadcast": lambda x, y: term(x[:, None], y[None]).sum(-1),
        "unrolled": lambda x, y: sum(term(x[:, k, None], y[None, :, k]) for k in range(x.shape[1])),
    }


SQUARED = summed(lambda a, b: (a - b) ** 2) | {
    "product": lambda x, y: jnp.maximum((x * x).sum(1)[:, None] + (y * y).sum(1) - 2 * x @ y.T, 0)
}
INNER = {"unrolled": summed(jnp.multiply)["unrolled"], "product": lambda x, y: x @ y.T}


def in_jax(profile, spellings, x, y):
    return {
        f"JAX {name}": jitted(lambda x, y, spelling=spelling: profile(spelling(x, y)), x, x if y is None else y)
        for name, spelling in spellings.items()
    }


def in_gpytorch(kernel, x, y, **values):
    kernel = kernel.double().initialize(**{name: torch.tensor(v, dtype=torch.float64) for name, v in values.items()})
    tensors = [torch.from_numpy(points) for points in (x, y) if points is not None]
    return {"GPyTorch": torch.no_grad()(lambda: kernel(*tensors).to_dense())}


def gaussian(x, y):
    scale = x.shape[1] ** 0.5
    kernel = ka.kernel("exp(-norm(x-y)^2/(2*l^2))").bind(l=scale)
    return ours(partial(kernel.gram, x, y)) | {
        "scikit-learn RBF": partial(gp.RBF(scale), x, y),
        "scikit-learn rbf_kernel": partial(pairwise.rbf_kernel, x, y, gamma=0.5 / scale**2),
        **in_gpytorch(gpytorch.kernels.RBFKernel(), x, y, lengthscale=scale),
        **in_jax(lambda s: jnp.exp(s * (-0.5 / scale**2)), SQUARED, x, y),
    }


def cubic(x, y):
    return ours(partial(ka.kernel("(dot(x,y)+1)^3").gram, x, y)) | {
        "scikit-learn": partial(pairwise.polynomial_kernel, x, y, gamma=1),
        **in_gpytorch(gpytorch.kernels.PolynomialKernel(3), x, y, offset=1.0),
        **in_jax(lambda t: (t + 1) ** 3, INNER, x, y),
    }


def matern(x, y):
    def profile(squared):
        r = jnp.sqrt(squared * (5 / 9))
        return (1 + r + r * r / 3) * jnp.exp(-r)

    kernel = ka.kernel("(1 + sqrt(5)*norm(x-y)/l + 5*norm(x-y)^2/(3*l^2))*exp(-sqrt(5)*norm(x-y)/l)").bind(l=3)
    return ours(partial(kernel.gram, x, y)) | {
        "scikit-learn": partial(gp.Matern(3, nu=2.5), x, y),
        **in_gpytorch(gpytorch.kernels.MaternKernel(2.5), x, y, lengthscale=3.0),
        **in_jax(profile, SQUARED, x, y),
    }


def laplacian(x, y):
    return ours(partial(ka.kernel("exp(-g*norm(x-y, 1))").bind(g=0.1).gram, x, y)) | {
        "scikit-learn": partial(pairwise.laplacian_kernel, x, y, gamma=0.1),
        **in_jax(lambda t: jnp.exp(-0.1 * t), summed(lambda a, b: abs(a - b)), x, y),
    }


def composite(n, gradient):
    def formula(theta, t):
        a, b, c, f, g, h, k, scale, m, q, s = theta
        gap = t - t.T
        return (
            a**2 * jnp.exp(-(gap**2) / (2 * b**2))
            + c**2 * jnp.exp(-(gap**2) / (2 * f**2) - 2 * jnp.sin(jnp.pi * gap) ** 2 / g**2)
            + h**2 * (1 + gap**2 / (2 * k * scale**2)) ** -k
            + m**2 * jnp.exp(-(gap**2) / (2 * q**2))
            + s * jnp.eye(len(t))
        )

    def with_slopes(theta, t):
        return formula(theta, t), jax.jacfwd(formula)(theta, t)

    def slope_by_slope(theta, t):
        return formula(theta, t), jax.jacfwd(formula)(list(theta), t)

    t = np.sort(RANDOM.uniform(1958, 2002, (n, 1)), axis=0)
    theta = np.array(list(THETA.values()))
    a, b, c, f, g, h, k, scale, m, q, s = theta
    peer = (
        a**2 * gp.RBF(b)
        + c**2 * gp.RBF(f) * gp.ExpSineSquared(g, 1, periodicity_bounds="fixed")
        + h**2 * gp.RationalQuadratic(scale, k)
        + m**2 * gp.RBF(q)
        + gp.WhiteKernel(s)
    )
    kernel = ka.kernel(MAUNA_LOA).bind(**THETA)
    spellings = {"JAX jacfwd": with_slopes, "JAX by slope": slope_by_slope} if gradient else {"JAX": formula}
    return ours(partial(kernel.gradient if gradient else kernel.gram, t)) | {
        "scikit-learn": partial(peer, t, eval_gradient=gradient),
        **{name: jitted(spelling, theta, t) for name, spelling in spellings.items()},
    }


def product(n):
    def by_blocks(spelling, x, v):
        return jax.lax.map(lambda rows: jnp.exp(-0.5 * spelling(rows, x)) @ v, x.reshape(-1, 100, 3)).ravel()

    x, v = RANDOM.normal(size=(n, 3)), RANDOM.normal(size=n)
    operator = ka.kernel("exp(-norm(x-y)^2/2)").operator
    return ours(lambda: operator(x) @ v) | {
        "scikit-learn": lambda: np.hstack([pairwise.rbf_kernel(rows, x, gamma=0.5) @ v for rows in np.split(x, 100)]),
        **{f"JAX map, {name}": jitted(partial(by_blocks, SQUARED[name]), x, v) for name in ("unrolled", "product")},
    }


def on_points(family, n, d, cross):
    return family(RANDOM.normal(size=(n, d)), RANDOM.normal(size=(n, d)) if cross else None)


def workloads():
    """A title, the contenders, and how to time them."""
    families = [("Gaussian", gaussian, 3), ("Gaussian", gaussian, 16), ("cubic", cubic, 16)]
    families += [("Matérn 5/2", matern, 8), ("Laplacian", laplacian, 16)]
    large = {"rounds": 4, "pause": PAUSE}
    for cross in (False, True):
        for title, family, d in families:
            yield f"K(X,{'XY'[cross]}) {title}, n=4000, d={d}", partial(on_points, family, 4000, d, cross), large
    yield "composite, n=3000", partial(composite, 3000, False), large
    yield "composite with 11 gradients, n=1500", partial(composite, 1500, True), large
    yield "K·v Gaussian, n=20000, d=3", partial(product, 20000), {"rounds": 3, "pause": PAUSE}
    for title, family, d in families:
        yield f"{title}, n=50, d={d}", partial(on_points, family, 50, d, False), {"rounds": 9, "calls": 100}


def agreement():
    """Every contender must compute the same thing."""
    first = []

    def check(name, result):
        sample = np.asarray(result[0] if isinstance(result, tuple) else result)[::7]
        first.append(first[0] if first else sample)
        np.testing.assert_allclose(sample, first[0], atol=1e-6 * abs(sample).max(), err_msg=str(name))

    return check


def main(words):
    print("| workload | fastest peer, ms | scikit-learn, ms | `fast`, ms | NumPy, ms ", end="")
    print("| `fast` × peer | NumPy × peer | NumPy × scikit-learn |\n" + "|---" * 8 + "|")
    for title, build, options in workloads():
        if not picked(title, words):
            continue
        times = {name: 1e3 * time for name, time in best_times(build(), agreement(), **options).items()}
        fast, plain = (times.pop((backend,)) for backend in BACKENDS)
        peer = min(times, key=times.get)
        sklearn = min(time for name, time in times.items() if name.startswith("scikit-learn"))
        cells = [f"{time:.0f}" if time > 100 else f"{time:.3g}" for time in (times[peer], sklearn, fast, plain)]
        cells += [f"{ratio:.2f}" for ratio in (times[peer] / fast, times[peer] / plain, sklearn / plain)]
        print(f"| {title} | {peer} {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
