"""Fewer features for the same kernel, where some are linear combinations of the others on the domain."""

from __future__ import annotations

import math
from collections.abc import Iterator

from flint import fmpq, fmpq_mat

from kernelalgebra.algebra.forms import NOTHING, UNIT, Atom, Form, Monomial, alone, total
from kernelalgebra.algebra.special import linearised
from kernelalgebra.features.factoring import squares
from kernelalgebra.features.nodes import Term
from kernelalgebra.features.setting import Setting
from kernelalgebra.language.tree import Expr, X, equals, mul, substitute
from kernelalgebra.search.trees import tree

_MAX_BASIS, _MAX_MEMBERS = 400, 8
# Higher powers of sines and cosines take seconds to write as sums of harmonics.
_MAX_LINEARISED = 16


def reduced(setting: Setting, terms: tuple[Term, ...], degree: int) -> tuple[Term, ...]:
    """Dependence is read from the normal form, with the equations of spheres, simplices and finite sets."""
    context, equations = setting.context, list(_equations(setting))
    indicators = _indicators(setting)
    forms = [context.form(substitute(term.feature, indicators)) for term in terms]
    forms = [_lowered(linearised(context, f) if degree <= _MAX_LINEARISED else f, equations) for f in forms]
    rows = list(map(_by_function, forms))
    basis = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: sum(max(e, -e) for _, e in key))
    if len(basis) > _MAX_BASIS or (len(basis) >= len(terms) and _rank(forms) == len(terms)):
        return terms
    cells: dict[tuple[Monomial, Monomial], Form] = {}
    for term, row in zip(terms, rows, strict=True):
        for a, left in row.items():
            weighted = context.form(term.weight) * left
            for b, right in row.items():
                cells[a, b] = cells.get((a, b), NOTHING) + weighted * right
    functions = [tree(Form({key: 1})) for key in basis]
    found = squares(context, functions, [[cells.get((a, b), NOTHING) for b in basis] for a in basis])
    return found if len(found) < len(terms) else terms


def _indicators(setting: Setting) -> dict[Expr, Expr]:
    """On a finite set, the test for each member is a polynomial."""
    return {
        equals(x, member): mul(*((x - other) / (member - other) for other in block.members if other is not member))
        for block, start, stop in setting.domain.spans()
        if 0 < len(block.members) <= _MAX_MEMBERS
        for x in setting.entries(X)[start:stop]
        for member in block.members
    }


def _equations(setting: Setting) -> Iterator[tuple[Atom, Form]]:
    """Polynomials that vanish on the domain, each monic in one coordinate."""
    context, coordinates = setting.context, setting.entries(X)
    for block, start, stop in setting.domain.spans():
        if block.kind not in ("finite", "sphere", "simplex"):
            continue
        forms = list(map(context.form, coordinates[start:stop]))
        if block.members:
            zeros = [(f, math.prod((f - context.form(m) for m in block.members), start=UNIT)) for f in forms]
        else:
            zeros = [(forms[-1], total(f ** (2 if block.kind == "sphere" else 1) for f in forms) - 1)]
        yield from ((f.atom, zero) for f, zero in zeros if f.atom and zero.terms)


def _lowered(form: Form, equations: list[tuple[Atom, Form]]) -> Form:
    for atom, zero in equations:
        degree = max(zero.by_power(atom))
        while high := [(e, c) for e, c in form.by_power(atom).items() if e >= degree > 0 and not e % 1]:
            form -= total(c * alone(atom) ** int(e - degree) * zero for e, c in high)
    return form


def _by_function(form: Form) -> dict[Monomial, Form]:
    """The coefficient of each product of functions of x."""
    found: dict[Monomial, Form] = {}
    for monomial, c in form.terms.items():
        key = tuple(pair for pair in monomial if "x" in pair[0].names)
        found[key] = found.get(key, NOTHING) + Form({tuple(pair for pair in monomial if pair not in key): c})
    return found


def _rank(forms: list[Form]) -> int:
    columns = list(dict.fromkeys(monomial for form in forms for monomial in form.terms))
    values = (form.terms.get(monomial, 0) for form in forms for monomial in columns)
    return int(fmpq_mat(len(forms), len(columns), [fmpq(c.numerator, c.denominator) for c in values]).rank())
