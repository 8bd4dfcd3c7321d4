"""What evaluation asks of `algebra`. Where it has no answer in time, the plain way is taken, which is only slower
or refuses a 0/0."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from kernelalgebra.algebra.budget import OutOfTime, Undecided, checkpoint, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import Expr, contains, diagonal, number, substitute, subterms, swap
from kernelalgebra.numeric.guards import is_root
from kernelalgebra.numeric.products import is_pair

_SECONDS_FOR_LIMITS, _SECONDS_FOR_SPEED = 20, 1


@contextmanager
def _trying(seconds: float) -> Iterator[None]:
    with suppress(Undecided, OutOfTime), time_limit(seconds):
        yield
    # A caller's own deadline still stops the work, and no unfinished answer is kept.
    checkpoint()


@lru_cache(maxsize=256)
def completed(claim: Claim) -> Expr:
    """The formula with its values at removable singularities."""
    with _trying(_SECONDS_FOR_LIMITS):
        return with_limits(claim.formula, Context.of(claim))
    return claim.formula


@lru_cache(maxsize=256)
def is_symmetric(claim: Claim, for_all_values: bool) -> bool:
    """A derivative is symmetric only if the formula is so for the values nearby, whatever is assumed of them."""
    if for_all_values:
        claim = Claim(claim.formula, claim.domain, Assumptions((), claim.assumptions.declarations))
    with _trying(_SECONDS_FOR_SPEED):
        return Context.of(claim).equal(claim.formula, swap(claim.formula))
    return False


@lru_cache(maxsize=256)
def at_equal_points(claim: Claim) -> Expr:
    """The formula where x = y, with exact arguments under its roots, such as the 1 under an arc cosine."""
    formula = completed(claim)
    roots = (term for term in subterms(formula) if term.op in ("sqrt", "asin", "acos") or is_root(term))
    arguments = [root.args[0] for root in roots if is_pair(root.args[0]) and not contains(root.args[0], "noise")]
    exact = {}
    for argument in arguments:
        with _trying(_SECONDS_FOR_SPEED):
            if (value := Context.of(claim).form(diagonal(argument)).rational) is not None:
                exact[argument] = number(value)
    return substitute(formula, exact)
