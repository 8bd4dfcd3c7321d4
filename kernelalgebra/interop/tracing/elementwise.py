"""What the ufuncs of NumPy and SciPy, and the functions of `math`, compute, by name."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from kernelalgebra.language.functions import absolute, exp, gamma, log, maximum, minimum, sqrt, where
from kernelalgebra.language.tree import COMPARISONS, CONNECTIVES, ONE, PI, ZERO, Expr, add, differs, equals, node


def condition(expr: Expr) -> Expr:
    """Python's truth value of a number."""
    return expr if expr.op in (*COMPARISONS, *CONNECTIVES) else differs(expr, 0)


def _connective(op: str) -> Callable[..., Expr]:
    return lambda *args: node(op, *map(condition, args))


_SAME_NAME = (
    "exp log sqrt sin cos tan sinh cosh tanh asin acos atan asinh erf erfc gamma factorial beta gcd lcm sign floor"
)
_OTHER_NAME = {
    "absolute": "abs",
    "fabs": "abs",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "arcsinh": "asinh",
    "binom": "binomial",
    "comb": "binomial",
    "jv": "besselj",
    "kv": "besselk",
    "kn": "besselk",
    "iv": "besseli",
}
TESTS: dict[str, Callable[..., Expr]] = {
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": equals,
    "not_equal": differs,
    "logical_and": _connective("and"),
    "logical_or": _connective("or"),
    "logical_not": _connective("not"),
}
# What an operation means when all its operands are booleans.
ON_BOOLEANS = {
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "bitwise_xor": "not_equal",
    "invert": "logical_not",
    "multiply": "logical_and",
    "minimum": "logical_and",
    "maximum": "logical_or",
}
OPERATIONS: dict[str, Callable[..., Expr]] = {
    **{op: partial(node, op) for op in _SAME_NAME.split()},
    **{name: partial(node, op) for name, op in _OTHER_NAME.items()},
    **{f"{kind}{order}": partial(node, f"bessel{kind}", order) for kind in "jki" for order in (0, 1)},
    **TESTS,
    "add": lambda a, b: a if b is ZERO else b if a is ZERO else a + b,
    "subtract": operator.sub,
    "multiply": lambda a, b: a if b is ONE else b if a is ONE else a * b,
    "divide": lambda a, b: a if b is ONE else a / b,
    "power": operator.pow,
    "float_power": operator.pow,
    "pow": operator.pow,
    "negative": operator.neg,
    "positive": lambda t: t,
    "conjugate": lambda t: t,
    "minimum": minimum,
    "maximum": maximum,
    "square": lambda t: t**2,
    "reciprocal": lambda t: 1 / t,
    "hypot": lambda *sides: sqrt(add(*(side**2 for side in sides))),
    "exp2": lambda t: 2**t,
    "expm1": lambda t: exp(t) - 1,
    "log1p": lambda t: log(1 + t),
    "log2": lambda t: log(t) / node("log", 2),
    "log10": lambda t: log(t) / node("log", 10),
    "arctanh": lambda t: log((1 + t) / (1 - t)) / 2,
    "atanh": lambda t: log((1 + t) / (1 - t)) / 2,
    "gammaln": lambda t: log(absolute(gamma(t))),
    "lgamma": lambda t: log(absolute(gamma(t))),
    "expit": lambda t: 1 / (1 + exp(-t)),
    "ceil": lambda t: -node("floor", -t),
    "floor_divide": lambda a, b: node("floor", a / b),
    "remainder": lambda a, b: a - b * node("floor", a / b),
    "heaviside": lambda t, middle: where(equals(t, 0), middle, t > 0),
    "sinc": lambda t: where(equals(t, 0), 1, node("sin", PI * t) / (PI * t)),
}
