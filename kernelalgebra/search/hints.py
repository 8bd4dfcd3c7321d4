"""What does hold, when a claim does not: other dimensions, smaller domains and nearby formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kernelalgebra.algebra.budget import OutOfTime, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.checker.findings import Findings
from kernelalgebra.checker.rules import tools
from kernelalgebra.checker.witness import SHOWN_POINTS, Counterexample
from kernelalgebra.errors import FormulaError
from kernelalgebra.language import functions as fn
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.tree import (
    ZERO,
    Expr,
    X,
    Y,
    contains,
    diagonal,
    node,
    substitute,
    subterms,
    swap,
    transform,
)
from kernelalgebra.search.proving import certificate_of, find_proof
from kernelalgebra.search.refutation import refute, refute_quickly
from kernelalgebra.search.tactics.structure import product_of
from kernelalgebra.search.trees import factored_tree, reduced_product, simplified

Hint = tuple[str, Findings]
Prove = Callable[[Claim], Findings | None]
_SMALLER = ("[0,inf)", "(0,inf)", "[-1,1]", "(-1,1)", "[0,1]")
_SECONDS_EACH = 0.25


def find_hints(claim: Claim, witness: Counterexample | None, rules: frozenset[str]) -> Iterator[Hint]:
    """Not yet replayed. Each search is kept short, since the verdict is already known."""

    def proved(other: Claim, judgment: str = "psd") -> Findings | None:
        with suppress(OutOfTime), time_limit(_SECONDS_EACH):
            hopeless = judgment == "psd" and refute_quickly(other)
            thorough = other.domain.dimension == 1 != claim.domain.dimension
            if not hopeless and (case := find_proof(other, rules, judgment, thorough=thorough)):
                return Findings("valid", other, certificate=certificate_of([case]), judgment=judgment)
        return None

    if witness and witness.kind == "asymmetric" and not contains(claim.formula, "exp"):
        return
    yield from _dimensions(claim, witness, proved)
    for advice, repair in _REPAIRS.items():
        with suppress(Undecided, FormulaError):
            if found := next(filter(None, map(proved, _variants(claim, "formula", repair(claim)))), None):
                yield advice, found
    if found := next(filter(None, map(proved, _variants(claim, "domain", _smaller_domains(claim)))), None):
        yield "domain", found
    if found := proved(replace(claim, formula=-claim.formula), "cnd"):
        yield "svm", found


def _variants(claim: Claim, part: str, options: Iterator[Any]) -> Iterator[Claim]:
    for option in options:
        with suppress(FormulaError):
            if option != getattr(claim, part):
                yield replace(claim, **{part: option})


def _dimensions(claim: Claim, witness: Counterexample | None, proved: Prove) -> Iterator[Hint]:
    """By bisection, on the view that a kernel which holds in one dimension holds in lower ones."""
    blocks = claim.domain.blocks
    family = claim.domain if claim.domain.dimension is None else Domain((replace(blocks[0], size=None), *blocks[1:]))
    low, high = family.least_dimension - 1, len(witness.points[0]) if witness else claim.domain.dimension or 9
    best, failing = None, high
    while high - low > 1:
        middle = min((low + high) // 2, low + 1 + low // 2)  # most bounds are low
        sized = next(_variants(claim, "domain", iter([family.with_dimension(middle)])), None)
        found = sized and proved(sized)
        low, high, best = (middle, high, found or best) if found or not sized else (low, middle, best)
    if best is None:
        return
    yield "dimension", best
    lowest = replace(claim, domain=family.with_dimension(high))
    with time_limit(_SECONDS_EACH):
        lower = refute(lowest) if high < failing else None
    refuted = lower or (witness if claim.domain.dimension is None else None)
    if refuted and len(refuted.points) <= 5 * SHOWN_POINTS:
        failed = lowest if lower else replace(claim, domain=family.with_dimension(failing))
        yield "dimension", Findings("invalid", failed, counterexample=refuted)


def _smaller_domains(claim: Claim) -> Iterator[Domain]:
    block, size = claim.domain.blocks[0], claim.domain.dimension
    if len(claim.domain.blocks) > 1 or block.curved or block.members:
        return
    power = "" if size == 1 else f"^{size or 'd'}"
    bases: tuple[str, ...] = ("N0", "N+") if block.kind == "integers" else _SMALLER
    if not substitute(claim.formula, {X - Y: ZERO, Y - X: ZERO}).points:
        # A function of x - y is the same on a half-line, and no rule gains from a box.
        bases = ("[-1,1]", "[0,1]") if size == 1 and block.kind == "interval" else ()
    options = [parse_domain(base + power) for base in bases]
    if size != 1 and block.kind == "interval":
        options += [parse_domain(f"B{power}"), parse_domain(f"S^{size - 1 if size else 'd'}")]
    home = Context.of(claim)
    for option in options:
        with suppress(Undecided):
            if all(map(home.on(option).evidently, claim.domain.conditions(X))):
                yield option


def _over_coordinates(claim: Claim) -> Iterator[Expr]:
    if claim.shapes(X):
        lengths = (t for t in subterms(claim.formula) if len(t.points) == 2 and t.op == "norm")
        sums = (t for t in subterms(claim.formula) if len(t.points) == 2 and t.op == "sum")
        plain = {t: fn.absolute(t.args[0]) for t in lengths} | {t: t.args[0] for t in sums}
        if plain:
            yield node("prod", substitute(claim.formula, plain))


def _chord(claim: Claim) -> Iterator[Expr]:
    def straightened(term: Expr) -> Expr:
        if term.op == "acos" and len(term.points) == 2:
            return fn.norm(X - Y) if term.args[0] is fn.dot(X, Y) else fn.sqrt(2 - 2 * term.args[0])
        return term.args[0] if term.op == "asin" and term.args[0].op == "sqrt" else term

    yield transform(claim.formula, straightened)


def _euclidean(claim: Claim) -> Iterator[Expr]:
    def rounded(term: Expr) -> Expr:
        if term.op == "sum" and term.args[0].op == "abs":
            return fn.norm(term.args[0].args[0])
        return fn.norm(term.args[0]) if term.op == "norm" else term

    yield transform(claim.formula, rounded)


def _gibbs(claim: Claim) -> Iterator[Expr]:
    """A squared distance over a width that varies: average the width, and put Gibbs' factor in front."""
    context = Context.of(claim)
    half = tools.count_of(context, [X]) / 2
    for decay in (term for term in subterms(claim.formula) if term.op == "exp" and len(term.points) == 2):
        below = [(base, -e) for base, e in factors_of(decay.args[0]) if e.value < 0 and base.points]
        above = [(base, e) for base, e in factors_of(decay.args[0]) if e.value > 0 or not base.points]
        if below:
            width = product_of(below)
            at_x = simplified(context, diagonal(width)) if width.op != "add" else width
            mean = width if width.op == "add" and len(width.points) == 2 else (at_x + swap(at_x)) / 2
            factor = fn.sqrt(diagonal(mean) * swap(diagonal(mean)) if mean is width else at_x * swap(at_x)) / mean
            with suppress(Undecided):
                factor = factored_tree(context.form(factor))
            yield factor ** simplified(context, half) * fn.exp(reduced_product(context, product_of(above)) / mean)


_REPAIRS = {"chord": _chord, "euclidean": _euclidean, "product": _over_coordinates, "gibbs": _gibbs}
