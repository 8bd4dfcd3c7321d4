"""Tactics that work on a kernel's normal form, and so do not depend on its spelling."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import UNIT, Atom, Form, Monomial, Rational, magnitude
from kernelalgebra.algebra.normal import count
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.algebra.special import linearised
from kernelalgebra.checker.facts import Fact
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import ONE, E, Expr, X, Y, add, as_written, contains, diagonal, node, number, swap
from kernelalgebra.search.abstraction import spelled
from kernelalgebra.search.prover import Prover, first, in_groups, need
from kernelalgebra.search.separation import by_mixed_part, part_of, points_of, select, squares_of, table_of
from kernelalgebra.search.tactics.structure import by_product
from kernelalgebra.search.trees import (
    cancelled,
    factored_tree,
    factors_in,
    form_of,
    powers_of,
    quotient,
    reduced_product,
    split_sums,
    tree,
)


def exponential(prover: Prover, context: Context, goal: Expr) -> Fact:
    """exp(f(x) + k + f(y)) for a valid k, or exp(-psi) for a cnd psi."""
    need(goal.op == "exp")
    exponent = goal.args[0]

    def by_splitting() -> Fact:
        form = form_of(context, exponent)
        mixed, half = select(form, "xy"), select(form, "x") + select(form, "") * Fraction(1, 2)
        if any(atom.kind in ("sin", "cos") for atom in form.atoms):
            mixed = select(linearised(context, form), "xy")
            half = form_of(context, diagonal(tree(form - mixed))) * Fraction(1, 2)
            half = linearised(context, half)
        # Distances are left to Schoenberg's rule.
        kinds = {atom.kind for atom in mixed.nested_atoms() if len(points_of(atom)) == 2}
        need(mixed.terms and not kinds & {"abs", "base", "pow", "acos", "log", "where"})
        fact = prover.step(context, "exp", prover.guess("psd", context, spelled(context, exponent, mixed)))
        if not points_of(half):
            return prover.scaled(fact, fn.exp(tree(half * 2))) if half.terms else fact
        return prover.step(context, "conjugate", fact, fn.exp(tree(half)))

    def by_distance() -> Fact:
        prover.allows("schoenberg")
        return prover.step(context, "schoenberg", prover.prove("cnd", context, -exponent))

    if contains(exponent, "sum") and contains(exponent, "sin", "abs"):
        return first(lambda tactic: tactic(), [by_distance, by_splitting])
    need(select(form_of(context, exponent), "xy").terms)
    return first(lambda tactic: tactic(), [by_splitting, by_distance])


def _separable(prover: Prover, context: Context, form: Form, factor: Fact | None = None) -> list[Fact]:
    """Facts that sum to a separable form, times a kernel if one is given."""
    squares, rest = squares_of(context, table_of(context, form))
    need(not rest.basis or any(entry.names - {"pi"} for row in rest.matrix for entry in row))
    by_weight: dict[Form, list[Expr]] = {}
    for weight, feature in squares:
        by_weight.setdefault(weight, []).append(tree(feature))
    facts = []
    for weight, maps in by_weight.items():
        if factor and not rest.basis:
            parts = [factor if g is ONE else prover.step(context, "conjugate", factor, g) for g in maps]
        elif any(map(context.shapes, maps)):
            parts = [prover.step(context, "constant" if g is ONE else "coordinate_features", g) for g in maps]
        else:
            parts = [prover.step(context, "features", *maps)]
        facts += [prover.scaled(part, factored_tree(weight)) for part in parts]
    if rest.basis:
        rows = (node("list", *(tree(entry) for entry in row)) for row in [rest.basis, *rest.matrix])
        facts.append(prover.step(context, "matrix", *rows))
        if factor:
            return [prover.step(context, "product", prover.combined("sum", facts), factor)]
    return facts


def by_matrix(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A finite sum of products of a function of x and a function of y."""
    need(not contains(goal, "limit"))
    form = form_of(context, goal)
    if not form.terms:
        return prover.step(context, "constant", number(0))
    groups = by_mixed_part(context, form)
    need(list(groups) == [UNIT])
    return prover.combined("sum", _separable(prover, context, groups[UNIT]))


