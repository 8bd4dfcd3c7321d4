"""Coordinates near which something is likely to happen: a denominator vanishes, or a test changes."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import pairwise, permutations
from operator import add, mul
from typing import Any

from flint import fmpq_poly

from kernelalgebra.algebra.scalars import fraction, rational
from kernelalgebra.checker.instance import CONSTANTS
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.functions import sqrt
from kernelalgebra.language.tree import COMPARISONS, INF, PI, Expr, contains, lift, subterms
from kernelalgebra.search.refutation.points import Coordinate, coordinate, size_of

_MAX_DEGREE, _MAX_BITS = 12, 200


def _terms(claim: Claim) -> list[Expr]:
    return [term for expr in (*claim.assumptions.conditions, claim.formula) for term in subterms(expr)]


def constants_in(claim: Claim) -> list[Coordinate]:
    """The numbers that a formula and its assumptions mention."""
    found = [arg for term in _terms(claim) if term.names - CONSTANTS for arg in term.args if arg.names <= CONSTANTS]
    plain = (coordinate(term) for term in dict.fromkeys(found) if term.op != "list" and term is not INF)
    return [value for value in plain if 1e-12 < abs(size_of(value)) < 1e12]


def _polynomial(term: Expr, args: list[Any], instance: Claim) -> Any:
    """In t, where every coordinate of x and y is t, given those of the arguments. None if it is not one."""
    length = instance.shapes(term.args[0]) if term.op in ("sum", "dot") else None
    copies = length.offset if length else 1
    match term.op:
        case "number":
            return fmpq_poly([rational(term.value)])
        case "name" if term.points:
            return fmpq_poly([0, 1])
        case "add" | "sum" | "index" | "slice":
            return copies * reduce(add, args)
        case "mul" | "dot":
            return copies * reduce(mul, args)
        case "neg":
            return -args[0]
        case "div" if args[1].degree() == 0:
            return args[0] / args[1][0]
        case "pow" if term.args[1].op == "number" and term.args[1].value in range(_MAX_DEGREE):
            return args[0] ** int(term.args[1].value)
    return None


def _roots(instance: Claim) -> Iterator[Coordinate]:
    """Of the linear and quadratic factors of what is divided by, compared, or put under a root or a logarithm."""
    known: dict[Expr, Any] = {}
    for term in _terms(instance):
        if not all(arg in known for arg in term.args if term.op in COMPARISONS):
            continue
        found = _polynomial(term, [known[arg] for arg in term.args], instance) if known.keys() >= {*term.args} else None
        if found is not None and found.degree() <= _MAX_DEGREE and found.numer().height_bits() <= _MAX_BITS:
            known[term] = found
        elif term.op in COMPARISONS:
            yield from _simple_roots(known[term.args[0]] - known[term.args[1]])
        elif term.op in ("div", "pow", "sqrt", "log") and (subject := term.args[term.op == "div"]) in known:
            yield from _simple_roots(known[subject])


def _simple_roots(polynomial: Any) -> Iterator[Coordinate]:
    for factor, _ in polynomial.factor()[1]:
        low, middle = (fraction(factor[power] / factor[factor.degree()]) for power in (0, 1))
        if factor.degree() == 1:
            yield -low
        elif factor.degree() == 2 and middle * middle > 4 * low:
            half_width = sqrt(lift(middle * middle / 4 - low))
            yield from ((-middle / 2 + step if middle else step) for step in (half_width, -half_width))


def _between(values: list[Coordinate]) -> Iterator[Fraction]:
    """A few short decimals between each value and the next."""
    for low, high in pairwise(sorted(set(map(size_of, values)))):
        for share in (0.5, 0.2, 0.8):
            texts = (f"{low + share * (high - low):.{digits}g}" for digits in range(1, 17))
            yield from [Fraction(text) for text in texts if abs((float(text) - low) / (high - low) - share) < 0.15][:1]


def landmarks(instance: Claim) -> list[Coordinate]:
    constants, roots = constants_in(instance)[:12], list(dict.fromkeys(_roots(instance)))[:8]
    ratios = [a / b for a, b in permutations([Fraction(1), *constants[:5]], 2)]
    radicals = [sqrt(lift(value if size_of(value) > 0 else -value)) for value in constants[:4]]
    periodic = contains(instance.formula, "sin", "cos", "tan")
    turns = [PI / 2, PI, *(PI / (2 * value) for value in constants[:3])] if periodic else []
    beyond = [Fraction(size_of(value) // 1 + step) for value in constants for step in (1, -1)]
    inner = _between(constants) if any(condition.points for condition in instance.assumptions.conditions) else []
    either_sign = [*inner, *constants, *turns, *beyond, *ratios, *radicals, *map(Fraction, (10, 100, 1000))]
    return list(dict.fromkeys([*roots, *_between(roots), *(v for value in either_sign for v in (value, -value))]))
