"""Where two formulas differ, found in floating point. It words a rejection or spares the checker; it never accepts."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, reduce

import numpy as np

from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import DataError, FormulaError
from kernelalgebra.interop.confirming import show_point
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import ONE, Expr, subterms
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.specimens import PLAIN, admitted_points, plain_values

# At 1 a parameter equals its square, and at 2 its square is its double.
_TELLING = (3, 0.5, 1.5, *PLAIN)
_POINTS, _TOLERANCE = 6, 1e-7


@lru_cache(maxsize=8)
def _probe(context: Context) -> tuple[Array, dict[str, float], Direct] | None:
    """Points, the roundest first, with parameter values and an evaluator on every pair."""
    claim = context.claim
    conditions = tuple(c for c in claim.assumptions.conditions if context.confinement or not c.points)
    dimension = context.domain.dimension or max(claim.least_dimension, 2)
    try:
        values = plain_values(claim, dimension, _TELLING)
        space = Claim(ONE, context.domain, replace(claim.assumptions, conditions=conditions))
        drawn = admitted_points(space, values, dimension, _POINTS)
    except (DataError, FormulaError):
        return None
    points = np.vstack([drawn.round(), drawn.round(1), drawn]) + 0.0
    points = points[Evaluator(space).admits(points, values)]
    same = np.eye(len(points), dtype=bool)[..., None]
    return points, values, Direct({**values, "x": points[:, None], "y": points[None]}, dimension, same)


@lru_cache(maxsize=4096)
def _sampled(context: Context, expr: Expr) -> tuple[Array, Array] | None:
    """The values at every pair of points, and how far rounding may have moved them."""
    probe = _probe(context)
    if probe is None or context.shapes(expr):
        return None
    points, _, direct = probe
    with np.errstate(all="ignore"):
        values = np.broadcast_to(direct(expr)[..., 0], (len(points),) * 2)
        # A sum keeps the rounding of its largest term.
        terms = (arg for term in subterms(expr) if term.op == "add" for arg in term.args)
        size = reduce(np.maximum, (abs(direct(term)).max(-1) for term in terms), abs(values))
    return values, _TOLERANCE * (size + 1e-6)


def _apart(context: Context, left: Expr, right: Expr) -> tuple[Array, Array, Array] | None:
    first, second = _sampled(context, left), _sampled(context, right)
    if first is None or second is None:
        return None
    with np.errstate(all="ignore"):
        return first[0], second[0], abs(first[0] - second[0]) > first[1] + second[1]


def differ(context: Context, left: Expr, right: Expr) -> bool:
    compared = _apart(context, left, right)
    return compared is not None and bool(compared[2].any())


def difference(context: Context, left: Expr, right: Expr) -> str | None:
    """Such as "at x = 1, y = 2 they are 3 and 4"; "" if they agree wherever tried, and None if they were not tried."""
    probe, compared = _probe(context), _apart(context, left, right)
    if probe is None or compared is None:
        return None
    (points, values, _), (a, b, apart) = probe, compared
    if not apart.any():
        return "" if (np.isfinite(a) & np.isfinite(b)).any() else None
    row, column = min(np.argwhere(apart), key=lambda pair: (pair.max() // _POINTS, abs(points[pair]).sum()))
    texts = {"x": show_point(points[row]), "y": show_point(points[column])} | {s: f"{v:g}" for s, v in values.items()}
    where = ", ".join(f"{symbol} = {text}" for symbol, text in texts.items() if symbol in left.names | right.names)
    first, second = a[row, column], b[row, column]
    digits = next(n for n in range(4, 18) if f"{first:.{n}g}" != f"{second:.{n}g}")
    return f"{f'at {where} ' if where else ''}they are {first:.{digits}g} and {second:.{digits}g}"
