"""A Python function of two points, or of two matrices, as a Kernel."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from kernelalgebra.algebra.balls import PRECISIONS, Evaluation, vector
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Arithmetic, Gap, rational
from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.blackbox import BlackBox, Layout, probe
from kernelalgebra.interop.confirming import Mismatch, confirm, dimensions_to_try, show_point
from kernelalgebra.interop.samples import sample
from kernelalgebra.interop.tracing.arrays import COORDINATE, ROW, Traced, lift
from kernelalgebra.interop.tracing.paths import Refusal, over_all_paths, refuse
from kernelalgebra.interop.tracing.rebinding import rebound
from kernelalgebra.interop.untraceable import Untraceable
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import DIM, RESERVED, ZERO, Expr, X, Y, name, subterms
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.evaluator import Evaluator

_AXES = {Layout.MATRICES: (ROW, COORDINATE), Layout.LISTS: (ROW,), Layout.NUMBERS: (), Layout.POINTS: (COORDINATE,)}


def import_function(function: Callable[..., Any], given: Domain | None) -> Kernel:
    subject = f"the function {getattr(getattr(function, 'func', function), '__name__', type(function).__name__)}"
    parameters = _free_parameters(function)
    examples = {parameter: 1.5 + place / 4 for place, parameter in enumerate(parameters)}
    box, domain = probe(_with(function, examples), given, subject)
    try:
        formula = _trace(function, parameters, box.layout, domain)
        values = {symbol: examples[parameter] for parameter, symbol in parameters.items() if symbol in formula.names}
        example = Kernel(formula, domain, values=values)
        _require_every_dimension(example, box)
        confirm(example, box, dimensions_to_try(example))
        notes = _remarks_on_gaps(example, box)
    except (Refusal, Mismatch, FormulaError) as error:
        tried = ", ".join(f"{parameter.name} = {value}" for parameter, value in examples.items())
        raise Untraceable(box, domain, subject + (f" (at {tried})" if tried else ""), str(error)) from None
    reading = f"traced from {subject}, of {box.layout.value}, and confirmed against it on sample points"
    if any(term.op == "number" and term.value.denominator > 1000 for term in subterms(formula)):
        reading += "; its constants are taken as rounded"
    return Kernel(formula, domain, notes=(reading, *notes))


def _free_parameters(function: Callable[..., Any]) -> dict[inspect.Parameter, str]:
    """Each argument after the points that has no default, with its name in the formula."""
    try:
        arguments = list(inspect.signature(function).parameters.values())[2:]
    except ValueError:
        return {}
    free = [a for a in arguments if a.default is a.empty and a.kind not in (a.VAR_POSITIONAL, a.VAR_KEYWORD)]
    return {a: a.name if _is_parameter_name(a.name) else f"argument_{place}" for place, a in enumerate(free, 3)}


def _is_parameter_name(text: str) -> bool:
    try:
        return text not in RESERVED and parse(text) is name(text)
    except FormulaError:
        return False


def _with(function: Callable[..., Any], values: Mapping[inspect.Parameter, Any]) -> Callable[[Any, Any], Any]:
    return partial(function, **{argument.name: value for argument, value in values.items()}) if values else function


def _trace(
    function: Callable[..., Any], parameters: dict[inspect.Parameter, str], layout: Layout, domain: Domain
) -> Expr:
    def compute() -> Expr:
        symbols = {argument: Traced(name(symbol)) for argument, symbol in parameters.items()}
        result = lift(_with(rebound(function), symbols)(*(Traced(point, _AXES[layout]) for point in (X, Y))))
        return refuse("its value is a vector") if COORDINATE in result.axes else result.expr

    formula = over_all_paths(compute, Claim(ZERO, domain, Assumptions()))
    if formula.depth > 2 * limits.MAX_NESTING or formula.size > limits.MAX_CHARACTERS // 4:
        raise Refusal("its formula would be too large to write out")
    return formula


def _require_every_dimension(kernel: Kernel, box: BlackBox) -> None:
    """A claim covers the dimensions in which its indices exist, even those in a branch that is not taken."""
    claim = kernel.unbound_claim
    fewest = claim.domain.least_dimension
    if "dim" not in claim.formula.names or claim.least_dimension == fewest:
        return
    if np.isfinite(box.gram(sample(claim.domain, fewest, 2, 1, np.random.default_rng(0)))).any():
        raise Refusal("which coordinates it reads depends on the dimension: give a domain such as R^3")


def _remarks_on_gaps(kernel: Kernel, box: BlackBox) -> list[str]:
    """Floating point and the formula language part ways at a pole and at 0/0."""
    claim = kernel.claim()
    remarks = []
    for dimension in dimensions_to_try(kernel)[:2]:
        points = _telling_points(claim, dimension)
        theirs = box.gram(points)
        for (row, x), (column, y) in itertools.product(enumerate(points), repeat=2):
            gap, place = _gap(claim.formula, x, y), f"x = {show_point(x)}, y = {show_point(y)}"
            if gap and np.isfinite(theirs[row, column]):
                raise Mismatch(f"at {place} it reaches a number only by way of an infinity or a NaN")
            if gap is Gap.UNRESOLVED:
                remarks.append(f"the function has no value at {place}; a limit there, if it has one, takes its place")
    return remarks[:1]


def _telling_points(claim: Claim, dimension: int) -> Array:
    """Small whole numbers, at which quotients tend to vanish, and a few others."""
    whole = np.array([0.0, 1, -1, 2])[:, None] * np.ones(dimension)
    points = np.vstack([whole, sample(claim.domain, dimension, 2, 1, np.random.default_rng(0))])
    return points[Evaluator(claim).admits(points)]


def _gap(formula: Expr, x: Array, y: Array) -> Gap | None:
    known = {point: vector(rational(Fraction(entry)) for entry in row) for point, row in ((X, x), (Y, y))}
    with precision(PRECISIONS[0]):
        value = Evaluation(Arithmetic(), {**known, DIM: rational(len(x))})(formula)
    return value if isinstance(value, Gap) and value is not Gap.IMPRECISE else None
