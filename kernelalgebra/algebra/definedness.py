"""Whether a tree is real and finite everywhere, and whether it is continuous: one walk each over the function table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.algebra.forms import Position
from kernelalgebra.algebra.space import reads_whole_vectors
from kernelalgebra.language.functions import FUNCTIONS, integer, power_domain
from kernelalgebra.language.tree import (
    COMPARISONS,
    CONNECTIVES,
    INF,
    ONE,
    PI,
    E,
    Expr,
    all_of,
    differs,
    equals,
    node,
    subterms,
)

if TYPE_CHECKING:
    from kernelalgebra.algebra.context import Context


def require_defined(context: Context, expr: Expr) -> None:
    for at in context.positions(expr):
        require_defined_at(context, expr, at)


def require_defined_at(context: Context, expr: Expr, at: Position) -> None:
    op, args = expr.op, expr.args
    if not args or (expr, at) in context.defined:
        return
    checkpoint()
    if op in ("where", "limit"):
        require_defined_at(context, args[0], at)
        test = args[0] if op == "where" else equals(args[0], 0)
        for case, branch in ((test, args[1]), (node("not", test), args[2])):
            if not context.evidently(node("not", case), at):
                require_defined_at(context.given(case, at), branch, at)
    elif op in ("index", "slice"):
        # The whole operand is evaluated, and the generic coordinate of a part is not that of the whole.
        require_defined(context.outer, args[0])
    else:
        for arg in args:
            if not reads_whole_vectors(expr):
                require_defined_at(context, arg, at)
            elif arg is args[0] and op in ("matmul", "entry"):
                for row in arg.args if arg.op == "list" else ():
                    require_defined(context.outer, row)
            elif arg is not INF:
                require_defined(context.outer, arg)
        if (condition := own_condition(expr)) is not ONE:
            context.require(condition, "must be defined", at, expr)
    context.defined.add((expr, at))


def own_condition(expr: Expr) -> Expr:
    """When a node is defined, given that its arguments are."""
    op, args = expr.op, expr.args
    if op == "div":
        return differs(args[1], 0)
    if op == "pow" and args[1].op == "number":
        base, order = args[0], args[1].value
        if order.denominator == 1:
            return ONE if order >= 0 else differs(base, 0)
        return base >= 0 if order > 0 else base > 0
    if op == "pow":
        return power_domain(*args)
    if op == "entry":
        matrix, *places = args
        sizes = [places[0] < len(matrix.args), places[1] < len(matrix.args[0].args)] if matrix.op == "list" else []
        return all_of([*map(integer, places), *(place >= 0 for place in places), *sizes])
    return FUNCTIONS[op].domain(*args) if op in FUNCTIONS else ONE


def is_continuous(expr: Expr) -> bool:
    """Whether a defined tree is built from continuous functions of the points. A `limit` fills in its own gap."""
    for term in subterms(expr):
        op = term.op
        if not term.points:
            continue
        if op in (*COMPARISONS, *CONNECTIVES, "apply", "entry") or (op in FUNCTIONS and not FUNCTIONS[op].continuous):
            return False
        base = jumping_base(term)
        if not (base is None or base in (E, PI) or (base.op == "number" and base.value > 0)):
            return False
    return True


def jumping_base(expr: Expr) -> Expr | None:
    """0^t and J_t(0) jump at t = 0. If t moves with the points, this is the argument that must stay away from zero."""
    if expr.op not in ("pow", "besselj", "besseli"):
        return None
    base, order = expr.args if expr.op == "pow" else expr.args[::-1]
    return base if order.points else None
