"""Refusing powers that are too large to work with, before anything tries."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from kernelalgebra.errors import FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.tree import Expr, subterms

_ARITHMETIC: dict[str, Callable[[list[float]], float]] = {
    "add": sum,
    "mul": math.prod,
    "neg": lambda args: -args[0],
    "div": lambda args: args[0] / args[1],
    "pow": lambda args: math.pow(*args),
}


@lru_cache(maxsize=256)
def require_modest_powers(formula: Expr) -> None:
    rough: dict[Expr, float] = {}
    for term in subterms(formula):
        if term.op == "pow" and abs(rough.get(term.args[1], 0)) > limits.MAX_EXPONENT:
            raise FormulaError(f"the exponent {str(term.args[1])[:40]} is past the limit of {limits.MAX_EXPONENT:,}")
        with suppress(KeyError, ValueError, ZeroDivisionError):  # not plain arithmetic, or not defined
            try:
                arguments = [rough[arg] for arg in term.args]
                rough[term] = float(term.value) if term.op == "number" else _ARITHMETIC[term.op](arguments)
            except OverflowError:
                rough[term] = math.inf
