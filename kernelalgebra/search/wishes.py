"""Conditions on the parameters alone under which a side condition would hold."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import comb, gcd, lcm

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.factoring import factored, value_of, without_common_factor
from kernelalgebra.algebra.forms import NOTHING, Form, Monomial, Position, Rational, total
from kernelalgebra.algebra.statements import Junction, Relation, Statement, positive_sense, statement
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import Expr, all_of, any_of, conjuncts, node
from kernelalgebra.search.trees import tree

_MIRRORED = {">": "<", ">=": "<=", "==": "==", "!=": "!="}


def is_plain(context: Context, names: frozenset[str]) -> bool:
    """Whether these are all number parameters of the claim."""
    return all(s == "pi" or (s in context.claim.parameters and not context.kind(s)) for s in names)


def sufficient_conditions(context: Context, condition: Expr, at: Position = None) -> list[Expr] | None:
    """Conditions that some admitted value meets, or None."""
    with suppress(Undecided):
        found = [
            wish
            for place in ([at] if at is not None else context.positions(condition))
            for part in conjuncts(positive_sense(condition))
            if not context.holds(part, place)
            for wish in _conditions(context, statement(context, part, place))
            if not context.holds(wish)
        ]
        if found and not context.holds(node("not", all_of(found))):
            return found
    return None


def written(relation: Relation) -> Expr:
    """With a parameter alone on the left where it can be."""
    op, form = relation
    if op in ("integer", "fractional"):
        whole = fn.integer(tree(form - form.terms.get((), 0) // 1))
        return whole if op == "integer" else node("not", whole)
    moving = Form({m: c for m, c in form.terms.items() if any(atom.names - {"pi"} for atom, _ in m)})
    if len(moving.terms) == 1:
        scale = Fraction(moving.content)
        return node(
            op if scale > 0 else _MIRRORED[op],
            tree(moving.primitive),
            tree((moving - form) * (1 / scale)),
        )
    gains = Form({m: c for m, c in form.primitive.terms.items() if c > 0})
    return node(op if form.content > 0 else _MIRRORED[op], tree(gains), tree(gains - form.primitive))


def _conditions(context: Context, fact: Statement) -> list[Expr]:
    if isinstance(fact, Junction):
        if fact.op == "and":
            return [wish for part in fact.parts for wish in _conditions(context, part)]
        options = []
        for part in fact.parts:
            with suppress(Undecided):
                options.append(all_of(_conditions(context, part)))
        return [any_of(option for option in options if not context.holds(node("not", option)))]
    if fact.op not in ("integer", "fractional"):
        fact = context.signs.reduced(fact)
    if is_plain(context, fact.form.names):
        return [written(fact)]
    if fact.op == "==":
        return [written(context.signs.reduced(Relation("==", c))) for c in _coefficients(context, fact.form)]
    if fact.op in (">", ">="):
        return _for_all_points(context, fact)
    if fact.op == "!=":
        parts = [value_of(factor) for factor in factored(fact.form)[1]]
        if parts[1:]:
            return [wish for part in parts for wish in _conditions(context, Relation("!=", part))]
        sides = (Relation(">", fact.form), Relation(">", -fact.form))
        return _conditions(context, Junction("or", sides))
    raise Undecided("no condition on the parameters is in sight")


def _coefficients(context: Context, form: Form) -> list[Form]:
    """Of each product of the atoms that are not parameters."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in form.terms.items():
        fixed = tuple(pair for pair in monomial if is_plain(context, pair[0].names))
        groups.setdefault(tuple(pair for pair in monomial if pair not in fixed), {})[fixed] = c
    return [Form(terms) for terms in groups.values()]


def _for_all_points(context: Context, fact: Relation) -> list[Expr]:
    """Move one varying atom to [0, inf), and ask for coefficients that are not negative, or for no real root."""
    if is_plain(context, fact.form.names):
        return [written(context.signs.reduced(fact))]
    atom = next(atom for atom in fact.form.atoms if not is_plain(context, atom.names))
    values = context.signs.of_atom(atom)
    parts = (without_common_factor(fact.form)[1] if values.positive and atom.kind == "exp" else fact.form).by_power(
        atom
    )
    unit = Fraction(gcd(*(e.numerator for e in parts), atom.kind != "exp") or 1, lcm(*(e.denominator for e in parts)))
    steps = [e / unit for e in parts]
    if min(steps) < 0 or max(steps) > 12 or (unit != 1 and not values.low >= 0):
        raise Undecided("not a polynomial of modest degree")
    values, degree = values.power(unit), int(max(steps))
    polynomial = [parts.get(unit * j, NOTHING) for j in range(degree + 1)]
    low, high, strict_first, strict_last = values.low, values.high, not values.low_open, not values.high_open
    if isinstance(low, float) and isinstance(high, float):
        c, b, a = [*polynomial, NOTHING, NOTHING][:3]
        if degree > 2:
            raise Undecided("not a quadratic")
        asked = [Relation(">=", a), Relation(fact.op, c), Relation(">=", a * c * 4 - b * b)]
        return [wish for relation in asked for wish in _for_all_points(context, relation)]
    # The atom is (p + q*t)/(1 + r*t) for t from 0 to infinity.
    p, q, r = (high, -1, 0) if isinstance(low, float) else (low, 1, 0) if isinstance(high, float) else (low, high, 1)
    if isinstance(low, float):
        strict_first, strict_last = strict_last, False
    moved = [
        total(
            c
            * sum(
                comb(j, i) * Fraction(p) ** (j - i) * Fraction(q) ** i * comb(degree - j, k - i) * r ** (k - i)
                for i in range(min(j, k) + 1)
            )
            for j, c in enumerate(polynomial)
        )
        for k in range(degree + 1)
    ]
    strict = {0: strict_first, degree: strict_last} if fact.op == ">" else {}
    asked = [Relation(">" if strict.get(k) else ">=", c) for k, c in enumerate(moved)]
    found = [all_of(_for_all_points(context, relation)) for relation in asked]
    if degree == 2 and is_plain(context, moved[1].names | moved[0].names | moved[2].names):
        no_root = Relation(fact.op, moved[0] * moved[2] * 4 - moved[1] * moved[1])
        found[1] = any_of([found[1], written(context.signs.reduced(no_root))])
    return [part for wish in found for part in conjuncts(wish)]
