"""Trees in NumPy, to screen large Gram matrices cheaply. The last axis of every value holds the coordinates."""

import operator
from functools import cache, reduce

import numpy as np
from scipy import special

_ROUNDING = 1e-13


def _on_integers(function):
    def value(a, b):
        whole = (a == np.floor(a)) & (b == np.floor(b))
        return np.where(whole, function(a.astype(np.int64), b.astype(np.int64)), np.nan)

    return value


def _clipped(function, low, high):
    return lambda t: function(np.where((t > low - _ROUNDING) & (t < high + _ROUNDING), np.clip(t, low, high), t))


def _comparison(test):
    return lambda a, b: np.where(np.isnan(a - b), np.nan, test(np.where(abs(a - b) < _ROUNDING, 0, a - b), 0))


def _total(v):
    return v.sum(-1, keepdims=True)


def _norm(v, order=(2,)):
    return abs(v).max(-1, keepdims=True) if order[0] == np.inf else _total(abs(v) ** order) ** np.divide(1, order)


_IN_NUMPY = "exp log sin cos tan sinh cosh tanh atan asinh abs sign floor pow"
_TESTS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_OPERATIONS = {
    **{op: getattr(np, op) for op in _IN_NUMPY.split()},
    **{op: getattr(special, op) for op in ("erf", "erfc", "gamma", "beta")},
    **{op: _comparison(getattr(operator, test)) for op, test in _TESTS.items()},
    "add": lambda *terms: reduce(np.add, terms),
    "mul": lambda *factors: reduce(np.multiply, factors),
    "neg": np.negative,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
    "sqrt": _clipped(np.sqrt, 0, np.inf),
    "asin": _clipped(np.asin, -1, 1),
    "acos": _clipped(np.acos, -1, 1),
    "factorial": lambda t: special.gamma(t + 1),
    "binomial": special.binom,
    "besselj": special.jv,
    "besseli": special.iv,
    "besselk": special.kv,
    "gcd": _on_integers(np.gcd),
    "lcm": _on_integers(np.lcm),
    "integer": lambda t: t == np.floor(t),
    "and": lambda *tests: reduce(np.minimum, tests),
    "or": lambda *tests: reduce(np.maximum, tests),
    "not": lambda test: 1 - test,
    "where": lambda test, a, b: np.where(np.isnan(test), np.nan, np.where(test != 0, a, b)),
    "sum": _total,
    "prod": lambda v: v.prod(-1, keepdims=True),
    "dot": lambda a, b: _total(a * b),
    "norm": _norm,
    "delta": lambda a, b: (abs(a - b) < _ROUNDING).all(-1, keepdims=True),
    "list": lambda *parts: np.concatenate(np.broadcast_arrays(*parts), axis=-1),
}


def evaluate(expr, x=None, y=None):
    """Of a tree with no parameter left. Where it is undefined, the value is not finite."""
    names = {"x": x, "y": y, "pi": [np.pi], "e": [np.e], "inf": [np.inf]}

    def work_out(term):
        match term.op:
            case "number":
                return [term.value]
            case "name":
                return names[term.value]
            case "index":
                return value(term.args[0])[..., [term.value]]
            case "slice":
                return value(term.args[0])[..., slice(*term.value)]
            case "noise":
                return value(term.args[0]) * np.eye(len(x))[..., None]
            case "matmul":
                return value(term.args[1]) @ np.array([value(row) for row in term.args[0].args]).T
        return _OPERATIONS[term.op](*map(value, term.args))

    value = cache(lambda term: np.asarray(work_out(term), dtype=float))
    with np.errstate(all="ignore"):
        return value(expr)


def gram(expr, points, others=None):
    others = points if others is None else others
    return np.broadcast_to(evaluate(expr, points[:, None], others[None])[..., 0], (len(points), len(points)))
