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
from kernelalgebra.algebra.budget import Undecided, written_size
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import Fact, admitted, derive, insist
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import Assumptions, require_condition
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ONE, RESERVED, Expr, add, any_of, conjuncts, name, substitute

MAX_NODES = 1_000_000
_CONSTANTS = {"pi", "e"}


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


def items(data: object, key: str, kind: type, default: Any = None) -> list[Any]:
    return [field({key: item}, key, kind) for item in field(data, key, list, default)]


def _number_parameters(claim: Claim) -> set[str]:
    return {symbol for symbol in claim.parameters if not claim.assumptions.kind(symbol)}


def read_condition(claim: Claim, text: str) -> Expr:
    """A condition on the claim's own parameters."""
    condition = require_condition(parse(text))
    if condition.names - _CONSTANTS - _number_parameters(claim) or claim.shapes(condition):
        raise FormulaError(f"the condition {condition} must speak of the claim's number parameters alone")
    return condition


def replay(claim: Claim, condition: Expr, certificate: object, judgment: str = "psd") -> list[Proof]:
    """Raise CertificateError unless the certificate proves the claim wherever the condition holds."""
    try:
        proofs = [_replay_case(claim, case, judgment) for case in field(certificate, "cases", list)]
        insist(proofs, "a certificate needs a case")
        covered = any_of(proof.when for proof in proofs)
        if covered is not ONE:
            context = Context.of(restricted(claim, condition))
            context.require_defined(covered)
            context.require(covered, "the cases must cover the condition")
        if condition is not ONE:
            _require_example(restricted(claim, condition), field(certificate, "example", dict))
        return proofs
    except (Undecided, FormulaError) as error:
        raise CertificateError(str(error)) from error


def restricted(claim: Claim, condition: Expr) -> Claim:
    return replace(claim, assumptions=claim.assumptions.adding(conjuncts(condition))) if condition is not ONE else claim


def _replay_case(claim: Claim, case: object, judgment: str) -> Proof:
    when = read_condition(claim, field(case, "when", str, "1"))
    cuts, steps = items(case, "cuts", int, [0, 0]), field(case, "steps", list)
    insist(len(cuts) == 2 and min(cuts) >= 0, "the cuts must be two numbers, neither negative")
    insist(0 < len(steps) <= limits.MAX_STEPS, f"a proof has from 1 to {limits.MAX_STEPS:,} steps")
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
    places, domain = items(step, "premises", int, []), field(step, "domain", str, "")
    insist(all(0 <= place < len(earlier) for place in places), "a premise must be an earlier step")
    arguments = [parse(text, context.claim.assumptions.callables) for text in items(step, "arguments", str, [])]
    known = RESERVED | set(context.claim.parameters) | context.sizes
    insist(all(argument.names <= known for argument in arguments), "an argument has a name that the claim lacks")
    space = context.on(parse_domain(domain)) if domain else context
    premises = [earlier[place] for place in places]
    insist(written_size(add(*(premise.expr for premise in premises))) <= MAX_NODES, "the premises are too large")
    fact = derive(space, field(step, "rule", str), premises, arguments)
    insist(written_size(fact.expr) <= MAX_NODES, "the expression is too large")
    insist(fact.expr.depth <= 4 * limits.MAX_NESTING, "the expression is nested too deeply")
    return fact


def _require_example(claim: Claim, example: dict[str, Any]) -> None:
    """The example fixes numbers only. What is assumed of points and declared things must then not be contradictory."""
    values = {name(symbol): parse(field(example, symbol, str)) for symbol in example}
    context = Context.of(Claim(ONE, claim.domain, Assumptions()))
    insist(set(example) <= _number_parameters(claim), "the example must give values to number parameters alone")
    for value in values.values():
        insist(value.names <= _CONSTANTS and not context.shapes(value), "the example must be numbers")
        context.require_defined(value)
    remaining = []
    for condition in (part for whole in claim.assumptions.conditions for part in conjuncts(whole)):
        met = substitute(condition, values)
        if condition.names <= _CONSTANTS | _number_parameters(claim):
            context.require_defined(met)
            context.require(met, "the example must meet the assumptions and the condition")
        else:
            remaining.append(met)
    rest = replace(claim, assumptions=replace(claim.assumptions, conditions=tuple(remaining)))
    insist(not (remaining and Context.of(rest).is_empty()), "at the example, nothing meets the assumptions")
