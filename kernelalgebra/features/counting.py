"""The dimension of a finite map as a formula, where the points' dimension or a power is not a number."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from kernelalgebra.features import nodes
from kernelalgebra.features.nodes import Node
from kernelalgebra.features.setting import Setting
from kernelalgebra.features.symbolic import count_of
from kernelalgebra.kernels.sympy_form import sympy_form

_MAX_COUNTED = 3_000


def dimension_formula(setting: Setting, tree: Node, count_in: Callable[[int], int]) -> Any:
    """Features of different terms may merge. If the count is a polynomial in `dim`, a few real counts settle it."""
    formula, dim = _count(setting, tree), sympy.Symbol("dim")
    expanded = sympy.expand_func(formula)
    if not setting.dimension and formula.free_symbols <= {dim} and expanded.is_polynomial(dim):
        first = setting.claim.least_dimension + 1
        sizes = range(first, first + sympy.degree(expanded + dim, dim) + 2)
        if expanded.subs(dim, sizes[-1]) <= _MAX_COUNTED:
            *points, (last, count) = [(size, count_in(size)) for size in sizes]
            fitted = sympy.interpolate(points, dim)
            if fitted.subs(dim, last) == count and sympy.expand(fitted - expanded) != 0:
                formula = sympy.factor(fitted)
    return int(formula) if formula.is_Integer else formula


def _count(setting: Setting, tree: Node) -> Any:
    inside = setting.on(tree.domain) if isinstance(tree, nodes.Combination) else setting
    counts = [_count(inside, child) for child in nodes.children(tree)]
    match tree:
        case nodes.Explicit(terms):
            return sympy.Add(*(count_of(setting, f) if f.op == "whole" else 1 for _, f in terms))
        case nodes.Product():
            return sympy.Mul(*counts)
        case nodes.Power(_, exponent):
            n = sympy_form(exponent, setting.claim)
            return sympy.binomial(counts[0] + n - 1, counts[0] - 1 if counts[0].is_Integer else n)
        case nodes.Coordinates(_, vector, order):
            size = count_of(setting, vector)
            return counts[0] ** size if order is None else sympy.binomial(size, order) * counts[0] ** order
        case nodes.Harmonics(vector, degree):
            size = count_of(setting, vector)
            return sympy.binomial(size + degree - 1, degree) - sympy.binomial(size + degree - 3, degree - 2)
    return sympy.Add(*counts)
