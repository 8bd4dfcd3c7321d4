"""A map in closed form: a list of SymPy expressions, each one feature or a `Family` of them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import sympy

from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import DataError
from kernelalgebra.features import nodes
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.families import Family, Index
from kernelalgebra.features.finite import Finite
from kernelalgebra.features.general_terms import expansion
from kernelalgebra.features.laws import LAWS, UNKNOWN_LAW
from kernelalgebra.features.nodes import Node, T
from kernelalgebra.features.setting import Setting
from kernelalgebra.kernels.sympy_form import sympy_form
from kernelalgebra.language.tree import Expr, name

# A finite map with more features than this is given by multi-index.
MAX_LISTED = 500
_MAX_LISTED_INSIDE = 12
_MAX_PIECES = 64
_MAX_FACTORIAL = 10
_ONE, _ZERO = sympy.S.One, sympy.S.Zero


class Piece(NamedTuple):
    """The features value*cos(phase) and value*sin(phase), over the indices. A phase's law is symmetric."""

    value: Any
    indices: tuple[Index, ...] = ()
    phase: Any = _ZERO

    def times(self, other: Piece) -> Piece:
        return Piece(self.value * other.value, self.indices + other.indices, self.phase + other.phase)

    def replaced(self, changes: dict[Any, Any]) -> Piece:
        indices = tuple(index.xreplace(changes) for index in self.indices)
        return Piece(self.value.xreplace(changes), indices, self.phase.xreplace(changes))

    def real(self) -> list[Piece]:
        waves = (sympy.cos, sympy.sin)
        return [self] if self.phase == 0 else [Piece(self.value * wave(self.phase), self.indices) for wave in waves]


def closed_form(setting: Setting, tree: Node) -> list[Any]:
    context = Context.of(setting.claim)
    numbers = (symbol for symbol in setting.claim.parameters if not setting.claim.assumptions.kind(symbol))
    positive = {symbol for symbol in numbers if context.holds(name(symbol) > 0)}
    writer = _Writer(setting, nodes.names_in(tree) | set(setting.claim.parameters), positive)
    return _written(writer.pieces(writer.listed(tree, MAX_LISTED)))


def _written(pieces: Iterable[Piece]) -> list[Any]:
    parts = (part for piece in pieces for part in piece.real() if part.value != 0)
    return [Family(_uncaptured(part.value), *part.indices) if part.indices else part.value for part in parts]


def _uncaptured(value: Any) -> Any:
    """A sum's own variable is renamed where it would print like one of the family's indices inside it."""

    def renamed(total: Any) -> Any:
        own = total.variables[0]
        if own.name not in {symbol.name for symbol in total.free_symbols}:
            return total
        taken = {symbol.name for symbol in value.atoms(sympy.Symbol)}
        return total.xreplace({own: sympy.Symbol(nodes.unused("k", taken), integer=True)})

    return value.replace(lambda part: isinstance(part, sympy.Sum | sympy.Product), renamed)


def count_of(setting: Setting, vector: Expr) -> Any:
    symbol, offset = setting.shapes(nodes.unwrapped(vector)) or (None, 1)
    return sympy.Symbol(symbol) + offset if symbol else sympy.Integer(offset)


