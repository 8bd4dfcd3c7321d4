"""A normal form back to a tree that a person would write."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.forms import (
    UNIT,
    Atom,
    Form,
    Monomial,
    Position,
    Rational,
    Window,
    alone,
    constant,
    make_atom,
    product,
    rational_power,
    term,
    tidy,
    total,
)
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import (
    HALF,
    INF,
    ONE,
    ZERO,
    E,
    Expr,
    X,
    add,
    differs,
    equals,
    is_negated,
    mul,
    name,
    node,
    number,
    rebuild,
    swap,
    transform,
)

Power = tuple[Expr, Expr]
_MAX_CANCELLED = 60
_MAX_SUNK = 6  # A higher power stays out of the denominator, where it would be multiplied out.


def place_of(context: Context, expr: Expr) -> Position:
    """The one position at which a number, or a vector with a generic coordinate, is read."""
    places = context.positions(expr)
    if len(places) > 1 or isinstance(places[0], int):
        raise Undecided(f"{expr} has no single generic coordinate")
    return places[0]


def form_of(context: Context, expr: Expr) -> Form:
    return context.form(expr, place_of(context, expr))


def point_at(context: Context, value: Expr) -> Expr:
    """The point with that value in every coordinate."""
    return (0 * X if value is ZERO else value + 0 * X) if context.shapes(X) else value


def power_factors(product: Expr) -> list[Power]:
    """As `factors_of`, with exponentials, roots and other powers opened too."""
    found = []
    for factor, e in factors_of(product):
        opened = {"exp": (E, *factor.args), "sqrt": (*factor.args, HALF), "pow": factor.args}
        base, inner = opened.get(factor.op, (factor, ONE))
        merged = number(inner.value * e.value) if inner.op == "number" else -inner if e is -ONE else e * inner
        found.append((base, inner if e is ONE else merged))
    return found


def simplified(context: Context, expr: Expr) -> Expr:
    return tree(cancelled(form_of(context, expr)))


def simplified_throughout(context: Context, expr: Expr) -> Expr:
    """With fractions cancelled inside the arguments of functions too."""

    def inside(term: Expr) -> Expr:
        is_function = term.op == "pow" or (term.op in fn.FUNCTIONS and fn.FUNCTIONS[term.op].ball)
        return rebuild(term, (simplified(context, arg) for arg in term.args)) if is_function and term.points else term

    return simplified(context, transform(expr, inside))


def cancelled(form: Form) -> Form:
    """With each algebraic coefficient of the other functions over one denominator, in lowest terms."""
    if not any(atom.kind == "base" and e < 0 for monomial in form.terms for atom, e in monomial):
        return form
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in form.terms.items():
        kind = tuple((a, e % 1 if a.kind in ("name", "base") else e) for a, e in monomial)
        groups.setdefault(tuple(pair for pair in kind if pair[1]), {})[monomial] = c
    options = [total(from_factors(*factored(Form(terms))) for terms in groups.values())]
    if len(groups) > 1 and len(options[0].terms) < _MAX_CANCELLED:
        options.append(from_factors(*factored(options[0])))
    return min(options, key=lambda option: len(option.terms))


def factors_in(context: Context, expr: Expr) -> tuple[Rational, dict[Atom, Rational]]:
    """Of a product or quotient, factor by factor with no expansion. A polynomial is a `base` atom."""
    coefficient = Fraction(1)
    found: dict[Atom, Rational] = {}
    polynomials: dict[Form, list[tuple[Form, Rational]]] = {}
    for base, exponent in factors_of(expr):
        lead, factors = factored(context.form(base, place_of(context, base)))
        if not lead:
            raise Undecided("a factor is zero")
        coefficient *= rational_power(lead, int(exponent.value))
        for factor, e in factors.items():
            if isinstance(factor, Atom) and (factor.kind != "base" or factor.args[0].rational is not None):
                found[factor] = found.get(factor, 0) + e * exponent.value
            else:
                value = factor.args[0] if isinstance(factor, Atom) else factor
                polynomials.setdefault(value.primitive, []).append((value, e * exponent.value))
    for primitive, uses in polynomials.items():
        rooted = (value for value, e in uses if e.denominator > 1)
        chosen = next(rooted, -primitive if context.signs.of(primitive).high <= 0 else primitive)
        for value, e in uses:
            coefficient *= rational_power(Fraction(value.content) / chosen.content, int(e)) if value != chosen else 1
        found[make_atom("base", (chosen,))] = sum(e for _, e in uses)
    for atom in [atom for atom in found if atom.kind == "base" and atom.args[0].rational is not None]:
        coefficient *= rational_power(atom.args[0].terms[()], found[atom] // 1)
        found[atom] %= 1
    return coefficient, {atom: tidy(e) for atom, e in found.items() if e}


def reduced_product(context: Context, expr: Expr) -> Expr:
    """A product or quotient with its common factors cancelled."""
    coefficient, factors = factors_in(context, expr)
    return quotient(coefficient, powers_of(factors.items()))


def from_factors(coefficient: Rational, factors: Mapping[Any, Rational]) -> Form:
    return product(term([(f, e)]) if isinstance(f, Atom) else f ** int(e) for f, e in factors.items()) * coefficient


def factored_tree(form: Form) -> Expr:
    coefficient, factors = factored(form)
    atoms = tuple((factor, e) for factor, e in factors.items() if isinstance(factor, Atom))
    others = [(tree(factor), number(e)) for factor, e in factors.items() if isinstance(factor, Form)]
    return quotient(coefficient, powers_of(atoms) + others)


@lru_cache(maxsize=20_000)
def tree(form: Form) -> Expr:
    """As a sum of terms."""
    square, rest = _squared_norm(form)
    ordered = sorted(rest.ordered, key=lambda item: sum(e for atom, e in item[0] if {"x", "y"} & atom.names))
    terms = square + [quotient(c, powers_of(monomial)) for monomial, c in ordered]
    first = next((t for t in terms if not is_negated(t)), None)
    return add(*terms) if first is None else add(first, *(t for t in terms if t is not first))


def _squared_norm(form: Form) -> tuple[list[Expr], Form]:
    """Three or more sums that together are a multiple of one squared norm, and the other terms."""
    lengths = [atom.value for atom in form.atoms if atom.kind == "sum"]
    if len(lengths) < 3 or form.generic:
        return [], form
    inside, outside = split_sums(form, lengths[0])
    coefficient, factors = factored(inside) if inside.terms else (1, {})
    moving = {factor: e for factor, e in factors.items() if factor.generic}
    if not any(isinstance(factor, Form) for factor in moving) or any(e % 2 for e in moving.values()):
        return [], form
    root = quotient(1, [(tree(value_of(factor)), number(Fraction(e) / 2)) for factor, e in moving.items()])
    scale = from_factors(coefficient, {factor: e for factor, e in factors.items() if not factor.generic})
    if len(scale.terms) > 1:
        return [mul(tree(scale), fn.norm(root) ** 2)], outside
    ((monomial, c),) = scale.terms.items()
    return [quotient(c, [*powers_of(monomial), (fn.norm(root), number(2))])], outside


def split_sums(form: Form, length: object) -> tuple[Form, Form]:
    """The body of the terms that are multiples of one sum of that length, and the other terms."""
    inside, outside = [], []
    for monomial, c in form.terms.items():
        sums = [pair for pair in monomial if pair[0].kind == "sum" and pair[0].value == length]
        sums = [pair for pair in sums if {"x", "y"} <= pair[0].names] or sums
        if len(sums) == 1 and sums[0][1] == 1:
            inside.append(Form({tuple(pair for pair in monomial if pair not in sums): c}) * sums[0][0].args[0])
        else:
            outside.append(Form({monomial: c}))
    return total(inside), total(outside)


def _raised(base: Expr, exponent: Expr) -> Expr:
    if base is E:
        return E if exponent is ONE else fn.exp(exponent)
    return base if exponent is ONE else fn.sqrt(base) if exponent is HALF else base**exponent


def quotient(coefficient: Rational, powers: Iterable[Power]) -> Expr:
    above, below = [number(abs(coefficient.numerator))], [number(coefficient.denominator)]
    for base, exponent in powers:
        sinks = is_negated(exponent) and base is not E and exponent.op == "number" and exponent.value > -_MAX_SUNK
        (below if sinks else above).append(_raised(base, -exponent if sinks else exponent))
    top, bottom = (mul(*(f for f in side if f is not ONE)) for side in (above, below))
    result = top if bottom is ONE else top / bottom
    return -result if coefficient < 0 else result


def powers_of(monomial: Iterable[tuple[Atom, Rational]]) -> list[Power]:
    """Bases and exponents, with the powers of one base merged, and parameters first."""
    exponents: dict[Form | None, Form] = {}  # None stands for e

    def include(base: Form | None, exponent: Form) -> None:
        exponents[base] = exponents[base] + exponent if base in exponents else exponent

    for atom, e in monomial:
        if atom.kind == "exp":
            logs = [(a, k) for a, k in next(iter(atom.args[0].terms)) if a.kind == "log"]
            if (
                len(logs) == 1
                and logs[0][1] == 1
                and not (
                    len(logs[0][0].names & {"x", "y"}) < len(atom.names & {"x", "y"}) and logs[0][0].names & {"x", "y"}
                )
            ):
                include(logs[0][0].args[0], atom.args[0].by_power(logs[0][0])[1] * e)
            else:
                include(None, atom.args[0] * e)
        elif atom.kind == "pow":
            include(atom.args[0], atom.args[1] * e)
        else:
            include(atom.args[0] if atom.kind == "base" else alone(atom), constant(e))
    found = []
    for base, exponent in exponents.items():
        written = E if base is None else _atom(base.atom) if base.atom else tree(base)
        if written.op == "pow" and written.args[0].op == "norm":
            written, exponent = written.args[0], exponent * 2
        found.append((written, tree(exponent)))
    return sorted(found, key=lambda pair: (len(pair[0].points | pair[1].points), pair[0] is E))


def _positioned(vector: Expr, at: Position) -> Expr:
    if isinstance(at, Window):
        return node("slice", vector, value=(at.front, -at.back or None)) if any(at) else vector
    return vector if at is None else node("index", vector, value=at)


def _vector(forms: list[Form], layout: tuple[tuple[Position, object], ...]) -> Expr:
    """A vector from its values at the positions that cover it."""
    generic = next(((form, at) for form, (at, _) in zip(forms, layout, strict=True) if isinstance(at, Window)), None)
    if generic is None:
        return node("list", *map(tree, forms)) if forms[1:] else tree(forms[0])
    form, cut = generic

    def widened(part: Expr) -> Expr:
        if part.op != "slice":
            return part
        return _positioned(part.args[0], Window(part.value[0] - cut.front, -(part.value[1] or 0) - cut.back))

    return transform(tree(form), widened)


def _test(indicator: Form) -> Expr:
    signs = [atom for atom in indicator.atoms if atom.kind == "sign"]
    if len(signs) == 1:
        s, t = alone(signs[0]), tree(signs[0].args[0])
        above, below = (s**2 + s) * Fraction(1, 2), (s**2 - s) * Fraction(1, 2)
        tests = {s**2: differs(t, 0), UNIT - s**2: equals(t, 0), above: t > 0, below: t < 0}
        return (tests | {UNIT - above: t <= 0, UNIT - below: t >= 0}).get(indicator, tree(indicator))
    return tree(indicator)


def _atom(atom: Atom) -> Expr:
    kind, args = atom.kind, atom.args
    match kind:
        case "name":
            return _positioned(name(atom.value[0]), atom.value[1])
        case "noise":
            return node("noise", 1)
        case "where":
            return fn.where(_test(args[0]), tree(args[1]), tree(args[2]))
        case "maxnorm":
            body = tree(args[0])
            return fn.norm(body.args[0] if body.op == "abs" else body, INF)
        case "sum":
            return _sum(args[0])
        case "entry":
            return node("entry", name(atom.value[0]), *_in_point_order(map(tree, args)))
        case "apply":
            forms = iter(args)
            vectors = (_vector([next(forms) for _ in layout], layout) for layout in atom.value[2])
            return _positioned(node("apply", *_in_point_order(vectors), value=atom.value[0]), atom.value[1])
        case "linear":
            symbol, at, (op, (place, _), length) = atom.value
            matrix = node(op, name(symbol)) if op == "sqrtm" else name(symbol)
            if place == Window(0, 0) or place is None:
                return _positioned(node("matmul", matrix, tree(args[0])), at)
            if isinstance(place, Window) or length.symbol:
                raise Undecided("a matrix times part of a vector")
            unit = node("list", *(int(i == place) for i in range(length.offset)))
            return _positioned(node("matmul", matrix, unit), at)
        case "exp" | "pow" | "base":
            return quotient(1, powers_of([(atom, 1)]))
        case "gcd" | "lcm":
            return node(kind, *_in_point_order(map(tree, args)))
    return node(kind, *map(tree, args))


def _in_point_order(args: Iterable[Expr]) -> list[Expr]:
    return sorted(args, key=lambda arg: "y" in arg.names)


def _sum(body: Form) -> Expr:
    ((monomial, _),) = body.terms.items()
    if (
        all(e % 2 == 0 and a.kind in ("name", "apply", "linear") for a, e in monomial)
        and len(body.names & {"x", "y"}) < 2
    ):
        return fn.norm(tree(term((atom, Fraction(e) / 2) for atom, e in monomial))) ** 2
    left = tree(Form({tuple(pair for pair in monomial if "y" not in pair[0].names): 1}))
    right = tree(Form({tuple(pair for pair in monomial if "y" in pair[0].names): 1}))
    return fn.dot(left, right) if left.points and swap(left) is right else fn.total(tree(body))
