"""Whether the points of a counterexample fail whatever the parameters are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from kernelalgebra.algebra.balls import PRECISIONS, Evaluation, vector
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, tree_of
from kernelalgebra.checker.entries import STRICT, constant
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.tree import DIM, Expr, X, Y, add, differs, mul, node


class _Symbolic:
    """Numbers where the parameters play no part, and scalar trees where they do."""

    def leaf(self, term: Expr) -> Any:
        return STRICT.leaf(term) if term.names <= {"pi", "e"} else term

    def truth(self, value: Any) -> bool | Gap:
        return Gap.UNRESOLVED if isinstance(value, Expr) else STRICT.truth(value)

    def calculate(self, op: str, args: Sequence[Any]) -> Any:
        if Expr not in map(type, args):
            return STRICT.calculate(op, args)
        if Gap in map(type, args):
            return Gap.UNRESOLVED
        return _tree(args[0]) if len(args) == 1 and op in ("add", "mul") else node(op, *map(_tree, args))


def _tree(value: Any) -> Expr:
    if isinstance(value, Gap):
        raise Undecided(value.value)
    return value if isinstance(value, Expr) else tree_of(value)


def fails_for_all_parameters(claim: Claim, points: list[list[Expr]], weights: list[Expr]) -> bool:
    """For points that the claim admits at some parameter value. Without weights, the failure is asymmetry."""
    on_parameters = tuple(c for c in claim.assumptions.conditions if c.names & set(claim.parameters))
    # Otherwise another value might not admit these points.
    if claim.assumptions.declarations or any(c.names & {"x", "dim"} for c in on_parameters):
        return False

    def entry(row: int, column: int) -> Expr:
        x, y = (vector(map(constant, points[place])) for place in (row, column))
        return _tree(Evaluation(_Symbolic(), {X: x, Y: y, DIM: fmpq(len(points[0]))}, row == column)(claim.formula))

    try:
        with precision(PRECISIONS[1]):
            terms = [mul(v, w, entry(i, j)) for i, v in enumerate(weights) for j, w in enumerate(weights)]
            value = add(*terms) if weights else entry(0, 1) - entry(1, 0)
        context = Context.of(Claim(value, REALS, Assumptions(on_parameters)))
        context.require_defined(value)
        return context.holds(value < 0 if weights else differs(value, 0))
    except (Undecided, FormulaError):
        return False
