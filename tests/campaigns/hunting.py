"""A hunt for counterexamples that shares no code with the search: screened in floats, confirmed by the reference."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import X, conjuncts, subterms
from tests.campaigns import floats
from tests.campaigns.judging import filled, refutes
from tests.reference import Unreliable

_VALUES = "0 0 1 1 2 -1 -2 3 4 1/2 -1/2 3/2 1/4 3/4 5/2 1/16 -1/16 15/16 17/16 33/16 7 -1/4 -3/2 -3"
_DECLARED = {
    "kernel": ["dot(x,y)", "exp(-norm(x-y)^2)", "1", "0", "3*dot(x-1,y-1)^2", "delta(x,y)/2", "cos(sum(x-y))"],
    "function": ["sum(x)", "0", "-1", "sin(3*sum(x))", "sum(x) > 1", "1+sum(x^2)"],
    "series": ["x", "0", "x^3", "2+x^2"],
}
# Confirming is slow, so a hunt gives up after this many suspicions that were only rounding.
_FALSE_ALARMS = 3


def _text(array):
    return str(array.tolist())


def _declared(rng, declaration, dimension):
    if declaration.kind == "function" and declaration.size is not None:
        size = declaration.size if isinstance(declaration.size, int) else 3
        return f"[{', '.join(rng.choice(_DECLARED['function'], size))}]"
    if declaration.kind in _DECLARED:
        return str(rng.choice(_DECLARED[declaration.kind]))
    matrix = rng.integers(-2, 3, (dimension, dimension))
    return _text({"vector": matrix[0], "matrix": matrix, "psd": matrix @ matrix.T}[declaration.kind])


def _parameters(rng, claim, dimension):
    """Admitted values, often at a number that the assumptions mention."""
    conditions = [part for whole in claim.assumptions.conditions for part in conjuncts(whole) if not part.points]
    edges = [str(term) for part in conditions for term in subterms(part) if not term.names - {"pi", "e"}]
    pool, values, unmet = _VALUES.split() + 3 * edges, {}, set(claim.parameters)
    for _ in range(40):
        for symbol in sorted(unmet):
            declaration = claim.assumptions.declaration(symbol)
            values[symbol] = _declared(rng, declaration, dimension) if declaration else pool[rng.integers(len(pool))]
        failed = [part for part in conditions if (floats.evaluate(filled(part, values, dimension)) != 1).any()]
        if not failed:
            return values
        unmet = {symbol for part in failed for symbol in part.names if symbol in values}
    return None


def _spread(rng, count, size):
    """Dyadic numbers, so that edges such as abs(x - y) == 1 are met exactly: a lattice or a cloud, at some scale."""
    if rng.random() < 0.5:
        side = max(2, round(count ** (1 / size)))
        cells = rng.choice(side**size, min(side**size, 2 * count), replace=False)
        raw = (np.column_stack(np.unravel_index(cells, (side,) * size)) - side // 2) * rng.choice([1, 1, 11 / 8])
    else:
        raw = np.round(rng.normal(size=(count, size)) * 128) / 64
    return raw * 2.0 ** rng.integers(-4, 2) + rng.choice([0, 0, 0, 1, -1, 3])


def _coordinates(rng, block, raw):
    if block.kind == "finite":
        return rng.choice([floats.evaluate(member)[0] for member in block.members], raw.shape)
    if block.kind == "sphere":
        return raw / np.linalg.norm(raw, axis=1, keepdims=True)
    if block.kind == "simplex":
        return abs(raw) / abs(raw).sum(axis=1, keepdims=True)
    if block.kind == "ball":
        return 1.99 * raw / (1 + (raw**2).sum(axis=1, keepdims=True))
    low, high = (None if end is None else floats.evaluate(end)[0] for end in (block.low, block.high))
    raw = np.round(2 * raw) if block.kind == "integers" else raw
    if low is None:
        return raw if high is None else high - abs(raw)
    return low + abs(raw) if high is None else low + (high - low) * abs((raw / 2 + 1) % 2 - 1)


def _points(rng, domain, conditions, count):
    raw = _spread(rng, count, domain.dimension)
    with np.errstate(all="ignore"):
        points = np.hstack([_coordinates(rng, block, raw[:, start:stop]) for block, start, stop in domain.spans()])
    points = np.unique(points[np.isfinite(points).all(axis=1)], axis=0)
    for condition in (*domain.conditions(X), *conditions):
        if condition.points:
            points = points[(floats.evaluate(condition, points) == 1).all(axis=-1)]
    return points


def _exact(domain, point):
    texts = []
    for block, start, stop in domain.spans():
        own = [Fraction(value).limit_denominator(10**6) for value in point[start:stop]]
        scale = {"sphere": f"/sqrt({sum(c * c for c in own)})", "simplex": f"/({sum(own)})"}.get(block.kind, "")
        texts += [f"{c}{scale}" for c in own]
    return texts


def _lowest(matrix):
    spread = np.sqrt(abs(np.diag(matrix)) + 1e-12 * abs(matrix).max() + 1e-200)
    values, vectors = np.linalg.eigh(matrix / spread / spread[:, None])
    return values[0], vectors[:, 0], spread


def _close(rng, points):
    inwards = points.mean(axis=0) - points + 0.01 * (len(points) == 1)
    return points + 1e-6 * rng.uniform(0.1, 1, (len(points), 1)) * inwards


def _suspicion(rng, formula, points):
    """A kind of counterexample, the rows that show it, and weights."""
    matrix, tolerance = floats.gram(formula, points), 1e-7
    if (gaps := ~np.isfinite(matrix)).any():
        # Most such entries are 0/0 with a limit, for which a value close by will do.
        first, second = (floats.gram(formula, _close(rng, points), _close(rng, points)) for _ in range(2))
        if (unsettled := gaps & ~(abs(first - second) < 1e-3 * (1 + abs(first)))).any():
            return "undefined", rng.choice(np.argwhere(unsettled)), None
        matrix, tolerance = np.where(gaps, first, matrix), 1e-3
    skew = abs(matrix - matrix.T) - tolerance * (abs(matrix) + 1e-3)
    if skew.max() > 0:
        return "asymmetric", np.unravel_index(skew.argmax(), skew.shape), None
    least, vector, _ = _lowest(matrix)
    if least > -tolerance:
        return None
    # The rows with most weight usually suffice, and are far quicker to confirm.
    order = np.argsort(-abs(vector))
    for count in (1, 2, 3, 4, 6, 9, 14, 20, 30, 50, len(order)):
        least, vector, spread = _lowest(matrix[np.ix_(order[:count], order[:count])])
        if least < -tolerance / 2:
            break
    return "indefinite", order[:count], [str(Fraction(weight)) for weight in vector / spread]


def hunt(claim: Claim, seed=0, rounds=12):
    """A confirmed counterexample, as in a result's JSON, or None."""
    rng, alarms = np.random.default_rng(seed), 0
    for attempt in range(rounds):
        dimension = claim.domain.dimension or claim.least_dimension + (0, 1, 2, 3, 5, 9)[attempt % 6]
        domain, values = claim.domain.with_dimension(dimension), _parameters(rng, claim, dimension)
        if values is None:
            continue
        formula, *conditions = (filled(e, values, dimension) for e in (claim.formula, *claim.assumptions.conditions))
        points = _points(rng, domain, conditions, 24 if dimension == 1 else 64)
        with suppress(Unreliable, FormulaError, np.linalg.LinAlgError), np.errstate(all="ignore"):
            if len(points) and alarms < _FALSE_ALARMS and (found := _suspicion(rng, formula, points)):
                kind, rows, weights = found
                exact = [_exact(domain, points[row]) for row in rows]
                witness = {"kind": kind, "parameters": values, "points": exact, "weights": weights}
                alarms += 1
                if refutes(claim, witness):
                    return witness
    return None
