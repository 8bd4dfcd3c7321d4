"""A glance at a few values, which spares the search from trying to prove a part that is plainly false."""

from __future__ import annotations

import math
import random
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise

from kernelalgebra.algebra.balls import PRECISIONS, Evaluation, Value, coordinates, vector
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, enclose, rational
from kernelalgebra.checker.entries import LENIENT, constant
from kernelalgebra.checker.facts import KERNELS
from kernelalgebra.language import functions as fn
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.tree import DIM, RESERVED, Expr, X, Y, contains, name, transform
from kernelalgebra.search.parameters import number_parameters
from kernelalgebra.search.refutation.points import Point, ends, snap
from kernelalgebra.search.refutation.trial import reals
from kernelalgebra.search.refutation.values import Chooser

_POINTS, _STEPS, _MAX_DIMENSION = 4, 6, 20
# While conditions may yet be found, a part is given up only if it fails for this many choices of the parameters.
_CHOICES = 24
_SLACK = 1e-9


class Screen:
    def __init__(self, claim: Claim, wishing: bool) -> None:
        self.claim = claim
        self.dimension = claim.domain.dimension or max(claim.least_dimension, 2)
        self._numbers = set(number_parameters(claim))
        self._source = islice(Chooser(claim, self.dimension), _CHOICES if wishing else 1)
        self._samples: list[_Sample] = []
        self._plain = _Sample({DIM: rational(self.dimension)}, self.dimension)
        self._wishing = wishing
        self.usable = self.dimension <= _MAX_DIMENSION and self._admits_samples()

    def refutes(self, judgment: str, context: Context, goal: Expr) -> bool:
        goal = self._with_stand_ins(goal)
        symbols = goal.names - RESERVED
        if not self.usable or not symbols <= self._numbers:
            return False
        with precision(PRECISIONS[0]):
            if not symbols:
                return self._plain.refutes(judgment, context.domain, goal)
            for place in range(_CHOICES):
                if place == len(self._samples) and not self._draw():
                    return place > 0 and not (self._wishing and len(symbols) > 3)
                if not self._samples[place].refutes(judgment, context.domain, goal):
                    return False
        return len(symbols) <= 2

    def _with_stand_ins(self, expr: Expr) -> Expr:
        """With one positive function for each declared function, and one kernel for each declared kernel."""

        def stand_in(term: Expr) -> Expr:
            declared = self.claim.assumptions.declaration(term.value) if term.op == "apply" else None
            if declared and declared.kind == "kernel":
                return fn.exp(-(fn.norm(term.args[0] - term.args[1]) ** 2)) / 2
            if declared and declared.kind == "function" and declared.size in (None, "d") and term.args[0] in (X, Y):
                return 2 + fn.sin(3 * (term.args[0] if declared.size else fn.total(term.args[0])))
            return term

        return transform(expr, stand_in) if self.claim.assumptions.declarations else expr

    def _admits_samples(self) -> bool:
        """Whether the sample points and the stand-ins meet what is assumed of them."""
        for condition in self.claim.assumptions.conditions:
            if "dim" in condition.names:
                return False
            if condition.points or contains(condition, "apply"):
                filled = self._with_stand_ins(condition)
                with precision(PRECISIONS[0]):
                    if filled.names - RESERVED or set(_floats(self._plain.pairs(self.claim.domain), filled)) != {1}:
                        return False
        return True

    def _draw(self) -> bool:
        for chosen in islice(self._source, 1):
            numbers = {name(s): constant(value) for s, value in chosen.items() if not self.claim.assumptions.kind(s)}
            self._samples.append(_Sample(numbers | self._plain.known, self.dimension))
            return True
        return False


