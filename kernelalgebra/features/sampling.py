"""Random features. Each column is a random function z, real or complex, with the mean of z(x)*conj(z(y)) the kernel.

So the product of independent draws is a draw for the product, and their sum with random signs is one for the sum.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from kernelalgebra.features import nodes
from kernelalgebra.features.directions import normals
from kernelalgebra.features.finite import Finite
from kernelalgebra.features.laws import LAWS, Source
from kernelalgebra.features.nodes import Node
from kernelalgebra.features.setting import Setting
from kernelalgebra.features.spectrum import lengths_of
from kernelalgebra.features.taylor import coefficients
from kernelalgebra.language.tree import ONE, Expr
from kernelalgebra.numeric.arrays import Array

MAX_ORDER = 150
_DEGREE_RATIO = 0.75
_INNER_FEATURES, _FOR_EACH_TERM = 1024, 32
# Beyond this many radians for each unit of x, a phase has no digits left to be random with.
_FASTEST = 1e11
OnPoints = Callable[[Array], Array]


@dataclass(frozen=True)
class Draw:
    """z is the product of the factors and exp(i*phase). The phase sums each wave's features times its frequencies."""

    factors: tuple[OnPoints, ...] = ()
    waves: tuple[tuple[OnPoints, Array], ...] = ()
    width: int = 0  # of the widest array that it needs

    def __mul__(self, other: Draw) -> Draw:
        return Draw(self.factors + other.factors, self.waves + other.waves, max(self.width, other.width))

    def amplitude(self, points: Array) -> Array:
        return reduce(np.multiply, (factor(points) for factor in self.factors), np.ones((1, 1)))

    def __call__(self, points: Array) -> Array:
        value = self.amplitude(points)
        return value * np.exp(1j * sum(of(points) @ by for of, by in self.waves)) if self.waves else value


def _fixed(values: Array | float) -> Draw:
    row = np.reshape(values, (1, -1))
    return Draw((lambda _: row,))


def _joined(function: OnPoints, parts: Iterable[Draw], count: int) -> Draw:
    """One factor that is made from other draws."""
    return Draw((function,), (), max(count, *(part.width for part in parts)))


