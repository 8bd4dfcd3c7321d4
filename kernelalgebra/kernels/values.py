"""The values bound to parameters: floats for computing, each with one exact meaning for checking."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from kernelalgebra.errors import DataError
from kernelalgebra.kernels.constants import approximate, fails, is_constant
from kernelalgebra.language.assumptions import ARRAY_KINDS, Assumptions
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import Expr, name, node, number, substitute

Value = Any  # a float or a read-only NumPy array


class Exact(float):
    """The float nearest to a constant such as 1/3 or pi/2, which it remembers."""

    constant: Expr

    def __new__(cls, constant: Expr) -> Exact:
        self = super().__new__(cls, approximate(constant))
        self.constant = constant
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact, (self.constant,)


def exactly(value: Value) -> Expr:
    """A float means the shortest decimal that rounds to it, so 0.1 is 1/10."""
    if isinstance(value, Exact):
        return value.constant
    if isinstance(value, float):
        return number(Fraction(repr(float(value))))
    return node("list", *map(exactly, value))


def is_array(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def read_number(label: str, given: object) -> float:
    if isinstance(given, str | Expr):
        constant = parse(given) if isinstance(given, str) else given
        if not is_constant(constant):
            raise DataError(f"{label} must be a number such as 1.5, '3/7' or 'pi/2', not {constant}")
        return Exact(constant)
    if isinstance(given, numbers.Rational):
        return Exact(number(Fraction(int(given.numerator), int(given.denominator))))
    if isinstance(given, numbers.Real | Decimal):
        if not math.isfinite(given):
            raise DataError(f"{label} must be finite, not {given}")
        return given if isinstance(given, Exact) else float(given)
    if getattr(given, "ndim", None) == 0 and hasattr(given, "item"):
        return read_number(label, given.item())
    raise DataError(f"{label} must be a real number, not {type(given).__name__}")


def read_value(label: str, given: object, kind: str | None) -> Value:
    """`kind` is how the parameter was declared."""
    if isinstance(given, str | Expr):
        given = _entries(read_operand(given, []))
    if kind in ARRAY_KINDS:
        return _read_array(label, given, kind)
    if is_array(given):
        raise DataError(f"{label} is a number but was given an array: assume vector({label}) or matrix({label})")
    return read_number(label, given)


def _entries(written: Expr) -> Any:
    return [_entries(item) for item in written.args] if written.op == "list" else written


def _read_array(label: str, given: object, kind: str | None) -> Value:
    import numpy as np

    cells = np.array(given, dtype=object)
    square = cells.ndim == 2 and cells.shape[0] == cells.shape[1]
    if not cells.size or not (cells.ndim == 1 if kind == "vector" else square):
        wanted = "a list of numbers" if kind == "vector" else "a square matrix"
        raise DataError(f"{kind}({label}) needs {wanted}, not an array of shape {cells.shape}")
    cells.flat[:] = [read_number(f"each entry of {label}", cell) for cell in cells.flat]
    array = cells.astype(float)
    if kind == "psd":
        rounding = len(array) * np.finfo(float).eps * np.abs(array).max()
        if np.abs(array - array.T).max() > rounding or np.linalg.eigvalsh(array)[0] < -len(array) * rounding:
            raise DataError(f"psd({label}) needs a symmetric matrix with no negative eigenvalue")
    # Entries like 1/3 keep their exact meaning in an array of objects.
    if any(isinstance(cell, Exact) and cell.constant is not exactly(float(cell)) for cell in cells.flat):
        array = cells
    array.flags.writeable = False
    return array


def broken_conditions(assumptions: Assumptions, values: Mapping[str, Value]) -> list[Expr]:
    """The conditions that these values are shown to violate."""
    touched = [condition for condition in assumptions.conditions if not condition.names.isdisjoint(values)]
    used = {symbol for condition in touched for symbol in condition.names if symbol in values}
    constants = {name(symbol): exactly(values[symbol]) for symbol in used}
    return [condition for condition in touched if fails(substitute(condition, constants))]


def require_admitted(assumptions: Assumptions, values: Mapping[str, Value]) -> None:
    for declared in assumptions.declarations:
        if isinstance(declared.size, int) and len(values.get(declared.name, range(declared.size))) != declared.size:
            raise DataError(f"{declared} needs {declared.size} entries, not {len(values[declared.name])}")
    for condition in broken_conditions(assumptions, values):
        shown = ", ".join(f"{symbol} = {exactly(values[symbol])}" for symbol in values if symbol in condition.names)
        raise DataError(f"{shown} is outside the assumption {condition}")


def read_operand(given: Any, callables: list[str], label: str = "an operand") -> Expr:
    """A number, an array, or a formula in the core syntax."""
    if isinstance(given, str):
        return parse(given, callables)
    if isinstance(given, Expr):
        return given
    if is_array(given):
        return node("list", *(read_operand(item, callables, f"each entry of {label}") for item in given))
    return exactly(read_number(label, given))
