"""Two tight clusters with a kink of the kernel between them.

A valid kernel is nowhere rougher than on its diagonal. So where it has a jump or a kink at some distance (the edge of
a support, the far side of a sphere), finite differences at the two ends correlate more than Cauchy and Schwarz allow.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice, pairwise

from kernelalgebra.algebra.balls import Evaluation, coordinates, vector
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, enclose, fraction
from kernelalgebra.checker.entries import LENIENT, constant
from kernelalgebra.language.tree import COMPARISONS, PI, Expr, X, Y, contains, subterms
from kernelalgebra.search.refutation.exact import FINE, indefinite_among
from kernelalgebra.search.refutation.points import Point, ends, size_of
from kernelalgebra.search.refutation.trial import Steps, Trial, reals

Curve = Callable[[Fraction], Point]
_DIGITS = (1, 2, 3, 4, 6, 8, 11, 16, 24, 36, 50)


def _switches(formula: Expr) -> Iterator[Expr]:
    """Quantities at whose zeros the formula may be rough."""
    for term in subterms(formula):
        if len(term.points) == 2:
            if term.op in (*COMPARISONS, "min", "max"):
                yield term.args[0] - term.args[1]
            elif term.op in ("abs", "sign"):
                yield term.args[0]
            elif term.op == "floor":
                yield term.args[0] - 1


def _curves(trial: Trial, base: Point) -> Iterator[tuple[Curve, Fraction, list[Fraction]]]:
    """Curves through the domain, each with the place to start from and the kinks that are known without looking."""
    for block, start, stop in trial.domain.spans():
        places = range(trial.dimension)[start:stop]

        def circle(t: Fraction, places: range = places) -> Point:
            turned = (2 * t / (1 + t * t), (1 - t * t) / (1 + t * t), *[Fraction(0)] * (len(places) - 2))
            return (*base[: places.start], *turned, *base[places.stop :])

        if block.kind == "sphere":
            yield circle, Fraction(-1), [Fraction(1)]
        for place in dict.fromkeys((places[0], places[-1])) if block.kind in ("interval", "ball") else ():

            def line(t: Fraction, place: int = place) -> Point:
                return (*base[:place], t, *base[place + 1 :])

            low, high = ends(block)
            origin = Fraction(f"{low + (high - low) / 10 if math.isfinite(high - low) else size_of(base[place]):.3g}")
            yield line, origin, [origin + _pi()] if contains(trial.instance.formula, "sin", "cos") else []


def _pi() -> Fraction:
    with precision(FINE.bits):
        value = constant(PI)
        return Fraction(0) if isinstance(value, Gap) else fraction(enclose(value).mid().fmpq())


def _crossings(trial: Trial, switch: Expr, curve: Curve, origin: Fraction) -> Iterator[Fraction]:
    """Where it changes sign as y moves along the curve, by bisection."""

    def side(t: Fraction) -> tuple[int, ...]:
        trial.work += 20 + 3 * trial.cost
        with precision(FINE.bits // 2):
            known = {X: vector(reals(curve(origin))), Y: vector(reals(curve(t)))}
            parts = coordinates(Evaluation(LENIENT, known)(switch))
            return tuple(2 if isinstance(part, Gap) else int(enclose(part) > 0) for part in parts)

    grid = [origin + Fraction(3, 2) ** power for power in range(-24, 26)]
    for (low, before), (high, after) in pairwise(zip(grid, map(side, grid), strict=True)):
        if before != after:
            while high - low > Fraction(1, 10 ** (_DIGITS[-1] + 8)):
                # A simple fraction is the usual answer, and ends the search early.
                guess, hair = low.limit_denominator(1000), Fraction(1, 10**65)
                if (
                    high - low < 1e-7
                    and low - hair <= guess <= high + hair
                    and side(guess - hair) != side(guess + hair)
                ):
                    low = high = guess
                else:
                    centre = (low + high) / 2
                    low, high = (centre, high) if side(centre) == before else (low, centre)
            yield low


def twins(trial: Trial) -> Steps:
    switches = list(islice(dict.fromkeys(_switches(trial.instance.formula)), 6))
    for curve, origin, kinks in _curves(trial, trial.centres[0]):
        found = (place for switch in switches for place in islice(_crossings(trial, switch, curve, origin), 2))
        for kink in dict.fromkeys([*kinks, *found]):
            for digits in _DIGITS:
                step, far = Fraction(1, 10**digits), kink.limit_denominator(10 ** (digits + 2))
                points = [curve(end + k * step) for k in (0, 1, -1, 2, -2, 3) for end in (origin, far)]
                yield indefinite_among(trial, trial.admitted(points), FINE)
        yield None