class _Sample:
    """One choice of the parameters. Each evaluation remembers its subterms, so later goals cost little."""

    def __init__(self, known: dict[Expr, Value], dimension: int) -> None:
        self.known, self.dimension = known, dimension
        self._pairs: dict[Domain, list[Evaluation]] = {}
        self._steps: dict[Fraction, Evaluation] = {}

    def refutes(self, judgment: str, domain: Domain, goal: Expr) -> bool:
        if judgment in KERNELS:
            return self._kernel_fails(judgment, domain, goal)
        if judgment == "radial":
            values = _floats([self._at(Fraction(j, 7)) for j in (0, 1, 2, 3, 5, 9)], goal)
            return bool(values) and max(map(abs, values)) > values[0] * (1 + _SLACK)
        strides = (Fraction(1, 8),) if judgment == "series" else (Fraction(1, 9), Fraction(23, 7))
        return any(self._differences_fail(judgment, goal, stride) for stride in strides)

    def _at(self, place: Fraction) -> Evaluation:
        if place not in self._steps:
            self._steps[place] = Evaluation(LENIENT, {**self.known, X: rational(place)})
        return self._steps[place]

    def _differences_fail(self, judgment: str, goal: Expr, stride: Fraction) -> bool:
        values = _floats([self._at(stride * (j + Fraction(1, 20))) for j in range(_STEPS)], goal)
        slack = _SLACK * max([1e-3, *map(abs, values)])
        for order in range(len(values)):
            sign = 1 if judgment == "series" or not order else (-1) ** (order + (judgment == "bernstein"))
            if any(sign * value < -slack for value in values):
                return True
            values = [b - a for a, b in pairwise(values)]
        return False

    def pairs(self, domain: Domain) -> list[Evaluation]:
        """At the lower triangle of the sample points, row by row."""
        if domain not in self._pairs:
            points = [
                vector(reals(point)) for point in _scattered(domain.with_dimension(domain.dimension or self.dimension))
            ]
            pairs = ((i == j, p, q) for i, p in enumerate(points) for j, q in enumerate(points[: i + 1]))
            self._pairs[domain] = [Evaluation(LENIENT, {**self.known, X: p, Y: q}, same) for same, p, q in pairs]
        return self._pairs[domain]

    def _kernel_fails(self, judgment: str, domain: Domain, goal: Expr) -> bool:
        values = _floats(self.pairs(domain), goal)
        lower = [row for i in range(_POINTS) if (row := values[i * (i + 1) // 2 :][: i + 1])]
        if judgment == "cnd":
            lower = [[row[0] + lower[j][0] - row[j] - lower[0][0] for j in range(1, len(row))] for row in lower[1:]]
        return _is_indefinite(lower, _SLACK * max([1e-3, *map(abs, values)]))


@lru_cache(maxsize=256)
def _scattered(domain: Domain) -> list[Point]:
    """Points with no special relation, within the domain."""
    chance, points = random.Random(1), []
    for spread in (0.3, 0.3, 0.9, 2.5):
        place = []
        for block in domain.blocks:
            low, high = ends(block)
            reach = spread * (6 if block.kind == "integers" else 1)
            if not math.isfinite(high - low):
                low = low if math.isfinite(low) else high - reach if math.isfinite(high) else -reach
                high = high if math.isfinite(high) else max(low, 0) + reach
            values = [low + (high - low) * chance.uniform(0.1, 0.9) for _ in range(block.least_size)]
            size = sum(values) if block.kind == "simplex" else len(values) ** 0.5 if block.kind == "ball" else 1
            place += [value / size for value in values]
        points.append(snap(domain, place, Fraction(1, 1024)))
    return points


def _floats(evaluations: list[Evaluation], goal: Expr) -> list[float]:
    """Nothing, if any value is out of reach."""
    found = []
    for evaluation in evaluations:
        value = next(iter(coordinates(evaluation(goal))), Gap.UNRESOLVED)  # a slice may have no coordinate
        if isinstance(value, Gap):
            return []
        ball = enclose(value)
        found.append(float(ball.mid()))
        if not math.isfinite(found[-1]) or float(ball.rad()) > 1e-12 * (abs(found[-1]) + 1e-3):
            return []
    return found


def _is_indefinite(lower: list[list[float]], slack: float) -> bool:
    """Cholesky's method on the matrix plus `slack` times the identity."""
    factor: list[list[float]] = []
    for row in lower:
        found: list[float] = []
        for earlier, value in zip(factor, row, strict=False):
            found.append((value - sum(a * b for a, b in zip(found, earlier, strict=False))) / earlier[-1])
        pivot = row[-1] + slack - sum(a * a for a in found)
        if pivot <= 0:
            return True
        factor.append([*found, math.sqrt(pivot)])
    return False
