"""Counterexamples redone in mpmath, with none of the checker's arithmetic."""

from functools import cache

import pytest

from kernelalgebra.algebra.budget import time_limit
from kernelalgebra.checker.instance import instantiate
from kernelalgebra.checker.witness import confirm
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse
from kernelalgebra.search.refutation import refute
from tests.reference import Sample, Undefined, mp

_MAX_RECOMPUTED = 30


@cache
def value_of(text):
    return Sample({}, snapping=False).number(parse(text))


def gram_entries(claim, witness):
    values = {symbol: parse(text) for symbol, text in witness.parameters.items()}
    formula = instantiate(claim, values, len(witness.points[0])).formula
    points = [list(map(value_of, point)) for point in witness.points]

    def at(x, y, same):
        return Sample({"x": x, "y": y}, same_index=same, snapping=False).number(formula)

    def entry(i, j, or_limit=True):
        try:
            return at(points[i], points[j], i == j)
        except Undefined:
            if not or_limit:
                raise
            # Close to a removable singularity, or just inside the range of an arc cosine.
            near = [value * (1 - mp.mpf(10) ** -80) or mp.mpf(10) ** -80 for value in points[j]]
            with mp.workdps(200):
                return at(points[i], near, i == j)

    return entry


def assert_refutes(claim, witness):
    """Long ones are left to the checker."""
    assert witness is not None
    confirm(claim, witness)
    entry, places = gram_entries(claim, witness), range(len(witness.points))
    if witness.kind == "undefined":
        with pytest.raises(Undefined):
            entry(0, places[-1], or_limit=False)
    elif witness.kind == "asymmetric":
        assert abs(entry(0, 1) - entry(1, 0)) > 1e-60
    elif len(places) <= _MAX_RECOMPUTED:
        weights = list(map(value_of, witness.weights))
        assert mp.fsum(weights[i] * weights[j] * entry(i, j) for i in places for j in places) < 0


def refuted(formula, domain=None, assume=""):
    claim = read_claim(formula, domain, assume)
    with time_limit(120):
        witness = refute(claim)
    assert_refutes(claim, witness)
    return witness
