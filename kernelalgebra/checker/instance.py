"""A claim with one value for each parameter and one dimension: the thing that a counterexample refutes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from kernelalgebra.algebra.budget import Undecided, checkpoint
from kernelalgebra.algebra.scalars import MAX_BITS, rational
from kernelalgebra.errors import CertificateError
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import Assumptions, Declaration
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.functions import norm, sqrt
from kernelalgebra.language.parser import parse
from kernelalgebra.language.shapes import Length, Shapes, fixed
from kernelalgebra.language.tree import (
    ARRAY_OPERATIONS,
    COMPARISONS,
    DIM,
    ZERO,
    Expr,
    X,
    Y,
    all_of,
    contains,
    node,
    number,
    substitute,
    subterms,
    swap,
    transform,
)

CONSTANTS = frozenset({"pi", "e"})
# Real and finite at all real arguments.
_TOTAL = {*COMPARISONS, "number", "name", "add", "mul", "neg", "list", "index", "slice", "sum", "prod", "dot"}
_TOTAL |= {"exp", "abs", "sin", "cos", "tanh", "min", "max", "where"}
_MAX_PUT_IN = 30_000  # nodes, over all calls of declared functions
_GAUSSIAN = node("exp", -(norm(X - Y) ** 2))


def instantiate(claim: Claim, values: Mapping[str, Expr], dimension: int) -> Claim:
    """The conditions of the result still have to be checked. Raises FormulaError where shapes do not fit."""
    require_each_parameter(claim, values)
    if dimension < claim.least_dimension:
        raise CertificateError(f"the claim is about points with at least {claim.least_dimension} coordinate(s)")
    domain = claim.domain.with_dimension(dimension)
    shapes = Shapes(fixed(dimension), fixed(dimension), Assumptions())
    declared = {symbol: found for symbol in values if (found := claim.assumptions.declaration(symbol))}
    for symbol, value in values.items():
        _require_kind(symbol, declared[symbol].kind if symbol in declared else "number", value)
    sizes: dict[int | str | None, Length | None] = {"d": fixed(dimension), "dim": fixed(dimension)}
    sizes |= {size: fixed(_count(size, values[size])) for size in claim.sizes & values.keys()}
    calls = Counter(
        term.value for term in subterms(all_of([claim.formula, *claim.assumptions.conditions])) if term.op == "apply"
    )
    if sum(count * values[symbol].size for symbol, count in calls.items()) > _MAX_PUT_IN:
        raise CertificateError("the formulas of the declared functions are too long")

    def sized(declaration: Declaration, value: Expr) -> Expr:
        size = "dim" if declaration.kind == "vector" and declaration.size is None else declaration.size
        length = shapes(value)
        # A size that is a name takes the length that it first meets.
        if length != sizes.setdefault(size, length if isinstance(size, str) else fixed(size or 1)):
            raise CertificateError(f"{value} does not have the length that {declaration} asks for")
        return value

    def fill(term: Expr) -> Expr:
        if term is DIM:
            return number(dimension)
        if term.op == "sqrtm":
            return _diagonal_root(term.args[0])
        if term.op == "name" and term.value in values:
            value = values[term.value]
            return sized(declared[term.value], value) if claim.assumptions.kind(term.value) == "vector" else value
        if term.op == "apply":
            term = sized(declared[term.value], substitute(values[term.value], {X: term.args[0], Y: term.args[-1]}))
        if term.depth > 3 * limits.MAX_NESTING:
            raise CertificateError("the formula is nested too deeply once the values are put in")
        return term

    conditions = tuple(transform(condition, fill) for condition in claim.assumptions.conditions)
    formula = transform(claim.formula, fill)
    # Nested functions can double the text at each level.
    if all_of([formula, *conditions]).size > 5 * limits.MAX_CHARACTERS:
        raise CertificateError("the claim is too long once the values are put in")
    return Claim(formula, domain, Assumptions(conditions))


def require_each_parameter(claim: Claim, symbols: Iterable[str]) -> None:
    if set(symbols) != set(claim.parameters):
        raise CertificateError(f"a counterexample gives a value to exactly these: {', '.join(claim.parameters)}")


def _count(symbol: str, value: Expr) -> int:
    if value.op != "number" or value.value.denominator != 1 or value.value < 1:
        raise CertificateError(f"{symbol} is a length, so it must be a positive whole number")
    return int(value.value)


def read_constant(text: str) -> Expr:
    checkpoint()
    value = parse(text)
    _require_kind(text[:40], "number", value)
    return value


def _require_kind(symbol: str, kind: str, value: Expr) -> None:
    suits, wanted = {
        "number": (_is_constant, "a number"),
        "vector": (_is_vector, "a list of rational numbers"),
        "matrix": (_is_square, "a square list of lists of rational numbers"),
        "psd": (_is_semidefinite, "a symmetric positive semidefinite list of lists of rational numbers"),
        "function": (_is_total, "a formula in x that is plainly defined everywhere"),
        "kernel": (_is_kernel, "a formula in x and y that is plainly a valid kernel"),
        "series": (_is_series, "a formula in x whose power series plainly has no negative coefficient"),
    }[kind]
    if not suits(value):
        raise CertificateError(f"{symbol} must be {wanted}")


def _is_constant(value: Expr) -> bool:
    """That it is real and finite is checked where it is evaluated."""
    return value.names <= CONSTANTS and not contains(value, *ARRAY_OPERATIONS)


def _is_vector(value: Expr) -> bool:
    return value.op == "list" and all(part.op == "number" for part in value.args)


def _is_square(value: Expr) -> bool:
    return value.op == "list" and all(_is_vector(row) and len(row.args) == len(value.args) for row in value.args)


def _is_semidefinite(value: Expr) -> bool:
    if not _is_square(value):
        return False
    rows = [[rational(entry.value) for entry in row.args] for row in value.args]
    if rows != [list(column) for column in zip(*rows, strict=True)]:
        return False
    # By elimination, which unlike a library's characteristic polynomial can be stopped before it fills the memory.
    while rows:
        pivot, *rest = rows.pop(0)
        if pivot < 0 or (pivot == 0 and any(rest)):
            return False
        if max(entry.height_bits() for entry in (pivot, *rest)) > MAX_BITS:
            raise Undecided("the numbers in a matrix are too long")
        for place, lead in enumerate(rest):
            checkpoint()
            row = rows[place][1:]
            rows[place] = (
                [entry - lead / pivot * above for entry, above in zip(row, rest, strict=True)] if lead else row
            )
    return True


def _is_whole_power(term: Expr) -> bool:
    exponent = term.args[1] if term.op == "pow" else None
    return exponent is not None and exponent.op == "number" and exponent.value >= 0 and exponent.value.denominator == 1


def _is_total(value: Expr) -> bool:
    plain = (term.op in _TOTAL or _is_whole_power(term) for term in subterms(value))
    return value.names <= CONSTANTS | {"x"} and all(plain)


def _builders(value: Expr) -> list[Expr]:
    """What is left under the operations that keep both valid kernels and nonnegative series."""
    if value.op == "number" and value.value >= 0:
        return []
    if value.op in ("add", "mul", "exp") and value is not _GAUSSIAN:
        return [part for arg in value.args for part in _builders(arg)]
    return _builders(value.args[0]) if _is_whole_power(value) else [value]


def _is_series(value: Expr) -> bool:
    return all(part is X for part in _builders(value))


def _is_kernel(value: Expr) -> bool:
    return all(
        part is _GAUSSIAN
        or (part.op in ("dot", "delta") and _is_total(part.args[0]) and part.args[1] is swap(part.args[0]))
        for part in _builders(value)
    )


def _diagonal_root(matrix: Expr) -> Expr:
    rows = [row.args for row in matrix.args]
    if any(entry is not ZERO for i, row in enumerate(rows) for j, entry in enumerate(row) if i != j):
        raise CertificateError("a counterexample must give a diagonal matrix to sqrtm")
    return node("list", *(node("list", *map(sqrt, row)) for row in rows))
