"""What each judgment means, tested in numbers with the reference evaluator."""

from contextlib import suppress

import numpy as np

from tests import samples
from tests.reference import Sample, Unreliable, at, mp

_TOLERANCE = 1e-9


def _is_semidefinite(matrix, centred=False):
    matrix = np.array(matrix, dtype=float)
    slack = _TOLERANCE * abs(matrix).max()
    if abs(matrix - matrix.T).max() > slack:
        return False
    centring = np.eye(len(matrix)) - centred / len(matrix)
    return np.linalg.eigvalsh(centring @ matrix @ centring)[0] >= -slack


def _kernel_is(fact, values, points):
    cells = [
        [Sample(values | {"x": p, "y": q}, same_index=i == j)(fact.expr) for j, q in enumerate(points)]
        for i, p in enumerate(points)
    ]
    negative = fact.judgment == "cnd"
    grams = ([[at(cell, k) * (-1) ** negative for cell in row] for row in cells] for k in range(len(cells[0][0])))
    return all(_is_semidefinite(gram, centred=negative) for gram in grams)


def _function_is(fact, values, points, rng):
    def f(t):
        return Sample(values | {"x": [mp.mpf(t)]}, snapping=False).number(fact.expr)

    places = [t for (t,) in points]
    if fact.judgment == "series":
        reach = max(map(abs, places)) or 1
        return _is_semidefinite([[f(s * t / reach) for t in places] for s in places])
    if fact.judgment == "radial":
        size = min(int(Sample(values).number(fact.dimension)), 6)
        if size < 1:
            return True
        # A lattice shows a negative part of the spectrum best. It has few distances, so they are worked out once.
        shape = [max(2, round(100 ** (1 / size)))] * size
        lattice = np.indices(shape).reshape(size, -1).T
        squares, which = np.unique(((lattice[:, None] - lattice) ** 2).sum(-1), return_inverse=True)
        step = rng.choice([0.125, 0.25, 0.5, 1])
        return _is_semidefinite(
            np.array([float(f(step * mp.sqrt(int(s)))) for s in squares])[which].reshape(len(lattice), -1)
        )
    # A completely monotone function gives a valid kernel of s + t, and a Bernstein function a cnd one.
    rising = fact.judgment == "bernstein"
    ordered = [f(t) for t in sorted(places)]
    steps = [(b - a) * (1 if rising else -1) for a, b in zip(ordered, ordered[1:], strict=False)]
    gram = [[f((s + t) / 2) * (-1) ** rising for t in places] for s in places]
    return min(ordered + steps) >= -_TOLERANCE and _is_semidefinite(gram, centred=rising)


def verdicts(fact, rng, count):
    """Whether the fact is borne out, at each of up to `count` random choices of parameters and points."""
    context, found = fact.context, []
    for _ in range(count):
        values, points = samples.admitted(rng, context.claim, 7, None if context.confinement else context.domain)
        with suppress(Unreliable):
            is_kernel = fact.judgment in ("psd", "cnd")
            found.append(_kernel_is(fact, values, points) if is_kernel else _function_is(fact, values, points, rng))
    return found
