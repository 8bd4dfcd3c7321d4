"""Reading sums of exponentials as the hyperbolic functions that the rules speak of."""

from __future__ import annotations

from fractions import Fraction

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import NOTHING, Atom, Form, Rational, total
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import Expr, add, number
from kernelalgebra.search.separation import points_of
from kernelalgebra.search.trees import Power, factored_tree, factors_in, powers_of, quotient, tree


def with_hyperbolic_factors(context: Context, product: Expr) -> Expr:
    """A product with each factor such as exp(2*t) + c*exp(t) + 1 written as (2*cosh(t) + c)*exp(t)."""
    coefficient, factors = factors_in(context, product)
    kept: list[tuple[Atom, Rational]] = []
    changed: list[Power] = []
    growth = NOTHING
    for atom, e in factors.items():
        if atom.kind == "base" and any(map(_grows, atom.args[0].atoms)):
            middle, balanced = _balanced(context, atom.args[0])
            changed.append((balanced, number(e)))
            growth += middle * e
        elif _grows(atom):
            growth += atom.args[0] * e
        else:
            kept.append((atom, e))
    if not changed:
        raise Undecided("no factor is a sum of exponentials")
    left = [(fn.exp(tree(growth)), number(1))] if growth.terms else []
    return quotient(coefficient, powers_of(kept) + changed + left)


def _grows(atom: Atom) -> bool:
    return atom.kind == "exp" and bool(points_of(atom))


def _by_rate(context: Context, form: Form) -> dict[Form, Form]:
    """The coefficient of exp(t), for each t."""
    weights: dict[Form, Form] = {}
    for monomial, c in form.ordered:
        rate = total(atom.args[0] * e for atom, e in monomial if _grows(atom))
        weights[rate] = weights.get(rate, NOTHING) + Form({monomial: c}) * powers.exp(context, -rate)
    return weights


def _balanced(context: Context, form: Form) -> tuple[Form, Expr]:
    """m and h with form = exp(m)*h, where the exponents in h average to zero."""
    rates = _by_rate(context, form)
    middle = total(rates) * Fraction(1, len(rates))
    return middle, with_hyperbolic_terms(context, form * powers.exp(context, -middle))


def with_hyperbolic_terms(context: Context, form: Form) -> Expr:
    """A sum in which each exp(t) has its exp(-t), through cosh(t) and sinh(t)."""
    weights, terms = _by_rate(context, form), []
    if weights.keys() <= {NOTHING} or any(-rate not in weights for rate in weights):
        raise Undecided("the exponentials do not pair up")
    for rate, weight in weights.items():
        if not rate.terms:
            terms.append(factored_tree(weight))
        elif rate.content > 0:
            parts = ((weight + weights[-rate], fn.cosh), (weight - weights[-rate], fn.sinh))
            terms += [factored_tree(c) * function(tree(rate)) for c, function in parts if c.terms]
    return add(*terms)
