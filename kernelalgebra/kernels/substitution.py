"""Putting values, other points and formulas into a formula."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace

from kernelalgebra.errors import DataError, FormulaError
from kernelalgebra.kernels.constants import truth
from kernelalgebra.kernels.values import Value, exactly
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.shapes import Length
from kernelalgebra.language.tree import (
    DIM,
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    add,
    mul,
    name,
    node,
    number,
    rebuild,
    substitute,
    subterms,
    transform,
)


def put_constants(expr: Expr, constants: Mapping[Expr, Expr]) -> Expr:
    """Substitute, leaving out the factors of 1 and terms of 0 that this would write."""
    done = dict(constants)
    symbols = {symbol.value for symbol in constants}

    def visit(term: Expr) -> Expr:
        if term not in done:
            done[term] = term if symbols.isdisjoint(term.names) else _tidied(term, [visit(arg) for arg in term.args])
        return done[term]

    return visit(expr)


def _tidied(term: Expr, args: list[Expr]) -> Expr:
    if term.op == "add":
        return add(*(arg for arg in args if arg is not ZERO))
    if term.op == "mul":
        return mul(*(arg for arg in args if arg is not ONE))
    if term.op in ("div", "pow") and (
        args[1] is ONE or (term.op == "pow" and args[0] is ONE and args[1].op == "number")
    ):
        return args[0]
    return rebuild(term, args)


def with_values(claim: Claim, values: Mapping[str, Value]) -> Claim:
    """The claim at exactly these values. Arrays fix the dimension."""
    constants = {name(symbol): exactly(value) for symbol, value in values.items()}
    conditions = (put_constants(condition, constants) for condition in claim.assumptions.conditions)
    assumptions = Assumptions(
        tuple(dict.fromkeys(condition for condition in conditions if not truth(condition))),
        tuple(declared for declared in claim.assumptions.declarations if declared.name not in values),
    )
    domain = claim.domain
    for symbol, dimension in _dimensions(claim, values).items():
        try:
            domain = domain.with_dimension(dimension)
        except FormulaError:
            raise DataError(
                f"{symbol} suits points with {dimension} coordinate(s), but the domain is {domain}"
            ) from None
    return Claim(put_constants(claim.formula, constants), domain, assumptions)


def _dimensions(claim: Claim, values: Mapping[str, Value]) -> dict[str, int]:
    """The dimension that each bound array implies."""
    found = {
        declared.name: len(values[declared.name])
        for declared in claim.assumptions.declarations
        if declared.kind == "vector" and declared.size in (None, "d", "dim") and declared.name in values
    }
    for term in subterms(claim.formula) if claim.assumptions.declarations else ():
        if term.op == "matmul" and (length := claim.shapes(term.args[1])) and length.symbol == "dim":
            found |= {symbol: len(values[symbol]) - length.offset for symbol in term.args[0].names & values.keys()}
    return found


def at_points(formula: Expr, first: Expr, second: Expr, length: Length | None) -> Expr:
    """The formula at other points. `dim` becomes their length."""
    replacements = {X: first, Y: second}
    if "dim" in formula.names:
        symbol, offset = length or (None, 1)
        if symbol not in (None, "dim"):
            raise FormulaError(f"{formula} uses dim, so it needs points of a known length, not {symbol}")
        replacements[DIM] = number(offset) if symbol is None else DIM + offset if offset else DIM
    return substitute(formula, replacements)


def fresh_names(symbols: Iterable[str], taken: set[str]) -> dict[str, str]:
    """s becomes s_2, or the first of s_3, s_4, … that is not taken. The new names join `taken`."""
    names = {}
    for old in sorted(symbols):
        names[old] = next(new for count in itertools.count(2) if (new := f"{old}_{count}") not in taken)
        taken.add(names[old])
    return names


def renamed(expr: Expr, names: Mapping[str, str]) -> Expr:
    def change(term: Expr) -> Expr:
        named = term.op in ("name", "apply") and term.value in names
        return node(term.op, *term.args, value=names[term.value]) if named else term

    return expr if expr.names.isdisjoint(names) else transform(expr, change)


def renamed_assumptions(assumptions: Assumptions, names: Mapping[str, str]) -> Assumptions:
    return Assumptions() & Assumptions(
        tuple(renamed(condition, names) for condition in assumptions.conditions),
        tuple(replace(declared, name=names.get(declared.name, declared.name)) for declared in assumptions.declarations),
    )