@dataclass(frozen=True)
class _Writer:
    setting: Setting
    taken: set[str]
    positive: set[str]
    used: set[str] = field(default_factory=set)  # the mixtures' variables met so far
    place: Any = None  # the coordinate being read
    may_list: bool = True

    def fresh(self, letter: str) -> Any:
        self.taken.add(found := nodes.unused(letter, self.taken))
        return sympy.Symbol(found)

    def form(self, expr: Expr, place: Any = None) -> Any:
        return sympy_form(nodes.unwrapped(expr), self.setting.claim, self.place if place is None else place)

    def _twins(self) -> dict[Any, Any]:
        return {sympy.Symbol(symbol): sympy.Dummy(positive=True) for symbol in self.positive}

    def root(self, value: Any) -> Any:
        twins = self._twins()
        return sympy.sqrt(value.xreplace(twins)).xreplace({twin: symbol for symbol, twin in twins.items()})

    def listed(self, tree: Node, most: int) -> Node:
        """A small finite map, feature by feature."""
        if self.may_list and self.setting.dimension and self.place is None and nodes.is_finite(tree):
            # A power or a length may be a parameter that has no value.
            with suppress(DataError, FeatureError):
                if (finite := Finite(self.setting, self.setting.unrolled(tree))).fits(most):
                    return nodes.Explicit(finite.terms)
        return tree

    def pieces(self, tree: Node) -> list[Piece]:
        if not isinstance(tree, nodes.Explicit):
            tree = self.listed(tree, _MAX_LISTED_INSIDE)
        found: list[Piece] = getattr(self, f"_{type(tree).__name__.lower()}")(tree)
        return found

    def _entry(self, term: nodes.Term) -> tuple[Any, tuple[Any, Any, Any] | None]:
        """A term's feature and, for a vector, the limits of its coordinate."""
        count = count_of(self.setting, term.feature) if term.feature.op == "whole" else 1
        place = None if count == 1 else self.fresh("i")
        value = self.root(self.form(term.weight)) * self.form(term.feature, place)
        return value, None if place is None else (place, 0, count - 1)

    def _explicit(self, tree: nodes.Explicit) -> list[Piece]:
        return [Piece(value, (_ranging(*limits),) if limits else ()) for value, limits in map(self._entry, tree.terms)]

    def _sum(self, tree: nodes.Sum) -> list[Piece]:
        return [piece for part in tree.parts for piece in self.pieces(part)]

    def _product(self, tree: nodes.Product) -> list[Piece]:
        factors, found = list(map(self.pieces, tree.parts)), [Piece(_ONE)]
        if math.prod(map(len, factors)) > _MAX_PIECES:
            factors = [[self._one(pieces)] for pieces in factors]
        for pieces in factors:
            found = [left.times(right) for left in found for right in pieces]
        return found

    def _one(self, pieces: list[Piece]) -> Piece:
        """Several pieces as one, with an index that chooses among them."""
        if len(pieces) < 2:
            return pieces[0] if pieces else Piece(_ZERO)
        choice = self.fresh("c")
        tests = [sympy.Eq(choice, place) for place in range(len(pieces))]
        inner = (i.extended(" if {}", test) for piece, test in zip(pieces, tests, strict=True) for i in piece.indices)
        values, _, phases = zip(*pieces, strict=True)
        value, phase = (sympy.Piecewise(*zip(parts, [*tests[:-1], True], strict=True)) for parts in (values, phases))
        return Piece(value, (_ranging(choice, 0, len(pieces) - 1), *inner), phase)

    def _tensor(self, pieces: list[Piece], limits: tuple[Any, Any, Any]) -> Piece:
        """The product of copies, each with indices of its own."""
        piece, copy = self._one(pieces), limits[0]
        variables = {getattr(index.variable, "base", index.variable).name for index in piece.indices}
        changes = {sympy.Symbol(variable): sympy.IndexedBase(variable)[copy] for variable in variables}
        for old in sympy.Tuple(piece.value, piece.phase, *piece.indices).atoms(sympy.Indexed):
            if old.base.name in variables:
                changes[old] = old.base[copy, *old.indices]
        piece = piece.replaced(changes)
        value = _ONE if piece.value == 1 else sympy.Product(piece.value, limits)
        return Piece(value, piece.indices, _ZERO if piece.phase == 0 else sympy.Sum(piece.phase, limits))

    def _monomials(self, tree: nodes.Explicit) -> tuple[Piece, Any]:
        """Every monomial over the root of its exponents' factorials, and its degree."""
        found, degree = Piece(_ONE), _ZERO
        for value, limits in map(self._entry, tree.terms):
            power = sympy.IndexedBase(self.fresh("a"))[limits[0]] if limits else self.fresh("n")
            factor = value**power / sympy.sqrt(sympy.factorial(power))
            found = found.times(Piece(sympy.Product(factor, limits) if limits else factor, (_natural(power),)))
            degree += sympy.Sum(power, limits) if limits else power
        return found, degree

    def _raised(self, inner: Node, n: Any) -> Piece:
        inner = inner if isinstance(inner, nodes.Explicit) else self.listed(inner, _MAX_LISTED_INSIDE)
        if isinstance(inner, nodes.Explicit) and inner.terms:
            if term := nodes.lone_term(inner):
                return Piece(self._entry(term)[0] ** n)
            found, degree = self._monomials(inner)
            indices = (*found.indices[:-1], found.indices[-1].extended(" with {} = {}", degree, n))
            # SymPy would factorise a large number to simplify its root.
            size = sympy.factorial(n, evaluate=not (n.is_Integer and n > _MAX_FACTORIAL))
            return Piece(sympy.sqrt(size) * found.value, indices)
        return self._tensor(self.pieces(inner), (self.fresh("j"), 1, n))

    def _power(self, tree: nodes.Power) -> list[Piece]:
        return [self._raised(tree.inner, self.form(tree.exponent))]

    def _series(self, tree: nodes.Series) -> list[Piece]:
        if tree.function is nodes.EXP and isinstance(tree.inner, nodes.Explicit):
            return [self._monomials(tree.inner)[0]]
        n = self.fresh("n")
        first, size, degree = expansion(*self._function(tree.function, "z"), n)
        found = [Piece(self.root(c)).times(self._raised(tree.inner, j) if j else Piece(_ONE)) for j, c in first]
        return [*found, Piece(sympy.sqrt(size), (_natural(n),)).times(self._raised(tree.inner, degree))]

    def _function(self, function: Expr, letter: str) -> tuple[Any, Any]:
        variable = self.fresh(letter)
        return variable, self.form(function).xreplace({sympy.Symbol(T.value): variable})

    def _coordinates(self, tree: nodes.Coordinates) -> list[Piece]:
        limits = (self.fresh("i"), 0, count_of(self.setting, tree.vector) - 1)
        pieces = replace(self, place=limits[0]).pieces(tree.inner)
        if tree.order is None:
            return [self._tensor(pieces, limits)]
        if tree.order == 1:
            return [Piece(_ONE, (_ranging(*limits),)).times(piece) for piece in pieces]
        chosen = Piece(_ONE, (_ranging(*limits).extended(", increasing"),)).times(self._one(pieces))
        return [self._tensor([chosen], (self.fresh("j"), 1, tree.order))]

    def _combination(self, tree: nodes.Combination) -> list[Piece]:
        # Each copy draws the same fresh names, so that their features line up.
        writers = [replace(self, taken=set(self.taken), used=set(self.used), may_list=False) for _ in tree.images]
        copies = (
            w.pieces(nodes.moved(tree.inner, nodes.unwrapped(g))) for w, g in zip(writers, tree.images, strict=True)
        )
        factors, found = list(map(self.form, tree.weights)), []
        for row in zip(*copies, strict=True):
            for wave in (sympy.cos, sympy.sin):
                value = sum(c * piece.value * wave(piece.phase) for c, piece in zip(factors, row, strict=True))
                found.append(Piece(value, row[0].indices))
        self.taken.update(writers[0].taken)
        self.used.update(writers[0].used)
        return [piece._replace(value=sympy.factor_terms(piece.value)) for piece in found if piece.value != 0]

    def _mixture(self, tree: nodes.Mixture) -> list[Piece]:
        own = sympy.Symbol(tree.variable)
        variable = (
            self.fresh(tree.variable[0]) if tree.variable in self.used or tree.variable not in self.taken else own
        )
        self.used.add(tree.variable)
        if tree.law.op == UNKNOWN_LAW:
            statement = ">= 0, under the measure whose Laplace transform in {} is {}"
            index = Index.of(variable, statement, *self._function(tree.law.args[0], "z"))
        else:
            index = Index.of(variable, LAWS[tree.law.op].statement, *map(self.form, tree.law.args))
        density = _ONE
        if tree.law.op == "Power" and (a := self.form(tree.law.args[0])).xreplace(self._twins()).is_positive:
            index, density = Index.of(variable, LAWS["HalfLine"].statement), variable ** (a - 1) / sympy.gamma(a)
        if tree.law.op != "Uniform":
            self.positive.update((tree.variable, variable.name))
        return [
            Piece(self.root(density), (index,)).times(piece.replaced({own: variable}))
            for piece in self.pieces(tree.inner)
        ]

    def _projection(self, inner: Node) -> tuple[Any, Any, Any, tuple[Index, ...]]:
        """A vector w, <w, u> and |u|^2 for finite features u, and what defines u if it cannot be written out."""
        w, inner = self.fresh("w"), inner if isinstance(inner, nodes.Explicit) else self.listed(inner, _MAX_PIECES)
        vector, notes = sympy.IndexedBase(w), tuple[Index, ...]()
        if isinstance(inner, nodes.Explicit):
            entries = list(map(self._entry, inner.terms))
        else:
            u, i, m = map(self.fresh, "uim")
            notes = (Index.of(u, "lists the {} features {}", m, sympy.Tuple(*_written(self.pieces(inner)))),)
            entries = [(sympy.IndexedBase(u)[i], (i, 0, m - 1))]
        if len(entries) == 1 and not entries[0][1]:
            return w, w * entries[0][0], entries[0][0] ** 2, notes
        along, square, start = _ZERO, _ZERO, _ZERO
        for value, limits in entries:
            along += sympy.Sum(vector[start + limits[0]] * value, limits) if limits else vector[start] * value
            square += sympy.Sum(value**2, limits) if limits else value**2
            start += limits[2] + 1 if limits else 1
        return vector[self.fresh("k")], along, square, notes

    def _waves(self, tree: nodes.Waves) -> list[Piece]:
        if not nodes.is_finite(tree.inner):
            return [self._noise_waves(tree)]
        w, along, _, notes = self._projection(tree.inner)
        if tree.sphere is None:
            index = Index.of(w, "~ Normal(0, 1)")
        else:
            index = Index.of(w, "from a uniform unit vector with {} coordinates", self.form(tree.sphere))
        return [Piece(_ONE, (index, *notes), self.root(self.form(tree.variance)) * along)]

    def _noise_waves(self, tree: nodes.Waves) -> Piece:
        """With infinitely many features, the normal vector is white noise over their indices."""
        found = Piece(_ONE)
        for value, indices, _ in (part for piece in self.pieces(tree.inner) for part in piece.real()):
            w = self.fresh("w")
            statement = f"~ white noise over {', '.join(['{}'] * len(indices))}" if indices else "~ Normal(0, 1)"
            along = sympy.Function("dot")(w, value) if indices else w * value
            found = found.times(Piece(_ONE, (Index.of(w, statement, *indices),), along))
        return found._replace(phase=self.root(self.form(tree.variance)) * found.phase)

    def _spectrum(self, tree: nodes.Spectrum) -> list[Piece]:
        w, along, _, notes = self._projection(tree.inner)
        statement = "under the measure whose Fourier transform at length {} is {}"
        return [Piece(_ONE, (Index.of(w, statement, *self._function(tree.function, "r")), *notes), along)]

    def _hyperplanes(self, tree: nodes.Hyperplanes) -> list[Piece]:
        w, along, square, notes = self._projection(tree.inner)
        along, square = self.root(self.form(tree.scale)) * along, self.form(tree.scale) * square
        value = sympy.Piecewise(
            (sympy.erf(along / sympy.sqrt(2 * (1 - square))), square < 1), (sympy.sign(along), True)
        )
        return [Piece(value, (Index.of(w, "~ Normal(0, 1)"), *notes))]

    def _harmonics(self, tree: nodes.Harmonics) -> list[Piece]:
        m, value = self.fresh("m"), sympy.Symbol(str(nodes.unwrapped(tree.vector)))
        statement = "over an orthogonal basis Y of the spherical harmonics of degree {}, whose squares sum to 1"
        return [Piece(sympy.Function("Y")(m, value), (Index.of(m, statement, tree.degree),))]

    def _delta(self, tree: nodes.Delta) -> list[Piece]:
        v, (value, limits) = self.fresh("v"), self._entry(nodes.feature(tree.value).terms[0])
        v = sympy.IndexedBase(v)[limits[0]] if limits else v
        agrees = sympy.KroneckerDelta(value, v)
        return [Piece(sympy.Product(agrees, limits) if limits else agrees, (Index.of(v, "over every value"),))]

    def _canonical(self, tree: nodes.Canonical) -> list[Piece]:
        z = self.fresh("z")
        index = Index.of(z, "over the points, with the inner product of the Hilbert space that this kernel reproduces")
        return [Piece(self.form(tree.kernel).xreplace({sympy.Symbol("y"): z}), (index,))]


def _ranging(variable: Any, low: Any, high: Any) -> Index:
    return Index.of(variable, "= {}, ..., {}", low, high)


def _natural(variable: Any) -> Index:
    return Index.of(variable, "= 0, 1, ...")
