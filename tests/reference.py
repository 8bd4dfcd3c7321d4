"""An evaluator of trees in mpmath. It shares no code with the algebra, so the two can be compared."""

import math
import operator
from dataclasses import dataclass, field

from mpmath import MPContext

mp = MPContext()
mp.dps = 90
CLOSE = mp.mpf(10) ** -50


class Undefined(Exception):
    """The tree has no real, finite value there."""


class Unreliable(Exception):
    """A value is so large or so small that rounding could not be told from a difference."""


def _whole(value):
    if value != mp.floor(value):
        raise Undefined
    return int(value)


def power(base, exponent):
    if abs(exponent) > 500:
        raise Unreliable
    return mp.mpf(1) if exponent == 0 else base**exponent


def _tan(t):
    if abs(mp.cos(t)) < CLOSE:
        raise Undefined
    return mp.tan(t)


def _bessel(function):
    def value(order, t):
        if order != mp.floor(order) and (t < 0 or (t == 0 and order < 0)):
            raise Undefined
        return mp.mpf(order == 0) if t == 0 else mp.re(function(order, t))

    return value


def _besselk(order, t):
    if t <= 0:
        raise Undefined
    return mp.besselk(order, t)


def _comparison(test):
    return lambda a, b: mp.mpf(test(0 if abs(a - b) < CLOSE else a - b, 0))


_SAME_NAME = "exp log sqrt sin cos sinh cosh tanh asin acos atan asinh erf erfc gamma sign floor"
_TESTS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
ELEMENTWISE = {
    **{op: getattr(mp, op) for op in _SAME_NAME.split()},
    **{op: _comparison(getattr(operator, test)) for op, test in _TESTS.items()},
    "add": lambda *terms: mp.fsum(terms),
    "mul": lambda *factors: mp.fprod(factors),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": power,
    "abs": abs,
    "tan": _tan,
    "min": min,
    "max": max,
    "factorial": lambda t: mp.gamma(t + 1),
    "beta": lambda a, b: mp.gamma(a) * mp.gamma(b) / mp.gamma(a + b),
    "binomial": lambda n, k: mp.gamma(n + 1) * mp.rgamma(k + 1) * mp.rgamma(n - k + 1),
    "gcd": lambda a, b: math.gcd(_whole(a), _whole(b)),
    "lcm": lambda a, b: math.lcm(_whole(a), _whole(b)),
    "integer": lambda t: t == mp.floor(t),
    "besselj": _bessel(mp.besselj),
    "besseli": _bessel(mp.besseli),
    "besselk": _besselk,
    "and": lambda *tests: all(tests),
    "or": lambda *tests: any(tests),
    "not": operator.not_,
}
_NEVER_CANCEL = ("exp", "pow", "mul", "gamma", "factorial", "beta", "besseli", "besselj")
# Beyond these arguments, a function is too close to its limit, or too slow.
_REACH = {"erf": 6, "erfc": 6, "tanh": 30, "besselj": 60, "besseli": 60, "besselk": 60}


def at(vector, place):
    """A number is a list of one value, and stands for each coordinate."""
    return vector[place if len(vector) > 1 else 0]


@dataclass
class Sample:
    """Values of names: lists of numbers, lists of rows, and Python functions for what is declared."""

    values: dict
    same_index: bool = False
    # Whether a value within rounding of a whole number is that number, which makes boundaries exact.
    snapping: bool = True
    _known: dict = field(default_factory=dict, init=False, repr=False)

    def number(self, expr):
        (value,) = self(expr)
        return value

    def __call__(self, expr):
        return [self.coordinate(expr, place) for place in range(self.length(expr))]

    def length(self, expr):
        key = (expr, "length")
        if key not in self._known:
            whole = expr.op not in ELEMENTWISE and expr.op not in ("where", "limit")
            self._known[key] = len(self._whole(expr)) if whole else max(map(self.length, expr.args))
        return self._known[key]

    def coordinate(self, expr, place):
        op, args = expr.op, expr.args
        if op in ("where", "limit"):
            chosen = (self.coordinate(args[0], place) != 0) == (op == "where")
            return self.coordinate(args[1 if chosen else 2], place)
        if op not in ELEMENTWISE:
            return at(self._whole(expr), place)
        if (expr, place) not in self._known:
            self._known[expr, place] = self.applied(op, *(self.coordinate(arg, place) for arg in args))
        return self._known[expr, place]

    def applied(self, op, *args):
        if op in _REACH and any(abs(arg) > _REACH[op] for arg in args):
            raise Unreliable
        try:
            value = ELEMENTWISE[op](*args)
        except (ZeroDivisionError, ValueError):
            raise Undefined from None
        if self.snapping and op in _NEVER_CANCEL and value and abs(complex(value)) < 1e-12:
            raise Unreliable
        return self.settled(value)

    def settled(self, value):
        if isinstance(value, mp.mpc) or not (math.isfinite(rough := float(value)) or mp.isfinite(value)):
            raise Undefined
        if self.snapping and abs(rough) > 1e12:
            raise Unreliable
        if not self.snapping or abs(rough - round(rough)) > 1e-12:
            return value if isinstance(value, mp.mpf) else mp.mpf(value)
        if abs(float(value - round(rough))) > 1e-70:
            raise Unreliable
        return mp.mpf(round(rough))

    def matrix(self, expr):
        if expr.op == "list":
            return [self(row) for row in expr.args]
        return self.values[f"sqrtm({expr.args[0].value})" if expr.op == "sqrtm" else expr.value]

    def _whole(self, expr):
        if expr not in self._known:
            self._known[expr] = [self.settled(value) for value in self._work_out(expr)]
        return self._known[expr]

    def _work_out(self, expr):
        op, args = expr.op, expr.args
        match op:
            case "number":
                return [mp.mpf(expr.value.numerator) / expr.value.denominator]
            case "name":
                return [+getattr(mp, expr.value)] if expr.value in ("pi", "e") else self.values[expr.value]
            case "index":
                return [self(args[0])[expr.value]]
            case "slice":
                return self(args[0])[slice(*expr.value)]
            case "list":
                return list(map(self.number, args))
            case "noise":
                return [self.number(args[0]) * self.same_index]
            case "apply":
                return self.values[expr.value](*map(self, args))
            case "matmul":
                matrix, vector = self.matrix(args[0]), self(args[1])
                rows = matrix if args[0].op == "list" else matrix[: len(vector)]
                return [mp.fdot(zip(row, vector, strict=False)) for row in rows]
            case "entry":
                matrix, (i, j) = self.matrix(args[0]), (_whole(self.number(arg)) for arg in args[1:])
                if not (0 <= i < len(matrix) and 0 <= j < len(matrix[0])):
                    raise Undefined if min(i, j) < 0 or args[0].op == "list" else Unreliable
                return [matrix[i][j]]
        return [self._reduced(op, args)]

    def _reduced(self, op, args):
        first = self(args[0])
        if op in ("sum", "prod"):
            return (mp.fsum if op == "sum" else mp.fprod)(first)
        if op == "norm":
            if args[1:] and args[1].value == "inf":
                return max(map(abs, first))
            order = self.number(args[1]) if args[1:] else mp.mpf(2)
            if order <= 0:
                raise Undefined
            return power(mp.fsum(power(abs(value), order) for value in first), 1 / order)
        second = self(args[1])
        pairs = [(at(first, i), at(second, i)) for i in range(max(len(first), len(second)))]
        return mp.fdot(pairs) if op == "dot" else all(abs(a - b) < CLOSE for a, b in pairs)
