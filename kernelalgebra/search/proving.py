"""One attempt to prove a claim, and a proof as a certificate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.algebra.space import usual_cuts
from kernelalgebra.checker.facts import Fact
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import ONE, Expr, contains
from kernelalgebra.search.prover import Prover
from kernelalgebra.search.tactics import QUICK, THOROUGH

_UNROLLED = 4


@dataclass(frozen=True)
class Case:
    """A proof of the claim's formula where `when` holds."""

    fact: Fact
    when: Expr = ONE
    wishes: tuple[Expr, ...] = ()


def steps_of(last: Fact) -> list[Fact]:
    """Premises before their conclusions."""
    found: dict[Fact, None] = {}

    def visit(fact: Fact) -> None:
        if fact not in found:
            for premise in fact.premises:
                visit(premise)
            found[fact] = None

    visit(last)
    return list(found)


def _cuts(claim: Claim) -> Iterator[tuple[int, int]]:
    usual, dimension = usual_cuts(claim), claim.domain.dimension
    yield usual
    if dimension and 1 < dimension <= _UNROLLED and usual == (0, 0):
        yield dimension, 0
    elif any(usual) and len(claim.domain.blocks) == 1 and contains(claim.formula, "norm", "dot", "sum", "prod"):
        yield 0, 0


def provers(claim: Claim, rules: frozenset[str], wishing: bool = False) -> Iterator[Prover]:
    return (Prover(claim, QUICK, rules, cuts, wishing) for cuts in _cuts(claim))


def attempt(prover: Prover, judgment: str = "psd", thorough: bool = True) -> Case:
    """Raises Undecided."""
    context = prover.context
    goal = with_limits(context.claim.formula, context)
    try:
        fact = prover.prove(judgment, context, goal)
    except Undecided:
        if not thorough or goal in prover.screened:
            raise
        prover.widen(THOROUGH)
        fact = prover.prove(judgment, context, goal)
    wishes = (wish for step in steps_of(fact) for wish in prover.wished.get(step, ()))
    return Case(fact, wishes=tuple(dict.fromkeys(wishes)))


def find_proof(
    claim: Claim, rules: frozenset[str], judgment: str = "psd", wishing: bool = False, thorough: bool = True
) -> Case | None:
    for prover in provers(claim, rules, wishing):
        with suppress(Undecided):
            return attempt(prover, judgment, thorough)
        if claim.formula in prover.screened:
            break
    return None


def certificate_of(cases: list[Case], example: dict[str, Expr] | None = None) -> dict[str, Any]:
    certificate: dict[str, Any] = {"cases": list(map(_case_data, cases))}
    if example is not None:
        certificate["example"] = {symbol: str(value) for symbol, value in example.items()}
    return certificate


def _case_data(case: Case) -> dict[str, Any]:
    home = case.fact.context
    places: dict[Fact, int] = {}
    steps: dict[tuple[Any, ...], int] = {}
    for fact in steps_of(case.fact):
        domain = "" if fact.context is home else str(fact.context.domain)
        step = (fact.rule, domain, tuple(places[premise] for premise in fact.premises), tuple(map(str, fact.arguments)))
        places[fact] = steps.setdefault(step, len(steps))
    keys = ("rule", "domain", "premises", "arguments")
    data = {
        "when": case.when is not ONE and str(case.when),
        "cuts": any(home.cuts) and list(home.cuts),
        "steps": [
            {k: list(v) if isinstance(v, tuple) else v for k, v in zip(keys, step, strict=True) if v} for step in steps
        ],
    }
    return {key: value for key, value in data.items() if value}
