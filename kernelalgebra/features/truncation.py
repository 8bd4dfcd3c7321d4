"""Series cut off at an order, and a bound on what is lost.

What is cut off is itself a valid kernel r, so |r(x, y)| is at most the largest r(x, x).
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_poly

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.special import linearised
from kernelalgebra.features import nodes
from kernelalgebra.features.laws import LAWS
from kernelalgebra.features.nodes import Node, T, product, total, weight
from kernelalgebra.features.setting import Setting
from kernelalgebra.features.taylor import ball, coefficients, written_coefficients
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import Expr, X, add, mul, name, number, substitute

_SHELLS = 24
# Covers the rounding of the features, of their inner product and of the bound itself, relative to k(x, x).
_ROUNDING = 1e-12


def is_series(tree: Node) -> bool:
    """Whether it can be cut off: it is finite but for sums over 0, 1, 2, ..."""
    return all(
        isinstance(each, (*nodes.FINITE, nodes.Series)) or (isinstance(each, nodes.Mixture) and each.rest is not None)
        for each in nodes.walk(tree)
    )


def truncated(setting: Setting, tree: Node, order: int) -> Node:
    tree = nodes.with_children(tree, lambda child: truncated(setting, child, order))
    if isinstance(tree, nodes.Series):
        sizes = enumerate(written_coefficients(setting, tree.function, order))
        return total(product(weight(c), nodes.power(tree.inner, number(n))) for n, c in sizes)
    if isinstance(tree, nodes.Mixture):
        return total(_summand(setting, tree, j) for j in range(1, order + 1))
    return tree


def _summand(setting: Setting, tree: nodes.Mixture, j: int) -> Node:
    mass = LAWS[tree.law.op].mass
    size = Fraction(f"{mass(j, *map(setting.number, tree.law.args)):.15g}") if mass else 0
    inner = nodes.with_constants(tree.inner, {name(tree.variable): number(j)})
    return product(weight(number(size)), inner)


class Bound(NamedTuple):
    """Upper bounds on a kernel's diagonal, on the diagonal of what is cut off, and on their ratio."""

    size: float
    lost: float = 0.0
    share: float = 0.0
    diagonal: Expr | None = None  # where it is known, it may give a better size


def error_bound(setting: Setting, tree: Node, order: int, radius: float) -> float:
    """The ball is cut into shells, since a factor that decays is small just where a series is large."""
    edges = [Fraction(radius) * j / _SHELLS for j in range(_SHELLS + 1)]
    known: dict[Expr, Any] = {}
    bounds = (_Shell(setting, order, low, high, known).bound(tree) for low, high in zip(edges, edges[1:], strict=False))
    with np.errstate(all="ignore"):
        errors = [bound.lost + _ROUNDING * bound.size for bound in bounds]
    return math.inf if any(map(math.isnan, errors)) else float(max(errors))


class _Shell:
    def __init__(self, setting: Setting, order: int, low: Fraction, high: Fraction, known: dict[Expr, Any]) -> None:
        self.setting, self.order, self.known = setting, order, known
        square, claim = fn.total(X**2), setting.claim
        inside = [square >= low**2, square <= high**2, high >= X, -high <= X]
        self.context = Context.of(replace(claim, assumptions=claim.assumptions.adding(inside)), (0, 0))

    def highest(self, expr: Expr) -> np.float64:
        """Of something that is not negative."""
        signs = self.context.signs
        high: float | Fraction = math.inf
        with suppress(Undecided, OverflowError):
            high = min(signs.of_tree(expr).high, high)
            high = min(signs.of(linearised(self.context, self.context.form(expr))).high, high)
        return np.float64(max(high, 0) if high < 1e300 else math.inf)

    def bound(self, tree: Node) -> Bound:
        size, lost, share, diagonal = self._from_parts(tree)
        size = size if diagonal is None else np.fmin(size, self.highest(diagonal))
        share = np.fmin(share, 1.0)
        return Bound(size, np.fmin(lost, share * size) if share else 0.0, share, diagonal)

    def _from_parts(self, tree: Node) -> Bound:
        match tree:
            case nodes.Explicit(terms):
                squares = (fn.total(f.args[0] ** 2) if f.op == "whole" else f**2 for _, f in terms)
                return Bound(math.inf, diagonal=add(*map(mul, (term.weight for term in terms), squares)))
            case nodes.Sum(parts) | nodes.Product(parts):
                sizes, losses, shares, diagonals = zip(*map(self.bound, parts), strict=True)
                is_sum = isinstance(tree, nodes.Sum)
                diagonal = None if None in diagonals else (add if is_sum else mul)(*diagonals)
                if is_sum:
                    return Bound(sum(sizes), sum(losses), max(shares), diagonal)
                lost = sum(each * math.prod(sizes[:j] + sizes[j + 1 :]) for j, each in enumerate(losses) if each)
                return Bound(math.prod(sizes), lost, sum(shares), diagonal)
            case nodes.Power(inner, exponent):
                (size, lost, share, diagonal), n = self.bound(inner), self.setting.whole_number(exponent)
                return Bound(size**n, n * lost * size ** (n - 1), n * share, None if diagonal is None else diagonal**n)
            case nodes.Series():
                return self._series(tree)
            case nodes.Mixture(rest=Expr() as rest):
                order = max(self.order, 1)
                kept = self.bound(truncated(self.setting, tree, order)).size
                lost = self.highest(substitute(rest, {name(tree.variable): number(order)}))
                return Bound(kept + lost, lost if self.order else kept + lost, 1.0)
            case nodes.Combination(inner, _, factors, images):
                bounds = [self.bound(nodes.moved(inner, nodes.unwrapped(image)))[:2] for image in images]
                size, lost = (np.sqrt([self.highest(c**2) for c in factors]) @ np.sqrt(bounds)) ** 2
                return Bound(size, lost, float(not nodes.is_finite(inner)))
        # The harmonics of a unit vector.
        return Bound(np.float64(1))

    def _series(self, tree: nodes.Series) -> Bound:
        """With no negative coefficient, both what is lost of f(s) and its share grow with s and with the inner loss."""
        size, lost, share, diagonal = self.bound(tree.inner)
        size = size if tree.reach is None else min(size, self.setting.number(tree.reach))
        if tree.function not in self.known:
            self.known[tree.function] = arb_poly(list(map(ball, coefficients(self.setting, tree.function, self.order))))
        value = self.setting.direct(**{T.value: np.array([size])})(tree.function)[0]
        value = math.inf if np.isnan(value) else value

        def polynomial(place: float) -> np.float64:
            return np.float64(float(self.known[tree.function](arb(float(place)))))

        return Bound(
            value,
            np.maximum(value - polynomial(max(size - lost, 0.0)), 0.0),
            np.maximum(1 - polynomial(size * (1 - share)) / value, 0.0),
            None if diagonal is None else substitute(tree.function, {T: diagonal}),
        )
