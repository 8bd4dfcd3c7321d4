"""Assumptions fitted to the formula that they were written for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from kernelalgebra.kernels.letters import respelled
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.functions import dot, norm
from kernelalgebra.language.tree import (
    RESERVED,
    Expr,
    X,
    all_of,
    conjuncts,
    differs,
    mul,
    name,
    node,
    substitute,
    subterms,
    swap,
)

_BELOW = ("<", "<=")


def matched(conditions: list[Expr], formula: Expr, notes: list[str]) -> list[Expr]:
    """Conditions in x and y, as conditions on x and the formula's own parameters."""
    conditions = list(_for_both_points(_respelled(conditions, formula, notes), notes))
    # An assumption on x holds for both points, so x > 0, y > 0 says it twice.
    conditions = [c for c in conditions if c.points != {"y"} or swap(c) not in conditions]
    if differs(X, 0) in conditions and {norm(X), dot(X, X)} & set(subterms(formula)):
        notes.append("x != 0 is read as norm(x) > 0, which leaves out the origin alone")
        conditions = [norm(X) > 0 if condition is differs(X, 0) else condition for condition in conditions]
    used = formula.names.union(RESERVED, *(c.names for c in conditions if c.names & formula.names))
    unused = sorted(frozenset().union(*(condition.names for condition in conditions)) - used)
    notes += [f"the assumptions mention {symbol}, which is not in the formula" for symbol in unused]
    return conditions


def _respelled(conditions: list[Expr], formula: Expr, notes: list[str]) -> list[Expr]:
    """sigma0 for the formula's sigma_0, l for its ell, and ab for its a times b."""
    parameters = formula.names - RESERVED
    mentioned = frozenset().union(*(condition.names for condition in conditions))
    meanings = {}
    for symbol in sorted(mentioned - formula.names - RESERVED):
        alike = respelled(symbol, parameters - mentioned)
        if alike != symbol or (len(symbol) == 2 and set(symbol) <= parameters):
            meanings[name(symbol)] = name(alike) if alike != symbol else mul(*map(name, symbol))
            notes.append(f"{symbol} in the assumptions is read as {meanings[name(symbol)]}")
    return [substitute(condition, meanings) for condition in conditions] if meanings else conditions


def _for_both_points(conditions: list[Expr], notes: list[str]) -> Iterator[Expr]:
    """In 0 < x, y < 1 both ends hold for both points, and in ‖x‖ = ‖y‖ = 1 both have length 1."""
    shared = set()
    for first, second in pairwise(conditions):
        if first.op in _BELOW and second.op in _BELOW and not first.args[0].names | second.args[1].names - {"pi"}:
            left, right = first.args[1], second.args[0]
            if left is X and right is swap(X):
                shared.add(second)
            elif left.op == right.op == "name" and left is not right:
                chains = (
                    all_of([node(first.op, first.args[0], s), node(second.op, s, second.args[1])])
                    for s in (left, right)
                )
                notes.append(
                    f"{first}, {second} is two conditions: for both ranges, write {', '.join(map(str, chains))}"
                )
    for condition in conditions:
        links = conjuncts(condition)
        if [link.op for link in links] == ["==", "=="] and swap(links[0].args[0]) is links[0].args[1] is links[1].args[
            0
        ]:
            yield from (links[1], swap(links[1]))
        else:
            yield swap(condition) if condition in shared else condition


def undecided_dimension(assumptions: Assumptions) -> bool:
    """Whether a condition would make the default domain R only because it is ambiguous for vectors."""
    return any(part.op == "!=" and X in part.args for whole in assumptions.conditions for part in conjuncts(whole))
