"""A tree, presumed defined, to its normal form. A vector is read at one position at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.forms import (
    UNIT,
    Atom,
    Form,
    Position,
    alone,
    constant,
    make_atom,
    product,
    term,
    total,
)
from kernelalgebra.algebra.special import HALF, IDENTITIES, SPELLINGS
from kernelalgebra.language import functions as fn
from kernelalgebra.language.shapes import Length
from kernelalgebra.language.tree import COMPARISONS, CONNECTIVES, INF, E, Expr, add, differs, equals, node

if TYPE_CHECKING:
    from kernelalgebra.algebra.context import Context


def normalise(context: Context, expr: Expr, at: Position) -> Form:
    op, args = expr.op, expr.args

    def form(inner: Expr) -> Form:
        return context.form(inner, at)

    match op:
        case "number":
            return constant(expr.value)
        case "form":
            return expr.value  # type: ignore[no-any-return]
        case "name" if expr is E:
            return powers.exp(context, UNIT)
        case "name" if expr.value == "dim":
            return count(context, context.shapes.claimed or Length(None, 1))
        case "name":
            return context.atom("name", value=(expr.value, at))
        case "add":
            return total(map(form, args))
        case "neg":
            return -form(args[0])
        case "mul":
            return product(map(form, args))
        case "div":
            return form(args[0]) * _reciprocal(context, args[1], at)
        case "index" | "slice":
            return context.form(args[0], context.position_within(expr, at))
        case "list":
            return context.form(args[at if isinstance(at, int) else 0])
        case "limit":
            return form(fn.where(equals(args[0], 0), args[1], args[2]))
        case "where":
            return _choice(context, args, at)
        case "noise":
            return form(args[0]) * context.atom("noise")
        case "apply":
            return _application(context, expr, at)
        case "matmul":
            return _matrix_product(context, expr, at)
        case "entry":
            return _entry(context, *args)
    if op in COMPARISONS or op in CONNECTIVES:
        return _indicator(context, expr, at)
    if op in SPELLINGS:
        return form(SPELLINGS[op](*args))
    if op != "pow" and fn.FUNCTIONS[op].reduces:
        return _reduction(context.outer, expr)
    return IDENTITIES[op](context, *map(form, args)) if op in IDENTITIES else context.atom(op, *map(form, args))


def _reciprocal(context: Context, expr: Expr, at: Position) -> Form:
    """Factor by factor, which spares expanding a product only to factor it again."""
    if expr.op == "mul":
        return product(_reciprocal(context, factor, at) for factor in expr.args)
    if expr.op == "pow" and expr.args[1].op == "number":
        return context.form(expr.args[0] ** -expr.args[1], at)
    return powers.power(context, context.form(expr, at), -UNIT)


def _indicator(context: Context, test: Expr, at: Position) -> Form:
    """1 where the test holds, else 0. Any value but zero counts as true."""
    if test.op in CONNECTIVES:
        parts = [_indicator(context, arg, at) for arg in test.args]
        none = product(UNIT - part for part in parts)
        return product(parts) if test.op == "and" else none if test.op == "not" else UNIT - none
    if test.op not in COMPARISONS:
        return _indicator(context, differs(test, 0), at)
    sign = powers.sign(context, context.form(test.args[0], at) - context.form(test.args[1], at))
    above, below = (sign**2 + sign) * HALF, (sign**2 - sign) * HALF
    holds = {">": above, "<=": above, "<": below, ">=": below}.get(test.op, sign**2)
    return UNIT - holds if test.op in ("<=", ">=", "==") else holds


def _choice(context: Context, args: tuple[Expr, ...], at: Position) -> Form:
    test, *branches = args
    chosen = _indicator(context, test, at)
    if chosen.rational is not None:
        return context.form(branches[0 if chosen.rational else 1], at)
    # Each branch is simplified with what is known there, so it may only be read there.
    yes = context.given(test, at).form(branches[0], at)
    no = context.given(node("not", test), at).form(branches[1], at)
    if yes.rational is not None and no.rational is not None:
        return no + chosen * (yes - no)
    if test.op in ("<", "<=", ">", ">="):
        gap = context.form(test.args[0] - test.args[1], at) * (1 if ">" in test.op else -1)
        plain = all(atom.kind == "name" and e in range(99) for m in no.terms for atom, e in m)
        if plain and gap.terms and (yes - no).primitive == gap.primitive:
            # The branches meet, as in where(x < y, x, y).
            return no + (gap + powers.absolute(context, gap)) * (HALF * (yes - no).content / gap.content)
    # A test and its negation give one atom.
    return context.atom("where", *((UNIT - chosen, no, yes) if () in chosen.terms else (chosen, yes, no)))


def count(context: Context, length: Length) -> Form:
    size = context.atom("name", value=(length.symbol, None)) if length.symbol else constant(0)
    return size + length.offset


def summed(context: Context, body: Form, length: Length) -> Form:
    """The sum over the generic coordinate, which is linear."""
    parts = []
    for monomial, coefficient in body.terms.items():
        inside = tuple(pair for pair in monomial if pair[0].generic)
        if len(inside) == 1 and inside[0][1] == 1 and _is_bit(context, inside[0][0]):
            inside = ((inside[0][0], 2),)  # so that sum(x) and dot(x, x) are one atom
        outside = Form({tuple(pair for pair in monomial if not pair[0].generic): coefficient})
        parts.append(
            outside * (context.atom("sum", Form({inside: 1}), value=(length,)) if inside else count(context, length))
        )
    return total(parts)


def _is_bit(context: Context, atom: Atom) -> bool:
    if atom.kind != "name" or not context.outer.signs.is_integer(alone(atom)):
        return False
    values = context.outer.signs.of_atom(atom)
    return values.low >= 0 and values.high <= 1


def _reduction(context: Context, expr: Expr) -> Form:
    op, args = expr.op, expr.args
    if op == "delta":
        return context.form(equals(fn.total((args[0] - args[1]) ** 2), 0))
    if op == "dot":
        # With A = sqrtm(A)^2, dot(u, A @ v) is an ordinary inner product.
        for u, v in (args, args[::-1]):
            declared = v.op == "matmul" and v.args[0].op == "name" and context.kind(v.args[0].value) == "psd"
            if declared and context.shapes(u) == context.shapes(v):
                root = node("sqrtm", v.args[0])
                return context.form(fn.total(node("matmul", root, u) * node("matmul", root, v.args[1])))
        return context.form(fn.total(args[0] * args[1]))
    if op == "norm" and args[1:] != (INF,):
        return context.form(
            fn.total(fn.absolute(args[0]) ** args[1]) ** (1 / args[1]) if args[1:] else fn.sqrt(fn.total(args[0] ** 2))
        )
    vector = fn.absolute(args[0]) if op == "norm" else args[0]
    parts = []
    for at, length in context.coordinates(vector):
        body = context.form(vector, at)
        if length is None:
            parts.append(body)
        elif op == "sum":
            parts.append(summed(context, body, length))
        else:
            parts.append(
                _multiplied(context, body, length) if op == "prod" else context.atom("maxnorm", body, value=(length,))
            )
    if op == "norm":
        largest = parts[0]
        for part in parts[1:]:
            largest = context.form(fn.maximum(largest.expr, part.expr))
        return largest
    result = total(parts) if op == "sum" else product(parts)
    values = context.signs.stated(result)
    return constant(values.low) if values.low == values.high and not isinstance(values.low, float) else result


def _multiplied(context: Context, body: Form, length: Length) -> Form:
    if len(body.terms) == 1 and context.signs.of(body).positive:
        return powers.exp(context, summed(context, powers.log(context, body), length))
    return context.atom("prod", body, value=(length,))


def _whole_vector(context: Context, vector: Expr) -> tuple[Form, ...]:
    """The value of a vector, to be held inside an atom that binds its generic coordinate."""
    return tuple(context.outer.form(vector, at) for at in context.positions(vector))


def _application(context: Context, expr: Expr, at: Position) -> Form:
    # A kernel is symmetric. The layout says which argument forms are generic, so that atoms never confuse them.
    values = sorted(((_whole_vector(context, arg), tuple(context.coordinates(arg))) for arg in expr.args), key=repr)
    layout = tuple(layout for _, layout in values)
    return context.atom("apply", *(form for forms, _ in values for form in forms), value=(expr.value, at, layout))


def _matrix_product(context: Context, expr: Expr, at: Position) -> Form:
    matrix, vector = expr.args
    if matrix.op == "list":
        return context.form(fn.dot(matrix.args[at if isinstance(at, int) else 0], vector))
    subject = matrix.args[0] if matrix.op == "sqrtm" else matrix
    parts = []
    for place in context.coordinates(vector):
        # Linear in the vector: each atom is the matrix times one monomial on one run of coordinates.
        for monomial, coefficient in context.outer.form(vector, place[0]).terms.items():
            inside = Form({tuple(pair for pair in monomial if pair[0].generic): 1})
            image = make_atom("linear", (inside,), (subject.value, at, (matrix.op, place, context.shapes(vector))))
            parts.append(term(pair for pair in monomial if not pair[0].generic) * alone(image) * coefficient)
    return total(parts)


def _entry(context: Context, matrix: Expr, row: Expr, column: Expr) -> Form:
    if matrix.op == "list":
        cells = [(i, j, cell) for i, cells in enumerate(matrix.args) for j, cell in enumerate(cells.args)]
        return context.form(add(*(equals(row, i) * equals(column, j) * cell for i, j, cell in cells)))
    if matrix.op != "name":
        raise Undecided(f"the entries of {matrix} are not known")
    places = [context.form(row), context.form(column)]
    symmetric = context.kind(matrix.value) == "psd"
    return context.atom("entry", *(sorted(places, key=repr) if symmetric else places), value=(matrix.value,))
