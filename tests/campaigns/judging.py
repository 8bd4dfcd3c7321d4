"""Whether a counterexample refutes a claim, by the reference evaluator, which shares no code with the checker."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import product

from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import COMPARISONS, DIM, X, Y, node, number, substitute, transform
from tests import samples
from tests.reference import Sample, Undefined, Unreliable, mp

# A defect is real if it keeps its size from the first precision to the second.
_DIGITS = (90, 150)


def filled(expr, parameters, dimension):
    """With each parameter replaced by its value, given as text: a number, an array, or a formula in x and y."""

    def fill(term):
        if term.op not in ("name", "apply") or term.value not in parameters:
            return number(dimension) if term is DIM else term
        value = parse(parameters[term.value])
        return substitute(value, {X: term.args[0], Y: term.args[-1]}) if term.args else value

    return transform(expr, fill)


def _value(expr, same_index=False, **points):
    try:
        return Sample(points, same_index)(expr)
    except Unreliable:
        return Sample(points, same_index, snapping=False)(expr)


def _numbers(texts):
    return [Sample({}, snapping=False).number(parse(text)) for text in texts]


def holds(conditions, **points):
    with suppress(Undefined):
        return all(all(_value(condition, **points)) for condition in conditions)
    return False


def _nudged(rng, domain, point, step):
    """A step towards another point of the domain. An isolated point is approached through the reals."""
    moved = []
    for block, start, stop in domain.spans():
        own = point[start:stop]
        others = zip(*(samples.point(rng, domain)[start:stop] for _ in range(5)), strict=True)
        towards = [mp.fdot(zip(column, (1, 2, 4, 8, 17), strict=True)) / 32 for column in others]
        own = [a + step * (b - a) for a, b in zip(own, towards, strict=True)]
        scale = {"sphere": mp.norm(own), "simplex": mp.fsum(own)}.get(block.kind, 1)
        moved += [value / scale for value in own]
    return moved


def _frozen(formula, domain, x, y):
    """What keeps its value at the point: comparisons, delta, sign, floor, and what exists only at whole numbers."""
    isolated = any(block.kind in ("integers", "finite") for block in domain.blocks)

    def whole(term):
        values = [number(int(value)) for value in _value(term, x=x, y=y)]
        return node("list", *values) if values[1:] else values[0]

    def freeze(term):
        if term.op == "besselk":  # mpmath takes seconds over a whole order near 0
            return node("besselk", term.args[0] + Fraction(1, 2**100), term.args[1])
        with suppress(Undefined):
            if term.op in (*COMPARISONS, "delta", "sign", "floor") or (isolated and term.op in ("gcd", "lcm")):
                return whole(term)
            if isolated and term.op == "pow" and max(_value(term.args[0], x=x, y=y), default=0) < 0:
                _value(term, x=x, y=y)  # raises unless the exponent is whole
                return term.args[0] ** whole(term.args[1])
        return term

    return transform(formula, freeze)


def _entry(formula, domain, confinement, x, y, same_index):
    """The value, or else the joint limit, judged along three paths, of which the diagonal may be one."""
    with suppress(Undefined):
        return _value(formula, same_index, x=x, y=y)[0]
    rng, near, formula = random.Random(0), [], _frozen(formula, domain, x, y)
    with mp.workdps(3 * mp.dps):
        for attempt in range(30):
            step = mp.mpf(10) ** -(mp.dps // 9 + mp.dps // 20 * len(near))
            p, q = (_nudged(rng, domain, point, step * rng.uniform(1, 2)) for point in (x, y))
            q = p if x == y and attempt == 0 else q
            if holds(confinement, x=p) and holds(confinement, x=q):
                with suppress(Undefined):
                    near.append(Sample({"x": p, "y": q}, same_index, snapping=False).number(formula))
            if len(near) == 3:
                break
    if len(near) < 3 or max(near) - min(near) > 1e-3 * (1 + abs(near[-1])):
        raise Undefined
    if abs(near[2]) > 100 * abs(near[1]) > 10_000 * abs(near[0]):  # a pole, however small its residue
        raise Undefined
    return near[-1] if abs(near[-1]) > abs(near[0]) / 2 else mp.zero


def _defect(formula, domain, confinement, witness):
    points = list(map(_numbers, witness["points"]))

    def entry(i, j):
        return _entry(formula, domain, confinement, points[i], points[j], i == j)

    if witness["kind"] != "indefinite":
        return abs(entry(0, len(points) - 1) - entry(len(points) - 1, 0))
    weights = _numbers(witness["weights"])
    return -mp.fsum(weights[i] * weights[j] * entry(i, j) for i, j in product(range(len(points)), repeat=2))


def refutes(claim, witness):
    """`witness` is as in a result's JSON. Raises Unreliable where the reference cannot tell."""
    dimension = len(witness["points"][0])
    if dimension < claim.least_dimension or claim.domain.dimension not in (None, dimension):
        return False
    domain = claim.domain.with_dimension(dimension)
    formula, *conditions = (
        filled(expr, witness["parameters"], dimension) for expr in (claim.formula, *claim.assumptions.conditions)
    )
    if not all(holds([*domain.conditions(X), *conditions], x=_numbers(point)) for point in witness["points"]):
        return False
    sizes = []
    for digits in _DIGITS:
        try:
            with mp.workdps(digits):
                sizes.append(_defect(formula, domain, conditions, witness))
        except Undefined:
            return True
    return witness["kind"] != "undefined" and abs(sizes[1] - sizes[0]) < sizes[1] / 1000
