"""Conditions in words, where the formula language's own spelling would read as code."""

from __future__ import annotations

from collections.abc import Iterable

from kernelalgebra.explain.document import Equation, Inline, enumerated
from kernelalgebra.language.tree import Expr


def in_words(conditions: Iterable[Expr]) -> list[Inline]:
    """That all of them hold."""
    parts = [part for condition in conditions for part in clauses(condition)]
    return enumerated(_words(part, alone=len(parts) == 1) for part in parts)


def clauses(condition: Expr) -> list[Expr]:
    """The conjuncts, except that 0 < p <= 2 stays whole."""
    if condition.op != "and":
        return [condition]
    low, high, *rest = condition.args
    if not rest and {low.op, high.op} <= {"<", "<="} and low.args[1] is high.args[0]:
        return [condition]
    return [part for arg in condition.args for part in clauses(arg)]


def _words(clause: Expr, alone: bool) -> list[Inline]:
    match clause.op, clause.args:
        case "integer", (subject,):
            return [subject, " is an integer"]
        case "not", (denied,) if denied.op == "integer":
            return [denied.args[0], " is not an integer"]
        case "==", (left, right):
            return [Equation(left, right)]
        case "or", options if alone:
            return [word for option in options for word in (", or ", *in_words([option]))][1:]
        case "or", _:
            return ["(", clause, ")"]
    return [clause]
