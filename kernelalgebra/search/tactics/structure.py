"""Tactics that follow a kernel as it is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.algebra.space import reads_whole_vectors
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.tree import (
    ONE,
    Expr,
    X,
    Y,
    add,
    as_written,
    contains,
    mul,
    node,
    rebuild,
    substitute,
    subterms,
    swap,
)
from kernelalgebra.search.prover import Prover, first, in_groups, need
from kernelalgebra.search.tactics.warping import through_map
from kernelalgebra.search.trees import quotient

Factors = list[tuple[Expr, Expr]]


def mirrors(context: Context, first: Expr, second: Expr) -> Expr:
    """g, if the two are g(x) and g(y) in either order."""
    of_x, of_y = (second, first) if "y" in first.names else (first, second)
    need("y" not in of_x.names and "x" not in of_y.names and context.equal(swap(of_x), of_y))
    return of_x


def product_of(factors: Factors) -> Expr:
    return quotient(1, [pair for pair in factors if pair[0] is not ONE])


def as_written_shows(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A goal that is the conclusion of a rule, with no search."""
    op, args = goal.op, goal.args
    if not goal.points:
        return prover.step(context, "constant", goal)
    if op == "noise":
        return prover.step(context, "noise", substitute(args[0], {Y: X}))
    if op in ("apply", "entry") and (op == "entry" or context.kind(goal.value) == "kernel"):
        g = mirrors(context, *args[-2:])
        return prover.step(context, "declared", rebuild(goal, (*args[:-2], g, swap(g))))
    rule = {"dot": "features", "delta": "delta", "min": "minimum", "gcd": "gcd_power"}.get(op)
    if op == "==" and not context.shapes(goal):
        rule = "delta"
    if op == "add":
        # An inner product plus a constant gains a constant feature.
        maps = [
            t if t is ONE else t.args[0] for t in args if t is ONE or (t.op == "dot" and t.args == (X, Y)) or t is X * Y
        ]
        need(len(maps) == len(args) and not context.shapes(goal))
        return prover.step(context, "features", *maps)
    need(rule)
    return prover.step(context, str(rule), mirrors(context, *args), *([ONE] if op == "gcd" else []))


def by_parts(prover: Prover, context: Context, goal: Expr) -> Fact:
    op, args = goal.op, goal.args
    if op == "add":
        return prover.combined("sum", in_groups(args, lambda terms: prover.prove("psd", context, add(*terms))))
    if op in ("mul", "div", "neg", "limit"):
        return by_product(prover, context, factors_of(as_written(goal) if op == "limit" else goal), op == "limit")
    if op == "pow" and not args[1].points:
        need(args[1].op != "number" or (args[1].value >= 0 and args[1].value.denominator == 1))
        need(prover.wishes is not None or context.holds(fn.integer(args[1])))
        return prover.step(context, "power", prover.prove("psd", context, args[0]), args[1])
    if op == "exp":
        return prover.step(context, "exp", prover.prove("psd", context, args[0]))
    if op == "apply" and context.kind(goal.value) == "series":
        series = prover.step(context.on(REALS), "series_table", rebuild(goal, [X]))
        return prover.step(context, "power_series", series, prover.prove("psd", context, args[0]))
    need(op in ("sum", "prod"))
    return over_coordinates(prover, "psd", context, goal)


def over_coordinates(prover: Prover, judgment: str, context: Context, goal: Expr) -> Fact:
    body, places = goal.args[0], context.positions(goal.args[0])
    rule = "coordinate_sum" if goal.op == "sum" else "coordinate_product"
    if places[1:] or (judgment == "cnd" and context.shapes(body)):
        with suppress(Undecided):
            return prover.step(context, rule, through_map(prover, judgment, context, body))
    if places[1:]:
        parts = [_restricted(context, body, at, goal.op) for at in places]
        return prover.guess(judgment, context, add(*parts) if goal.op == "sum" else mul(*parts))
    return prover.step(context, rule, prover.prove(judgment, context, body))


