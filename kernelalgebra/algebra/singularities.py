"""Removable singularities. A product or quotient that is 0/0 or 0*inf somewhere takes its joint limit there."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.definedness import is_continuous, jumping_base
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.forms import UNIT, Atom, Form, Monomial
from kernelalgebra.algebra.space import reads_whole_vectors
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import REALS, Block, Domain, parse_domain
from kernelalgebra.language.tree import (
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    add,
    contains,
    diagonal,
    differs,
    equals,
    mul,
    node,
    number,
    rebuild,
    substitute,
    subterms,
)

_MAX_ORDER = 6
_PRODUCTS = ("mul", "div", "neg")
_COMPARED = ("add", "mul", "dot", "sum", "norm", "abs", "sqrt")  # these may be a multiple of u, spelled otherwise
Factors = list[tuple[Expr, Expr]]


class Leading(NamedTuple):
    """The value is u^order * (coefficient + o(1)) as u tends to zero, times log(u) if `logarithmic`."""

    order: Expr
    coefficient: Expr
    logarithmic: bool = False


def with_limits(expr: Expr, context: Context) -> Expr:
    """The tree with a `limit` node at each singularity that the table below removes. Others are left as they are."""
    done: dict[Expr, Expr] = {}

    def visit(term: Expr, within_product: bool = False) -> Expr:
        if not term.points or not contains(term, "div", "pow", "besselk", "log"):
            return term
        if within_product and term.op in _PRODUCTS:
            return rebuild(term, (visit(arg, True) for arg in term.args))
        if term not in done:
            done[term] = rebuild(term, (visit(arg, term.op in _PRODUCTS) for arg in term.args))
            if term.op in _PRODUCTS:
                done[term] = _resolved(context, done[term])
        return done[term]

    return visit(expr)


def factors_of(expr: Expr, exponent: Expr = ONE) -> Factors:
    """Bases and exponents whose product is the tree."""
    args = expr.args
    if expr.op == "mul":
        return [pair for arg in args for pair in factors_of(arg, exponent)]
    if expr.op in ("div", "neg"):
        return factors_of(args[0], exponent) + (factors_of(args[1], -exponent) if args[1:] else [(-ONE, exponent)])
    if expr.op == "pow" and args[1].op == "number" and args[1].value.denominator == 1:
        return factors_of(args[0], number(exponent.value * args[1].value))
    return [(expr, exponent)]


def _product(factors: Factors) -> Expr:
    return mul(*(base if exponent is ONE else base**exponent for base, exponent in factors))


def _is_defined(context: Context, expr: Expr) -> bool:
    with suppress(Undecided):
        context.require_defined(expr)
        return True
    return False


def _troubles(factors: Factors) -> Iterator[Expr]:
    """The parts whose vanishing would make a factor infinite."""
    for base, exponent in factors:
        if exponent.value < 0:
            yield base.args[0] if base.op == "pow" else base
        if base.op == "pow" and not (base.args[1].op == "number" and base.args[1].value > 0):
            yield base.args[0]
        if base.op in ("besselk", "log"):
            yield base.args[-1]


def _resolved(context: Context, expr: Expr) -> Expr:
    factors = factors_of(expr)
    if sum(bool(base.points) for base, _ in factors) < 2:
        return expr
    troubles = [part for part in _troubles(factors) if part.points]
    troubles += [base.args[0] for base in subterms(expr) if base.op == "pow" and base.args[1] is -ONE and base.points]
    if not troubles or _is_defined(context, expr):
        return expr
    # An isolated point is approached through the reals around it. Factors that exist only on the domain sit that out.
    filled = Domain(tuple(map(_without_gaps, context.domain.blocks)))
    around = context if filled == context.domain else context.on(filled)
    kept = [
        pair
        for pair in factors
        if around is not context and _is_defined(context, part := _product([pair])) and not _is_defined(around, part)
    ]
    factors = [pair for pair in factors if pair not in kept]
    options = [(factors, trouble) for trouble in dict.fromkeys(troubles)]
    below = [pair for pair in factors if pair[0].points and pair[1].value < 0]
    if below[1:] and len({exponent for _, exponent in below}) == 1:
        whole = mul(*(base for base, _ in below))  # as in f(x*y)/(x*y)
        options.append(([*(pair for pair in factors if pair not in below), (whole, below[0][1])], whole))
    for parts, trouble in options:
        for find in (_by_multiple_angle, _by_leading_terms, _by_divided_difference, _by_domination, _by_logarithm):
            with suppress(Undecided):
                for vanishing, value in find(around, parts, trouble):
                    limit = node("limit", vanishing, _product([(value, ONE), *kept]), expr)
                    if _is_defined(around, vanishing) and _is_rare(around, vanishing) and _is_defined(context, limit):
                        return limit
    return expr


def _without_gaps(block: Block) -> Block:
    if block.kind == "integers":
        return replace(block, kind="interval")
    if block.kind != "finite":
        return block
    values = [member.value for member in block.members if member.op == "number"]
    text = f"[{min(values)},{max(values)}]" if len(values) == len(block.members) > 1 else "R"
    return replace(parse_domain(text).blocks[0], size=block.size)


def _is_rare(context: Context, vanishing: Expr) -> bool:
    """Whether it is continuous and its zeros are limits of other points, as those of a nonzero polynomial are."""

    def rare(form: Form) -> bool:
        coefficient, factors = factored(form)
        return bool(coefficient) and all(map(rare_factor, factors))

    def rare_factor(factor: Atom | Form) -> bool:
        if context.signs.of(value_of(factor)).nonzero:
            return True
        if isinstance(factor, Atom) and factor.kind in ("abs", "base"):
            return rare(factor.args[0])
        if isinstance(factor, Atom) and factor.kind == "sin":
            return varies(factor.args[0])
        return is_polynomial(_by_moving_part(value_of(factor)))

    def varies(form: Form) -> bool:
        """Whether it is constant on no open set."""
        groups = {pairs: weight for pairs, weight in _by_moving_part(form).items() if pairs}
        match list(groups.items()):
            case [([(atom, _)], weight)] if atom.kind in ("abs", "base"):
                return context.signs.of(weight).nonzero and varies(atom.args[0])
        return is_polynomial(groups)

    def is_polynomial(groups: dict[Monomial, Form]) -> bool:
        """In the coordinates, and not the zero polynomial."""
        return all(map(_is_plain, groups)) and any(context.signs.of(weight).nonzero for weight in groups.values())

    # On a sphere or under an assumed equation, a polynomial that is not zero may still vanish at every point.
    return is_continuous(vanishing) and all(
        rare(context.form(vanishing, at)) and not context.holds(equals(vanishing, 0), at)
        for at in context.positions(vanishing)
    )


def _by_moving_part(form: Form) -> dict[Monomial, Form]:
    """The coefficient of each product of atoms that depend on the points."""
    groups: dict[Monomial, Form] = {}
    for monomial, c in form.terms.items():
        pairs = tuple(pair for pair in monomial if {"x", "y"} & pair[0].names)
        groups[pairs] = groups.get(pairs, UNIT * 0) + Form({tuple(p for p in monomial if p not in pairs): c})
    return groups


def _is_plain(monomial: Monomial) -> bool:
    """Powers of coordinates, or one sum of such. Products of sums are related in low dimensions."""
    match monomial:
        case [(atom, 1)] if atom.kind == "sum":
            return all(inner.kind == "name" for inner in atom.args[0].atoms)
    return all(atom.kind == "name" for atom, _ in monomial)


def _by_leading_terms(context: Context, factors: Factors, trouble: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Every singular factor behaves like a power of one quantity u."""
    parts = [part for part in subterms(trouble) if part.points and context.shapes(part) == context.shapes(trouble)]
    parts = [part for part in parts if part.op not in _PRODUCTS or part is trouble]
    for u in dict.fromkeys(parts[:6] + parts[-3:]):
        with suppress(Undecided):
            context.require_defined(u)
            if _is_defined(context, node("limit", u, ZERO, _product(factors))):
                order, coefficient, logarithmic = _leading_product(context, factors, u)
                context.require_defined(node("limit", u, coefficient, ZERO))
                if context.holds(order > 0):
                    yield u, ZERO
                elif not logarithmic and context.holds(equals(order, 0)):
                    yield u, coefficient


