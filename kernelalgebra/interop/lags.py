"""On evenly spaced data, few distances occur, so a kernel of the distance need only be computed at those."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.functions import absolute, norm
from kernelalgebra.language.tree import DIM, Expr, X, Y, name, number, substitute, subterms
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.numeric.inputs import Values

_LEAST_ROWS, _PROBED_ROWS = 100, 32
# How often a distance must occur on average for the table to pay.
_REPEATS = 4
_LAG = name("lag'")


@lru_cache(maxsize=64)
def radial_claim(claim: Claim, dimension: int) -> Claim | None:
    """The same kernel on a line, if it depends on its points only through their difference on a line, or distance."""
    if any(block.base != "R" for block in claim.domain.blocks) or claim.assumptions.declarations:
        return None
    if claim.domain.dimension not in (None, dimension) or any(c.points for c in claim.assumptions.conditions):
        return None
    lags: dict[Expr, Expr] = {norm(X - Y): absolute(_LAG), norm(Y - X): absolute(_LAG), DIM: number(dimension)}
    if dimension == 1:
        lags |= {X - Y: _LAG, Y - X: -_LAG}
    profile = substitute(claim.formula, lags)
    if any(term is X or term is Y for term in subterms(profile)):
        return None
    conditions = tuple(substitute(condition, lags) for condition in claim.assumptions.conditions)
    return Claim(substitute(profile, {_LAG: X - Y}), REALS, replace(claim.assumptions, conditions=conditions))


@dataclass(frozen=True)
class Lags:
    """`distinct[places]` is the matrix of differences on a line, or else of distances."""

    distinct: Array
    places: Array

    @classmethod
    def of(cls, points: Array) -> Lags | None:
        """None unless they repeat enough."""

        def between(rows: Array) -> Array:
            return rows - points.T if points.shape[1] == 1 else cdist(rows, points)

        if len(points) < _LEAST_ROWS:
            return None
        probed = between(points[:_PROBED_ROWS])
        if len(np.unique(probed)) * _REPEATS > probed.size:
            return None
        distinct, places = np.unique(between(points), return_inverse=True)
        return cls(distinct, places.reshape(len(points), -1)) if np.isfinite(distinct).all() else None

    def tables(self, radial: Claim, values: Values) -> Array:
        """The kernel and its derivatives at each lag, and last on the diagonal, where noise is added."""
        evaluator, origin = Evaluator(radial), np.zeros((1, 1))
        parts = (
            evaluator.with_derivatives(self.distinct, origin, values),
            evaluator.with_derivatives(origin, None, values),
        )
        return np.concatenate(parts, axis=1)[..., 0]

    def spread(self, tables: Array) -> Array:
        block: Array = tables.take(self.places, axis=1, mode="clip")
        block.reshape(len(block), -1)[:, :: len(self.places) + 1] = tables[:, -1:]
        return block
