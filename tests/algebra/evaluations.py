"""Random trees at exact points. Balls, gaps and limits along a path must agree with the reference evaluator.

python -m tests.algebra.evaluations FIRST_SEED COUNT
"""

import random
from contextlib import suppress
from fractions import Fraction

from kernelalgebra.algebra.balls import Evaluation, coordinates, vector
from kernelalgebra.algebra.germs import GermArithmetic
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, enclose, rational
from kernelalgebra.checker.entries import STRICT
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import X, Y, contains, name, substitute
from tests.algebra import differential as templates
from tests.algebra.differential import Disagreement
from tests.reference import Sample, Undefined, Unreliable, mp
from tests.seeds import run_seeds

LEAVES = [leaf for leaf in templates.LEAVES if parse(leaf).names <= {"x", "y", "pi"}] + ["sqrt(2)"]
NUMBERS = [Fraction(quarters, 4) for quarters in (0, 0, 0, 4, 4, -4, 8, 2, -2, 12, -3)]
SMOOTH = templates.ARITHMETIC + templates.POWERS + templates.SPECIAL + templates.QUOTIENTS
# Steps keep their values at the end of a path, and mpmath takes minutes over K of a whole order.
SKIPPED = (*templates.STEPS, "where", "besselk")


def _tree(rng, choices, depth):
    if not depth:
        return parse(rng.choice(LEAVES))
    parts = {name(letter): _tree(rng, choices, rng.randrange(depth)) for letter in "UVW"}
    constants = {name(letter): parse(rng.choice(["1/2", "1", "2", "-1/2", "0"])) for letter in "ab"}
    return substitute(parse(rng.choice(choices), "fgk"), parts | constants)


def _mp(value):
    return mp.mpf(value.numerator) / value.denominator


def _agrees(value, expected, slack):
    ball = enclose(value)
    middle, radius = (mp.mpf(part.str(60, radius=False)) for part in (ball.mid(), ball.rad()))
    return abs(middle - expected) <= 2 * radius + slack * (1 + abs(expected))


def check_value(rng, tally):
    size = rng.choice([1, 1, 2, 3])
    tree = _tree(rng, SMOOTH + templates.BRANCHES + templates.VECTORS, 3)
    if tree.names - {"x", "y", "pi"}:
        return
    read_claim("0", f"R^{size}").shapes(tree)
    points = {point: rng.choices(NUMBERS, k=size) for point in (X, Y)}
    values = coordinates(Evaluation(STRICT, {p: vector(map(rational, at)) for p, at in points.items()})(tree))
    sample = Sample({p.value: list(map(_mp, at)) for p, at in points.items()})
    for place, value in enumerate(values):
        try:
            expected = sample.coordinate(tree, place)
        except Undefined:
            # A coordinate has a value even if another has none, and beta is 0 at a pole of its denominator.
            right = isinstance(value, Gap) or contains(tree, "list", "index", "slice", "beta")
        else:
            right = value not in (Gap.NOT_REAL, Gap.POLE) if isinstance(value, Gap) else _agrees(value, expected, 1e-40)
        tally["gap" if isinstance(value, Gap) else "value"] += 1
        if not right:
            raise Disagreement(f"{tree} at {points} is not {value}")


def check_limit(rng, tally):
    tree = _tree(rng, SMOOTH + templates.QUOTIENTS * 3, 2)
    if contains(tree, *SKIPPED):
        return
    paths = {point: (rng.choice(NUMBERS), rng.choice(NUMBERS[2:])) for point in (X, Y)}
    germs = GermArithmetic(STRICT, frozen=True)
    limit = germs.limit(Evaluation(germs, {p: germs.line(*map(rational, path)) for p, path in paths.items()})(tree))
    if limit is Gap.UNRESOLVED:
        return
    with suppress(Undefined), mp.workdps(400):
        moved = {p.value: [_mp(start + way / 10**48)] for p, (start, way) in paths.items()}
        near = Sample(moved, snapping=False).number(tree)
        tally["limit"] += 1
        if not (abs(near) > 100 if limit is Gap.POLE else _agrees(limit, near, 1e-3)):
            raise Disagreement(f"{tree} along {paths} does not tend to {limit}")


def run(seed, tally):
    rng = random.Random(seed)
    for check in (check_value, check_limit) * 10:
        with suppress(FormulaError, Unreliable), precision(64):
            check(rng, tally)


if __name__ == "__main__":
    run_seeds(run)
