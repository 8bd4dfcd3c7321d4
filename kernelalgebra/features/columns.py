"""A given number of random features, shared among the terms of a sum and written out as real columns."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from kernelalgebra.features import nodes
from kernelalgebra.features.finite import Finite
from kernelalgebra.features.laws import Source
from kernelalgebra.features.monomials import require_finite, require_room
from kernelalgebra.features.nodes import Node
from kernelalgebra.features.sampling import Drawer
from kernelalgebra.features.setting import Setting
from kernelalgebra.numeric.arrays import Array

# Entries that are worked on at once, and of the features inside the waves that are held at once.
_TILE, _HELD = 2**16, 2**24
_PILOT = 64
# This share of the columns is split evenly, in case the pilot point is not typical.
_EVEN_SHARE = 0.2
Fill = Callable[[Array, Array], None]


class Columns:
    def __init__(self, setting: Setting, tree: Node, count: int, seed: int) -> None:
        """The tree must be unrolled. Finite terms are kept exactly if they fit, and spare columns are zero."""
        self.count, self.blocks = count, list[tuple[int, Fill]]()
        generator, parts = np.random.default_rng(seed), _terms(tree)
        others = [part for part in parts if not nodes.is_finite(part)]
        exact = Finite(setting, nodes.total(part for part in parts if nodes.is_finite(part)))
        if exact.fits(8 * count) and exact.dimension <= (count // 2 if others else count):
            self.blocks.append((exact.dimension, lambda points, out: np.copyto(out, exact(points))))
            parts, count = others, count - exact.dimension
        if 4 * len(parts) > count:
            parts = [nodes.total(parts)] if parts else []
        for part, share in zip(parts, _shares(setting, parts, count), strict=True):
            self.blocks.append((share, _Block(setting, part, share, generator)))

    def __call__(self, points: Array) -> Array:
        require_room(len(points), self.count)
        found, start = np.empty((len(points), self.count)), 0
        for width, fill in self.blocks:
            fill(points, found[:, start : start + width])
            start += width
        found[:, start:] = 0
        return found


def _drawer(setting: Setting, generator: np.random.Generator, count: int) -> Drawer:
    return Drawer(setting, Source(generator, count, spread=True), {}, cache(Finite), Columns)


def _terms(tree: Node) -> list[Node]:
    match tree:
        case nodes.Sum(parts):
            return [term for part in parts for term in _terms(part)]
        case nodes.Product((first, nodes.Sum() as second)) if nodes.lone_term(first):
            return [nodes.product(first, term) for term in _terms(second)]
    return [tree]


def _shares(setting: Setting, parts: list[Node], count: int) -> list[int]:
    """Any shares are unbiased. The variance is least if they follow the terms' sizes, measured here at one point."""
    if len(parts) < 2:
        return [count] * len(parts)
    point, pilot = np.full((1, setting.dimension), 0.5), _drawer(setting, np.random.default_rng(0), _PILOT)
    sizes = np.array([np.mean(abs(pilot.draw(part)(point)) ** 2) for part in parts])
    shares = sizes / sizes.sum() if 0 < sizes.sum() < math.inf else np.full(len(parts), 1 / len(parts))
    shares = (1 - _EVEN_SHARE) * shares + _EVEN_SHARE / len(parts)
    ends = 2 * (np.rint(np.cumsum(shares) * (count // 2 - len(parts))) + np.arange(1, len(parts) + 1))
    return [int(width) for width in np.diff([0, *ends[:-1], count])]


class _Block:
    """A complex draw fills two columns, with its real and imaginary parts. An odd one out takes a random phase."""

    def __init__(self, setting: Setting, tree: Node, count: int, generator: np.random.Generator) -> None:
        self.paired = _is_complex(tree)
        self.draws = (count + 1) // 2 if self.paired else count
        self.draw = _drawer(setting, generator, self.draws).draw(tree)
        self.scale = math.sqrt((2 if self.paired else 1) / count)
        self.last_phase = 2 * np.pi * generator.random() if self.paired and count % 2 else None
        if self.draw.waves:
            self.turns = np.vstack([frequencies for _, frequencies in self.draw.waves]) / (2 * np.pi)

    def __call__(self, points: Array, out: Array) -> None:
        step = max(1, _HELD // max(len(self.turns), 1) if self.draw.waves else len(points))
        for start in range(0, len(points), step):
            self._fill(points[start : start + step], out[start : start + step], start)

    def _fill(self, points: Array, out: Array, offset: int) -> None:
        step = max(8, _TILE // max(self.draws, self.draw.width))
        features = np.hstack([of(points) for of, _ in self.draw.waves]) if self.draw.waves else None
        for start in range(0, len(points), step):
            rows = slice(start, start + step)
            amplitude = self.draw.amplitude(points[rows]) * self.scale
            require_finite(amplitude, offset + start)
            if features is not None and not np.iscomplexobj(amplitude):
                self._write(out[rows], *self._waves(features[rows]), amplitude)
                continue
            if features is not None:
                cos, sin = self._waves(features[rows])
                amplitude = np.multiply(amplitude, cos + 1j * sin)
            self._write(out[rows], amplitude.real, amplitude.imag, 1.0)

    def _waves(self, features: Array) -> tuple[Array, Array]:
        """Whole turns are dropped in double precision. Single precision is then good to 2e-7, and much faster."""
        turns = features @ self.turns
        turns -= np.rint(turns)
        phase = turns.astype(np.float32)
        phase *= np.float32(2 * np.pi)
        return np.cos(phase), np.sin(phase)

    def _write(self, out: Array, real: Array, imaginary: Array, factor: Array | float) -> None:
        np.multiply(real, factor, out=out[:, : self.draws])
        if self.last_phase is not None:
            second = np.broadcast_to(imaginary * factor, (len(out), self.draws))
            out[:, self.draws :] = second[:, :-1]
            out[:, self.draws - 1] *= math.cos(self.last_phase)
            out[:, self.draws - 1] += math.sin(self.last_phase) * second[:, -1]
        elif self.paired:
            np.multiply(imaginary, factor, out=out[:, self.draws :])


def _is_complex(tree: Node) -> bool:
    if isinstance(tree, nodes.Explicit):
        return not nodes.lone_term(tree)
    if isinstance(tree, nodes.Waves | nodes.Spectrum | nodes.Harmonics | nodes.Hyperplanes):
        return not isinstance(tree, nodes.Hyperplanes)
    return any(map(_is_complex, nodes.children(tree)))
