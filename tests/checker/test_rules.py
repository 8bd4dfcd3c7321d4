"""Each rule accepts what it should, and what it concludes is true in numbers."""

import random

import pytest

from kernelalgebra.checker.facts import RULES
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
