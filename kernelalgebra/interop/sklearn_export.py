"""A kernel for scikit-learn's estimators."""

from __future__ import annotations

import math
import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelalgebra.errors import DataError, FormulaError
from kernelalgebra.extras import require
from kernelalgebra.interop.reading import kernel
from kernelalgebra.kernels.constants import approximate
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.tree import Expr, conjuncts, name

if TYPE_CHECKING:
    from kernelalgebra.interop.sklearn_kernel import FormulaKernel

USUAL_BOUNDS = (1e-5, 1e5)
# How far inside a strict inequality a bound lies, relatively.
_MARGIN = 1e-9


def to_sklearn(
    source: object,
    domain: str | None = None,
    assume: str = "",
    *,
    bounds: Mapping[str, Any] | None = None,
    fixed: Collection[str] = (),
) -> FormulaKernel:
    """A scikit-learn Kernel whose hyperparameters are the kernel's positive parameters.

    Each ranges over what the assumptions allow of (1e-5, 1e5), unless `bounds` gives it a pair or `fixed` names it.
    A number without a value starts at 1, or else within its bounds.
    """
    require("sklearn", "sklearn")
    from kernelalgebra.interop.sklearn_kernel import FormulaKernel

    if isinstance(source, FormulaKernel):
        source = source.to_kernel()
    read = kernel(source, domain, assume)
    chosen = {**(bounds or {}), **dict.fromkeys([fixed] if isinstance(fixed, str) else fixed, "fixed")}
    symbols = [symbol for symbol in read.parameters if symbol in read.formula.names or symbol in read.values]
    if read.tunable:
        # An imported kernel keeps its library's order, so that a theta means the same to both.
        symbols = list(dict.fromkeys([*read.values, *symbols]))
    if unknown := sorted(chosen.keys() - set(symbols)):
        raise DataError(f"the kernel has no parameter {unknown[0]}: it has {', '.join(symbols) or 'none'}")
    settings = {}
    for symbol in symbols:
        settings[symbol], settings[f"{symbol}_bounds"] = _start(read, symbol, chosen.get(symbol))
    return FormulaKernel(_without_imported_bounds(read), **settings)


def _start(read: Kernel, symbol: str, chosen: Any) -> tuple[Any, Any]:
    """A parameter's first value, and its bounds."""
    kind, value = read.assumptions.kind(symbol), read.values.get(symbol)
    if kind and value is None:
        raise FormulaError(f"{read.assumptions.declaration(symbol)} needs a value first: use bind({symbol}=...)")
    lows, highs, others = _range(read, symbol)
    low = np.where(lows > 0, lows, np.minimum(USUAL_BOUNDS[0], highs * USUAL_BOUNDS[0]))
    high = np.where(highs < math.inf, highs, np.maximum(USUAL_BOUNDS[1], lows * USUAL_BOUNDS[1]))
    if value is None:
        least, most = np.ravel(chosen) if np.size(chosen) == 2 else (low.item(), high.item())
        if others or most <= 0:
            raise FormulaError(f"{symbol} needs a starting value that meets the assumptions: use bind({symbol}=...)")
        value = 1.0 if least <= 1 <= most else math.sqrt(least * most)
    value = np.array(value, float) if kind else float(value)
    if chosen is not None:
        if np.shape(chosen)[-1:] == (2,):
            least, most = np.asarray(chosen, float).T
            if symbol not in read.tunable and (np.any(least < lows) or np.any(most > highs)):
                raise DataError(f"the bounds {chosen} of {symbol} go outside the assumptions {read.assumptions}")
        return value, chosen
    has_slope = symbol in read.formula.names and np.ndim(value) < 2 and all(c.op != "integer" for c in others)
    if not has_slope or np.any(value <= 0) or np.any(low >= high):
        return value, "fixed"
    if others:
        warnings.warn(f"{symbol} is held fixed, since bounds cannot express {others[0]}; give it bounds", stacklevel=3)
        return value, "fixed"
    pairs = np.column_stack([np.minimum(low, value), np.maximum(high, value)])
    return value, tuple(pairs[0].tolist()) if (pairs == pairs[0]).all() else pairs


def _range(read: Kernel, symbol: str) -> tuple[Any, Any, list[Expr]]:
    """The least and the greatest value of each entry, and the conditions that a range cannot express."""
    count = np.size(read.values.get(symbol, 1))
    lows, highs, others = np.full(count, -math.inf), np.full(count, math.inf), []
    for condition in (part for whole in read.assumptions.conditions for part in conjuncts(whole)):
        if symbol not in condition.names or condition.points:
            continue
        link = _link(condition, symbol)
        if link:
            place, is_low, end = link
            end += (0 if "=" in condition.op else _MARGIN * abs(end)) * (1 if is_low else -1)
            ends, tighter = (lows, np.maximum) if is_low else (highs, np.minimum)
            ends[place] = tighter(ends[place], end)
        elif condition.op != "!=" or {*map(str, condition.args)} != {symbol, "0"}:
            others.append(condition)
    return lows, highs, others


def _link(condition: Expr, symbol: str) -> tuple[Any, bool, float] | None:
    """For a comparison with a constant: the entries that it is about, whether it is a lower bound, and the constant."""
    if condition.op not in ("<", "<=", ">", ">="):
        return None
    smaller, larger = condition.args if "<" in condition.op else condition.args[::-1]
    for part, end in ((larger, smaller), (smaller, larger)):
        subject, place = (part.args[0], part.value) if part.op == "index" else (part, slice(None))
        if subject is name(symbol) and end.names <= {"pi", "e"}:
            return place, part is larger, approximate(end)
    return None


def _without_imported_bounds(read: Kernel) -> Kernel:
    """Another library's bounds limit its optimiser and not the kernel, so set_params may go past them."""
    kept = [c for c in read.assumptions.conditions if c.points or not c.names or not c.names <= read.tunable]
    kept += [
        name(symbol) > 0
        for symbol, value in read.values.items()
        if symbol in read.tunable and np.ndim(value) < 2 and np.all(value > 0)
    ]
    return replace(read, assumptions=Assumptions(tuple(kept), read.assumptions.declarations), tunable=frozenset())
