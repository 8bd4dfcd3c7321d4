"""From a claim to checked findings: which searches run, in what order, and for how long."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from kernelalgebra.algebra.budget import OutOfTime, Undecided, seconds_left, time_limit
from kernelalgebra.checker.certificate import read_condition, restricted
from kernelalgebra.checker.findings import Findings, Obstacle, replayed
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import ONE, Expr
from kernelalgebra.search import conditions
from kernelalgebra.search.hints import find_hints
from kernelalgebra.search.obstacles import obstacle_of
from kernelalgebra.search.parameters import (
    example_of,
    is_empty,
    number_parameters,
    require_sound_domain,
    without_zero_divisors,
)
from kernelalgebra.search.prover import Prover
from kernelalgebra.search.proving import Case, attempt, certificate_of, find_proof, provers
from kernelalgebra.search.refutation import refute, refute_quickly
from kernelalgebra.search.refutation.boundary import nearer
from kernelalgebra.search.rulesets import allowed_rules

_HINT_SECONDS = 0.55
# Seconds for a proof, then for a counterexample. Most of each come early, so neither search waits long for the other.
_ROUNDS = [(0.15, 0.1), (0.7, 0.3)]


@contextmanager
def _share(fraction: float, at_most: float = math.inf) -> Iterator[None]:
    """Spend at most that much of the time left, then go on."""
    with suppress(OutOfTime, RecursionError), time_limit(min(fraction * seconds_left(), at_most)):
        yield


def _checked(found: Findings, is_hint: bool = False) -> Findings | None:
    """Replayed from its text, as `verify` would."""
    with suppress(CertificateError):
        return replayed(found.to_data(), is_hint)
    return None


class _Decision:
    def __init__(self, claim: Claim, rules: frozenset[str]) -> None:
        self.claim, self.rules = claim, rules
        self.searched: list[str] = []
        self.prover: Prover | None = None

    def _note(self, search: str) -> None:
        self.searched += [search] * (search not in self.searched)

    def _proof(self) -> Findings | None:
        self._note("a proof for every admitted value")
        for place, prover in enumerate(provers(self.claim, self.rules)):
            self.prover = self.prover if place else prover
            with suppress(Undecided):
                return Findings("valid", self.claim, certificate=certificate_of([attempt(prover)]))
            if self.claim.formula in prover.screened:
                break
        return None

    def _condition(self) -> Findings | None:
        self._note("a proof under conditions on the parameters")
        cases: list[Case] = []
        with _share(0.75):
            for case in conditions.find_cases(self.claim, self.rules):
                cases.append(case)  # Those found before the deadline are kept.
        if not cases:
            return None
        condition = conditions.simplest(self.claim, cases)
        if condition is ONE:
            return Findings("valid", self.claim, certificate=certificate_of(cases))
        within = restricted(self.claim, condition)
        example = example_of(within) or example_of(restricted(self.claim, cases[0].when))
        if [case.when for case in cases] != [condition]:
            with _share(0.3, 0.4):
                whole = find_proof(within, self.rules, thorough=len(cases) == 1)
                cases = [replace(whole, when=condition)] if whole else cases
        return Findings("conditional", self.claim, str(condition), certificate_of(cases, example))

    def _counterexample(self, claim: Claim) -> Counterexample | None:
        self._note("counterexamples among small sets, clusters, clouds and lattices, in several dimensions")
        return refute(claim)

    def _for_all_values(self) -> tuple[Findings | None, Counterexample | None]:
        """A proof, or the counterexample that ended the search for one."""
        with _share(0.1):
            if witness := refute_quickly(self.claim, share=0.3):
                return None, witness
        for proving, refuting in _ROUNDS:
            with _share(0.6, proving * max(1, self.claim.formula.size / 50)):
                return self._proof(), None
            with _share(0.2, refuting):
                if witness := self._counterexample(self.claim):
                    return None, witness
        with _share(0.25):
            return self._proof(), None
        return None, None

    def decide(self) -> Findings | None:
        found, witness = self._for_all_values()
        if found is None and number_parameters(self.claim):
            with _share(0.6):
                found = self._condition()
        checked = found and _checked(found)
        if checked and checked.verdict == "valid":
            return checked
        if checked and checked.condition:
            condition = read_condition(self.claim, checked.condition)
            outside = restricted(self.claim, conditions.negation(condition))
            with _share(0.7, 2):
                witness = witness or self._counterexample(outside)
                witness = witness and nearer(outside, condition, witness)
        else:
            with _share(0.88):
                witness = witness or self._counterexample(self.claim)
        with _share(1):
            confirmed = witness and _checked(Findings("invalid", self.claim, counterexample=witness))
            if confirmed and checked:
                return replace(checked, counterexample=confirmed.counterexample, confirmed=confirmed.confirmed)
            return confirmed or checked
        return checked


def decide(claim: Claim, rules: frozenset[str]) -> Findings:
    """Under the caller's time limit. Whatever is returned has passed the checker."""
    added: list[Expr] = []
    found = None
    with _share(0.5):
        require_sound_domain(claim)
        claim, added = without_zero_divisors(claim)
        if is_empty(claim):
            raise FormulaError(f"nothing satisfies the assumptions {claim.assumptions} on {claim.domain}")
    decision = _Decision(claim, rules)
    with _share(1):
        found = decision.decide()
    found = found or Findings(
        "unknown",
        claim,
        obstacle=Obstacle(str(claim.formula), "the search ran out of time", searched=tuple(decision.searched)),
    )
    hints = []
    if found.verdict == "unknown" and decision.prover:
        with _share(0.5):
            found = replace(found, obstacle=obstacle_of(claim, decision.prover, decision.searched))
    if found.verdict in ("invalid", "unknown"):
        with _share(0.9, _HINT_SECONDS):
            for advice, hint in find_hints(claim, found.counterexample, rules):
                hints += [(advice, checked)] if (checked := _checked(hint, is_hint=True)) else []
    notes = tuple(f"{condition} is assumed, since the formula divides by zero otherwise." for condition in added)
    if found.verdict in ("unknown", "conditional") and rules != allowed_rules(None):
        notes += ("The proof was confined to the rules that were asked for.",)
    return replace(found, hints=tuple(hints), notes=notes)
