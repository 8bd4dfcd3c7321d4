"""What is worked out once for a formula, and once for its parameter values, before any point is seen."""

from __future__ import annotations

import math
import os
import sys
import threading
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from types import ModuleType
from typing import Literal, NamedTuple, cast, get_args

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.extras import require
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.functions import integer
from kernelalgebra.language.shapes import Shapes, fixed
from kernelalgebra.language.tree import Expr, X, Y, name, number, substitute, subterms
from kernelalgebra.numeric import facts
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.guards import Guards
from kernelalgebra.numeric.inputs import assumed
from kernelalgebra.numeric.lowering import Lowering
from kernelalgebra.numeric.program import Program, Tile
from kernelalgebra.numeric.signs import Signs
from kernelalgebra.numeric.simplify import Simplifier
from kernelalgebra.numeric.slopes import Slopes

Backend = Literal["auto", "numpy", "numba"]
_BACKENDS = get_args(Backend)
Variable = tuple[str, tuple[int, ...]]
BACKEND_VARIABLE = "KERNELALGEBRA_BACKEND"
_FUSED = "kernelalgebra.numeric.fused"
_MAX_WRITTEN_EXPONENT = 64
# What compiling costs, in nanoseconds: the import with the first compile, then a program and each of its steps.
_IMPORT_COST, _PROGRAM_COST, _STEP_COST = 8e8, 2e8, 5e6
# A call to NumPy costs about as much as this many entries.
_CALL_PAIRS = 2000
# Nanoseconds that a compiled call spends on arranging its inputs.
_PACKING_COST = 2e4
_compiling = threading.Lock()


def chosen_backend() -> Backend:
    chosen = os.environ.get(BACKEND_VARIABLE) or "auto"
    if chosen not in _BACKENDS:
        raise DataError(f"{BACKEND_VARIABLE} is {chosen!r}: expected {', '.join(_BACKENDS)}")
    return cast(Backend, chosen)


@cache
def _has_numba() -> bool:
    """An installed numba refuses to load beside a NumPy that is too new for it."""
    try:
        require(_FUSED, "fast")
    except ImportError:
        return False
    return True


class Trait(NamedTuple):
    """All that a plan knows of a parameter. `exact` is set for a simple exponent, which becomes multiplications."""

    symbol: str
    shape: tuple[int, ...]
    sign: int
    exact: Fraction | None


@lru_cache(maxsize=256)
def _exponents(claim: Claim, gradient: bool) -> frozenset[str]:
    places = {"pow": slice(1, 2), "norm": slice(1, 2), "besselk": slice(1)}
    found = (arg.names for term in subterms(claim.formula) for arg in term.args[places.get(term.op, slice(0))])
    # A parameter that is differentiated has to stay one.
    return frozenset(symbol for names in found for symbol in names if not gradient or _is_whole(claim, symbol))


def _is_whole(claim: Claim, symbol: str) -> bool:
    return integer(name(symbol)) in assumed(claim)


def _trait(symbol: str, array: Array, is_exponent: bool) -> Trait:
    numbers = array.ravel().tolist()
    simple = is_exponent and not array.ndim and abs(numbers[0]) <= _MAX_WRITTEN_EXPONENT and numbers[0] % 0.5 == 0
    sign = 0 if array.ndim > 1 else (min(numbers) > 0) - (max(numbers) < 0)
    return Trait(symbol, array.shape, sign, Fraction(numbers[0]) if simple else None)


