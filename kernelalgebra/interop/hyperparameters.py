"""Collects the named parameters, ranges and notes of a library's kernel while its formula is put together."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.blackbox import BlackBox, Layout, probe
from kernelalgebra.interop.confirming import Mismatch, confirm, dimensions_to_try
from kernelalgebra.interop.constants import exact
from kernelalgebra.interop.untraceable import Untraceable
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.values import exactly
from kernelalgebra.language.assumptions import Assumptions, Declaration
from kernelalgebra.language.domains import EVERY_DIMENSION, Domain
from kernelalgebra.language.functions import exp, sqrt
from kernelalgebra.language.tree import HALF, Expr, all_of, name, node, number
from kernelalgebra.numeric.arrays import Array

Entry = TypeVar("Entry")


class UnknownClass(Exception):
    """A kernel that the library does not ship, which may compute anything."""


def entry_for(kernel: object, table: Mapping[type, Entry]) -> Entry:
    """By exact type. A subclass counts as its parent only if it adds no behaviour."""
    for kind in type(kernel).__mro__:
        if kind in table:
            return table[kind]
        members = (member for key, member in vars(kind).items() if key not in ("__init__", "__repr__", "__dict__"))
        if any(callable(member) or isinstance(member, property) for member in members):
            break
    raise UnknownClass(f"{type(kernel).__name__} has code of its own, which may compute anything")


def constants(values: Any) -> Expr:
    """A number, or a written-out vector or matrix."""
    return node("list", *map(constants, values)) if np.ndim(values) else exact(values)


def matern(nu: float, distance: Expr) -> Expr:
    if nu == math.inf:
        return exp(-(distance**2) / 2)
    order = exact(nu)
    t = distance if order is HALF else sqrt(2 * order if order.op != "number" else number(2 * order.value)) * distance
    if nu in (0.5, 1.5, 2.5):
        return {0.5: exp(-t), 1.5: (1 + t) * exp(-t), 2.5: (1 + t + 5 * distance**2 / 3) * exp(-t)}[nu]
    return 2 ** (1 - order) / node("gamma", order) * t**order * node("besselk", order, t)


class Hyperparameters:
    def __init__(self, subject: str, domain: Domain | None) -> None:
        self.subject, self.given = subject, domain
        self.dimension = domain.dimension if domain else None
        self.default = EVERY_DIMENSION
        # Whether anything will move the hyperparameters.
        self.tunes = True
        self.epsilon = float(np.finfo(float).eps)
        self.values: dict[str, Any] = {}
        self.conditions: list[Expr] = []
        self.declarations: list[Declaration] = []
        self.notes: list[str] = []

    def require_dimension(self, dimension: int, reason: str) -> None:
        if self.dimension not in (None, dimension):
            raise FormulaError(f"{self.subject} cannot take {self.dimension} coordinate(s): {reason}")
        self.dimension = dimension

    def fresh(self, label: str) -> Expr:
        """The second `length_scale` is `length_scale_2`."""
        labels = itertools.chain([label], (f"{label}_{count}" for count in itertools.count(2)))
        return name(next(symbol for symbol in labels if symbol not in self.values))

    def fixed(self, value: Any) -> Expr:
        entries = np.ravel(value)
        return constants(entries if len(entries) > 1 else entries[0])

    def tunable(self, label: str, value: Any, low: Any, high: Any, closed: bool = True) -> Expr:
        """A parameter that ranges between two bounds, which are widened to hold its present value."""
        entries = np.ravel(value).astype(float)
        if not np.isfinite(entries).all():
            raise FormulaError(f"the {label} of {self.subject} is {value}, which is not finite")
        if not self.tunes:
            return self.fixed(value)
        symbol = self.fresh(label)
        self.values[symbol.value] = entries if len(entries) > 1 else entries[0]
        if len(entries) > 1:
            self.declarations.append(Declaration("vector", symbol.value, len(entries)))
        lows, highs = np.minimum(np.ravel(low), entries), np.maximum(np.ravel(high), entries)
        if len(set(lows)) == len(set(highs)) == 1:
            ranges = [(symbol, lows[0], highs[0], entries)]
        else:
            ranges = [(node("index", symbol, value=i), lows[i], highs[i], entries[i]) for i in range(len(entries))]
            # Said of the whole vector too, which is where the evaluator looks for it.
            self.conditions += [symbol > 0] if min(lows) > 0 else []
        for part, least, most, present in ranges:
            # Optimisers work on logarithms or through a transform, and so never reach zero.
            includes = [(closed and end != 0) or bool(np.any(present == end)) for end in (least, most)]
            links = []
            if math.isfinite(least):
                links.append(node("<=" if includes[0] else "<", exactly(least), part))
            if math.isfinite(most):
                links.append(node("<=" if includes[1] else "<", part, exactly(most)))
            self.conditions += [all_of(links)] if links else []
        return symbol

    @property
    def known_domain(self) -> Domain | None:
        return self.given or (self.default.with_dimension(self.dimension) if self.dimension else None)

    def untraceable(self, gram: Callable[[Any, Any], Any], reason: Exception) -> Untraceable:
        known = self.known_domain or (None if self.default == EVERY_DIMENSION else self.default)
        box, domain = probe(gram, known, self.subject, Layout.MATRICES)
        return Untraceable(box, domain, self.subject, str(reason))

    def confirmed(self, formula: Expr, gram: Callable[[Any, Any], Any]) -> Kernel:
        """The kernel, once it has matched the library's own Gram matrices."""
        domain = self.known_domain or self.default
        if self.dimension and domain.dimension is None:
            only = domain.with_dimension(self.dimension)
            raise FormulaError(f"{self.subject} takes the points of {only}, but not all of {domain}")
        reading = f"read from {self.subject}, and confirmed against its own Gram matrix"
        if self.values:
            reading += "; it is judged over the whole range of each hyperparameter"
        assumptions = Assumptions(tuple(dict.fromkeys(self.conditions)), tuple(self.declarations))
        notes = (reading, *dict.fromkeys(self.notes))
        kernel = Kernel(formula, domain, assumptions, self.values, notes, frozenset(self.values))
        try:
            confirm(kernel, BlackBox(gram, epsilon=self.epsilon), self.dimensions(kernel), self.adapted)
        except Mismatch as error:
            raise self.untraceable(gram, error) from None
        return kernel

    def dimensions(self, kernel: Kernel) -> list[int]:
        return dimensions_to_try(kernel)

    def adapted(self, points: Array) -> Array:
        """Sample points, moved to where the kernel's assumptions hold."""
        return points