@dataclass(frozen=True)
class Drawer:
    """`latents` holds each enclosing mixture's variable, with a value for each column."""

    setting: Setting
    source: Source
    latents: dict[str, Array]
    finite: Callable[[Setting, Node], Finite]
    # Real columns for a tree, given their number and a seed.
    sampled: Callable[[Setting, Node, int, int], OnPoints]

    def draw(self, tree: Node) -> Draw:
        """The tree must be unrolled, and have no step that is symbolic only."""
        found: Draw = getattr(self, f"_{type(tree).__name__.lower()}")(tree)
        return found

    def _row(self, expr: Expr) -> Array:
        """A value for each column."""
        return np.broadcast_to(self.setting.direct(**self.latents)(expr), self.source.count)

    def _table(self, exprs: list[Expr]) -> Callable[[Array], list[Array]]:
        """Values with an axis for the points, the columns and the coordinates."""
        latents = {variable: values[:, None] for variable, values in self.latents.items()}
        return lambda points: [
            np.array(value, copy=None, ndmin=3)
            for value in map(self.setting.direct(x=points[:, None], **latents), map(nodes.unwrapped, exprs))
        ]

    def _explicit(self, tree: nodes.Explicit) -> Draw:
        sizes = [np.sqrt(self._row(term.weight).clip(0)) for term in tree.terms]
        table = self._table([term.feature for term in tree.terms])
        if term := nodes.lone_term(tree):
            return _fixed(sizes[0]) * (Draw() if term.feature is ONE else Draw((lambda p: table(p)[0][..., 0],)))
        lengths = [self.setting.length(term.feature) for term in tree.terms]
        # Neighbours are a quarter turn apart, so that a cosine and its sine make a draw of constant size.
        pairs = (sum(lengths) + 1) // 2
        turns = np.exp(2j * np.pi * self.source.generator.random((pairs, self.source.count)))
        mixing = np.stack([turns, 1j * turns * self.source.signs(pairs)], 1).reshape(-1, self.source.count)
        blocks = [block * size for block, size in zip(np.split(mixing, np.cumsum(lengths)), sizes, strict=False)]

        def mixed(points: Array) -> Array:
            found = np.zeros((len(points), self.source.count), complex)
            for values, block in zip(table(points), blocks, strict=True):
                found += values[:, 0] @ block if values.shape[1] == 1 else np.einsum("nmk,km->nm", values, block)
            return found

        return Draw((mixed,))

    def _harmonics(self, tree: nodes.Harmonics) -> Draw:
        return self._explicit(nodes.Explicit(self.finite(self.setting, tree).terms))

    def _sum(self, tree: nodes.Sum) -> Draw:
        parts = [self.draw(part) * _fixed(self.source.signs()) for part in tree.parts]
        return _joined(lambda points: reduce(np.add, (part(points) for part in parts)), parts, self.source.count)

    def _product(self, tree: nodes.Product) -> Draw:
        return reduce(Draw.__mul__, map(self.draw, tree.parts))

    def _power(self, tree: nodes.Power) -> Draw:
        return self._repeated(tree.inner, np.rint(self._row(tree.exponent)).astype(int))

    def _repeated(self, inner: Node, counts: Array) -> Draw:
        """In each column, the product of that many independent draws."""
        used, owners = np.flatnonzero(counts), np.repeat(np.arange(len(counts)), counts)
        if not len(used):
            return Draw()
        source = Source(self.source.generator, len(owners), spread=False)
        latents = {variable: values[owners] for variable, values in self.latents.items()}
        factors, starts = replace(self, source=source, latents=latents).draw(inner), (np.cumsum(counts) - counts)[used]

        def multiplied(points: Array) -> Array:
            values = np.broadcast_to(factors(points), (len(points), len(owners)))
            found = np.ones((len(points), len(counts)), values.dtype)
            found[:, used] = np.multiply.reduceat(values, starts, axis=1)
            return found

        return _joined(multiplied, [factors], len(owners))

    def _series(self, tree: nodes.Series) -> Draw:
        """A degree is drawn in proportion to its term at a typical value of the kernel, or else geometrically."""
        sizes = np.array(coefficients(self.setting, tree.function, MAX_ORDER), float)
        typical = 1.0 if tree.reach is None else 0.9 * self.setting.number(tree.reach)
        terms = sizes * typical ** np.arange(len(sizes))
        if not terms.any():
            return _fixed(0.0)
        geometric = (terms > 0) * _DEGREE_RATIO ** np.arange(len(sizes))
        chances = (terms / terms.sum() + geometric / geometric.sum()) / 2
        degrees = np.searchsorted(np.cumsum(chances) / np.cumsum(chances)[-1], self.source.uniform())
        return _fixed(np.sqrt(sizes[degrees] / chances[degrees])) * self._repeated(tree.inner, degrees)

    def _mixture(self, tree: nodes.Mixture) -> Draw:
        values, weights = LAWS[tree.law.op].draw(self.source, *map(self._row, tree.law.args))
        inside = replace(self, latents=self.latents | {tree.variable: values})
        return _fixed(np.sqrt(weights)) * inside.draw(tree.inner)

    def _combination(self, tree: nodes.Combination) -> Draw:
        inner = replace(self, setting=self.setting.on(tree.domain)).draw(tree.inner)
        factors, images = self._table(list(tree.weights)), self._table(list(tree.images))

        def combined(points: Array) -> Array:
            pairs = zip(factors(points), images(points), strict=True)
            return reduce(np.add, (factor[..., 0] * inner(image[:, 0]) for factor, image in pairs))

        return _joined(combined, [inner], self.source.count)

    def _waves(self, tree: nodes.Waves) -> Draw:
        features: OnPoints
        if nodes.is_finite(tree.inner):
            features = exact = self.finite(self.setting, tree.inner)
            directions = normals(self.source, exact.dimension)
        else:
            # This leaves a bias of the order of the inner map's variance, which falls as the columns grow.
            terms = sum(isinstance(each, nodes.Mixture) for each in nodes.walk(tree.inner))
            size = max(_INNER_FEATURES, _FOR_EACH_TERM * terms, 8 * math.isqrt(self.source.count))
            features = self.sampled(self.setting, tree.inner, size, int(self.source.generator.integers(2**63)))
            directions = normals(Source(self.source.generator, self.source.count, spread=False), size)
        if tree.sphere is not None:
            others = 2 * self.source.gamma((self._row(tree.sphere) - len(directions)) / 2)
            directions = directions / np.sqrt((directions**2).sum(0) + others)
        speeds = np.minimum(np.sqrt(self._row(tree.variance)), _FASTEST)
        return Draw((), ((features, directions * speeds),))

    def _spectrum(self, tree: nodes.Spectrum) -> Draw:
        features = self.finite(self.setting, tree.inner)
        table = lengths_of(tree.function, max(features.dimension, 1), self.setting.dimension)
        directions = normals(self.source, features.dimension)
        speeds = np.interp(self.source.uniform(), table.levels, table.lengths) / np.linalg.norm(directions, axis=0)
        return _fixed(math.sqrt(table.size)) * Draw((), ((features, directions * speeds),))

    def _hyperplanes(self, tree: nodes.Hyperplanes) -> Draw:
        """What a point lacks of unit length is noise on its side of the plane, whose mean is an error function."""
        from scipy.special import erf

        features = self.finite(self.setting, tree.inner)
        scale = self._row(tree.scale)
        directions = normals(self.source, features.dimension) * np.sqrt(scale)

        def sides(points: Array) -> Array:
            values = features(points)
            slack = (1 - scale * (values * values).sum(1, keepdims=True)).clip(1e-300)
            found: Array = erf(values @ directions / np.sqrt(2 * slack))
            return found

        return Draw((sides,))

    def _delta(self, tree: nodes.Delta) -> Draw:
        """A random sign for each value, by hashing its bits."""
        table, seeds = self._table([tree.value]), self.source.generator.integers(2**63, size=self.source.count)

        def signs(points: Array) -> Array:
            # Adding zero makes -0.0 into 0.0.
            bits = (table(points)[0][:, 0] + 0.0).view(np.uint64)
            keys = reduce(lambda key, column: _mixed(key ^ column), bits.T, np.zeros(len(bits), np.uint64))
            found: Array = 1.0 - 2.0 * (_mixed(keys[:, None] + seeds.astype(np.uint64)) >> 63)
            return found

        return Draw((signs,))


def _mixed(bits: Array) -> Array:
    """The finaliser of SplitMix64."""
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> shift)) * np.uint64(multiplier)
    return bits
