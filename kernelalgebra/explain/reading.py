"""How the formula, the domain and the parameters were read."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from kernelalgebra.algebra.budget import OutOfTime, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.checker.findings import Findings
from kernelalgebra.explain.conditions import clauses, in_words
from kernelalgebra.explain.document import Equation, Fields, Inline, Text, enumerated
from kernelalgebra.explain.equalities import call, tidied
from kernelalgebra.explain.names import Names
from kernelalgebra.language.assumptions import Declaration
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Block
from kernelalgebra.language.functions import integer
from kernelalgebra.language.tree import ZERO, Expr, X, Y, as_written, contains, name, number, subterms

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


def reading(findings: Findings, seconds: float) -> list[Fields]:
    claim, rows = findings.claim, list[tuple[str, Text]]()
    if claim:
        rows.append(("Kernel", [Equation(call(Names(claim).letter("psd"), X, Y), claim.formula)]))
        rows.append(("Domain", [claim.domain, *_gloss(claim)]))
        assumed = [part for condition in claim.assumptions.conditions for part in clauses(condition)]
        whole = {symbol: test for symbol in claim.parameters if (test := integer(name(symbol))) in assumed}
        rows.append(("Parameters", _parameters(claim, whole)))
        if others := [part for part in assumed if not (part.points or part in whole.values())]:
            rows.append(("Assuming", in_words(others)))
        if confining := [part for part in assumed if part.points]:
            rows.append(("Points", ["only those where ", *in_words(confining)]))
        rows += [("Limit", limit) for limit in _limits(findings, claim, seconds)]
    rows += [("Note", [note]) for note in findings.notes if note.strip()]
    return [Fields(rows)] if rows else []


def _gloss(claim: Claim) -> list[str]:
    counted = ["; coordinates are counted from 0"] if contains(claim.formula, "index", "slice") else []
    return [": ", "; then ".join(map(_block, claim.domain.blocks)), *counted]


def _block(block: Block) -> str:
    length = "in every dimension" if block.size is None else f"with {block.size} coordinates"
    if block.curved:
        return f"{_CURVED[block.kind]}, {length}"
    numbers = _NUMBERS.get(block.base, "numbers from this set" if block.members else "numbers in this interval")
    return numbers if block.size == 1 else f"vectors of {numbers}, {length}"


def _parameters(claim: Claim, whole: Collection[str]) -> list[Inline]:
    real = [symbol for symbol in claim.parameters if not (claim.assumptions.kind(symbol) or symbol in whole)]
    kinds = ((real, " is a real number", " are real numbers"), (whole, " is an integer", " are integers"))
    parts = [
        [*enumerated([name(symbol)] for symbol in symbols), many if len(symbols) > 1 else one]
        for symbols, one, many in kinds
        if symbols
    ]
    parts += map(_declared, claim.assumptions.declarations)
    return [word for place, part in enumerate(parts) for word in (["; "] if place else []) + part] or ["none"]


def assuming(claim: Claim) -> list[Inline]:
    """The declarations and assumptions, as the end of a sentence."""
    declarations, conditions = claim.assumptions.declarations, claim.assumptions.conditions
    parts = [*map(_declared, declarations), *([in_words(conditions)] if conditions else [])]
    return [", where ", *enumerated(parts)] if parts else []


def _declared(declaration: Declaration) -> list[Inline]:
    values = "values" if declaration.kind == "function" else "entries"
    size = "" if declaration.size is None else f" with {declaration.size} {values}"
    return [name(declaration.name), f" is {_DECLARED[declaration.kind]}{size}"]


def _limits(findings: Findings, claim: Claim, seconds: float) -> list[Text]:
    """Each removable singularity of the formula. The checker finds them by the same call."""
    with suppress(Undecided, OutOfTime), time_limit(seconds):
        context = findings.proofs[0].steps[-1].context if findings.proofs else Context.of(claim)
        found = (term.args for term in subterms(with_limits(claim.formula, context)) if term.op == "limit")
        return [_limit(claim, context, *parts) for parts in found]
    return []


def _limit(claim: Claim, context: Context, zero: Expr, value: Expr, part: Expr) -> Text:
    subject = "the formula" if as_written(part) is claim.formula else as_written(part)
    with suppress(Undecided):
        if (exact := context.form(value).rational) is not None:
            value = number(exact)
    return ["where ", Equation(zero, ZERO), ", ", subject, " takes its limit, ", tidied(value, context)]
