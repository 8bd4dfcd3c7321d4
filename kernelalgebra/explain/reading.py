"""How the formula, the domain and the parameters were read."""

from __future__ import annotations

from contextlib import suppress

from kernelalgebra.algebra.budget import OutOfTime, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.checker.findings import Findings
from kernelalgebra.explain.document import Equation, Fields, Inline, Text, enumerated
from kernelalgebra.explain.equalities import call, tidied
from kernelalgebra.explain.names import Names
from kernelalgebra.language.assumptions import Declaration
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Block
from kernelalgebra.language.tree import ZERO, X, Y, as_written, contains, name, subterms

_LIMIT_SECONDS = 2
_DECLARED = {
    "kernel": "any valid kernel",
    "function": "any real function",
    "series": "any power series with no negative coefficient",
    "vector": "any real vector",
    "matrix": "any real square matrix",
    "psd": "any positive semidefinite matrix",
}
_NUMBERS = {"R": "real numbers", "Z": "integers", "N+": "whole numbers from 1", "N0": "whole numbers from 0"}
_CURVED = {"sphere": "unit vectors", "ball": "vectors shorter than 1", "simplex": "probability vectors"}


def reading(findings: Findings) -> list[Fields]:
    claim, rows = findings.claim, list[tuple[str, Text]]()
    if claim:
        rows.append(("Kernel", [Equation(call(Names(claim).letter("psd"), X, Y), claim.formula)]))
        rows.append(("Domain", [claim.domain, *_gloss(claim)]))
        rows.append(("Parameters", _parameters(claim)))
        if claim.assumptions.conditions:
            rows.append(("Assuming", enumerated([condition] for condition in claim.assumptions.conditions)))
        rows += [("Limit", limit) for limit in _limits(findings, claim)]
    rows += [("Note", [note]) for note in findings.notes if note.strip()]
    return [Fields(rows)] if rows else []


def _gloss(claim: Claim) -> list[str]:
    counted = ["; coordinates are counted from 0"] if contains(claim.formula, "index", "slice") else []
    return [": ", "; then ".join(map(_block, claim.domain.blocks)), *counted]


def _block(block: Block) -> str:
    length = "in every dimension" if block.size is None else f"with {block.size} coordinates"
    if block.curved:
        return f"{_CURVED[block.kind]} {length}"
    numbers = _NUMBERS.get(block.base, "numbers from this set" if block.members else "numbers in this interval")
    return numbers if block.size == 1 else f"vectors of {numbers}, {length}"


def _parameters(claim: Claim) -> list[Inline]:
    numbers = [[name(symbol)] for symbol in claim.parameters if not claim.assumptions.kind(symbol)]
    parts = [_declared(declaration) for declaration in claim.assumptions.declarations]
    if numbers:
        parts.insert(0, [*enumerated(numbers), " are real numbers" if numbers[1:] else " is a real number"])
    return [word for place, part in enumerate(parts) for word in (["; "] if place else []) + part] or ["none"]


def _declared(declaration: Declaration) -> list[Inline]:
    values = "values" if declaration.kind == "function" else "entries"
    size = "" if declaration.size is None else f" with {declaration.size} {values}"
    return [name(declaration.name), f" is {_DECLARED[declaration.kind]}{size}"]


def _limits(findings: Findings, claim: Claim) -> list[Text]:
    """Each removable singularity of the formula. The checker finds them by the same call."""
    with suppress(Undecided, OutOfTime), time_limit(_LIMIT_SECONDS):
        context = findings.proofs[0].steps[-1].context if findings.proofs else Context.of(claim)
        found = (term.args for term in subterms(with_limits(claim.formula, context)) if term.op == "limit")
        return [
            ["where ", Equation(zero, ZERO), ", ", as_written(part), " takes its limit, ", tidied(value, context)]
            for zero, value, part in found
        ]
    return []