def _leading_product(context: Context, factors: Factors, u: Expr) -> Leading:
    parts = [(_leading(context, base, u), exponent) for base, exponent in factors]
    if any(part.logarithmic and exponent.value < 0 for part, exponent in parts):
        raise Undecided("a logarithm in a denominator")
    order = add(*(part.order * exponent for part, exponent in parts if part.order is not ZERO))
    coefficient = _product([(part.coefficient, exponent) for part, exponent in parts if part.coefficient is not ONE])
    return Leading(order, coefficient, any(part.logarithmic for part, _ in parts))


def _leading(context: Context, expr: Expr, u: Expr) -> Leading:
    op, args = expr.op, expr.args
    if expr is u or not expr.points:
        return Leading(ONE, ONE) if expr is u else Leading(ZERO, expr)
    if op in _PRODUCTS:
        return _leading_product(context, factors_of(expr), u)
    subject, *indices = (args if op == "pow" else args[::-1]) or (expr,)
    if op in ("pow", "sqrt", "besselk", "besselj", "besseli", "log") and not any(index.points for index in indices):
        inner = _leading(context, subject, u)
        if inner.order is not ZERO:
            return _leading_function(context, expr, inner, u)
    with suppress(Undecided):
        return _leading_taylor(context, expr, u)
    # It does not vanish with u, as far as we know, so it keeps its value. Steps such as `sign` do so by definition.
    context.require_defined(expr)
    if contains(expr, "where", "apply"):
        raise Undecided(f"{expr} may jump")
    for base in map(jumping_base, subterms(expr)):
        if base is not None:
            context.require_defined(base)
            context.require(differs(base, 0), "a power may jump where its base vanishes")
    return Leading(ZERO, expr)


