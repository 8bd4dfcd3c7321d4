"""Σ⁻¹ for a psd matrix Σ. The core language has no inverse, but the inverse is a psd matrix too."""

from __future__ import annotations

import re
from dataclasses import replace

from kernelalgebra.interop.notation.conditions import Stated
from kernelalgebra.interop.notation.statements import Statement
from kernelalgebra.language.assumptions import Assumptions, Declaration

_MINUS_ONE = r"`?\s*(?:\^|\*\*)\s*(?:\{\s*-\s*1\s*\}|\(\s*-\s*1\s*\)|-\s*1(?![\d.]))"


def with_inverses_named(statement: Statement, stated: Stated) -> tuple[Statement, Stated]:
    """A matrix that is only ever inverted gives way to a parameter for its inverse."""
    for declared in stated.assumptions.declarations:
        label, others = declared.name, statement.definitions.values()
        if declared.kind != "psd" or any(label in c.names for c in stated.assumptions.conditions):
            continue
        symbol = rf"\\?(?<![A-Za-z]){label}(?![A-Za-z0-9_])"
        inverted = rf"{symbol}{_MINUS_ONE}|\binv\({symbol}`?\)"
        body = statement.body.sub(inverted, f" {label}_inv ")
        if body is statement.body or any(re.search(symbol, source.text) for source in (body, *others)):
            continue
        kept = tuple(other for other in stated.assumptions.declarations if other != declared)
        assumptions = Assumptions(stated.assumptions.conditions, (*kept, Declaration("psd", f"{label}_inv")))
        note = f"the inverse of {label} is read as {label}_inv, a psd matrix of its own"
        statement, stated = replace(statement, body=body), Stated(assumptions, stated.sets, [*stated.notes, note])
    return statement, stated
