"""Values and truth of expressions that have no free names. Nothing here decides a verdict."""

from __future__ import annotations

import math
from typing import Any

from kernelalgebra.algebra.balls import Evaluation, coordinates
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Arithmetic, Gap, enclose
from kernelalgebra.errors import DataError
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.shapes import Shapes
from kernelalgebra.language.tree import Expr

_BITS = 256


def is_constant(expr: Expr) -> bool:
    return expr.names <= {"pi", "e"}


def _entries(constant: Expr) -> tuple[Any, ...]:
    Shapes(None, None, Assumptions())(constant)
    return coordinates(Evaluation(Arithmetic(), {})(constant))


def approximate(constant: Expr) -> float:
    with precision(_BITS):
        value, *others = _entries(constant)
        nearest = math.nan if others or isinstance(value, Gap) else float(enclose(value))
    if not math.isfinite(nearest):
        raise DataError(f"{str(constant)[:60]} is not a real number within the range of a float")
    return nearest


def truth(condition: Expr) -> bool | None:
    """None where it turns on a free name, or is too close to call. For a vector, whether it holds throughout."""
    if condition.op in ("and", "or"):
        answers, decisive = [truth(arg) for arg in condition.args], condition.op == "or"
    elif is_constant(condition):
        with precision(_BITS):
            signs = [Arithmetic().truth(entry) for entry in _entries(condition)]
        answers, decisive = [None if isinstance(sign, Gap) else sign for sign in signs], False
    else:
        return None
    return decisive if decisive in answers else None if None in answers else not decisive


def fails(condition: Expr) -> bool:
    return truth(condition) is False
