"""A claim in one dimension, with the values of its arrays: what is needed to turn a tree into numbers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import DataError
from kernelalgebra.features import nodes
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.nodes import Node, Term
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.shapes import Shapes, length_of
from kernelalgebra.language.tree import COMPARISONS, RESERVED, Expr, node, rebuild
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct


@dataclass(frozen=True, eq=False)
class Setting:
    """`domain` is where x lies, which inside a `Combination` is not the claim's domain."""

    claim: Claim
    domain: Domain
    values: Mapping[str, Any] = field(default_factory=dict)

    def on(self, domain: Domain) -> Setting:
        free = domain.dimension is None and self.dimension
        return replace(self, domain=domain.with_dimension(self.dimension) if free else domain)

    @property
    def dimension(self) -> int:
        """Of the claim's points; 0 for every dimension."""
        return self.claim.domain.dimension or 0

    @property
    def varies_freely(self) -> bool:
        """Whether distinct monomials in the coordinates are independent."""
        return all(block.kind in ("interval", "integers", "ball") for block in self.domain.blocks)

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(length_of(self.domain.dimension), self.claim.shapes.claimed, self.claim.assumptions)

    @cached_property
    def context(self) -> Context:
        """With every coordinate read by itself."""
        own = Context.of(self.claim, (self.dimension, 0))
        return own if self.domain is self.claim.domain else own.on(self.domain)

    def direct(self, **names: Array) -> Direct:
        return Direct({**self.values, **names}, self.dimension)

    def unknowns(self, expr: Expr) -> list[str]:
        return sorted(expr.names - RESERVED - self.values.keys())

    def number(self, expr: Expr) -> float:
        if expr.op == "number" and abs(expr.value) < 1e300:
            return float(expr.value)
        if missing := self.unknowns(expr):
            raise unbound(missing[0])
        with np.errstate(all="ignore"):
            return float(self.direct()(expr)[0])

    def length(self, vector: Expr) -> int:
        symbol, count = self.shapes(nodes.unwrapped(vector)) or (None, 1)
        if symbol:
            raise FeatureError(f"the length of {nodes.unwrapped(vector)} is not known: give {symbol} as a number")
        return count

    def coordinate(self, expr: Expr, place: int) -> Expr:
        """One coordinate of a vector, written through those of x. A number stays as it is."""
        if expr.op == "whole" or not self.shapes(expr):
            return self.resolved(expr)
        if expr.op == "slice":
            return self.coordinate(expr.args[0], range(self.length(expr.args[0]))[slice(*expr.value)][place])
        if expr.op == "list":
            return self.resolved(expr.args[place])
        if expr.op in ("name", "matmul", "apply"):
            return node("index", expr, value=place)
        return rebuild(expr, (self.coordinate(arg, place) for arg in expr.args))

    def resolved(self, expr: Expr) -> Expr:
        """With each index counted from the front of what it reads, so that equal coordinates are one tree."""
        if expr.op in ("index", "slice"):
            return self.coordinate(expr.args[0], range(self.length(expr.args[0]))[slice(*_span(expr))][0])
        elementwise = expr.op in ("add", "mul", "neg", "div", "pow", *COMPARISONS) or (
            expr.op in FUNCTIONS and not FUNCTIONS[expr.op].reduces
        )
        return rebuild(expr, map(self.resolved, expr.args)) if elementwise else expr

    def entries(self, value: Expr) -> list[Expr]:
        """The coordinates of a whole vector, or the one number."""
        return [self.coordinate(nodes.unwrapped(value), place) for place in range(self.length(value))]

    def unrolled(self, tree: Node) -> Node:
        """With a part for each coordinate in place of every `Coordinates` node."""
        if isinstance(tree, nodes.Combination):
            return replace(tree, inner=self.on(tree.domain).unrolled(tree.inner))
        tree = nodes.with_children(tree, self.unrolled)
        if isinstance(tree, nodes.Power) and tree.exponent.op == "number":
            return nodes.power(tree.inner, tree.exponent)
        if not isinstance(tree, nodes.Coordinates):
            return tree
        parts = [self._picked(tree.inner, place) for place in range(self.length(tree.vector))]
        if tree.order is None:
            return nodes.product(*parts)
        return _symmetric(parts, tree.order)

    def _picked(self, tree: Node, place: int) -> Node:
        return nodes.rewritten(tree, lambda expr: self.coordinate(expr, place))

    def terms(self, tree: nodes.Explicit) -> list[Term]:
        """One for each feature."""
        return [Term(self.resolved(w), entry) for w, f in tree.terms for entry in self.entries(f)]

    def whole_number(self, expr: Expr) -> int:
        value = self.number(expr)
        if not math.isfinite(value):
            raise FeatureError(f"the power {expr} is too large")
        return round(value)


def unbound(symbol: str) -> DataError:
    return DataError(f"no value is bound to the parameter {symbol}: use bind({symbol}=...), or --set")


def _span(part: Expr) -> tuple[int, int | None]:
    return (part.value, part.value + 1 or None) if part.op == "index" else part.value


def _symmetric(parts: list[Node], order: int) -> Node:
    """The elementary symmetric polynomial, by halves, so that the tree stays shallow."""
    if order == 1 or order > len(parts):
        return nodes.total(parts if order == 1 else [])
    if order in (0, len(parts)):
        return nodes.product(*parts[:order])
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    shares = range(max(0, order - len(right)), min(order, len(left)) + 1)
    return nodes.total(nodes.product(_symmetric(left, j), _symmetric(right, order - j)) for j in shares)
