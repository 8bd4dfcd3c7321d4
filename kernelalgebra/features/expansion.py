"""A finite map multiplied out: a weight for each monomial in a few functions of x, so that like features merge."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import accumulate
from typing import Any, NamedTuple

from kernelalgebra.checker.rules.tools import times
from kernelalgebra.features import nodes
from kernelalgebra.features.harmonics import harmonics
from kernelalgebra.features.nodes import Node, Term
from kernelalgebra.features.setting import Setting
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, add, mul, substitute

# The numbers of its variables, in order, each repeated by its power.
Monomial = tuple[int, ...]
Weights = dict[Monomial, Any]
MAX_DEGREE = 1_000
_SPLIT_POWERS = frozenset(range(MAX_DEGREE + 1))


class Extent(NamedTuple):
    """What is known of a map's monomials before they are listed. `size` is an upper bound."""

    size: int
    variables: frozenset[int]
    lowest: int
    highest: int

    def capped(self) -> Extent:
        n = len(self.variables)
        below = math.comb(n + self.lowest - 1, n) if self.lowest else 0
        return self._replace(size=min(self.size, math.comb(n + self.highest, n) - below))


class Expander:
    """Works on unrolled trees. `variables` starts with the coordinates of x, and grows as functions are met."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.variables = {coordinate: place for place, coordinate in enumerate(setting.entries(X))}
        self._leaves: dict[Node, list[tuple[Expr, Monomial]]] = {}

    def feature(self, monomial: Monomial) -> Expr:
        functions = list(self.variables)
        powers = ((functions[place], monomial.count(place)) for place in dict.fromkeys(monomial))
        return mul(*(function if count == 1 else function**count for function, count in powers))

    def extent(self, tree: Node) -> Extent:
        if isinstance(tree, nodes.Power):
            n, (count, variables, lowest, highest) = self._exponent(tree), self.extent(tree.inner)
            return Extent(math.comb(count + n - 1, n) if n else 1, variables, n * lowest, n * highest).capped()
        if isinstance(tree, nodes.Combination):
            count = Expander(self.setting.on(tree.domain)).extent(tree.inner).size
            # Its features are new functions, numbered apart from the rest.
            return Extent(count, frozenset(hash((tree, j)) for j in range(min(count, 10**6))), 1, 1)
        if not isinstance(tree, nodes.Sum | nodes.Product):
            monomials = {monomial for _, monomial in self._leaf(tree)}
            degrees = list(map(len, monomials)) or [0]
            return Extent(len(monomials), frozenset().union(*monomials), min(degrees), max(degrees))
        counts, sets, lows, highs = zip(*map(self.extent, tree.parts), strict=True)
        if isinstance(tree, nodes.Sum):
            return Extent(sum(counts), frozenset().union(*sets), min(lows), max(highs)).capped()
        return Extent(math.prod(counts), frozenset().union(*sets), sum(lows), sum(highs)).capped()

    def weights(self, tree: Node, weigh: Callable[[Expr], Any]) -> Weights:
        """By degree, then by variable. `weigh` turns an expression into something that adds and multiplies."""
        unit: Weights = {(): weigh(ONE)}
        powers = dict[Node, tuple[int, Weights]]()

        def expand(part: Node) -> Weights:
            match part:
                case nodes.Sum(parts):
                    return _merged(pair for each in parts for pair in expand(each).items())
                case nodes.Product(parts):
                    return reduce(_multiplied, map(expand, parts))
                case nodes.Power(inner):
                    n, base, last = self._exponent(part), expand(inner), powers.get(inner, (0, unit))
                    if n and math.comb(len(base) + n - 1, n) <= self.extent(part).size:
                        return _merged(_multinomial(base, n, unit[()]))
                    # Many products merge. The terms of a series come in rising powers, and each starts from the last.
                    done, found = last if last[0] <= n else (0, unit)
                    powers[inner] = n, reduce(_multiplied, [base] * (n - done), found)
                    return powers[inner][1]
            return _merged((monomial, weigh(w)) for w, monomial in self._leaf(part))

        return dict(sorted(expand(tree).items(), key=lambda pair: (len(pair[0]), pair[0])))

    def _exponent(self, tree: nodes.Power) -> int:
        return self.setting.whole_number(tree.exponent)

    def _leaf(self, tree: Node) -> list[tuple[Expr, Monomial]]:
        if tree not in self._leaves:
            split = ((w, *self._split(f)) for w, f in self._terms(tree) if ZERO not in (w, f))
            self._leaves[tree] = [(w if c is ONE else times(w, c**2), tuple(sorted(m))) for w, c, m in split]
        return self._leaves[tree]

    def _terms(self, tree: Node) -> list[Term]:
        setting = self.setting
        match tree:
            case nodes.Harmonics(vector, degree):
                return list(harmonics(setting, vector, degree))
            case nodes.Combination(inner, domain, factors, images):
                inside = Expander(setting.on(domain))

                def combined(f: Expr) -> Expr:
                    values = (substitute(f, {X: nodes.unwrapped(image)}) for image in images)
                    return add(*(times(c, value) for c, value in zip(factors, values, strict=True)))

                found = inside.weights(inner, lambda w: w).items()
                return [Term(w, setting.resolved(combined(inside.feature(m)))) for m, w in found]
        return setting.terms(tree) if isinstance(tree, nodes.Explicit) else []

    def _split(self, f: Expr) -> tuple[Expr, Monomial]:
        """A constant and a monomial whose product is the feature, up to its sign."""
        if not f.points:
            return f, ()
        if f.op in ("mul", "neg"):
            constants, monomials = zip(*map(self._split, f.args), strict=True)
            return times(*constants), sum(monomials, ())
        if f.op == "div" and not f.args[1].points:
            constant, monomial = self._split(f.args[0])
            return constant / f.args[1], monomial
        if f.op == "pow" and f.args[1].op == "number" and f.args[1].value in _SPLIT_POWERS:
            constant, monomial = self._split(f.args[0])
            return constant if constant is ONE else constant ** f.args[1], monomial * int(f.args[1].value)
        return ONE, (self.variables.setdefault(f, len(self.variables)),)


def _merged(pairs: Iterable[tuple[Monomial, Any]]) -> Weights:
    found: Weights = {}
    for monomial, value in pairs:
        found[monomial] = found[monomial] + value if monomial in found else value
    return found


def _multinomial(base: Weights, n: int, one: Any) -> list[tuple[Monomial, Any]]:
    """The terms of a power, each made once."""
    # By the number of factors chosen so far.
    chosen: list[list[tuple[Monomial, Any]]] = [[((), one)], *([] for _ in range(n))]
    for place, (monomial, value) in enumerate(base.items(), 1):
        powers = list(accumulate([value] * n, operator.mul))
        for used in reversed([used for used in range(n) if chosen[used]]):
            # The last term must make up the number.
            for count in range(n - used if place == len(base) else 1, n - used + 1):
                more, size = monomial * count, powers[count - 1] * math.comb(n - used, count)
                chosen[used + count] += [(start + more, w * size) for start, w in chosen[used]]
    return [(tuple(sorted(monomial)), w) for monomial, w in chosen[n]]


def _multiplied(left: Weights, right: Weights) -> Weights:
    return _merged((tuple(sorted(a + b)), u * v) for a, u in left.items() for b, v in right.items())
