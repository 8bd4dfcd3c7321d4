"""The dimension of a finite map as a formula, where the points' dimension or a power is not a number."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import sympy

from kernelalgebra.errors import KernelAlgebraError
from kernelalgebra.features import nodes
from kernelalgebra.features.finite import Finite
from kernelalgebra.features.nodes import Node
from kernelalgebra.features.setting import Setting
from kernelalgebra.features.symbolic import count_of
from kernelalgebra.kernels.sympy_form import sympy_form
from kernelalgebra.language.tree import ONE, X

_MAX_COUNTED, _PROBES = 3_000, 3
_DIM = sympy.Symbol("dim")
AT_MOST = sympy.Function("at_most")


def dimension_formula(setting: Setting, tree: Node, build: Callable[[Setting], Finite]) -> Any:
    """Features of different terms may merge, so a formula is tested on small maps. Failing that, it is only a bound."""
    formula = _count(setting, tree)
    powers = formula.free_symbols - {_DIM}
    first = setting.dimension or setting.claim.least_dimension + 1

    @cache
    def built(step: int) -> tuple[dict[Any, int], Finite]:
        sizes = {_DIM: setting.dimension or first + step} | dict.fromkeys(powers, 2 + step)
        claim = replace(setting.claim, domain=setting.domain.with_dimension(sizes[_DIM]))
        values = {**setting.values, **{symbol.name: float(sizes[symbol]) for symbol in powers}}
        return sizes, build(Setting(claim, claim.domain, values))

    def is_small(step: int) -> bool:
        return built(step)[1].fits(_MAX_COUNTED)

    def candidates() -> Iterator[tuple[Any, int]]:
        """Each with the number of small maps on which to test it."""
        if not powers:
            _, _, lowest, highest = built(0)[1].extent
            if lowest in (0, highest):
                yield sympy.binomial(_DIM + highest - min(lowest, 1), highest), _PROBES
        yield formula, _PROBES
        if not powers and built(0)[1].fits() and (expanded := sympy.expand_func(formula)).is_polynomial(_DIM):
            steps = range(int(sympy.degree(expanded + _DIM, _DIM)) + 1)
            if is_small(len(steps)):
                counts = [(first + step, built(step)[1].dimension) for step in steps]
                yield sympy.factor(sympy.interpolate(counts, _DIM)), len(steps) + 1

    if _is_unmerged(setting, tree):
        return int(formula) if formula.is_Integer else formula
    # A declared size, or a power that is not whole at the values tried, leaves nothing to count.
    with suppress(KernelAlgebraError):
        for candidate, probes in candidates():
            tests = map(built, range(probes))
            if is_small(probes - 1) and all(candidate.subs(sizes) == finite.dimension for sizes, finite in tests):
                return int(candidate) if candidate.is_Integer else candidate
    return AT_MOST(formula)


def _is_unmerged(setting: Setting, tree: Node) -> bool:
    """A power of the coordinates, with or without a constant, has no like features where they vary freely."""
    inner = tree.inner if isinstance(tree, nodes.Power) else tree
    features = [term.feature for term in inner.terms] if isinstance(inner, nodes.Explicit) else []
    return setting.varies_freely and features in ([nodes.whole(X)], [nodes.whole(X), ONE], [ONE, nodes.whole(X)])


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
