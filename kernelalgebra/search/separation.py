"""Sorting a form by the points that its parts depend on, and finding features in what separates."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import NOTHING, UNIT, Atom, Form, Monomial, Rational, magnitude, product, term, total
from kernelalgebra.algebra.special import cosine, linearised, sine, turned
from kernelalgebra.language.tree import POINTS, Expr, swap
from kernelalgebra.search.trees import cancelled, factored_tree, form_of, split_sums, tree

MAX_BASIS = 130


def points_of(value: Atom | Form) -> frozenset[str]:
    return value.names & POINTS


def select(form: Form, points: str) -> Form:
    """The terms that depend on exactly these points."""
    wanted = set(points)
    return Form({m: c for m, c in form.terms.items() if set().union(*(points_of(a) for a, _ in m)) == wanted})


def part_of(monomial: Monomial, points: str) -> Monomial:
    """The factors that depend on exactly these points."""
    return tuple(pair for pair in monomial if points_of(pair[0]) == set(points))


def swapped(context: Context, form: Form) -> Form:
    return form_of(context, swap(tree(form)))


def with_waves_apart(context: Context, form: Form) -> Form:
    """With each sine and cosine of a(x) + b(y) + c expanded, so that the functions of x are independent."""

    def expanded(atom: Atom, e: Rational) -> Form:
        if atom.kind not in ("sin", "cos") or e != 1 or select(atom.args[0], "xy").terms:
            return term([(atom, e)])
        real, imaginary = UNIT, NOTHING
        for angle in (select(atom.args[0], points) for points in ("x", "y", "")):
            real, imaginary = turned(real, imaginary, cosine(context, angle), sine(context, angle))
        return real if atom.kind == "cos" else imaginary

    if not any(atom.kind in ("sin", "cos") and points_of(atom) for atom in form.atoms):
        return form
    return total(product(expanded(*pair) for pair in m) * c for m, c in linearised(context, form).terms.items())


class Table(NamedTuple):
    """The sum of matrix[i][j] * basis[i](x) * basis[j](y)."""

    basis: list[Form]
    matrix: list[list[Form]]


def by_mixed_part(context: Context, form: Form) -> dict[Form, Form]:
    """For each product of atoms that depend on both points, its coefficient."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in with_waves_apart(context, form).ordered:
        mixed = part_of(monomial, "xy")
        groups.setdefault(mixed, {})[tuple(pair for pair in monomial if pair not in mixed)] = c
    return {Form({mixed: 1}): Form(terms) for mixed, terms in groups.items()}


def table_of(context: Context, form: Form) -> Table:
    """Of a form in which no atom depends on both points."""
    cells: dict[tuple[Monomial, Monomial], Form] = {}
    for monomial, c in form.ordered:
        left, weight = part_of(monomial, "x"), Form({part_of(monomial, ""): c})
        for other, d in swapped(context, Form({part_of(monomial, "y"): 1})).terms.items():
            key = (left, part_of(other, "x"))
            cells[key] = cells.get(key, NOTHING) + weight * Form({part_of(other, ""): d})
    basis = sorted(dict.fromkeys(m for key in cells for m in key), key=lambda m: sum(magnitude(e) for _, e in m))
    if len(basis) > MAX_BASIS:
        raise Undecided("too many features")
    return Table([Form({m: 1}) for m in basis], [[cells.get((a, b), NOTHING) for b in basis] for a in basis])


def squares_of(context: Context, table: Table) -> tuple[list[tuple[Form, Form]], Table]:
    """Weights d and features g with table = sum of d*g(x)*g(y) + a remainder in which no pivot is sure."""
    basis, matrix, squares = *table, []
    while live := [i for i, row in enumerate(matrix) if not all(map(context.is_zero, row))]:
        alone = [i for i in live if sum(bool(entry.terms) for entry in matrix[i]) == 1 and matrix[i][i].terms]
        pivot = next((i for i in live if i in alone or context.signs.of(matrix[i][i]).positive), None)
        if pivot is None:
            break
        weight = matrix[pivot][pivot]
        inverse = NOTHING if pivot in alone else powers.power(context, weight, -UNIT)
        live.remove(pivot)
        column = {j: cancelled(matrix[pivot][j] * inverse) for j in live if matrix[pivot][j].terms}
        squares.append((weight, basis[pivot] + total(c * basis[j] for j, c in column.items())))
        matrix = [
            [
                cancelled(matrix[i][j] - matrix[i][pivot] * column[j]) if i in column and j in column else matrix[i][j]
                for j in live
            ]
            for i in live
        ]
        basis = [basis[i] for i in live]
    return squares, Table([basis[i] for i in live], [[matrix[i][j] for j in live] for i in live])


def weighted_features(context: Context, form: Form) -> list[tuple[Form, Expr]]:
    """Weights d and maps g, numbers or vectors, with form = the sum of d*dot(g(x), g(y))."""
    pieces = []
    for length in dict.fromkeys(atom.value for atom in form.atoms if atom.kind == "sum" and len(points_of(atom)) == 2):
        mixed = Form({m: c for m, c in form.terms.items() if part_of(m, "xy")})
        inside, outside = split_sums(mixed, length)
        pieces.append(inside)
        form = form - mixed + outside
    found = []
    for piece in [*pieces, form]:
        groups = by_mixed_part(context, piece)
        if groups.keys() - {UNIT}:
            raise Undecided("it does not separate")
        squares, rest = squares_of(context, table_of(context, groups.get(UNIT, NOTHING)))
        if rest.basis:
            raise Undecided("its matrix is not plainly semidefinite")
        for weight, feature in squares:
            # A weight that varies by coordinate has to go inside the map.
            inner = powers.power(context, weight, UNIT * Fraction(1, 2)) if weight.generic else UNIT
            found.append((UNIT if weight.generic else weight, tree(feature * inner)))
    return found


def distance_maps(context: Context, squared: Form) -> list[Expr]:
    """Maps whose squared Euclidean distance is the form."""
    mixed = select(with_waves_apart(context, squared), "xy")
    found = weighted_features(context, mixed * Fraction(-1, 2))
    if not found or not all(context.signs.of(weight).low >= 0 for weight, _ in found):
        raise Undecided("not a squared distance")
    roots = ((powers.power(context, weight, UNIT * Fraction(1, 2)), g) for weight, g in found)
    return [g if root == UNIT else factored_tree(root * form_of(context, g)) for root, g in roots]
