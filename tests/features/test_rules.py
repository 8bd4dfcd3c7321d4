"""Each rule has a description, and its features give what it concludes."""

import numpy as np
import pytest

from kernelalgebra.checker.certificate import Proof
from kernelalgebra.checker.facts import RULES, derive
from kernelalgebra.checker.findings import Findings
from kernelalgebra.features import describe
from kernelalgebra.features.builder import KERNELS
from kernelalgebra.features.descriptions import DESCRIPTIONS, SYMBOLIC_ONLY
from kernelalgebra.features.maps import FeatureMap
from kernelalgebra.features.rules import applied, functions, negative
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ONE, as_written
from kernelalgebra.mapping import feature_map
from tests.checker.instances import INSTANCES
from tests.checker.proofs import replayed_fact, steps_of
from tests.features.specimens import bound, error, points


def test_every_rule_has_a_description():
    assert set(DESCRIPTIONS) == set(RULES)
    assert all(describe(rule).endswith(".") for rule in RULES)


def test_every_rule_has_features_or_says_why_not():
    tables = KERNELS, applied.SERIES, applied.RADIAL, negative.DECAYS, functions.MONOTONE, functions.SUBORDINATORS
    assert set(SYMBOLIC_ONLY).union(*tables) == set(RULES)


def step(context, rule, premises, *arguments):
    return derive(context, rule, premises, list(map(parse, arguments)))


def kernels_from(fact):
    """Valid kernels whose proofs use the fact, one for each way in which its features are read."""
    context, line = fact.context, fact.context.on(parse_domain("(0,1)"))
    square = step(line, "squared_distance", [], "x")
    if fact.judgment in ("cm", "bernstein") and not context.domain.blocks[0].closed[0]:
        square = step(line, "sum", [square, step(line, "separable", [], "1/4")])
    match fact.judgment:
        case "psd":
            return [fact]
        case "cnd":
            return [step(context, "schoenberg", [fact]), _increments(fact)]
        case "bernstein":
            return kernels_from(step(line, "subordinate", [fact, square]))
        case "cm":
            return [step(line, "mixture", [fact, square])]
        case "series":
            return [step(line, "power_series", [fact, step(line, "features", [], "x")])]
    return [step(line, "radial_kernel", [fact], "3*x")]


def _increments(psi):
    image = "-x" if psi.context.domain.blocks[0].curved else "x/2"
    return step(psi.context, "increments", [psi], "1", "x", "-1", image)


def map_of(fact):
    kernel = Kernel(as_written(fact.expr), fact.context.domain, fact.context.claim.assumptions)
    findings = Findings("valid", kernel.claim(), proofs=(Proof(ONE, (fact,)),))
    return FeatureMap(kernel, findings, kernel.claim(), feature_map)


@pytest.mark.parametrize(("proof", "formula", "domain", "assume"), INSTANCES, ids=[each[0].rule for each in INSTANCES])
def test_the_features_of_a_rule_give_its_kernel(proof, formula, domain, assume):
    for phi in map(map_of, kernels_from(replayed_fact(proof, formula, domain, assume, proof.judgment))):
        if not phi.symbolic():
            assert abs(phi.kernel.gram(points(phi.claim))).max() < 1e-12
        elif phi.obstacle:
            assert any(f"`{each['rule']}`" in phi.obstacle for each in steps_of(proof) if each["rule"] in SYMBOLIC_ONLY)
        elif not phi.claim.assumptions.declarations:
            phi = bound(phi)
            # The variance of a kernel that grows is least near the origin.
            X = np.array(sorted(points(phi.claim), key=np.linalg.norm)[:7])
            assert any(error(phi.sample(2**size), phi.kernel, X) < 0.03 for size in (10, 13, 16))
            if "exact" in phi.methods:
                assert error(phi, phi.kernel, X) < 1e-10
            if "truncate" in phi.methods:
                cut = phi.in_dimension(X.shape[1]).truncate(5)
                lost = abs(cut(X) @ cut(X).T - phi.kernel.gram(X)).max()
                assert lost <= cut.error_bound(np.linalg.norm(X, axis=1).max())
