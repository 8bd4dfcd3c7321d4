"""The one table of functions: where each is defined, its range, its derivative and its ball evaluation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kernelalgebra.language.tree import INF, ONE, PI, ZERO, Expr, Operand, all_of, any_of, differs, node


@dataclass(frozen=True)
class Function:
    arities: tuple[int, ...] = (1,)
    # A condition on the arguments under which the value is real and finite.
    domain: Callable[..., Expr] = lambda *_: ONE
    # Conditions that the value meets.
    range: Callable[[Expr], list[Expr]] = lambda _: []
    # In the last argument. It holds wherever it is defined itself.
    derivative: Callable[..., Expr] | None = None
    # On Arb balls, through their own methods; None where evaluation needs an exact decision.
    ball: Callable[..., Any] | None = None
    # 1 if strictly increasing, -1 if strictly decreasing.
    slope: int = 0
    odd: bool = False
    continuous: bool = True
    # Whether it takes vectors to a number; the others act coordinate by coordinate.
    reduces: bool = False


def _caller(op: str) -> Callable[..., Expr]:
    def call(*args: Operand) -> Expr:
        return node(op, *args)

    return call


exp, log, sqrt, absolute, sin, cos, tan = map(_caller, ("exp", "log", "sqrt", "abs", "sin", "cos", "tan"))
sinh, cosh, tanh, gamma, erfc, integer = map(_caller, ("sinh", "cosh", "tanh", "gamma", "erfc", "integer"))
minimum, maximum, where, dot, norm, total = map(_caller, ("min", "max", "where", "dot", "norm", "sum"))


def _off_the_poles(t: Expr) -> Expr:
    return any_of([t > 0, node("not", integer(t))])


def _within_one(t: Expr) -> Expr:
    return all_of([t >= -1, t <= 1])


def _whole(a: Expr, b: Expr) -> Expr:
    return all_of([integer(a), integer(b)])


def _bessel_domain(order: Expr, t: Expr) -> Expr:
    return any_of([t > 0, all_of([t >= 0, order >= 0]), integer(order)])


def _bessel_slope(op: str, lower: int, upper: int) -> Callable[[Expr, Expr], Expr]:
    return lambda order, t: (lower * node(op, order - 1, t) + upper * node(op, order + 1, t)) / 2


def power_domain(base: Expr, exponent: Expr) -> Expr:
    whole = all_of([integer(exponent), any_of([exponent >= 0, differs(base, 0)])])
    return any_of([whole, all_of([base >= 0, exponent >= 0]), base > 0])


FUNCTIONS: dict[str, Function] = {
    "exp": Function(range=lambda v: [v > 0], derivative=exp, ball=lambda t: t.exp(), slope=1),
    "log": Function(domain=lambda t: t > 0, derivative=lambda t: 1 / t, ball=lambda t: t.log(), slope=1),
    "sqrt": Function(
        domain=lambda t: t >= 0,
        range=lambda v: [v >= 0],
        derivative=lambda t: 1 / (2 * sqrt(t)),
        ball=lambda t: t.sqrt(),
        slope=1,
    ),
    "abs": Function(range=lambda v: [v >= 0], derivative=lambda t: t / absolute(t), ball=abs),
    "sin": Function(range=lambda v: [v >= -1, v <= 1], derivative=cos, ball=lambda t: t.sin(), odd=True),
    "cos": Function(range=lambda v: [v >= -1, v <= 1], derivative=lambda t: -sin(t), ball=lambda t: t.cos()),
    "tan": Function(
        domain=lambda t: differs(cos(t), 0), derivative=lambda t: 1 / cos(t) ** 2, ball=lambda t: t.tan(), odd=True
    ),
    "sinh": Function(derivative=cosh, ball=lambda t: t.sinh(), slope=1, odd=True),
    "cosh": Function(range=lambda v: [v >= 1], derivative=sinh, ball=lambda t: t.cosh()),
    "tanh": Function(
        range=lambda v: [v > -1, v < 1],
        derivative=lambda t: 1 / cosh(t) ** 2,
        ball=lambda t: t.tanh(),
        slope=1,
        odd=True,
    ),
    "asin": Function(
        domain=_within_one,
        range=lambda v: [v >= -PI / 2, v <= PI / 2],
        derivative=lambda t: 1 / sqrt(1 - t**2),
        ball=lambda t: t.asin(),
        slope=1,
        odd=True,
    ),
    "acos": Function(
        domain=_within_one,
        range=lambda v: [v >= 0, v <= PI],
        derivative=lambda t: -1 / sqrt(1 - t**2),
        ball=lambda t: t.acos(),
        slope=-1,
    ),
    "atan": Function(
        range=lambda v: [v > -PI / 2, v < PI / 2],
        derivative=lambda t: 1 / (1 + t**2),
        ball=lambda t: t.atan(),
        slope=1,
        odd=True,
    ),
    "asinh": Function(derivative=lambda t: 1 / sqrt(1 + t**2), ball=lambda t: t.asinh(), slope=1, odd=True),
    "erf": Function(
        range=lambda v: [v > -1, v < 1],
        derivative=lambda t: 2 / sqrt(PI) * exp(-(t**2)),
        ball=lambda t: t.erf(),
        slope=1,
        odd=True,
    ),
    "erfc": Function(
        range=lambda v: [v > 0, v < 2],
        derivative=lambda t: -2 / sqrt(PI) * exp(-(t**2)),
        ball=lambda t: t.erfc(),
        slope=-1,
    ),
    "gamma": Function(domain=_off_the_poles, range=lambda v: [differs(v, 0)], ball=lambda t: t.gamma()),
    "factorial": Function(domain=lambda t: _off_the_poles(t + 1), ball=lambda t: (t + 1).gamma()),
    "beta": Function(
        (2,),
        domain=lambda a, b: all_of(map(_off_the_poles, (a, b, a + b))),
        ball=lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    ),
    "binomial": Function(
        (2,),
        domain=lambda n, _: _off_the_poles(n + 1),
        ball=lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    ),
    "gcd": Function((2,), domain=_whole, range=lambda v: [v >= 0], continuous=False),
    "lcm": Function((2,), domain=_whole, range=lambda v: [v >= 0], continuous=False),
    "sign": Function(range=lambda v: [v >= -1, v <= 1], odd=True, continuous=False),
    "floor": Function(continuous=False),
    "integer": Function(range=lambda v: [v >= 0, v <= 1], continuous=False),
    "besselj": Function(
        (2,), domain=_bessel_domain, derivative=_bessel_slope("besselj", 1, -1), ball=lambda n, t: t.bessel_j(n)
    ),
    "besseli": Function(
        (2,), domain=_bessel_domain, derivative=_bessel_slope("besseli", 1, 1), ball=lambda n, t: t.bessel_i(n)
    ),
    "besselk": Function(
        (2,),
        domain=lambda _, t: t > 0,
        range=lambda v: [v > 0],
        derivative=_bessel_slope("besselk", -1, -1),
        ball=lambda n, t: t.bessel_k(n),
    ),
    "min": Function((2,), ball=lambda a, b: a.min(b)),
    "max": Function((2,), ball=lambda a, b: a.max(b)),
    "where": Function((3,), continuous=False),
    "noise": Function(continuous=False),
    "dot": Function((2,), reduces=True),
    "norm": Function(
        (1, 2), domain=lambda _, p=INF: ONE if p is INF else p > ZERO, range=lambda v: [v >= 0], reduces=True
    ),
    "sum": Function(reduces=True),
    "prod": Function(reduces=True),
    "delta": Function((2,), range=lambda v: [v >= 0, v <= 1], continuous=False, reduces=True),
    # The semidefinite square root of a matrix declared psd.
    "sqrtm": Function(),
}
