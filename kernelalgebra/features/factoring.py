"""Semidefinite matrices as sums of squares, in exact arithmetic."""

from __future__ import annotations

from collections.abc import Sequence

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import UNIT, Form
from kernelalgebra.algebra.powers import power
from kernelalgebra.checker.rules.tools import times
from kernelalgebra.features.nodes import Term
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import Expr, add
from kernelalgebra.search.trees import tree


def squares(context: Context, functions: Sequence[Expr], matrix: list[list[Form]]) -> tuple[Term, ...]:
    """Terms that give the sum of matrix[i][j]*functions[i](x)*functions[j](y): one for each pivot of L*D*L'."""
    rows, terms = dict(enumerate(dict(enumerate(row)) for row in matrix)), []
    while rows := {i: row for i, row in rows.items() if not context.is_zero(row[i])}:
        safe = next((i for i, row in rows.items() if context.signs.of(row[i]).positive), None)
        place = next(iter(rows)) if safe is None else safe
        row = rows.pop(place)
        pivot = tree(row[place])
        others = [j for j in rows if not context.is_zero(row[j])]
        scaled = {}
        if others:
            # Where a pivot vanishes, so does its whole row.
            is_safe = safe is not None or context.holds(pivot > 0)
            inverse = power(context, row[place], -UNIT) if is_safe else context.form(fn.where(pivot > 0, 1 / pivot, 0))
            scaled = {j: row[j] * inverse for j in others}
        for i in others:
            rows[i] |= {j: rows[i][j] - row[i] * scaled[j] for j in others}
        multiples = (times(tree(scaled[j]), functions[j]) for j in others)
        terms.append(Term(pivot, add(functions[place], *multiples)))
    return tuple(terms)