def _leading_function(context: Context, expr: Expr, inner: Leading, u: Expr) -> Leading:
    op, (order, scale, logarithmic) = expr.op, inner
    index = expr.args[1] if op == "pow" else number(1) / 2 if op == "sqrt" else expr.args[0]
    one_sided = context.holds(u >= 0) and _is_defined(context, scale) and context.holds(scale > 0)
    whole = (
        op in ("pow", "besselj", "besseli") and context.holds(fn.integer(index)) and context.holds(fn.integer(order))
    )
    if logarithmic or not (one_sided or whole) or not context.holds(order > 0):
        raise Undecided("no leading term")
    if op == "log":
        return Leading(ZERO, order, True)
    if op in ("pow", "sqrt"):
        return Leading(order * index, scale**index)
    context.require(index > (0 if op == "besselk" else -1), "the order of the Bessel function")
    if op == "besselk":
        return Leading(-order * index, fn.gamma(index) / 2 * (2 / scale) ** index)
    return Leading(order * index, (scale / 2) ** index / fn.gamma(index + 1))


def _leading_taylor(context: Context, expr: Expr, u: Expr) -> Leading:
    """A smooth function of u alone, by its first derivative at zero that is not zero."""
    line = context.on(REALS)
    profile = _in_terms_of(context, expr, u)
    if not is_continuous(profile):
        raise Undecided(f"{expr} may jump")
    for order in range(_MAX_ORDER + 1):
        at_zero = substitute(profile, {X: ZERO})
        line.require_defined(at_zero)
        if not line.evidently(equals(at_zero, 0)):
            return Leading(number(order), at_zero / math.factorial(order) if order > 1 else at_zero)
        profile = derivative(profile)
    raise Undecided("it vanishes to too high an order")


def _in_terms_of(context: Context, expr: Expr, u: Expr) -> Expr:
    """The tree as a function of x, which stands for u."""
    if expr is u or not expr.points:
        if context.shapes(expr) and expr is not u:
            raise Undecided(f"{expr} varies by coordinate")
        return X if expr is u else expr
    if expr.op in _COMPARED and not context.shapes(u) and _is_defined(context, expr):
        shift = context.form(u).terms.get((), 0)
        for base, count in [(u, 1), (u, 2), *([(u - shift, 1)] if shift else [])]:
            ratio = context.form(expr) * powers.power(context, context.form(base), UNIT * -count)
            scale, rest = factored(ratio)
            if scale and not any({"x", "y"} & factor.names for factor in rest):
                power = (X if base is u else X - shift) ** count
                return scale * mul(*(_parameter(factor) ** e for factor, e in rest.items())) * power
    if not expr.args or reads_whole_vectors(expr) or expr.op in ("index", "slice", "noise"):
        raise Undecided(f"{expr} is not a function of {u}")
    return rebuild(expr, (_in_terms_of(context, arg, u) for arg in expr.args))


