"""The immutable expression tree. Equal trees are one object, so `is` compares them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from kernelalgebra.language import limits

_UNREADABLE = 10**limits.MAX_DIGITS  # a number this long could not be read back once printed
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CONNECTIVES = ("and", "or", "not")
ARRAY_OPERATIONS = ("list", "index", "slice", "entry", "matmul", "sqrtm")
POINTS = frozenset({"x", "y"})
RESERVED = POINTS | {"dim", "pi", "e", "inf"}


class Expr:
    """A node. `op` is a key of `functions.FUNCTIONS`, a comparison, a connective, or one of these:

    number   value is a Fraction             name    value is the name
    add mul  any number of arguments         neg div pow matmul
    index    args[0][value]                  slice   args[0][value[0]:value[1]]
    entry    args[0][args[1], args[2]]       list    a vector of its arguments, or a matrix of its rows
    apply    the declared function or kernel named by value
    limit    args[2], except that it is args[1] where args[0] is zero. Only `algebra.singularities` makes
             these: text cannot, and they print as args[2].
    form     a normal form, held in value while `algebra` works on it
    """

    __slots__ = ("__weakref__", "args", "depth", "names", "op", "ops", "points", "size", "value")
    op: str
    args: tuple[Expr, ...]
    value: Any
    names: frozenset[str]
    points: frozenset[str]  # which of x and y the value depends on
    ops: frozenset[str]  # of all its subterms
    depth: int
    size: int  # in nodes, with shared subterms written out, which can be exponentially more than are stored

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.op, self.args, self.value)

    def __str__(self) -> str:
        from kernelalgebra.language.printer import show

        return show(self)

    def __repr__(self) -> str:
        return f"<{self}>"

    def __add__(self, other: Operand) -> Expr:
        return add(*(self.args if self.op == "add" else [self]), other)

    def __radd__(self, other: Operand) -> Expr:
        return add(other, self)

    def __sub__(self, other: Operand) -> Expr:
        return self + -lift(other)

    def __rsub__(self, other: Operand) -> Expr:
        return add(other, -self)

    def __mul__(self, other: Operand) -> Expr:
        return mul(*(self.args if self.op == "mul" else [self]), other)

    def __rmul__(self, other: Operand) -> Expr:
        return mul(other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return div(self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return div(other, self)

    def __pow__(self, other: Operand) -> Expr:
        return node("pow", self, other)

    def __rpow__(self, other: Operand) -> Expr:
        return node("pow", other, self)

    def __neg__(self) -> Expr:
        if self.op == "number":
            return number(-self.value)
        return self.args[0] if self.op == "neg" else node("neg", self)

    def __lt__(self, other: Operand) -> Expr:
        return node("<", self, other)

    def __le__(self, other: Operand) -> Expr:
        return node("<=", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return node(">", self, other)

    def __ge__(self, other: Operand) -> Expr:
        return node(">=", self, other)

    def __bool__(self) -> bool:
        raise TypeError("an expression has no truth value; compare with `is`, or ask a Context")


Operand = Expr | int | Fraction
_interned: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()
_interning = threading.Lock()


def node(op: str, *operands: Operand, value: Any = None) -> Expr:
    args = tuple(map(lift, operands))
    key = (op, args, value)
    with _interning:
        found = _interned.get(key)
        if found is None:
            found = _interned[key] = Expr()
            found.op, found.args, found.value = key
            # Noise goes by the indices of both points.
            own = {value} if op in ("name", "apply") else POINTS if op == "noise" else ()
            found.names = frozenset(own).union(*[arg.names for arg in args])
            found.points = found.names & POINTS
            found.ops = frozenset([op]).union(*[arg.ops for arg in args])
            found.depth = 1 + max([0, *[arg.depth for arg in args]])
            found.size = 1 + sum([arg.size for arg in args])
        return found


def _restore(op: str, args: tuple[Expr, ...], value: Any) -> Expr:
    return node(op, *args, value=value)


@lru_cache(maxsize=1024)
def number(value: int | Fraction) -> Expr:
    return node("number", value=Fraction(value))


def name(text: str) -> Expr:
    return node("name", value=text)


def lift(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else number(operand)


def is_negated(expr: Expr) -> bool:
    return expr.op == "neg" or (expr.op == "number" and expr.value < 0)


def _joined(op: str, operands: tuple[Operand, ...], empty: int) -> Expr:
    return node(op, *operands) if len(operands) > 1 else lift(operands[0] if operands else empty)


def add(*terms: Operand) -> Expr:
    return _joined("add", terms, 0)


def mul(*factors: Operand) -> Expr:
    """A leading minus sign moves outside, which is where the parser puts it."""
    if len(factors) > 1 and is_negated(first := lift(factors[0])):
        return -mul(-first, *factors[1:])
    return _joined("mul", factors, 1)


def div(numerator: Operand, denominator: Operand) -> Expr:
    top, bottom = lift(numerator), lift(denominator)
    if top.op == bottom.op == "number" and bottom.value:
        value = top.value / bottom.value
        if max(abs(value.numerator), value.denominator) < _UNREADABLE:
            return number(value)
    return -div(-top, bottom) if is_negated(top) else node("div", top, bottom)


def equals(left: Operand, right: Operand) -> Expr:
    return node("==", left, right)


def differs(left: Operand, right: Operand) -> Expr:
    return node("!=", left, right)


def all_of(conditions: Iterable[Expr]) -> Expr:
    return _joined("and", tuple(conditions), 1)


def any_of(conditions: Iterable[Expr]) -> Expr:
    return _joined("or", tuple(conditions), 0)


def conjuncts(condition: Expr) -> list[Expr]:
    if condition.op == "and":
        return [part for arg in condition.args for part in conjuncts(arg)]
    return [] if condition is ONE else [condition]


X, Y, DIM, PI, E, INF = map(name, ("x", "y", "dim", "pi", "e", "inf"))
ZERO, ONE, HALF = number(0), number(1), number(Fraction(1, 2))
_BUILDERS: dict[str, Callable[..., Expr]] = {"mul": mul, "div": div, "neg": Expr.__neg__}


def rebuild(expr: Expr, args: Iterable[Expr]) -> Expr:
    """The same node over other arguments."""
    new = tuple(args)
    if new == expr.args:
        return expr
    return _BUILDERS[expr.op](*new) if expr.op in _BUILDERS else node(expr.op, *new, value=expr.value)


def subterms(expr: Expr) -> Iterator[Expr]:
    """Each distinct subterm once, arguments before the nodes that hold them."""
    seen: dict[Expr, None] = {}

    def visit(term: Expr) -> None:
        for arg in term.args:
            if arg not in seen:
                visit(arg)
        seen[term] = None

    visit(expr)
    return iter(seen)


def transform(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to every node, arguments first."""
    done: dict[Expr, Expr] = {}
    for term in subterms(expr):
        done[term] = change(rebuild(term, (done[arg] for arg in term.args)))
    return done[expr]


def substitute(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """Replace subterms, all at once."""
    done = dict(replacements)

    def visit(term: Expr) -> Expr:
        if term not in done:
            done[term] = rebuild(term, map(visit, term.args))
        return done[term]

    return visit(expr)


def swap(expr: Expr) -> Expr:
    return substitute(expr, {X: Y, Y: X}) if expr.points else expr


def diagonal(expr: Expr) -> Expr:
    """k(x, x): the same point, and so the same index."""
    return _unwrapped(substitute(expr, {Y: X}), "noise")


def as_written(expr: Expr) -> Expr:
    """Without the values supplied at removable singularities."""
    return _unwrapped(expr, "limit")


def _unwrapped(expr: Expr, op: str) -> Expr:
    """With each node of one kind replaced by its last argument."""
    return transform(expr, lambda term: term.args[-1] if term.op == op else term) if op in expr.ops else expr


def contains(expr: Expr, *ops: str) -> bool:
    return not expr.ops.isdisjoint(ops)
