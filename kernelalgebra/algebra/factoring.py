"""A form as a product of powers."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly_ctx

from kernelalgebra.algebra.forms import Atom, Form, Rational, alone, rational_power, term, tidy, total

MAX_TERMS, MAX_DEGREE, MAX_ATOMS = 1500, 120, 40
MAX_DEGREE_EACH = 24  # flint takes seconds on u^40 + v^40 - w^40, and cannot be interrupted
# A factor is an atom, or a primitive form of several terms.
Factors = dict[Atom | Form, Rational]


def without_common_factor(form: Form) -> tuple[dict[Atom, Rational], Form]:
    """The powers that all terms share, denominators among them, and what is left."""
    shared: dict[Atom, Rational] = {}
    while form.terms:
        exponents = [dict(monomial) for monomial in form.terms]
        lowest = {atom: low for atom in form.atoms if (low := min(e.get(atom, 0) for e in exponents))}
        # A power of sign(F) cannot be divided out, since sign(F)^3 = sign(F); nor is a number's root worth it.
        lowest = {atom: low for atom, low in lowest.items() if len(exponents) == 1 or _divisible(atom)}
        if not lowest:
            break
        inverse = tuple((atom, -low) for atom, low in lowest.items())
        form = total(term(monomial + inverse) * c for monomial, c in form.terms.items())
        shared |= {atom: shared.get(atom, 0) + low for atom, low in lowest.items()}
    return shared, form


def _divisible(atom: Atom) -> bool:
    return atom.kind != "sign" and not (atom.kind == "pow" and atom.args[0].rational == -1)


@lru_cache(maxsize=20_000)
def factored(form: Form) -> tuple[Rational, Factors]:
    """A coefficient and factors. Only an atom has a fractional exponent, and only if it had one in the form."""
    shared, rest = without_common_factor(form)
    factors: Factors = dict(shared.items())
    if rest.rational is not None:
        return rest.rational, factors
    coefficient, pieces = _irreducibles(rest)
    for piece, count in pieces:
        coefficient *= rational_power(piece.content, count)
        factors[piece.primitive.atom or piece.primitive] = (
            factors.get(piece.primitive.atom or piece.primitive, 0) + count
        )
    # A polynomial that also stands in a denominator or under a root is one factor, not two.
    for atom in shared:
        if atom.kind == "base" and (twin := atom.args[0].primitive) in factors and atom.args[0].content in (1, -1):
            count = int(factors.pop(twin))
            factors[atom] += count
            coefficient *= rational_power(atom.args[0].content, count)
    return tidy(coefficient), {factor: tidy(count) for factor, count in factors.items() if count}


def value_of(factor: Atom | Form) -> Form:
    return alone(factor) if isinstance(factor, Atom) else factor


def _irreducibles(form: Form) -> tuple[Rational, list[tuple[Form, int]]]:
    atoms = form.atoms
    if len(form.terms) > MAX_TERMS or len(atoms) > MAX_ATOMS:
        return 1, [(form, 1)]
    rows = [[dict(monomial).get(atom, 0) for atom in atoms] for monomial in form.terms]
    units = [
        tidy(
            Fraction(
                math.gcd(*(e.numerator for e in column), atom.kind != "exp"), math.lcm(*(e.denominator for e in column))
            )
        )
        for atom, column in zip(atoms, zip(*rows, strict=True), strict=True)
    ]
    degrees = [tuple(int(e // unit) for e, unit in zip(row, units, strict=True)) for row in rows]
    if not 1 < max(map(sum, degrees)) <= MAX_DEGREE or (atoms[1:] and max(map(max, degrees)) > MAX_DEGREE_EACH):
        return 1, [(form, 1)]
    ring = fmpq_mpoly_ctx.get(("v", len(atoms)))
    values = (fmpq(c.numerator, c.denominator) for c in form.terms.values())
    lead, pieces = ring.from_dict(dict(zip(degrees, values, strict=True))).factor()
    if [count for _, count in pieces] == [1]:
        return 1, [(form, 1)]

    def restored(row: tuple[int, ...], c: fmpq) -> Form:
        powers = zip(atoms, row, units, strict=True)
        return term((atom, int(e) * unit) for atom, e, unit in powers) * Fraction(int(c.p), int(c.q))

    found = [(total(restored(*item) for item in piece.terms()), int(count)) for piece, count in pieces]
    return Fraction(int(lead.p), int(lead.q)), sorted(found, key=lambda pair: repr(pair[0]))
