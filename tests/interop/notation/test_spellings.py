"""Each model-labelled spelling gives the values of the core formula that it means, or is refused if it has none."""

import json
from pathlib import Path

import numpy as np
import pytest

import kernelalgebra as ka
from kernelalgebra.language.claim import read_claim
from kernelalgebra.numeric.evaluator import Evaluator

CASES, READINGS = (
    [json.loads(line) for line in (Path(__file__).parent / file).read_text("utf-8").splitlines()]
    for file in ("spellings.jsonl", "readings.jsonl")
)


def values_of(claim):
    rng = np.random.default_rng(0)
    X, Y = rng.uniform(0.05, 0.95, (2, 4, claim.domain.dimension or 3))
    if claim.domain.blocks[0].base == "R":
        X, Y = 3 * X - 1, 3 * Y - 1
    values = {name: np.array(2.0 + place) for place, name in enumerate(sorted(claim.parameters))}
    return Evaluator(claim).unchecked(X, np.vstack([Y, X[:1] + 0.01]), values)


@pytest.mark.parametrize("case", [case for case in CASES if "means" in case], ids=lambda case: case["typed"])
def test_a_spelling_is_read_as_what_it_means(case):
    read = ka.kernel(case["typed"], case["domain"]).claim()
    meant = read_claim(case["means"], case["domain"])
    assert sorted(read.parameters) == sorted(meant.parameters)
    assert np.isfinite(values_of(meant)).all()
    np.testing.assert_allclose(values_of(read), values_of(meant), rtol=1e-10, atol=1e-14)
    assert read_claim(str(read.formula), case["domain"]).parameters == read.parameters


@pytest.mark.parametrize("typed", [case["typed"] for case in CASES if "means" not in case])
def test_an_ambiguous_spelling_is_refused(typed):
    with pytest.raises(ka.FormulaError):
        ka.kernel(typed)


@pytest.mark.parametrize("case", READINGS, ids=lambda case: case["typed"])
def test_the_formula_domain_and_assumptions_are_read_together(case):
    arguments = case["typed"], case.get("domain"), case.get("assume", "")
    if "refusal" in case:
        with pytest.raises(ka.FormulaError, match=case["refusal"]):
            ka.kernel(*arguments)
    else:
        claim = ka.kernel(*arguments).claim()
        assert [str(claim.formula), str(claim.domain), str(claim.assumptions)] == case["reading"]
