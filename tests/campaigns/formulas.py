"""Ask `check` a question, then try to show that its answer is wrong."""

import random
from dataclasses import replace
from functools import partial

import kernelalgebra as ka
from kernelalgebra.language.assumptions import parse_assumptions
from kernelalgebra.language.claim import read_claim
from tests.campaigns import questions
from tests.campaigns.clock import cpu_deadlines
from tests.campaigns.hunting import hunt
from tests.campaigns.judging import refutes
from tests.reference import Unreliable

TIMEOUT = 0.15


class Wrong(AssertionError):
    """An answer that the independent evaluator contradicts."""


def answered(question, timeout=TIMEOUT):
    with cpu_deadlines():
        return ka.check(*question, timeout=timeout)


def judged(answer, seed=0):
    """How a result's JSON stood up, hints included. Raises Wrong."""
    claim = read_claim(answer["formula"], answer["domain"], answer.get("assume", ""))
    outcome = answer["verdict"]
    if answer.get("certificate") and answer.get("judgment", "psd") == "psd":
        proved = replace(claim, assumptions=claim.assumptions & parse_assumptions(answer.get("condition") or ""))
        if witness := hunt(proved, seed):
            raise Wrong(f"{claim.formula} on {claim.domain} with [{proved.assumptions}] is refuted by {witness}")
    if witness := answer.get("counterexample"):
        try:
            if not refutes(claim, {"parameters": {}} | witness):
                raise Wrong(f"{claim.formula} on {claim.domain} with [{claim.assumptions}] survives {witness}")
        except Unreliable:
            outcome += ", beyond the reference"
    for hint in answer.get("hints", []):
        judged(hint, seed)
    return outcome


def examined(result, seed=0):
    if ka.verify(result.to_json()).verdict != result.verdict:
        raise Wrong("verify gives another verdict")
    return judged(result.to_data(), seed)


def run(seed):
    question = questions.drawn(random.Random(seed))
    yield question, partial(outcome_of, question, seed)


def outcome_of(question, seed=0, timeout=TIMEOUT):
    try:
        result = answered(question, timeout)
    except ka.FormulaError:
        return "refused"
    return examined(result, seed)
