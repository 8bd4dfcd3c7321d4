"""Exact points of a domain: the simplest ones, and the one nearest to a point given in floats."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, islice, product

from kernelalgebra.algebra.balls import PRECISIONS
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, enclose
from kernelalgebra.checker.entries import constant
from kernelalgebra.language.domains import Block, Domain
from kernelalgebra.language.tree import Expr

Coordinate = Fraction | Expr
Point = tuple[Coordinate, ...]

_USUAL = [Fraction(text) for text in ("0", "1", "-1", "2", "-2", "3", "1/2", "4", "-1/2", "-3", "5", "6", "1/4", "10")]
_SHARES = [Fraction(text) for text in ("1/2", "1/4", "3/4", "1/10", "9/10", "2/5", "3/5", "1/100", "99/100")]
_ORIGIN = Fraction(0)


def coordinate(expr: Expr) -> Coordinate:
    return Fraction(expr.value) if expr.op == "number" else expr


def size_of(value: Coordinate) -> float:
    """NaN if it is not a real number."""
    if isinstance(value, Fraction) and abs(value.numerator) < 1e300:
        return float(value)
    with precision(PRECISIONS[0]):
        found = constant(value) if isinstance(value, Expr) else Gap.IMPRECISE
        return math.nan if isinstance(found, Gap) else float(enclose(found))


@lru_cache(maxsize=256)
def ends(block: Block) -> tuple[float, float]:
    if block.members:
        return min(map(size_of, block.members)), max(map(size_of, block.members))
    return -math.inf if block.low is None else size_of(block.low), math.inf if block.high is None else size_of(
        block.high
    )


def _inside(block: Block, value: Fraction) -> bool:
    (low, high), size = ends(block), size_of(value)
    whole = block.kind != "integers" or value.denominator == 1
    return (
        whole
        and (low < size or (block.closed[0] and low == size))
        and (size < high or (block.closed[1] and size == high))
    )


@lru_cache(maxsize=256)
def simple_values(block: Block) -> list[Coordinate]:
    """For one coordinate of a block that is not curved."""
    if block.members:
        return list(map(coordinate, block.members))
    low, high = ends(block)
    found = list(_USUAL)
    if math.isfinite(high - low) and low < high:
        unit = Fraction(10) ** (math.floor(math.log10(high - low)) - 2)
        found += [round(Fraction(low + share * (high - low)) / unit) * unit for share in _SHARES]
    found += [math.floor(low) + step for step in _USUAL] if math.isfinite(low) else []
    found += [math.ceil(high) - step for step in _USUAL] if math.isfinite(high) else []
    inside: list[Coordinate] = [value for value in found if _inside(block, value)]
    edges = [
        coordinate(end)
        for end, closed in zip((block.low, block.high), block.closed, strict=True)
        if closed and end is not None
    ]
    return list(dict.fromkeys(inside[:3] + edges + inside))


def _graded(lists: Sequence[Sequence[object]]) -> Iterator[tuple[int, ...]]:
    """Choices of one place in each list, those that stay near the front first."""
    for top in range(max(map(len, lists))):
        choices = product(*(range(min(top + 1, len(options))) for options in lists))
        yield from (choice for choice in choices if top in choice)


def _flat_points(values: Sequence[Coordinate], size: int) -> Iterator[Point]:
    if size <= 3:
        yield from (tuple(values[place] for place in reversed(choice)) for choice in _graded([values] * size))
        return
    yield from ((value,) * size for value in values[:4])
    for value in values[1:]:
        for count in (1, 2):
            for places in combinations((0, 1, 2, size - 1), count):
                yield tuple(value if place in places else values[0] for place in range(size))


def _curved_points(block: Block, size: int) -> Iterator[Point]:
    patterns = {
        "sphere": "1; -1; 3/5 4/5; 4/5 3/5; -3/5 4/5; 4/5 -3/5; 2/3 2/3 1/3; -3/5 -4/5",
        "ball": "0; 1/2; -1/2; 1/2 1/2; 9/10; -9/10; 1/4; 3/4; 1/2 -1/2",
        "simplex": "1; 1/2 1/2; 1/3 1/3 1/3; 1/4 3/4; 3/4 1/4; 1/2 1/4 1/4; 1/10 9/10; 1/4 1/4 1/2",
    }[block.kind]
    for pattern in patterns.split(";"):
        for places in combinations(range(min(size, 4)), len(pattern.split())):
            placed = dict(zip(places, map(Fraction, pattern.split()), strict=True))
            yield tuple(placed.get(place, _ORIGIN) for place in range(size))
    if block.kind == "simplex":
        yield (Fraction(1, size),) * size


@lru_cache(maxsize=64)
def simple_points(domain: Domain, count: int) -> list[Point]:
    """Of a domain with one dimension."""
    parts = []
    for block in domain.blocks:
        size = block.least_size
        found = _curved_points(block, size) if block.curved else _flat_points(simple_values(block), size)
        parts.append(list(dict.fromkeys(islice(found, count))))
    choices = islice(_graded(parts), count)
    return [sum((part[place] for part, place in zip(parts, choice, strict=True)), ()) for choice in choices]


def middle(domain: Domain, start: Point) -> Point:
    """The point with each bounded block moved well inside, so that a set has room on every side."""
    found = list(start)
    for block, first, stop in domain.spans():
        low, high = ends(block)
        if block.kind == "simplex":
            found[first:stop] = [Fraction(1, block.least_size)] * block.least_size
        elif block.kind == "interval" and math.isfinite(high - low) and low < high:
            found[first:stop] = _snap(block, [(low + high) / 2], next(grains((high - low) / 20))) * block.least_size
    return tuple(found)


def snap(domain: Domain, point: Sequence[float], grain: Fraction) -> Point:
    """A point of the domain nearby, whose coordinates are multiples of `grain` as far as the domain allows."""
    return tuple(value for block, start, stop in domain.spans() for value in _snap(block, point[start:stop], grain))


def _snap(block: Block, values: Sequence[float], grain: Fraction) -> list[Coordinate]:
    def rounded(value: float, unit: Fraction = grain) -> Fraction:
        return round(value / float(unit)) * unit

    if block.members:
        sizes = {size_of(member): coordinate(member) for member in block.members}
        return [sizes[min(sizes, key=lambda size: abs(size - value))] for value in values]
    if block.kind == "sphere":
        # Rational points of a sphere are those with a rational stereographic image, here from the far pole.
        axis = max(range(len(values)), key=lambda place: abs(values[place]))
        height = abs(values[axis]) + (math.hypot(*values) or 1)
        image = [_ORIGIN if place == axis else rounded(value / height) for place, value in enumerate(values)]
        square = sum((value * value for value in image), _ORIGIN)
        image = [2 * value / (1 + square) for value in image]
        image[axis] = (1 - square) / (1 + square) * Fraction(-1 if values[axis] < 0 else 1)
        return [*image]
    if block.kind == "simplex":
        whole = sum(map(abs, values)) or 1
        masses = [rounded(abs(value) / whole) for value in values]
        masses[masses.index(max(masses))] += 1 - sum(masses)
        return [*masses]
    return [rounded(value, Fraction(max(1, round(grain))) if block.kind == "integers" else grain) for value in values]


def grains(coarsest: float) -> Iterator[Fraction]:
    """Ever finer round units, from about that size: 1, 1/2, 1/4, 1/10, 1/20 and so on."""
    top = math.ceil(math.log10(coarsest))
    for power in range(top, top - 14, -1):
        yield from (Fraction(10) ** power / part for part in (1, 2, 4))