def _parameter(factor: Atom | Form) -> Expr:
    if not isinstance(factor, Atom) or factor.kind != "name" or factor.value[1] is not None:
        raise Undecided("not a plain parameter")
    return node("name", value=factor.value[0])


def _split(factors: Factors) -> tuple[Factors, Factors, Expr]:
    """The numerator's and the denominator's factors that move with the points, and the rest."""
    moving = [(base, exponent) for base, exponent in factors if base.points]
    above = [pair for pair in moving if pair[1].value > 0]
    below = [(base, -exponent) for base, exponent in moving if exponent.value < 0]
    return above, below, _product([pair for pair in factors if not pair[0].points])


def _by_multiple_angle(context: Context, factors: Factors, trouble: Expr) -> Iterator[tuple[Expr, Expr]]:
    """sin(n*a)/sin(a) is a sum of n cosines."""
    if trouble.op != "sin":
        return
    angle, order, reduced = trouble.args[0], 0, []
    for base, exponent in factors:
        context.require_defined(base)
        if base.op == "sin":
            scale, rest = factored(context.form(base.args[0]) * powers.power(context, context.form(angle), -UNIT))
            if not rest and scale in range(1, 100):
                base = add(*(fn.cos((scale - 1 - 2 * j) * angle) for j in range(int(scale))))
                order += exponent.value
        reduced.append((base, exponent))
    if not order and is_continuous(value := _product(reduced)) and _is_defined(context, value):
        yield trouble, value


def _by_divided_difference(context: Context, factors: Factors, trouble: Expr) -> Iterator[tuple[Expr, Expr]]:
    """(f(x) - f(y))/(g(x) - g(y)) tends to f'/g', and so does any smooth pair that vanishes on the diagonal."""
    terms = [term for base, _ in factors for term in subterms(base)]
    if context.shapes(X) and any(reads_whole_vectors(term) or term.op in ("index", "slice") for term in terms):
        return
    slopes, order = [], 0
    for base, exponent in factors:
        context.require_defined(base)
        if not is_continuous(base):
            return
        if len(base.points) == 2 and context.equal(diagonal(base), 0 * diagonal(base)):
            base, order = derivative(base), order + exponent.value
            context.require_defined(base)
        slopes.append((base, exponent))
    value = diagonal(_product(slopes))
    if order >= 0 and len(trouble.points) == 2 and _is_defined(context, value):
        yield X - Y, ZERO if order else value


def _by_domination(context: Context, factors: Factors, trouble: Expr) -> Iterator[tuple[Expr, Expr]]:
    """A numerator that is at most a multiple of the denominator's square, as in x*y/(x + y)."""
    above, below, rest = _split(factors)
    top = _product(above)
    if below == [(trouble, ONE)] and is_continuous(top) and _is_defined(context, top + trouble + rest):
        for power in (4, 3):
            if context.holds(top**2 <= 100 * trouble**power):
                yield trouble, ZERO


def _by_logarithm(context: Context, factors: Factors, trouble: Expr) -> Iterator[tuple[Expr, Expr]]:
    """v*log(c*v/w), and so v*log(c*w/v), tends to 0 with v, if v and w are bounded and 0 <= v <= 100*w."""
    above, below, rest = _split(factors)
    weights = [base for base, exponent in above if (base, exponent) != (fn.log(trouble), ONE)]
    if below or len(above) != 2 or len(weights) != 1:
        return
    top, bottom, scale = _split(factors_of(trouble))
    v, w = _product(top), _product(bottom)
    if (weights[0], ONE) not in above or not is_continuous(add(v, w, weights[0])):
        return
    context.require_defined(add(weights[0], v, w, rest, scale))
    for small, large in ((v, w), (w, v)):
        if context.equal(weights[0], small) and context.holds(node("and", scale > 0, small >= 0, small <= 100 * large)):
            yield small, ZERO
