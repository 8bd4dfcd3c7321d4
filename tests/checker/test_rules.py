"""Each rule accepts what it should, and what it concludes is true in numbers."""

import random
from collections import Counter

import pytest

from kernelalgebra.checker.facts import RULES
from tests.checker import mutations
from tests.checker.instances import INSTANCES
from tests.checker.meaning import verdicts
from tests.checker.proofs import replayed_fact, steps_of


def test_every_rule_has_an_instance():
    assert {step["rule"] for proof, *_ in INSTANCES for step in steps_of(proof)} == set(RULES)


@pytest.mark.parametrize(("proof", "formula", "domain", "assume"), INSTANCES, ids=[each[0].rule for each in INSTANCES])
def test_an_instance_is_accepted_and_true(proof, formula, domain, assume):
    fact = replayed_fact(proof, formula, domain, assume, proof.judgment)
    found = verdicts(fact, random.Random(formula), 4)
    assert found and all(found)


def test_a_mutated_proof_is_rejected_or_still_true():
    tally = Counter()
    for seed in range(100):
        mutations.run(seed, tally)
    assert min(tally["rejected"], tally["accepted and true"]) > 10