def _restricted(context: Context, vector: Expr, at: object, op: str) -> Expr:
    """One coordinate of a vector, or the reduction of its generic ones."""

    def visit(term: Expr) -> Expr:
        if not context.shapes(term):
            return term
        if term.op == "list" and isinstance(at, int):
            return term.args[at]
        if term.args and term.op != "slice" and not reads_whole_vectors(term):
            return rebuild(term, map(visit, term.args))
        return (
            node("slice", term, value=(at[0], -at[1] or None))
            if isinstance(at, tuple)
            else node("index", term, value=at)
        )

    return node(op, visit(as_written(vector))) if isinstance(at, tuple) else visit(as_written(vector))


def by_product(
    prover: Prover, context: Context, factors: Factors, singular: bool = False, invented: bool = False
) -> Fact:
    """c * f(x) * k1 * k2 * ... * f(y)."""

    negative = [pair for pair in factors if pair[0].op == "number" and pair[0].value < 0 and pair[1].op == "number"]
    factors = [(-b, e) if (b, e) in negative else (b, e) for b, e in factors] + [(-ONE, e) for _, e in negative]

    def side(points: str) -> Factors:
        return [pair for pair in factors if pair[0].points | pair[1].points == set(points)]

    flips = Counter(e.value % 2 for base, e in side("") if base is -ONE and e.op == "number")[1] % 2
    scale = product_of([pair for pair in side("") if pair[0] is not -ONE])
    left, pieces = product_of(side("x")), [product_of([pair]) for pair in side("xy")]
    right, pieces = product_of(side("y")), pieces if invented or flips else _with_decays(pieces)
    need(len(pieces) > 1 or scale is not ONE or left is not ONE or (invented and pieces))
    if swap(left) is not right and not context.equal(swap(left), right):
        need(context.equal(-swap(left), right))
        flips ^= 1
    if flips and context.evidently(scale <= 0):
        scale, flips = -scale, 0

    def attempt(group: list[Expr]) -> Fact:
        part = mul(*group)
        return (prover.guess if invented else prover.prove)(
            "psd", context, admitted(context, part) if singular else part
        )

    def signed(place: int | None) -> Fact:
        chosen = [-piece if i == place else piece for i, piece in enumerate(pieces)]
        if not chosen:
            core = prover.step(context, "coordinate_features" if context.shapes(left) else "features", left)
        else:
            core = prover.combined("product", _groups_or_whole(chosen, attempt, scale is not ONE or left is not ONE))
            core = core if left is ONE else prover.step(context, "conjugate", core, left)
        return prover.scaled(core, -scale if flips and place is None else scale)

    # A minus sign belongs to the scale, or to a factor that is a sum.
    sums = [i for i, (base, e) in enumerate(side("xy")) if base.op == "add" and e.op == "number" and e.value % 2 == 1]
    return first(signed, [*sums[:3], None] if flips else [None])


def _with_decays(pieces: list[Expr]) -> list[Expr]:
    """With each polynomial in a distance joined to the next exponential of it, as in Matern's kernels."""

    def distances(piece: Expr) -> set[Expr]:
        return {term for term in subterms(piece) if term.op in ("norm", "abs", "sqrt") and len(term.points) == 2}

    joined: list[Expr] = []
    for piece in pieces:
        pair = {joined[-1].op, piece.op} if joined else set()
        if pair == {"add", "exp"} and distances(joined[-1]) & distances(piece):
            piece = mul(joined.pop(), piece)
        joined.append(piece)
    return joined


def _groups_or_whole(pieces: list[Expr], attempt: Callable[[list[Expr]], Fact], smaller: bool) -> list[Fact]:
    try:
        return in_groups(pieces, attempt)
    except Undecided:
        if not smaller or len(pieces) < 2:
            raise
        return [attempt(pieces)]


def from_inside(prover: Prover, judgment: str, context: Context, goal: Expr) -> Fact:
    """Prove it without the ends of the interval, where a formula has fewer cases."""
    prover.allows("continuity")
    need(context.domain.interior() != context.domain and len(context.domain.blocks) == 1)
    inside = context.on(context.domain.interior())
    return prover.step(context, "continuity", prover.guess(judgment, inside, admitted(inside, goal)), goal)


def by_continuity(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(contains(goal, "limit", "sqrt", "pow") and not prover.guesses)
    return from_inside(prover, "psd", context, goal)


def cnd_by_continuity(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(contains(goal, "limit"))
    return from_inside(prover, "cnd", context, goal)
