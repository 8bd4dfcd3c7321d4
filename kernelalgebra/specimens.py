"""Plain parameter values and points that a claim admits, for pictures and for showing where two formulas differ."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.interop.samples import sample
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import subterms
from kernelalgebra.numeric import inputs
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.evaluator import Evaluator

PLAIN = (1, 2, 0.5, 3, 1.5, 0.25, 4, 0.1, 10, -1, -0.5, -2, 0)
_DRAWS = 4000


def plain_values(claim: Claim, dimension: int, preferred: Sequence[float] = PLAIN) -> dict[str, float]:
    """A value for each parameter that meets the assumptions, as early in `preferred` as they allow."""
    if declared := [symbol for symbol in claim.parameters if claim.assumptions.kind(symbol)]:
        raise DataError(f"{claim.assumptions.declaration(declared[0])} needs a value: bind it, or use --set")
    conditions = [condition for condition in inputs.assumed(claim) if not condition.points]
    ends = sorted({float(t.value) for condition in conditions for t in subterms(condition) if t.op == "number"})
    between = [(low + high) / 2 for low, high in itertools.pairwise(ends)]
    beyond = [value for end in ends for value in (end + 1, end - 1, end)]
    choices = np.array(list(dict.fromkeys([*preferred, *between, *beyond])), float)
    # Later draws reach further down the list.
    reach = np.linspace(1, len(choices), _DRAWS)[:, None]
    ranks = (np.random.default_rng(0).random((_DRAWS, len(claim.parameters))) * reach).astype(int)
    direct = Direct({symbol: choices[ranks[:, [i]]] for i, symbol in enumerate(claim.parameters)}, dimension)
    met = np.ones(_DRAWS, bool)
    with np.errstate(all="ignore"):
        for condition in conditions:
            met &= inputs.holds(condition, direct)
    if not met.any():
        raise DataError(f"no plain values meet {claim.assumptions}: bind the parameters, or use --set")
    best = ranks[met][ranks[met].sum(1).argmin()]
    return dict(zip(claim.parameters, choices[best].tolist(), strict=True))


def admitted_points(claim: Claim, values: inputs.Values, dimension: int, count: int, seed: int = 0) -> Array:
    """At most `count` different points, a unit or two apart where the domain has room."""
    drawn = sample(claim.domain, dimension, 20 * count, 2, np.random.default_rng(seed))
    drawn = drawn[np.sort(np.unique(drawn, axis=0, return_index=True)[1])]
    points: Array = drawn[Evaluator(claim).admits(drawn, values)][:count]
    return points
