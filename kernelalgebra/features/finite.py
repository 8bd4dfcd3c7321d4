"""A finite map in one dimension: how many features it has, what they are, and their values."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from typing import Any

from flint import arb

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.features import nodes
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.expansion import MAX_DEGREE, Expander, Weights
from kernelalgebra.features.monomials import Monomials
from kernelalgebra.features.nodes import Node, Term
from kernelalgebra.features.reduction import reduced
from kernelalgebra.features.setting import Setting
from kernelalgebra.features.taylor import ball
from kernelalgebra.language.tree import Expr
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.search.trees import tree as written

MAX_FEATURES = 1_000_000
_MAX_FACTORS = 30_000_000
# Linear dependence is looked for in exact arithmetic, so only among this many features.
_MAX_REDUCED = 130


class Finite:
    def __init__(self, setting: Setting, tree: Node) -> None:
        """The tree must be unrolled."""
        self.setting, self._given, self._expander = setting, tree, Expander(setting)
        self.extent = self._expander.extent(tree)

    @property
    def dimension(self) -> int:
        """Of a map that is too large to build, the count before any features but like monomials are merged."""
        return len(self._weights) if self.fits() else self.extent.size

    def fits(self, most: int = MAX_FEATURES) -> bool:
        count, _, _, degree = self.extent
        return count <= most and degree <= MAX_DEGREE and count * degree <= _MAX_FACTORS

    @cached_property
    def _weights(self) -> Weights:
        return self._monomials(self._tree)

    @cached_property
    def _tree(self) -> Node:
        count, variables, _, degree = self.extent
        if not self.fits():
            raise FeatureError(
                f"the map has dimension {_shown(count)} and degree {_shown(degree)}, which is too large to build: "
                "sample(n_features) or nystrom(X) gives fewer features"
            )
        is_polynomial = variables <= set(range(self.setting.domain.least_dimension))
        if 1 < count <= _MAX_REDUCED and not (is_polynomial and self.setting.varies_freely):
            with suppress(Undecided):
                listed = self._terms(self._given)
                if (fewer := reduced(self.setting, listed, degree)) is not listed:
                    return nodes.Explicit(fewer)
        return self._given

    def _monomials(self, tree: Node) -> Weights:
        """Those whose weight is not zero. A parameter without a value may be anything."""

        return {m: w for m, w in self._expander.weights(tree, self._weight).items() if not w <= 0}

    def _weight(self, expr: Expr) -> Any:
        """A ball, for its range: a high power of a bandwidth is beyond a float's, though the feature is not."""
        if self.setting.unknowns(expr):
            return arb(math.nan)
        if expr.op == "number":
            return ball(expr.value)
        if expr.op == "mul":
            return math.prod(map(self._weight, expr.args))
        if expr.op == "pow" and expr.args[1].op == "number" and expr.args[1].value.denominator == 1:
            return self._weight(expr.args[0]) ** int(expr.args[1].value)
        return arb(self.setting.number(expr))

    def _terms(self, tree: Node) -> tuple[Term, ...]:
        context, kept = self.setting.context, self._monomials(tree)
        weights = self._expander.weights(tree, context.form)
        return tuple(Term(written(w), self._expander.feature(m)) for m, w in weights.items() if m in kept)

    @property
    def terms(self) -> tuple[Term, ...]:
        return self._terms(self._tree)

    @cached_property
    def _plan(self) -> Monomials:
        weights = self._weights
        return Monomials(self.setting, list(self._expander.variables), weights)

    def __call__(self, points: Array) -> Array:
        return self._plan(points)


def _shown(count: int) -> str:
    return f"{count:,}" if count < 10**30 else f"about 10^{math.floor(math.log10(count))}"
