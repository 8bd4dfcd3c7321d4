"""`diagnose`: why a Cholesky factorization of a Gram matrix fails."""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from kernelalgebra.algebra.budget import OutOfTime, time_limit
from kernelalgebra.checker.witness import Confirmed
from kernelalgebra.checking import check
from kernelalgebra.diagnosis import matrices
from kernelalgebra.diagnosis.report import Diagnosis
from kernelalgebra.diagnosis.rows import is_singular, refuted_on_rows
from kernelalgebra.errors import DataError, FormulaError
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.interop.foreign import Untraceable, own_gram
from kernelalgebra.interop.reading import kernel
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.domains import EVERY_DIMENSION, Domain
from kernelalgebra.mapping import feature_map
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.careful import UndefinedEntry
from kernelalgebra.numeric.inputs import as_points, require_dimension
from kernelalgebra.result import Result

_SECONDS_FOR_HINTS = 1
_SHOWN_ROWS = 10
# Exact singularity is tested on the independent rows and a few more, while that stays cheap.
_SPARE_ROWS, _MAX_EXACT_ROWS = 12, 64


def diagnose(source: object, X: Any, domain: str | None = None, assume: str = "", timeout: float = 10) -> Diagnosis:
    """Whether the kernel or the arithmetic is at fault on the rows of X, at the kernel's present values."""
    points = as_points(X)
    if not len(points):
        raise DataError("X has no rows")
    points = points if points.dtype == np.float32 else points.astype(float)
    try:
        read = in_dimension(source, domain, assume, points.shape[1])
    except Untraceable as error:
        result = check(source, error.domain.with_dimension(points.shape[1]), assume, timeout)
        return _not_valid(result, points, error.box.gram(points).astype(points.dtype))
    if getattr(source, "gamma", None) == "scale" and "gamma" in read.values and not hasattr(source, "_gamma"):
        read = read.bind(gamma=1 / (points.shape[1] * float(points.var()) or 1))
    try:
        # An overflow is one of the findings.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            matrix = read.gram(points.astype(float))
    except UndefinedEntry:
        matrix = None
    refuted = None
    with suppress(OutOfTime), time_limit(timeout):
        refuted = refuted_on_rows(read.claim(), points, matrix)
    if refuted:
        return _refuted(read, *refuted, timeout)
    result = check(read, timeout=timeout)
    computed = own_gram(source, points, read.claim().domain)
    if computed is None:
        computed = np.full((len(points),) * 2, np.nan) if matrix is None else matrix
    with np.errstate(over="ignore"):
        computed = computed.astype(points.dtype, copy=False)
    if result.verdict != "valid":
        return _not_valid(result, points, computed)
    return _valid(read, result, points, computed, timeout)


def in_dimension(source: object, domain: str | None, assume: str, dimension: int) -> Kernel:
    """Read a second time, since the formula of code, or of |x - y|, may depend on the dimension."""
    is_code = callable(source) and not isinstance(source, Kernel)
    try:
        first = kernel(source, domain, assume)
        family: Domain = first.unbound_claim.domain
        if domain or not (is_code or (isinstance(source, str) and first.domain is None)):
            require_dimension(first.unbound_claim, dimension)
    except Untraceable as error:
        family = error.domain
    fits = domain or family.dimension in (None, dimension)
    try:
        read = kernel(source, (family if fits else EVERY_DIMENSION).with_dimension(dimension), assume)
    except Untraceable:
        raise
    except FormulaError as error:
        raise DataError(f"X has {dimension} column(s): {error}") from None
    return replace(read, tunable=frozenset())


def _listed(rows: list[int]) -> str:
    shown = ", ".join(map(str, rows[:_SHOWN_ROWS]))
    return shown + (f" and {len(rows) - _SHOWN_ROWS:,} more" if len(rows) > _SHOWN_ROWS else "")


def _refuted(read: Kernel, rows: list[int], confirmed: Confirmed, timeout: float) -> Diagnosis:
    # The usual search adds advice, such as the dimensions in which the kernel is valid.
    general = check(read, timeout=min(timeout, _SECONDS_FOR_HINTS))
    result = Result(
        "invalid",
        confirmed.claim,
        counterexample=confirmed.counterexample,
        confirmed=confirmed,
        hints=general.hints if general.verdict == "invalid" else (),
        notes=read.notes,
    )
    finding = f"The kernel is not valid, and row(s) {_listed(rows)} of X show it, counting from 0. Jitter is no cure."
    return Diagnosis("kernel", rows, None, result, (finding,))


