"""Why no verdict was reached."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from kernelalgebra.algebra.budget import OutOfTime, Unproved
from kernelalgebra.checker.certificate import restricted
from kernelalgebra.checker.findings import Obstacle
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import Expr, X, all_of, as_written, contains, diagonal, subterms
from kernelalgebra.search.parameters import is_empty
from kernelalgebra.search.prover import Prover
from kernelalgebra.search.proving import find_proof


def obstacle_of(claim: Claim, prover: Prover, searched: list[str]) -> Obstacle:
    failures = {as_written(goal): failure for goal, failure in prover.failures.items()}
    part = claim.formula
    # A factor or an argument that fails on sample points is no clue: it may be fine in company.
    while smaller := [arg for arg in part.args if arg in failures and (part.op == "add" or arg not in prover.screened)]:
        part = smaller[0]
    failure = failures.get(part)
    reason = str(failure) if failure else "the search ran out of time"
    assumption = ""
    with suppress(OutOfTime):
        assumption = next((str(extra) for extra in _unblocking(claim, prover) if _unblocks(claim, extra, prover)), "")
    return Obstacle(str(part), reason, assumption, tuple(searched))


def _unblocking(claim: Claim, prover: Prover) -> Iterator[Expr]:
    asked = (failure.condition for failure in prover.failures.values() if isinstance(failure, Unproved))
    yield from dict.fromkeys(diagonal(condition) for condition in asked if not contains(condition, "form", "limit"))
    calls = dict.fromkeys(diagonal(term) for term in subterms(claim.formula) if term.op == "apply")
    positive = [call > 0 for call in calls if not claim.shapes(call)]
    yield from positive
    yield from [all_of(positive)] * (len(positive) > 1)
    yield X > 0


def _unblocks(claim: Claim, extra: Expr, prover: Prover) -> bool:
    with suppress(FormulaError):
        narrowed = restricted(claim, extra)
        return find_proof(narrowed, prover.rules) is not None and not is_empty(narrowed)
    return False
