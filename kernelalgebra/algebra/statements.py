"""Conditions in normal form, and what is true of each atom."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from kernelalgebra.algebra import normal
from kernelalgebra.algebra.forms import Atom, Form, Position
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import COMPARISONS, PI, Expr, all_of, any_of, differs, equals, node

if TYPE_CHECKING:
    from kernelalgebra.algebra.context import Context

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "and": "or", "or": "and"}


class Relation(NamedTuple):
    """`form > 0`, `>=`, `==` or `!=`; or that the form is `integer`, or `fractional`."""

    op: str
    form: Form


class Junction(NamedTuple):
    op: str  # and, or
    parts: tuple[Relation | Junction, ...]


Statement = Relation | Junction


def positive_sense(condition: Expr, negated: bool = False) -> Expr:
    """The condition through and, or, >, >=, ==, != and integer, with `not` on `integer` alone."""
    op, args = condition.op, condition.args
    if op == "not":
        return positive_sense(args[0], not negated)
    if op == "integer":
        return node("not", condition) if negated else condition
    if op not in _OPPOSITE:
        return positive_sense(differs(condition, 0), negated)
    op = _OPPOSITE[op] if negated else op
    if op not in COMPARISONS:
        return node(op, *(positive_sense(arg, negated) for arg in args))
    return node(op.replace("<", ">"), *args[::-1]) if "<" in op else node(op, *args)


def statement(context: Context, condition: Expr, at: Position = None) -> Statement:
    plain = positive_sense(condition)
    op, args = plain.op, plain.args
    if op in ("and", "or"):
        return Junction(op, tuple(statement(context, arg, at) for arg in args))
    if op in COMPARISONS:
        return Relation(op, context.form(args[0], at) - context.form(args[1], at))
    if op == "integer":
        return Relation(op, context.form(args[0], at))
    return Relation("fractional", context.form(args[0].args[0], at))


def relations(claim: Statement) -> Iterator[Relation]:
    if isinstance(claim, Relation):
        yield claim
    else:
        for part in claim.parts:
            yield from relations(part)


def _implies(premise: Expr, conclusion: Expr) -> Expr:
    return any_of([node("not", premise), conclusion])


def same_sign(a: Expr, b: Expr) -> Expr:
    return any_of(all_of([node(op, a, 0), node(op, b, 0)]) for op in ("<", "==", ">"))


def range_conditions(context: Context, atom: Atom) -> list[Expr]:
    """Conditions that compare the atom with constants alone."""
    value = Form({((atom, 1),): 1}).expr
    if atom.kind == "name":
        return context.conditions_on(value, *atom.value)
    if atom.kind == "noise":
        return [any_of([equals(value, 0), equals(value, 1)])]
    half = len(atom.args) // 2
    declared = context.kind(atom.value[0]) if atom.kind in ("apply", "entry") else None
    on_diagonal = atom.args[:half] == atom.args[half:] and (
        declared == "psd" or (declared == "kernel" and len(set(atom.value[2])) == 1)
    )
    if on_diagonal or atom.kind == "maxnorm":
        return [value >= 0]
    return FUNCTIONS[atom.kind].range(value) if atom.kind in FUNCTIONS else []


def is_bilinear(atom: Atom) -> bool:
    """Whether a sum is of f(x)*g(y)."""
    return {"x", "y"} <= atom.names and not any({"x", "y"} <= inner.names for inner in atom.args[0].atoms)


def cauchy_schwarz(context: Context, atom: Atom) -> tuple[Form, Form]:
    """Two sums whose product is at least the square of this sum."""
    ((monomial, _),) = atom.args[0].terms.items()
    of_x = tuple(pair for pair in monomial if "x" in pair[0].names)
    halves = (Form({of_x: 1}), Form({tuple(pair for pair in monomial if pair not in of_x): 1}))
    left, right = (normal.summed(context.outer, half**2, atom.value[0]) for half in halves)
    return left, right


def defining_conditions(context: Context, atom: Atom) -> list[Expr]:
    """Conditions that tie the atom to its arguments."""
    value = Form({((atom, 1),): 1}).expr
    t = atom.args[0].expr if atom.args else value
    match atom.kind:
        case "base":
            return [equals(value, t)]
        case "abs":
            return [any_of([equals(value, t), equals(value, -t)])]
        case "sign":
            return [same_sign(value, t), any_of(equals(value, s) for s in (-1, 0, 1))]
        case "exp":
            return [same_sign(value - 1, t), value >= 1 + t]
        case "log":
            return [same_sign(value, t - 1), value <= t - 1]
        case "acos":
            return [same_sign(value, 1 - t), same_sign(PI - value, 1 + t), same_sign(PI / 2 - value, t)]
        case "atan" | "asinh" | "erf":
            return [same_sign(value, t)]
        case "floor":
            # If n*t is whole, the fractional part is at most 1 - 1/n.
            grain = Fraction(1, atom.args[0].content.denominator)
            on_grid = context.signs.is_integer(atom.args[0] * (1 / grain))
            return [value <= t, t <= value + 1 - grain if on_grid else t < value + 1]
        case "sin" | "cos":
            # The cosine is the sine a quarter turn on.
            angle = t + PI / 2 if atom.kind == "cos" else t
            signs = _implies(all_of([angle >= 0, angle <= PI]), same_sign(value, angle * (PI - angle)))
            return [signs, equals(node("sin", t) ** 2 + node("cos", t) ** 2, 1)]
        case "sum" if context.outer.signs.of(atom.args[0]).low < 0 or is_bilinear(atom):
            left, right = cauchy_schwarz(context, atom)
            return [value**2 <= left.expr * right.expr]
    return []
