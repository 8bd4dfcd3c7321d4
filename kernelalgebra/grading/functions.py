"""Holds a student to the f or the feature map that they gave, where the step would also follow from another."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from kernelalgebra.checker.facts import Fact
from kernelalgebra.grading.comparing import difference
from kernelalgebra.language.functions import dot
from kernelalgebra.language.tree import Expr, X, add, as_written, subterms, swap


def components(feature_map: Expr) -> tuple[Expr, ...]:
    return feature_map.args if feature_map.op == "list" else (feature_map,)


def inner_product(feature_map: Expr) -> Expr:
    return add(*(dot(each, swap(each)) for each in components(feature_map)))


def occurs(function: Expr, formulas: Sequence[Expr]) -> bool:
    terms = {term for formula in formulas for term in subterms(formula)}
    return function in terms or all(each in terms for each in components(function) if each.points)


def new_facts(fact: Fact, earlier: Collection[Fact]) -> Iterator[Fact]:
    """Those of one line, the innermost first."""
    if fact not in earlier:
        for premise in fact.premises:
            yield from new_facts(premise, earlier)
        yield fact


def misfit(fact: Fact, functions: Sequence[Expr], maps: Sequence[Expr]) -> str:
    """Why none of the student's `functions` is this conjugation's, or none of their `maps` gives these features."""
    context = fact.context
    if fact.rule == "conjugate" and functions:
        needed = as_written(fact.arguments[0])
        # A constant factor can be moved into the kernel.
        if all(difference(context, f * swap(needed), needed * swap(f)) for f in functions):
            return f"this is f(x)*k*f(y) for some f, but not for the given f(x) = {functions[-1]}"
    is_linear_part = fact.arguments == (X,) and fact.expr is not context.claim.formula
    if fact.rule == "features" and maps and not is_linear_part:
        gaps = [difference(context, inner_product(each), as_written(fact.expr)) for each in maps]
        if all(gaps):
            return f"the inner product of the given features and the kernel are not equal: {gaps[-1]}"
    return ""
