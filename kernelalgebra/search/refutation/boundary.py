"""A counterexample says most about a condition when its parameters lie just outside it."""

from __future__ import annotations

from contextlib import suppress
from itertools import chain

from kernelalgebra.algebra.budget import OutOfTime
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import Expr
from kernelalgebra.search.refutation.clusters import among_close_points
from kernelalgebra.search.refutation.points import coordinate
from kernelalgebra.search.refutation.small import examine
from kernelalgebra.search.refutation.trial import Trial
from kernelalgebra.search.refutation.values import Chooser

_FEW_POINTS, _MAX_POINTS, _MAX_MOVED = 4, 12, 4


def nearer(claim: Claim, condition: Expr, found: Counterexample) -> Counterexample:
    """One parameter moves towards the condition, which the claim excludes, if a counterexample as short remains."""
    most, dimension = max(len(found.points), _FEW_POINTS), len(found.points[0])
    if most > _MAX_POINTS or condition.names & {declared.name for declared in claim.assumptions.declarations}:
        return found
    values = {symbol: parse(text) for symbol, text in found.parameters.items()}
    points = [tuple(coordinate(parse(text)) for text in point) for point in found.points]
    chooser, symbols = Chooser(claim, dimension), [symbol for symbol in values if symbol in condition.names]
    options = (option for symbol in symbols[:_MAX_MOVED] for option in chooser.towards(condition, values, symbol))
    with suppress(OutOfTime):
        for moved in options:
            if trial := Trial.of(claim, moved, dimension):
                for other in chain([examine(trial, trial.admitted(points))], among_close_points(trial)):
                    if other and len(other.points) <= most:
                        return other
    return found
