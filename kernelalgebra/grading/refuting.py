"""A student's points, and weights if there are any, as a counterexample for the checker to confirm."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from kernelalgebra.checker.instance import instantiate
from kernelalgebra.checker.witness import Confirmed, Counterexample, confirm
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.grading.faults import Fault
from kernelalgebra.grading.mistakes import ONE_MATRIX
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import Expr, node
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.evaluator import Evaluator

MAX_POINTS = 200


def refute(claim: Claim, points: Sequence[Expr], weights: Sequence[Expr], values: Mapping[str, Expr]) -> str:
    """Why the claim fails at these points. Raises a Fault if they do not show that it does."""
    if missing := [symbol for symbol in claim.parameters if symbol not in values]:
        raise Fault(
            f"points refute the claim only with a value for each parameter, as in `{missing[0]} = 1`; and as a proof, "
            + ONE_MATRIX
        )
    rows = _rows(claim, points, len(weights))
    if weights and len(weights) != len(rows):
        raise Fault(f"there are {len(rows)} point(s) but {len(weights)} weight(s)")
    texts, parameters = [list(map(str, row)) for row in rows], {key: str(values[key]) for key in claim.parameters}
    try:
        evaluator = Evaluator(instantiate(claim, values, len(rows[0])))
    except (CertificateError, FormulaError) as error:
        raise Fault(str(error)) from None
    with np.errstate(all="ignore"):
        array = np.array([_floats(row) for row in rows])
        if not (inside := evaluator.admits(array)).all():
            where = f"{claim.domain}, with {claim.assumptions}" if claim.assumptions.conditions else claim.domain
            raise Fault(f"point {inside.argmin() + 1}, or a parameter's value, is outside the claim: {where}")
        gram = evaluator.unchecked(array)
        given = [Counterexample("indefinite", parameters, texts, list(map(str, weights)))]
        for candidate in given if weights else _candidates(gram, parameters, texts):
            with suppress(CertificateError):
                return _describe(confirm(claim, candidate))
        raise _shortfall(gram, _floats(weights) if weights else None)


def _floats(constants: Sequence[Expr]) -> Array:
    return Direct({}, 1)(node("list", *constants))


def _rows(claim: Claim, points: Sequence[Expr], weights: int) -> list[tuple[Expr, ...]]:
    rows = [point.args if point.op == "list" else (point,) for point in points]
    if all(len(row) == 1 for row in rows) and (
        claim.least_dimension > 1 or (weights == 1 and not claim.domain.dimension)
    ):
        rows = [tuple(row[0] for row in rows)]
    if len(set(map(len, rows))) > 1 or any(part.op == "list" for row in rows for part in row):
        raise Fault("the points must all have the same number of coordinates", "unreadable")
    if len(rows) > MAX_POINTS:
        raise Fault(f"an answer may have at most {MAX_POINTS} points", "unreadable")
    return rows


def _candidates(gram: Array, parameters: dict[str, str], points: list[list[str]]) -> Iterator[Counterexample]:
    for row, column in np.argwhere(~np.isfinite(gram))[:4]:
        yield Counterexample("undefined", parameters, [points[place] for place in dict.fromkeys((row, column))])
    if np.isfinite(gram).all():
        row, column = np.unravel_index(abs(gram - gram.T).argmax(), gram.shape)
        yield Counterexample("asymmetric", parameters, [points[row], points[column]])
        vector = np.linalg.eigh(gram)[1][:, 0]
        for denominator in (1, 2, 10, 10**3, 10**6, 10**12):
            weights = (Fraction(w).limit_denominator(denominator) for w in vector / vector[abs(vector).argmax()])
            yield Counterexample("indefinite", parameters, points, list(map(str, weights)))


def _describe(confirmed: Confirmed) -> str:
    witness = confirmed.counterexample
    if witness.kind == "indefinite":
        weights = ", ".join(witness.weights or [])
        return f"with weights {weights}, the sum of c_i*c_j*k(x_i, x_j) is {confirmed.total}, which is negative"
    p, q = (
        point[0] if len(point) == 1 else f"({', '.join(point)})" for point in (witness.points[0], witness.points[-1])
    )
    if witness.kind == "asymmetric":
        return f"k({p}, {q}) is {confirmed.values[0]} but k({q}, {p}) is {confirmed.values[1]}"
    return f"at x = {p}, y = {q} the kernel has {confirmed.reason}"


def _shortfall(gram: Array, weights: Array | None) -> Fault:
    if not np.isfinite(gram).all() or (weights is not None and not np.isfinite(weights).all()):
        return Fault("the Gram matrix could not be worked out at these points", "undecided")
    least, rounding = np.linalg.eigvalsh(gram)[0], 1e-12 * abs(gram).max()
    if weights is not None:
        total = weights @ gram @ weights
        found = f"{0 if abs(total) < rounding else total:.4g}"
        advice = "the points would do, with other weights" if least < -rounding else f"and {ONE_MATRIX}"
        return Fault(f"the sum of c_i*c_j*k(x_i, x_j) is {found}, which is not negative; {advice}")
    if least < -rounding:
        return Fault("the Gram matrix seems indefinite, but that was not confirmed: give the weights", "undecided")
    found = f"{least:.4g}" if least > rounding else "0, up to rounding"
    return Fault(f"the least eigenvalue at these points is {found}, so they do not refute the claim; and {ONE_MATRIX}")
