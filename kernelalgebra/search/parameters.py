"""Which parameter values a claim admits."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.algebra.statements import Junction, Relation, relations
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import Expr, X, differs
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
            if context.holds(differs(divisor, 0)):
                continue
            if context.shapes(divisor):
                added.append(differs(divisor, 0))
            else:
                parts = (value_of(factor) for factor in factored(context.form(divisor))[1])
                added += [written(context, Relation("!=", part)) for part in parts if not context.holds(differs(part.expr, 0))]
    added = list(dict.fromkeys(added))
    return (replace(claim, assumptions=claim.assumptions.adding(added)) if added else claim), added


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


def is_empty(context: Context) -> bool:
    """Whether it is proved that no parameter value, or no point, is admitted."""
    parts = [relation for fact in context.facts for relation in relations(fact)]
    atoms = dict.fromkeys(atom for relation in parts for atom in relation.form.atoms)
    atoms.update(dict.fromkeys(context.form(X, at).atoms[0] for at in context.positions(X) if context.form(X, at).atoms))
    for atom in atoms:
        low, high, low_open, high_open, skips_zero = context.signs.of_atom(atom)
        if low > high or (low == high and (low_open or high_open or (skips_zero and not low))):
            return True
    # Bounds on single names have been settled by their intervals.
    tangled = [
        fact
        for fact in context.facts
        if isinstance(fact, Junction) or fact.op in ("==", "fractional") or not (fact.form - fact.form.terms.get((), 0)).primitive.atom or fact.form.atoms[0].kind != "name"
    ]
    if not context.claim.assumptions.conditions or not tangled:
        return False
    from kernelalgebra.algebra import solver  # slow to import

    with suppress(Undecided):
        return solver.follows(context, Junction("or", ()), context.related_facts(Junction("and", tuple(tangled))))
    return False


def example_of(claim: Claim) -> dict[str, Expr] | None:
    """Admitted values of the number parameters."""
    values = next(iter(Chooser(claim, claim.least_dimension)), None)
    return None if values is None else {symbol: values[symbol] for symbol in number_parameters(claim)}
