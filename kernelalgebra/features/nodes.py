"""A feature map as a tree. Each node stands for a valid kernel and for features of x that give it.

An expression that is a vector is read coordinate by coordinate, by the nearest `Coordinates` above it, unless it is
wrapped in `whole`.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from kernelalgebra.checker.rules.tools import times
from kernelalgebra.kernels.substitution import put_constants
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, name, node, substitute

# The variable of a function that a node holds. No parameter can have this name.
T = name("·")
EXP = fn.exp(T)


class Term(NamedTuple):
    """The feature sqrt(weight)*feature, or one such for each coordinate of a whole vector."""

    weight: Expr
    feature: Expr


@dataclass(frozen=True)
class Node:
    pass


@dataclass(frozen=True)
class Explicit(Node):
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Sum(Node):
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Product(Node):
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Power(Node):
    inner: Node
    exponent: Expr


@dataclass(frozen=True)
class Series(Node):
    """A power series in T, which converges up to `reach` (None for everywhere), of the inner kernel."""

    inner: Node
    function: Expr
    reach: Expr | None = None


@dataclass(frozen=True)
class Coordinates(Node):
    """The sum of all products of `order` different coordinates of the inner kernel; None for all of them."""

    inner: Node
    vector: Expr  # a whole vector of the right length
    order: int | None


@dataclass(frozen=True)
class Combination(Node):
    """Each feature p of the inner map, whose own x lies in `domain`, becomes the sum of weight*p(image)."""

    inner: Node
    domain: Domain
    weights: tuple[Expr, ...]
    images: tuple[Expr, ...]


@dataclass(frozen=True)
class Mixture(Node):
    """The integral of the inner kernel over a variable. `law` is a key of `laws.LAWS` applied to its parameters.

    For a sum over 1, 2, ..., `rest` bounds the diagonal of all the terms after the variable's value.
    """

    inner: Node
    variable: str
    law: Expr
    rest: Expr | None = None


@dataclass(frozen=True)
class Waves(Node):
    """cos and sin of sqrt(variance)*<w, u>, for features u.

    w is standard normal, or else holds the first coordinates of a uniform unit vector with `sphere` coordinates.
    """

    inner: Node
    variance: Expr
    sphere: Expr | None = None


@dataclass(frozen=True)
class Spectrum(Node):
    """A function of T, the distance between finite features."""

    inner: Node
    function: Expr


@dataclass(frozen=True)
class Hyperplanes(Node):
    """2/pi*asin(scale*k), for finite features u with scale*|u|^2 <= 1: the mean side of a random hyperplane."""

    inner: Node
    scale: Expr = ONE


@dataclass(frozen=True)
class Harmonics(Node):
    """The spherical harmonics of one degree, at a whole unit vector."""

    vector: Expr
    degree: int


@dataclass(frozen=True)
class Delta(Node):
    """One indicator for each value."""

    value: Expr


@dataclass(frozen=True)
class Canonical(Node):
    """The map x -> k(x, .), where a rule gives no better."""

    kernel: Expr
    rule: str


EMPTY = Explicit(())
FINITE = (Explicit, Sum, Product, Power, Coordinates, Combination, Harmonics)


def whole(vector: Expr) -> Expr:
    return node("whole", vector)


def unwrapped(expr: Expr) -> Expr:
    return expr.args[0] if expr.op == "whole" else expr


def weight(value: Expr) -> Explicit:
    return Explicit((Term(value, ONE),))


def feature(*values: Expr) -> Explicit:
    return Explicit(tuple(Term(ONE, value) for value in values))


def lone_term(tree: Node) -> Term | None:
    """The term of a map with one feature."""
    is_lone = isinstance(tree, Explicit) and len(tree.terms) == 1 and tree.terms[0].feature.op != "whole"
    return tree.terms[0] if is_lone and isinstance(tree, Explicit) else None


def total(parts: Iterable[Node]) -> Node:
    flat = [each for part in parts for each in (part.parts if isinstance(part, Sum) else [part])]
    terms = tuple(term for part in flat if isinstance(part, Explicit) for term in part.terms if ZERO not in term)
    kept = [*([Explicit(terms)] if terms else []), *(part for part in flat if not isinstance(part, Explicit))]
    return Sum(tuple(kept)) if kept[1:] else kept[0] if kept else EMPTY


def product(*parts: Node) -> Node:
    """Factors with one feature become one, which comes first. Exponential series become one too."""
    flat = [each for part in parts for each in (part.parts if isinstance(part, Product) else [part])]
    lone = [term for term in map(lone_term, flat) if term]
    if EMPTY in flat or any(ZERO in term for term in lone):
        return EMPTY
    front = Term(times(*(term.weight for term in lone)), times(*(term.feature for term in lone)))
    exponents = [part for part in flat if isinstance(part, Series) and part.function is EXP]
    rest = [part for part in flat if not lone_term(part) and part not in exponents]
    rest = _with_merged_waves(rest) + ([Series(total(part.inner for part in exponents), EXP)] if exponents else [])
    if front.feature is ONE and len(rest) == 1 and isinstance(rest[0], Explicit):
        return Explicit(tuple(Term(times(front.weight, w), f) for w, f in rest[0].terms))
    kept = rest if rest and front == (ONE, ONE) else [Explicit((front,)), *rest]
    return Product(tuple(kept)) if kept[1:] else kept[0]


def _with_merged_waves(factors: list[Node]) -> list[Node]:
    """Waves in infinitely many features become one for each variance, so that those features are sampled together."""
    kept, inners = [], dict[Expr, list[Node]]()
    for factor in factors:
        if isinstance(factor, Waves) and not is_finite(factor.inner):
            inners.setdefault(factor.variance, []).append(factor.inner)
        else:
            kept.append(factor)
    return [*kept, *(Waves(total(parts), variance) for variance, parts in inners.items())]


def power(inner: Node, exponent: Expr) -> Node:
    if exponent in (ZERO, ONE):
        return inner if exponent is ONE else weight(ONE)
    term = lone_term(inner)
    if term is None:
        return Power(inner, exponent)
    return Explicit((Term(*(part if part is ONE else part**exponent for part in term)),))


def children(tree: Node) -> tuple[Node, ...]:
    return tree.parts if isinstance(tree, Sum | Product) else (vars(tree)["inner"],) if "inner" in vars(tree) else ()


def with_children(tree: Node, change: Callable[[Node], Node]) -> Node:
    if isinstance(tree, Sum | Product):
        parts = map(change, tree.parts)
        return total(parts) if isinstance(tree, Sum) else product(*parts)
    changes: dict[str, Any] = {"inner": change(vars(tree)["inner"])} if children(tree) else {}
    return replace(tree, **changes)


def walk(tree: Node) -> Iterator[Node]:
    yield tree
    for child in children(tree):
        yield from walk(child)


def is_finite(tree: Node) -> bool:
    return all(isinstance(each, FINITE) for each in walk(tree))


def rewritten(tree: Node, change: Callable[[Expr], Expr], every_scope: bool = False) -> Node:
    """With each expression changed and the structure kept. A `Combination` opens a scope with an x of its own."""

    def visit(value: Any) -> Any:
        if isinstance(value, Expr):
            return change(value)
        if isinstance(value, Node):
            closed = "inner" if isinstance(value, Combination) and not every_scope else ""
            return replace(value, **{key: visit(part) for key, part in vars(value).items() if key != closed})
        if isinstance(value, tuple):
            return Term(*map(visit, value)) if isinstance(value, Term) else tuple(map(visit, value))
        return value

    changed: Node = visit(tree)
    return changed


def moved(tree: Node, image: Expr, partner: Expr | None = None) -> Node:
    """The map at another point. Only a `Canonical` node mentions y, which becomes `partner`."""
    points = {X: image} if partner is None else {X: image, name("y"): partner}
    return rewritten(tree, lambda expr: substitute(expr, points))


def with_constants(tree: Node, constants: Mapping[Expr, Expr]) -> Node:
    return rewritten(tree, lambda expr: put_constants(expr, constants), every_scope=True)


def unused(letter: str, taken: Container[str]) -> str:
    candidates = (letter + (str(count) if count > 1 else "") for count in itertools.count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def names_in(tree: Node) -> set[str]:
    found: set[str] = set()

    def note(expr: Expr) -> Expr:
        found.update(expr.names)
        return expr

    rewritten(tree, note, every_scope=True)
    return found