def by_factors(prover: Prover, context: Context, goal: Expr) -> Fact:
    """Factor the normal form, and sort the factors into x only, y only and mixed."""
    singular = goal.op == "limit"
    coefficient, factors = factors_in(context, as_written(goal) if singular else goal)
    mixed = {factor: e for factor, e in factors.items() if len(points_of(factor)) == 2}
    f, g, constant = (quotient(1, powers_of(part_of(tuple(factors.items()), points))) for points in ("x", "y", ""))
    need(
        goal.op != "add"
        or len([factor for factor in factors if factor.names - {"pi"}]) > 1
        or any(e != 1 for e in mixed.values())
    )
    pairs: list[tuple[Expr, Expr]] = []
    exponents: dict[object, list[tuple[Atom, Rational]]] = {}
    for factor, e in mixed.items():
        if factor.kind == "base" and e.denominator == 1:
            # Sines and cosines of x and of y may combine, as in tan(x) - tan(y).
            simpler = min(linearised(context, factor.args[0]), factor.args[0], key=lambda form: len(form.terms))
            pairs.append((tree(simpler), number(e)))
        else:
            inner = part_of(next(iter(factor.args[0].terms)), "xy") if factor.kind == "exp" else ()
            kinds = tuple(atom for atom, _ in inner if atom.kind != "sum")
            exponents.setdefault(
                kinds if factor.kind == "exp" and not any(a.kind == "log" for a in kinds) else None, []
            ).append((factor, e))
    pairs += [pair for group in exponents.values() for pair in powers_of(group)]
    pairs = [
        (fn.exp(e), ONE)
        if base is E
        else (base, e)
        if e.op == "number" and e.value.denominator == 1
        else (base**e, ONE)
        for base, e in pairs
    ]
    scale = reduced_product(context, number(coefficient) * constant * swap(g) / f)
    need(not scale.points)
    outer = [*factors_of(scale), (f, ONE), (swap(f), ONE)]
    return by_product(prover, context, outer + pairs, singular, invented=True)


def by_coordinates(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A product whose factors fall into groups that share no coordinate."""
    need(context.shapes(X) and any(context.cuts) and not contains(goal, "limit") and not context.shapes(goal))
    coefficient, factors = factors_in(context, goal)
    groups: dict[frozenset[object], list[tuple[Atom, Rational]]] = {}
    for factor, e in factors.items():
        atoms = Form({((factor, 1),): 1}).nested_atoms()
        places = frozenset(atom.value[1] for atom in atoms if atom.kind == "name" and points_of(atom))
        linked = [other for other in groups if other & places or other == places]
        groups[places.union(*linked)] = [*(pair for other in linked for pair in groups.pop(other)), (factor, e)]
    scale = quotient(magnitude(coefficient), powers_of(groups.pop(frozenset(), [])))
    need(len(groups) > 1)
    parts = [quotient(1, powers_of(group)) for group in groups.values()]
    facts = [prover.guess("psd", context, -p if context.evidently(diagonal(p) < 0) else p) for p in parts]
    return prover.scaled(prover.combined("product", facts), scale)


def by_terms(prover: Prover, context: Context, goal: Expr) -> Fact:
    """Expand, and collect the terms by their mixed part."""
    form = form_of(context, goal)

    def collected(terms: Form) -> Fact:
        facts = []
        for mixed, coefficient in by_mixed_part(context, terms).items():
            if mixed == UNIT:
                facts += _separable(prover, context, coefficient)
            else:
                need(len(form.terms) > 1 or coefficient != UNIT or tree(mixed) is not goal)
                facts += _separable(prover, context, coefficient, prover.guess("psd", context, tree(mixed)))
        return prover.combined("sum", facts)

    def under_one_sum(length: Any) -> Fact:
        joint = Form({m: c for m, c in form.terms.items() if part_of(m, "xy")})
        inside, outside = split_sums(joint, length)
        return first(
            lambda pair: summed(*pair), [(inside, outside + form - joint), *_all_inside(context, form, length)]
        )

    def summed(inside: Form, outside: Form) -> Fact:
        need(len(inside.terms) > 0 and inside.generic)
        fact = prover.step(context, "coordinate_sum", prover.guess("psd", context, tree(cancelled(inside))))
        return prover.combined("sum", [fact, prover.guess("psd", context, tree(outside))]) if outside.terms else fact

    def by_exponentials() -> Fact:
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, c in form.ordered:
            key = tuple(p for p in part_of(monomial, "xy") if p[0].kind == "exp" or (p[0].kind == "base" and p[1] < 0))
            groups.setdefault(key, {})[monomial] = c
        need(len(groups) > 1)
        parts = [tree(Form(terms)) for terms in groups.values()]
        return prover.combined("sum", in_groups(parts, lambda terms: prover.guess("psd", context, add(*terms))))

    with suppress(Undecided):
        return collected(form)
    with suppress(Undecided):
        lengths = (atom.value for atom in form.atoms if atom.kind == "sum" and len(points_of(atom)) == 2)
        return first(under_one_sum, dict.fromkeys(lengths) if not form.generic else ())
    return by_exponentials()


def _all_inside(context: Context, form: Form, length: Any) -> Iterator[tuple[Form, Form]]:
    """As split_sums, with the constant terms shared out between the coordinates, where they can be."""
    inside, outside = split_sums(form, length)
    level = select(outside, "")
    if context.domain.blocks[0].kind == "simplex" and not context.domain.blocks[1:]:
        yield inside + level * form_of(context, (X + Y) / 2), outside - level
    yield inside + cancelled(level * powers.power(context, count(context, length[0]), -UNIT)), outside - level
    yield inside, outside
