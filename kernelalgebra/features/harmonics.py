"""The spherical harmonics of one degree, as polynomials."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement

from kernelalgebra.algebra.forms import constant
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.factoring import squares
from kernelalgebra.features.nodes import Term
from kernelalgebra.features.setting import Setting
from kernelalgebra.language.tree import Expr, mul

_MAX_MONOMIALS = 500


def harmonics(setting: Setting, vector: Expr, degree: int) -> tuple[Term, ...]:
    """Made homogeneous by powers of |u|^2*|v|^2, the Gegenbauer polynomial of <u, v> is a semidefinite form in the
    monomials of that degree, and its squares are the harmonics."""
    coordinates = setting.entries(vector)
    n = len(coordinates)
    if (count := math.comb(n + degree - 1, degree)) > _MAX_MONOMIALS:
        raise FeatureError(f"the harmonics of degree {degree} in {n} coordinates mix {count:,} monomials: too many")
    places = {monomial: place for place, monomial in enumerate(_monomials(n, degree))}
    matrix = [[Fraction(0)] * count for _ in places]
    lead = math.prod((Fraction(n + 2 * j - 2, n + j - 2) for j in range(1, degree)), start=Fraction(1))
    for j in range(degree, -1, -2):
        padding = _monomials(n, (degree - j) // 2)
        for shared, size in _monomials(n, j).items():
            column = [(places[tuple(sorted(shared + 2 * extra))], c) for extra, c in padding.items()]
            for row, a in column:
                for other, b in column:
                    matrix[row][other] += lead * size * a * b
        lead *= Fraction(-j * (j - 1), (degree - j + 2) * (n + degree + j - 4)) if j > 1 else 0
    functions = [mul(*(coordinates[i] for i in monomial)) for monomial in places]
    return squares(setting.context, functions, [list(map(constant, row)) for row in matrix])


def _monomials(n: int, degree: int) -> dict[tuple[int, ...], int]:
    """Each with its multinomial coefficient."""
    return {
        monomial: math.factorial(degree) // math.prod(map(math.factorial, Counter(monomial).values()))
        for monomial in combinations_with_replacement(range(n), degree)
    }
