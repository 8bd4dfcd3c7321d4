"""One choice of parameter values and dimension, and the exact tests on it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from kernelalgebra.algebra.balls import PRECISIONS
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, Real, Scalar, enclose, rational
from kernelalgebra.checker.entries import Entries, constant, requirements, unmet, written_value
from kernelalgebra.checker.instance import instantiate
from kernelalgebra.checker.witness import Counterexample, confirm
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.tree import Expr, X, contains, subterms
from kernelalgebra.search.refutation.landmarks import landmarks
from kernelalgebra.search.refutation.points import (
    Point,
    ends,
    grains,
    middle,
    simple_points,
    size_of,
    snap,
)
from kernelalgebra.search.refutation.rounding import hinges_on_rounding
from kernelalgebra.search.refutation.values import Values

# A strategy yields after each step, so that the others get their turn.
Steps = Iterator[Counterexample | None]
_WORK_FOR_A_LIMIT = 60
_MAX_INSPECTED = 30


def reals(point: Point) -> list[Real]:
    found = [rational(value) if isinstance(value, Fraction) else constant(value) for value in point]
    return [rational(0) if isinstance(value, Gap) else value for value in found]


class Trial:
    """`work` estimates the microseconds spent. Effort is shared out by it and not by the clock, so runs repeat."""

    def __init__(self, claim: Claim, values: Values, dimension: int) -> None:
        self.claim, self.values, self.dimension = claim, values, dimension
        self.instance = instantiate(claim, values, dimension)
        self.domain = self.instance.domain
        self._requirements = requirements(self.instance)
        self.confined = any(condition.points for condition in self.instance.assumptions.conditions)
        terms = list(subterms(self.instance.formula))
        self.work = 100.0 + 20 * len(terms)
        self._may_be_singular = any(term.points and term.op in ("div", "log", "pow", "besselk") for term in terms)
        moving = [term for term in terms if len(term.points) == 2]
        slow = sum(term.op.startswith(("bessel", "gamma", "beta", "erf")) for term in moving)
        # In operations on numbers; those on a vector count for less each.
        self.operations = 2 + len(moving) + 12 * slow
        self.cost = self.operations + sum(dimension / 4 for term in moving if self.instance.shapes(term))

    @classmethod
    def of(cls, claim: Claim, values: Values, dimension: int) -> Trial | None:
        """None if the values do not fit, or fail an assumption that is not about the points."""
        try:
            trial = cls(claim, values, dimension)
        except (CertificateError, FormulaError):
            return None
        with precision(PRECISIONS[0]):
            general = [condition for condition in trial.instance.assumptions.conditions if not condition.points]
            return trial if unmet(general, []) is None else None

    def admits(self, point: Point) -> bool:
        with precision(PRECISIONS[0]):
            self.work += (5 + self.dimension) * len(self._requirements)
            return not self._requirements or unmet(self._requirements, reals(point)) is None

    def admitted(self, points: Sequence[Point]) -> list[Point]:
        return list(filter(self.admits, dict.fromkeys(points)))

    def simple_points(self, count: int) -> list[Point]:
        if not self.confined:
            return self.admitted(simple_points(self.domain, count))
        found = self.admitted(simple_points(self.domain, 6 * count))
        return (found if len(found) >= count else list(dict.fromkeys(found + self._spare_points)))[:count]

    @cached_property
    def _spare_points(self) -> list[Point]:
        """For assumptions that few simple points meet. An equation often describes a sphere or a simplex."""
        shapes = [f"S^{self.dimension - 1}", f"simplex^{self.dimension}"] if self.dimension > 1 else []
        curved = [point for shape in shapes for point in simple_points(parse_domain(shape), 24)]
        return self.admitted(curved) + self.marked_points

    @cached_property
    def marked_points(self) -> list[Point]:
        """With a landmark in every coordinate, in the first, or in the last."""
        base = simple_points(self.domain, 2)[-1]
        found: list[Point] = []
        for value in landmarks(self.instance)[:80]:
            found += [(value,) * self.dimension, (value, *base[1:]), (*base[:-1], value)]
        return self.admitted(found)

    @cached_property
    def axis_groups(self) -> list[range]:
        """All the axes, then those of each slice in the formula and of each factor of the domain."""
        every = range(self.dimension)
        cuts = [term.value for term in subterms(self.instance.formula) if term.op == "slice" and term.args[0] is X]
        groups = [every[slice(*cut)] for cut in (*cuts, *(span[1:] for span in self.domain.spans()))]
        singles = [every[:1], every[-1:]] if contains(self.instance.formula, "index") else []
        return list(dict.fromkeys(filter(None, [every, *groups, *singles])))[:6]

    @cached_property
    def centres(self) -> list[Point]:
        """Admitted points to build sets around, the roomiest first."""
        simple = self.simple_points(6)
        return self.admitted([middle(self.domain, point) for point in simple[:1]] + simple)

    @cached_property
    def reach(self) -> float:
        """About the distance over which the correlation changes by a half; failing that, 1 or the domain's width."""
        low, high = ends(self.domain.blocks[0])
        usual = min(1, high - low) or 1
        first = self._moves_within(usual)
        for power in range(1, 30):
            distance = usual * 2.0 ** (-power if first else power)
            moved = self._moves_within(distance) if distance <= high - low else None
            if first is None or moved is None:
                break
            if moved != first:
                return distance
        return usual

    def _moves_within(self, distance: float) -> bool | None:
        centre = list(map(size_of, self.centres[0]))
        # Not a round share of the distance, which might be a period.
        other = snap(self.domain, [centre[0] + 0.71 * distance, *centre[1:]], next(grains(distance / 1000)))
        if not self.admits(other):
            return None
        with precision(PRECISIONS[0]):
            rows = self.lower_triangle([self.centres[0], other])
            values = [enclose(value) for row in rows for value in row if not isinstance(value, Gap)]
            if len(values) < 3 or not values[0] * values[2] > 0:
                return None
            return bool(abs(values[1] / (values[0] * values[2]).sqrt() - 1) > 0.5)

    def is_singular(self, x: Point, y: Point) -> bool:
        """Whether the formula as written is 0/0 or the like there."""
        if not self._may_be_singular:
            return False
        self.work += 6 * self.cost
        with precision(PRECISIONS[0]):
            return written_value(self.instance, reals(x), reals(y), x == y) is Gap.UNRESOLVED

    def entries(self, points: Sequence[Point]) -> Entries:
        """Call it and use it inside `precision`."""
        self.work += len(points) * 6 * self.cost
        if any(self.is_singular(point, point) for point in points[-1:]):
            self.work += min(len(points), 12) * _WORK_FOR_A_LIMIT * self.cost
        return Entries(self.instance, list(map(reals, points)))

    def lower_triangle(self, points: Sequence[Point]) -> list[list[Scalar]]:
        entries = self.entries(points)
        self.work += len(points) ** 2 * 2 * self.cost
        return [[entries(i, j) for j in range(i + 1)] for i in range(len(points))]

    def weighted(self, weights: Mapping[Point, int]) -> Counterexample | None:
        chosen = {point: weight for point, weight in weights.items() if weight}
        return self.witness("indefinite", list(chosen), list(chosen.values())) if chosen else None

    def witness(
        self, kind: str, points: Sequence[Point], weights: Sequence[int] = (), paths: Sequence[Sequence[Point]] = ()
    ) -> Counterexample | None:
        """The counterexample, if the checker confirms it."""
        with precision(PRECISIONS[1]):
            if kind != "undefined" and hinges_on_rounding(self.instance, list(map(reals, points[:_MAX_INSPECTED]))):
                return None
        found = Counterexample(
            kind,
            {symbol: str(value) for symbol, value in self.values.items()},
            _texts(points),
            list(map(str, weights)) or None,
            list(map(_texts, paths)) or None,
        )
        self.work += 300 + len(points) ** 2 * 3 * self.cost
        try:
            confirm(self.claim, found)
        except CertificateError:
            return None
        return found


def _texts(points: Sequence[Sequence[Fraction | Expr]]) -> list[list[str]]:
    return [list(map(str, point)) for point in points]
