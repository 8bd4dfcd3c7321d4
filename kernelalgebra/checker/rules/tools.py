"""What several rules share."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import UNIT, Form, require_affordable, total
from kernelalgebra.algebra.powers import power
from kernelalgebra.algebra.space import reads_whole_vectors
from kernelalgebra.checker.facts import Fact, insist
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import Block, parse_domain
from kernelalgebra.language.tree import ONE, Expr, X, Y, add, contains, diagonal, mul, name, substitute, subterms, swap

_MAX_MINORS, _MAX_MAPS = 5, 64
MAX_ORDER = 40
CLOSED_UNIT, UNIT_SEGMENT = parse_domain("[-1,1]"), parse_domain("[0,1]")


def times(*factors: Expr) -> Expr:
    return mul(*(factor for factor in factors if factor is not ONE))


def whole_number(expr: Expr, least: int = 0) -> int:
    value = expr.value if expr.op == "number" else None
    insist(value in range(least, MAX_ORDER + 1), f"expected a whole number from {least} to {MAX_ORDER}")
    return int(expr.value)


def row(expr: Expr, length: int) -> tuple[Expr, ...]:
    insist(expr.op == "list" and len(expr.args) == length, f"an argument must be a list of {length} numbers")
    return expr.args


def interval_of(context: Context) -> Block:
    block = context.domain.blocks[0]
    insist(context.domain.dimension == 1 and block.kind == "interval", "the domain must be an interval")
    insist(not context.confinement, "the points must fill the interval")
    if block.low is not None and block.high is not None:
        context.require(block.low < block.high, "the interval must have a length")
    return block


def require_inside(context: Context, image: Expr, target: Context) -> None:
    """That a map lands where a premise is proved. A vector may land in a line coordinate by coordinate."""
    if context.shapes(image) != target.shapes(X):
        insist(not target.shapes(X), "the map's values have the wrong length")
        # These conditions may speak of a whole point, as sum(x) == 1 does.
        insist(not (target.confinement or target.domain.blocks[0].curved), "the map's values must be numbers")
    for condition in target.domain.conditions(image) + [substitute(c, {X: image}) for c in target.confinement]:
        if target.confinement:
            context.require_defined(condition)
        context.require(condition, f"the map must land in {target.domain}")


def evaluate(context: Context, premise: Fact, first: Expr, second: Expr = Y) -> Expr:
    """The premise's expression at other points."""
    checkpoint()
    if premise.context.shapes(X) is None and (context.shapes(first) or (second is not Y and context.shapes(second))):
        # A sum over one number would turn into a sum over the coordinates.
        captures = (t for t in subterms(premise.expr) if reads_whole_vectors(t) or t.op in ("index", "slice", "noise"))
        insist(not any(term.points for term in captures), "the premise cannot be read coordinate by coordinate")
    return substitute(premise.expr, {X: first, Y: second})


def of_kernel(context: Context, function: Fact, kernel: Fact) -> Expr:
    """f(k), for a k whose diagonal bounds its other values on the side where the domain of f ends."""
    for condition in function.context.domain.conditions(diagonal(kernel.expr)):
        context.require(condition, f"on the diagonal, the kernel must lie in {function.context.domain}")
    for condition in function.context.domain.conditions(kernel.expr):
        context.learn(condition)
    return evaluate(context, function, kernel.expr)


def require_evaluable(context: Context, premise: Fact, images: Sequence[Expr]) -> None:
    insist(not contains(premise.expr, "noise"), "noise has no value at a point that is not a row of the data")
    for image in images:
        require_inside(context, image, premise.context)


def combination(context: Context, premise: Fact, pairs: Sequence[tuple[Expr, Expr]]) -> Expr:
    """The sum of c(x)*c'(y)*k(g(x), g'(y)) over all pairs of (c, g) and (c', g')."""
    insist(len(pairs) <= _MAX_MAPS, f"there may be at most {_MAX_MAPS} maps")
    require_evaluable(context, premise, [image for _, image in pairs])
    return add(*(times(c, swap(d), evaluate(context, premise, g, swap(h))) for c, g in pairs for d, h in pairs))


def squared_gap(context: Context, features: Sequence[Expr]) -> Expr:
    gaps = (feature - swap(feature) for feature in features)
    return add(*((fn.norm(gap) if context.shapes(gap) else gap) ** 2 for gap in gaps))


def count_of(context: Context, features: Sequence[Expr]) -> Expr:
    lengths = [context.shapes(feature) or (None, 1) for feature in features]
    offset = sum(offset for _, offset in lengths)
    return add(*(name(symbol) for symbol, _ in lengths if symbol), *([offset] if offset else []))


def require_semidefinite(context: Context, matrix: list[list[Form]]) -> None:
    """By elimination while a pivot is known to be positive, then by every principal minor."""
    symmetric = all(context.is_zero(matrix[i][j] - matrix[j][i]) for i in range(len(matrix)) for j in range(i))
    insist(symmetric, "the matrix is not symmetric")
    while True:
        live = [i for i, entries in enumerate(matrix) if not all(map(context.is_zero, entries))]
        pivot = next((i for i in live if context.signs.of(matrix[i][i]).positive), None)
        if pivot is None or (len(live) <= 3 and matrix[pivot][pivot].names - {"pi"}):
            break
        scaled = [entry * power(context, matrix[pivot][pivot], -UNIT) for entry in matrix[pivot]]
        live.remove(pivot)
        require_affordable(sum(len(scaled[j].terms) for j in live) * sum(len(matrix[i][pivot].terms) for i in live))
        matrix = [[matrix[i][j] - matrix[i][pivot] * scaled[j] for j in live] for i in live]
    insist(len(live) <= _MAX_MINORS, "the matrix is not shown to be semidefinite")
    for size in range(1, len(live) + 1):
        for chosen in combinations(live, size):
            minor = _determinant([[matrix[i][j] for j in chosen] for i in chosen])
            context.require(minor.expr >= 0, "a principal minor must not be negative")


def _determinant(matrix: list[list[Form]]) -> Form:
    if not matrix:
        return UNIT
    minors = ([entries[:j] + entries[j + 1 :] for entries in matrix[1:]] for j in range(len(matrix)))
    return total(matrix[0][j] * _determinant(minor) * (-1) ** j for j, minor in enumerate(minors))


def require_cosine_series(context: Context, coefficients: Sequence[Expr]) -> None:
    """That c0 + 2*c1*cos(t) + 2*c2*cos(2*t) + ... is never negative, as a polynomial in x = cos(t)."""
    insist(len(coefficients) <= MAX_ORDER, "too many coefficients")
    chebyshev = [ONE, X]
    while len(chebyshev) < len(coefficients):
        chebyshev.append(2 * X * chebyshev[-1] - chebyshev[-2])
    series = add(coefficients[0], *(2 * c * t for c, t in zip(coefficients[1:], chebyshev[1:], strict=False)))
    context.on(CLOSED_UNIT).require(series >= 0, "the Fourier series must not be negative")
