"""The example of a conditional verdict: parameter values that meet the assumptions and the condition."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import insist
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.functions import integer
from kernelalgebra.language.tree import ONE, Expr, conjuncts, name, substitute


def require_example(claim: Claim, example: dict[str, Expr]) -> None:
    """The example fixes numbers only. What is assumed of points and declared things must then not be contradictory."""
    values = {name(symbol): value for symbol, value in example.items()}
    context = Context.of(Claim(ONE, claim.domain, Assumptions()))
    for value in values.values():
        context.require_defined(value)
    conditions = [part for whole in claim.assumptions.conditions for part in conjuncts(whole)]
    for size in sorted(claim.sizes & example.keys()):
        conditions += [integer(name(size)), name(size) >= claim.least_sizes.get(size, 1)]
    remaining = []
    for condition in conditions:
        met = substitute(condition, values)
        if met.names & {"x", "dim"} or any(map(claim.assumptions.kind, met.names)):
            remaining.append(met)
        else:
            context.require_defined(met)
            context.require(met, "the example must meet the assumptions and the condition")
    rest = replace(claim, assumptions=replace(claim.assumptions, conditions=tuple(remaining)))
    insist(not (remaining and _is_contradictory(rest)), "at the example, nothing meets the assumptions")


def _is_contradictory(claim: Claim) -> bool:
    whole = context = Context.of(claim)
    # A context keeps only the simplest conditions on a vector, so each is put to it coordinate by coordinate.
    # Whatever meets a condition makes it defined.
    for condition in filter(whole.shapes, claim.assumptions.conditions):
        with suppress(Undecided):
            for at in whole.positions(condition):
                context = context.given(condition, at)
    return context.is_empty()
