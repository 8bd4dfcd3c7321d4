"""Which parameter values a claim admits."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.algebra.statements import Relation
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import Expr, differs
from kernelalgebra.search.refutation.values import Chooser
from kernelalgebra.search.wishes import written


def number_parameters(claim: Claim) -> list[str]:
    return [symbol for symbol in claim.parameters if not claim.assumptions.kind(symbol)]


def without_zero_divisors(claim: Claim) -> tuple[Claim, list[Expr]]:
    """The claim without the parameter values that merely divide by zero, and the assumptions that this adds."""
    moving = set(claim.parameters)
    products = (term for term in _unconditional(claim.formula) if term.op in ("div", "pow") and term.names & moving)
    below = (base for term in products for base, exponent in factors_of(term) if exponent.value < 0)
    divisors = [base for base in dict.fromkeys(below) if base.names & moving and not base.points]
    if not divisors:
        return claim, []
    context, added = Context.of(claim), []
    for divisor in divisors:
        with suppress(Undecided):
            while divisor.op in ("sqrt", "abs") or (divisor.op == "pow" and divisor.args[1].op == "number"):
                divisor = divisor.args[0]
            context.require_defined(divisor)
            if _is_nonzero(context, divisor):
                continue
            if context.shapes(divisor):
                added.append(differs(divisor, 0))
            else:
                parts = (value_of(factor) for factor in factored(context.form(divisor))[1])
                added += [written(Relation("!=", part)) for part in parts if not _is_nonzero(context, part.expr)]
    added = list(dict.fromkeys(added))
    return (replace(claim, assumptions=claim.assumptions.adding(added)) if added else claim), added


def _is_nonzero(context: Context, value: Expr) -> bool:
    """The solver is slow to load, and of no use for a product of parameters of which nothing is assumed."""
    if not context.shapes(value) and not context.facts and len(context.form(value).terms) == 1:
        return context.evidently(differs(value, 0))
    return context.holds(differs(value, 0))


def _unconditional(expr: Expr) -> list[Expr]:
    """The subterms outside the branches of every `where`."""
    seen: dict[Expr, None] = {}

    def visit(term: Expr) -> None:
        if term not in seen:
            seen[term] = None
            for arg in term.args[:1] if term.op == "where" else term.args:
                visit(arg)

    visit(expr)
    return list(seen)


def is_empty(claim: Claim) -> bool:
    """Whether it is proved that no parameter value, or no point, meets the assumptions."""
    conditions = claim.assumptions.conditions
    plain = all(condition.names <= {"pi", "e", *number_parameters(claim)} for condition in conditions)
    if not conditions or (plain and example_of(claim) is not None):
        return False
    return Context.of(claim).is_empty()


def require_sound_domain(claim: Claim) -> None:
    try:
        context = Context.of(replace(claim, assumptions=Assumptions((), claim.assumptions.declarations)))
    except Undecided as error:
        raise FormulaError(f"cannot use the domain {claim.domain}: {error}") from error
    for block in claim.domain.blocks:
        if block.low is not None and block.high is not None:
            backwards = block.low > block.high if all(block.closed) else block.low >= block.high
            if context.evidently(backwards):
                raise FormulaError(f"the interval {block.base} is empty")


def example_of(claim: Claim) -> dict[str, Expr] | None:
    """Admitted values of the number parameters."""
    values = next(iter(Chooser(claim, claim.least_dimension)), None)
    return None if values is None else {symbol: values[symbol] for symbol in number_parameters(claim)}