class Plan:
    """The outputs are the kernel, then its derivative in each of `variables`."""

    def __init__(self, claim: Claim, dimension: int, traits: tuple[Trait, ...], gradient: bool) -> None:
        self.dimension, self.gradient = dimension, gradient
        self.shapes = {t.symbol: t.shape for t in traits if gradient and not _is_whole(claim, t.symbol)}
        self.variables = [(symbol, index) for symbol, shape in self.shapes.items() for index in np.ndindex(shape)]
        self.general = claim
        self.claim = _specialised(claim, traits)
        self._simplify = self._simplifier(traits)
        self.outputs = self._outputs(facts.completed(self.claim))
        self._guard = Guards(self._simplify).whole
        self.guarded = list(map(self._guard, self.outputs))
        self.plain = self._program(None)
        self._compiled: Program | None = None
        self._owed = _PROGRAM_COST + _STEP_COST * len(self.plain.steps)

    def _simplifier(self, traits: tuple[Trait, ...]) -> Simplifier:
        sizes = {trait.symbol: trait.shape[0] for trait in traits if len(trait.shape) == 1}
        declarations = tuple(replace(d, size=sizes.get(d.name, d.size)) for d in self.claim.assumptions.declarations)
        shapes = Shapes(fixed(self.dimension), fixed(self.dimension), Assumptions((), declarations))
        lows = [block.low for block in self.claim.domain.blocks]
        nonnegative = all(low is not None and Signs((), ()).nonnegative(low) for low in lows)
        signs = Signs((name(trait.symbol) for trait in traits if trait.sign > 0), (X, Y) if nonnegative else ())
        return Simplifier(shapes, signs, self.dimension, frozenset(s for s, shape in self.shapes.items() if shape))

    def _outputs(self, formula: Expr) -> list[Expr]:
        kernel = self._simplify(formula)
        return [kernel, *(Slopes(self._simplify, *variable)(kernel) for variable in self.variables)]

    @cached_property
    def guarded_at_equal_points(self) -> list[Expr]:
        return list(map(self._guard, self._outputs(facts.at_equal_points(self.claim))))

    @cached_property
    def symmetric(self) -> bool:
        # The derivative in one entry of a symmetric matrix is not symmetric.
        return all(len(shape) < 2 for shape in self.shapes.values()) and facts.is_symmetric(self.general, self.gradient)

    def _program(self, compiler: ModuleType | None) -> Program:
        lowering = Lowering(self._simplify, self.outputs[0], self.guarded, compiled=compiler is not None)
        return Program(lowering.steps, compiler)

    def pays_to_compile(self, pairs: int) -> bool:
        """Count a call, and say whether NumPy, with this one, would have taken as long as compiling does."""
        saving = (pairs + _CALL_PAIRS) * self.plain.cost - _PACKING_COST
        if saving <= 0:
            return False
        self._owed -= saving
        return self._owed < 0 and (self._owed < -_IMPORT_COST or _FUSED in sys.modules)

    def program(self, pairs: int, backend: Backend) -> Program:
        if backend == "numpy" or (backend == "auto" and not (self.pays_to_compile(pairs) and _has_numba())):
            return self.plain
        with _compiling:
            self._compiled = self._compiled or self._program(require(_FUSED, "fast"))
            self._owed = -math.inf
        return self._compiled


def _specialised(claim: Claim, traits: tuple[Trait, ...]) -> Claim:
    """With the signs of the values assumed, since a limit may hold only for them."""
    exact = {name(trait.symbol): number(trait.exact) for trait in traits if trait.exact is not None}
    signs = [name(t.symbol) > 0 if t.sign > 0 else name(t.symbol) < 0 for t in traits if t.sign]
    conditions = (substitute(condition, exact) for condition in (*assumed(claim), *signs))
    kept = tuple(dict.fromkeys(condition for condition in conditions if condition.names))
    return Claim(substitute(claim.formula, exact), claim.domain, replace(claim.assumptions, conditions=kept))


_plan = lru_cache(maxsize=128)(Plan)


class Binding:
    """A plan with its parameters' values."""

    def __init__(self, claim: Claim, dimension: int, values: dict[str, Array], gradient: bool) -> None:
        exponents = _exponents(claim, gradient)
        traits = (_trait(s, array, s in exponents) for s, array in values.items() if s in claim.formula.names)
        self.plan: Plan = _plan(claim, dimension, tuple(traits), gradient)
        self.values = values
        self._direct = Direct(values, dimension)
        self._constants: dict[Program, list[Array]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Binding, (self.plan.general, self.plan.dimension, self.values, self.plan.gradient)

    def prepare(self, program: Program, x: Array, y: Array) -> Tile:
        constants, left, right = program.leaves
        if program not in self._constants:
            arrays = map(self._direct, constants)
            self._constants[program] = [array.reshape(()) if array.shape == (1,) else array for array in arrays]
        if x is y:
            features = self._features(left + right, x)
            return program.prepare(self._constants[program], features[: len(left)], features[len(left) :])
        return program.prepare(self._constants[program], self._features(left, x), self._features(right, y))

    def _features(self, leaves: list[Expr], points: Array) -> list[Array]:
        if leaves.count(X) == len(leaves):
            return [points] * len(leaves)
        direct = Direct(self.values, self.plan.dimension)
        direct.known = {**self._direct.known, X: points}
        return list(map(direct, leaves))
