"""A certificate as plain data, and its replay.

    {"cases": [{"when": "a > 0", "cuts": [0, 0], "steps": [{"rule": ..., "premises": [0], "arguments": [...]}]}],
     "example": {"a": "1"}}

Each case proves the formula under the claim's assumptions and its `when`; together they cover the condition.
A step may name a `domain`, and otherwise lies on the claim's. Its premises are earlier steps. The example shows that
some admitted value meets the condition.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import kernelalgebra.checker.rules  # noqa: F401  (registers the rules)
from kernelalgebra.algebra.budget import Undecided, checkpoint
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.example import require_example
from kernelalgebra.checker.facts import Fact, admitted, derive, insist
from kernelalgebra.checker.instance import CONSTANTS, read_constant
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import require_condition
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ONE, RESERVED, Expr, any_of, conjuncts

MAX_NODES = 1_000_000


@dataclass(frozen=True)
class Proof:
    """One replayed case. The last step is the claim."""

    when: Expr
    steps: tuple[Fact, ...]


def field(data: object, key: str, kind: type, default: Any = None) -> Any:
    """A member of a JSON object."""
    value = data.get(key, default) if isinstance(data, dict) else None
    if type(value) is not kind:
        raise CertificateError(f"{key!r} must be of type {kind.__name__}")
    return value


def items(data: object, key: str, kind: type, most: int = limits.MAX_ARGUMENTS) -> list[Any]:
    """A list that may be left out."""
    listed = field(data, key, list, [])
    if len(listed) > most:
        raise CertificateError(f"{key!r} may have at most {most:,} items")
    return [field({key: item}, key, kind) for item in listed]


def _number_parameters(claim: Claim) -> set[str]:
    return {symbol for symbol in claim.parameters if not claim.assumptions.kind(symbol)}


def read_condition(claim: Claim, text: str) -> Expr:
    """A condition on the claim's own parameters."""
    condition = require_condition(parse(text))
    if condition.names - CONSTANTS - _number_parameters(claim) or claim.shapes(condition):
        raise FormulaError(f"the condition {condition} must speak of the claim's number parameters alone")
    return condition


def replay(claim: Claim, condition: Expr, certificate: object, judgment: str = "psd") -> list[Proof]:
    """Raise CertificateError unless the certificate proves the claim wherever the condition holds."""
    try:
        cases = field(certificate, "cases", list)
        insist(0 < len(cases) <= limits.MAX_CASES, f"a certificate has from 1 to {limits.MAX_CASES:,} cases")
        steps = sum(len(field(case, "steps", list)) for case in cases)
        insist(steps <= limits.MAX_STEPS, f"a certificate has at most {limits.MAX_STEPS:,} steps")
        proofs = [_replay_case(claim, case, judgment) for case in cases]
        covered = any_of(proof.when for proof in proofs)
        if covered is not ONE:
            context = Context.of(restricted(claim, condition))
            context.require_defined(covered)
            context.require(covered, "the cases must cover the condition")
        if condition is not ONE:
            example = field(certificate, "example", dict)
            insist(set(example) <= _number_parameters(claim), "the example must give values to number parameters alone")
            values = {symbol: read_constant(field(example, symbol, str)) for symbol in example}
            require_example(restricted(claim, condition), values)
        return proofs
    except (Undecided, FormulaError) as error:
        raise CertificateError(str(error)) from error


def restricted(claim: Claim, condition: Expr) -> Claim:
    return replace(claim, assumptions=claim.assumptions.adding(conjuncts(condition))) if condition is not ONE else claim


def _replay_case(claim: Claim, case: object, judgment: str) -> Proof:
    when = read_condition(claim, field(case, "when", str, "1"))
    cuts, steps = items(case, "cuts", int, 2) or [0, 0], field(case, "steps", list)
    insist(len(cuts) == 2 and min(cuts) >= 0, "the cuts must be two numbers, neither negative")
    insist(steps, "a case needs a step")
    context = Context.of(restricted(claim, when), (cuts[0], cuts[1]))
    facts: list[Fact] = []
    for step in steps:
        try:
            facts.append(_replay_step(context, step, facts))
        except (Undecided, FormulaError) as error:
            raise CertificateError(f"step {len(facts) + 1}: {error}") from error
    last = facts[-1]
    insist(last.judgment == judgment and last.context is context, "the last step proves something else")
    insist(context.equal(last.expr, admitted(context, claim.formula)), "the last step proves another formula")
    return Proof(when, tuple(facts))


def _replay_step(context: Context, step: object, earlier: list[Fact]) -> Fact:
    places = items(step, "premises", int, limits.MAX_STEPS)
    texts, domain = items(step, "arguments", str), field(step, "domain", str, "")
    insist(all(0 <= place < len(earlier) for place in places), "a premise must be an earlier step")
    arguments = [_read_argument(context.claim, text) for text in texts]
    space = context.on(parse_domain(domain)) if domain else context
    premises = [earlier[place] for place in places]
    insist(sum(premise.expr.size for premise in premises) <= MAX_NODES, "the premises are too large")
    fact = derive(space, field(step, "rule", str), premises, arguments)
    insist(fact.expr.size <= MAX_NODES, "the expression is too large")
    insist(fact.expr.depth <= 4 * limits.MAX_NESTING, "the expression is nested too deeply")
    return fact


def _read_argument(claim: Claim, text: str) -> Expr:
    checkpoint()
    argument = parse(text, claim.assumptions.callables)
    insist(
        argument.names.issubset([*RESERVED, *claim.sizes, *claim.parameters]),
        "an argument has a name that the claim lacks",
    )
    return argument
