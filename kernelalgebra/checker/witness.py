"""Counterexamples, and the check that one refutes a claim."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeGuard

from flint import arb, fmpq

from kernelalgebra.algebra.balls import PRECISIONS
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, Real, Scalar, enclose
from kernelalgebra.checker.entries import LENIENT, Entries, constant, limit_along, requirements, unmet, written_value
from kernelalgebra.checker.instance import instantiate, read_constant, require_each_parameter
from kernelalgebra.checker.universal import fails_for_all_parameters
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import INF, Expr, X, subterms

# The Gram matrix of more points than this is not shown.
SHOWN_POINTS = 12
_POINT_COUNTS = {"indefinite": range(1, limits.MAX_POINTS + 1), "asymmetric": range(2, 3), "undefined": range(1, 3)}
_SHOWN_BITS, _SHOWN_DIGITS = 100, 6


@dataclass(frozen=True)
class Counterexample:
    """Every number is exact, as text in the core syntax.

    An undefined one is about k(first point, last point). Each of its `paths` holds a direction for x and one for y:
    along one the kernel grows without bound, or along two it has different limits.
    """

    kind: str
    parameters: dict[str, str]
    points: list[list[str]]
    weights: list[str] | None = None
    paths: list[list[list[str]]] | None = None

    def to_data(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    @classmethod
    def from_data(cls, data: Any) -> Counterexample:
        if not isinstance(data, dict):
            raise CertificateError("a counterexample must be an object with kind, parameters and points")
        parts: list[Any] = [data.get(key) for key in ("points", "weights", "paths")]
        return _well_formed(cls(data.get("kind", ""), data.get("parameters", {}), *parts))


@dataclass(frozen=True)
class Confirmed:
    """What the check found. Numbers are fractions where that is exact and short, and rounded decimals otherwise."""

    claim: Claim
    counterexample: Counterexample
    gram: list[list[str]] = field(default_factory=list)  # indefinite, up to SHOWN_POINTS points
    total: str = ""  # indefinite: the negative sum
    values: tuple[str, ...] = ()  # asymmetric: k(p, q) and k(q, p); undefined: the limits along the two paths
    reason: str = ""  # undefined: completes "there the kernel has ..."

    @cached_property
    def for_all_parameters(self) -> bool:
        """Whether the same points and weights are proved to fail for every admitted parameter value."""
        witness = self.counterexample
        if not self.claim.parameters:
            return True
        if witness.kind == "undefined" or len(witness.points) > SHOWN_POINTS:
            return False
        points = [list(map(read_constant, point)) for point in witness.points]
        return fails_for_all_parameters(self.claim, points, list(map(read_constant, witness.weights or [])))


class _NotShown(Exception):
    """Not proved at this precision."""


def confirm(claim: Claim, counterexample: Counterexample) -> Confirmed:
    """Raises CertificateError unless the counterexample is proved to refute the claim."""
    witness, complaint = _well_formed(counterexample), ""
    try:
        require_each_parameter(claim, witness.parameters)
        values = {symbol: parse(text) for symbol, text in witness.parameters.items()}
        instance = instantiate(claim, values, len(witness.points[0]))
        if len(witness.points) * _values_held(instance) > limits.MAX_VALUES:
            raise CertificateError(f"the points and the formula need more than {limits.MAX_VALUES:,} numbers")
        numbers = [value for symbol, value in values.items() if not claim.assumptions.kind(symbol)]
        # Long weights are there to cancel, which costs about twice their length in bits.
        needed = min(6 * max(map(len, witness.weights or [""])), PRECISIONS[-1])
        for bits in (bits for bits in PRECISIONS if bits >= needed):
            try:
                with precision(bits):
                    points = _admitted(instance, numbers, witness)
                    return Confirmed(claim, witness, **_CHECKS[witness.kind](instance, points, witness))
            except _NotShown as failure:
                complaint = str(failure)
    except (FormulaError, Undecided, RecursionError) as error:
        complaint = f"the counterexample cannot be checked: {error}"
    raise CertificateError(complaint)


def _values_held(instance: Claim) -> int:
    """By the evaluation at one point, which keeps every subterm."""
    terms = {term for whole in (X, instance.formula, *requirements(instance)) for term in subterms(whole)}
    matrices = {term.args[0] for term in terms if term.op in ("matmul", "entry")}
    lengths = (instance.shapes(term) for term in terms if term not in matrices and term is not INF)
    return sum(length.offset if length else 1 for length in lengths)


def _is_list(data: Any, depth: int) -> TypeGuard[list[Any]]:
    """Of strings at that depth, with no level empty."""
    if not isinstance(data, list) or not data:
        return False
    return all(_is_list(item, depth - 1) if depth > 1 else isinstance(item, str) for item in data)


def _well_formed(witness: Counterexample) -> Counterexample:
    kind, parameters, points, weights, paths = vars(witness).values()
    if not isinstance(kind, str) or kind not in _POINT_COUNTS:
        raise CertificateError("the kind of a counterexample is indefinite, asymmetric or undefined")
    if not isinstance(parameters, dict) or not all(isinstance(text, str) for text in parameters.values()):
        raise CertificateError("the parameters of a counterexample must map names to strings")
    if not _is_list(points, 2) or len(set(map(len, points))) > 1:
        raise CertificateError("the points of a counterexample must be lists of strings, all of one length")
    if len(points) not in _POINT_COUNTS[kind] or len(points[0]) > limits.MAX_DIMENSION + 1:
        raise CertificateError(f"an {kind} counterexample cannot have {len(points)} points of length {len(points[0])}")
    if not (_is_list(weights, 1) and len(weights) == len(points)) if kind == "indefinite" else weights:
        raise CertificateError("an indefinite counterexample has one weight for each point, and the others have none")
    if paths is not None and not (
        _is_list(paths, 3) and len(paths) <= 2 and all(list(map(len, path)) == [len(points[0])] * 2 for path in paths)
    ):
        raise CertificateError("there may be two paths, each with a direction for x and one for y")
    return witness


def _real(value: Scalar, subject: str) -> Real:
    if isinstance(value, Gap):
        failure = _NotShown if value is Gap.IMPRECISE else CertificateError
        raise failure(f"{subject} has {value.value}")
    return value


def _numbers(texts: list[str]) -> list[Real]:
    read = {text: _real(constant(read_constant(text)), text[:40]) for text in dict.fromkeys(texts)}
    return [read[text] for text in texts]


def _admitted(instance: Claim, numbers: list[Expr], witness: Counterexample) -> list[list[Real]]:
    for value in numbers:
        _real(constant(value), "a parameter")
    points, conditions = list(map(_numbers, witness.points)), requirements(instance)
    for place, point in enumerate(points):
        if (condition := unmet(conditions, point)) is not None:
            raise _NotShown(f"point {place + 1} and the parameters are not shown to meet {str(condition)[:200]}")
    return points


def _text(value: Real, digits: int = _SHOWN_DIGITS) -> str:
    if isinstance(value, fmpq) and value.height_bits() <= _SHOWN_BITS:
        return str(value)
    ball = enclose(value)
    return "0.0" if ball.contains(0) else str(ball.mid().str(digits, radius=False))


def _digits(size: arb, difference: Real) -> int:
    """Enough of them to see a difference between numbers of that size."""
    gap = abs(enclose(difference).mid())
    return next((digits for digits in range(_SHOWN_DIGITS, 40) if gap * 10 ** (digits - 2) > size.mid()), 40)


def _indefinite(instance: Claim, points: list[list[Real]], witness: Counterexample) -> dict[str, Any]:
    weights, entries, places = _numbers(witness.weights or []), Entries(instance, points), range(len(points))

    def entry(row: int, column: int) -> Real:
        return _real(entries(row, column), "an entry of the Gram matrix")

    if len(points) > SHOWN_POINTS:
        # Half of the matrix is enough: if the other half differs, the kernel is invalid for that reason.
        balls = list(map(enclose, weights))
        above = sum(balls[i] * sum(balls[j] * enclose(entry(i, j)) for j in places[i + 1 :]) for i in places)
        ball: arb = 2 * above + sum(balls[i] * balls[i] * enclose(entry(i, i)) for i in places)
        _require_negative(ball)
        return {"total": ball.mid().str(_SHOWN_DIGITS, radius=False)}
    gram = [[entry(i, j) for j in places] for i in places]
    terms = [LENIENT.calculate("mul", (weights[i], weights[j], gram[i][j])) for i in places for j in places]
    total = _real(LENIENT.calculate("add", terms), "the weighted sum")
    _require_negative(enclose(total))
    digits = _digits(sum(abs(enclose(_real(term, "a term"))) for term in terms), total)
    return {"gram": [[_text(value, digits) for value in row] for row in gram], "total": _text(total)}


def _require_negative(total: arb) -> None:
    if total >= 0:
        raise CertificateError("the weighted sum of the Gram matrix is not negative")
    # The digits that are shown must be right too.
    if not (total < 0 and total.rel_accuracy_bits() > 4 * _SHOWN_DIGITS):
        raise _NotShown("the weighted sum of the Gram matrix is not shown to be negative")


def _unequal(first: Real, second: Real, subject: str) -> tuple[str, ...]:
    difference = _real(LENIENT.calculate("add", (first, LENIENT.calculate("neg", [second]))), subject)
    if LENIENT.truth(difference) is not True:
        raise _NotShown(f"{subject} are not shown to differ")
    digits = _digits(abs(enclose(first)), difference)
    return _text(first, digits), _text(second, digits)


def _asymmetric(instance: Claim, points: list[list[Real]], witness: Counterexample) -> dict[str, Any]:
    entries = Entries(instance, points)
    return {"values": _unequal(_real(entries(0, 1), "k(p, q)"), _real(entries(1, 0), "k(q, p)"), "k(p, q) and k(q, p)")}


def _undefined(instance: Claim, points: list[list[Real]], witness: Counterexample) -> dict[str, Any]:
    value = written_value(instance, points[0], points[-1], len(points) == 1)
    if value is Gap.NOT_REAL or value is Gap.POLE:
        return {"reason": value.value}
    if value is not Gap.UNRESOLVED:
        raise _NotShown("the kernel is not shown to be undefined there")
    ends = (points[0], points[-1])
    found = [limit_along(instance, ends, list(map(_numbers, path)), len(points) == 1) for path in witness.paths or []]
    if Gap.POLE in found:
        return {"reason": Gap.POLE.value}
    finite = [limit for limit in found if not isinstance(limit, Gap)]
    if len(finite) < 2:
        raise _NotShown("the paths do not show that the kernel has no limit there")
    return {"reason": "no limit", "values": _unequal(finite[0], finite[1], "the limits along the paths")}


_CHECKS: dict[str, Callable[[Claim, list[list[Real]], Counterexample], dict[str, Any]]] = {
    "indefinite": _indefinite,
    "asymmetric": _asymmetric,
    "undefined": _undefined,
}