def _jitter(matrix: Array) -> tuple[float | None, str]:
    """The jitter that a finite matrix needs, and a sentence about it."""
    if matrices.is_definite(matrix):
        return 0.0, f"Its Gram matrix factors in {matrix.dtype} with no jitter."
    jitter = matrices.least_jitter(matrix)
    if jitter is None:
        return None, f"Its Gram matrix is too large for any jitter in {matrix.dtype}: scale the kernel down."
    return jitter, (
        f"The least jitter that lets Cholesky succeed in {matrix.dtype} is {jitter:g}, "
        f"beside a largest diagonal entry of {np.diagonal(matrix).max():.3g}."
    )


def _not_finite(matrix: Array) -> list[int]:
    return sorted(set(np.argwhere(~np.isfinite(matrix))[:1].ravel().tolist()))


def _repeats(groups: list[list[int]]) -> str:
    more = f", and so are {len(groups) - 1:,} more group(s)" if len(groups) > 1 else ""
    return f"Rows {_listed(groups[0])} are the same point{more}, counting from 0, which makes the matrix singular."


def _not_valid(result: Result, points: Array, matrix: Array) -> Diagnosis:
    """The kernel is invalid or undecided, and these rows prove nothing against it."""
    cause = "kernel" if result.verdict == "invalid" else "unknown"
    opening = "The kernel is not valid" if cause == "kernel" else "The kernel was proved neither valid nor invalid"
    if _not_finite(matrix):
        return Diagnosis(cause, [], None, result, (f"{opening}. Its Gram matrix has entries that are not finite.",))
    if not matrices.is_semidefinite(matrix):
        finding = (
            f"{opening}. In {matrix.dtype}, its Gram matrix is asymmetric or indefinite beyond rounding: "
            f"the least eigenvalue of its symmetric part is {matrices.least_eigenvalue(matrix):.3g}."
        )
        return Diagnosis(cause, [], None, result, (finding,))
    jitter, remedy = _jitter(matrix)
    findings = [f"{opening}, but it happens to be semidefinite on these rows, up to rounding; others may break it."]
    if cause == "kernel":
        findings.append("If your points always lie in a smaller set, give that as the domain.")
    if groups := matrices.repeated_rows(points, matrix):
        findings.append(_repeats(groups))
    return Diagnosis(cause, [], jitter, result, (*findings, remedy))


def _valid(read: Kernel, result: Result, points: Array, matrix: Array, timeout: float) -> Diagnosis:
    if rows := _not_finite(matrix):
        finding = (
            f"The kernel is valid, but in {matrix.dtype} its computed value at row(s) {_listed(rows)} is not finite. "
            "That is an overflow, a 0/0 or the root of a rounding error, which jitter does not cure."
        )
        return Diagnosis("rounding", rows, None, result, (finding,))
    jitter, remedy = _jitter(matrix)
    if jitter == 0:
        return Diagnosis("none", [], jitter, result, ("The kernel is valid.", remedy))
    groups = matrices.repeated_rows(points, matrix)
    distinct = np.setdiff1d(np.arange(len(points)), [row for group in groups for row in group[1:]])
    reduced = matrix[np.ix_(distinct, distinct)] if groups else matrix
    rows, findings = [row for group in groups for row in group], ["The kernel is valid."]
    cause = "duplicates" if groups else "rounding"
    if groups:
        findings.append(_repeats(groups))
    if groups and matrices.is_definite(reduced):
        findings.append("With one row of each group, it factors with no jitter.")
    elif shortfall := _rank_shortfall(read, points[distinct], reduced, timeout):
        cause = "rank"
        findings.append(shortfall)
    else:
        findings.append(
            f"{'Even without the repeats, the' if groups else 'The'} rows are so alike under this kernel that rounding "
            f"in {matrix.dtype} hides the smallest eigenvalues."
        )
        if not matrices.is_semidefinite(matrix):
            findings.append(
                f"The code that computes it loses more digits than it has to: the least eigenvalue is "
                f"{matrices.least_eigenvalue(matrix):.3g}. Centre X, or use kernel(...).gram(X)."
            )
    return Diagnosis(cause, rows, jitter, result, (*findings, remedy))


def _rank_shortfall(read: Kernel, points: Array, matrix: Array, timeout: float) -> str | None:
    """Why the matrix of distinct rows would be singular in exact arithmetic too, if it would."""
    with suppress(FeatureError):
        if (features := feature_map(read, timeout=timeout).dimension) < len(points):
            return f"It has {features:,} feature(s), so its rank is below the number of distinct rows, {len(points):,}."
    rank, order = matrices.independent_rows(matrix)
    chosen = order[: rank + _SPARE_ROWS]
    with suppress(OutOfTime), time_limit(timeout):
        if len(chosen) <= _MAX_EXACT_ROWS and is_singular(read.claim(), points[chosen]):
            return f"On these rows it is singular with 600 digits too: its rank is about {rank:,} of {len(points):,}."
    return None
