"""A seeded share of the labelled cases: the verdict is right, and the saved result replays."""

import json
import random
from pathlib import Path

import pytest

import kernelalgebra as ka
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.certificate import read_condition, restricted
from kernelalgebra.language.tree import all_of, node

CASES = Path(__file__).parent.parent / "cases"


def cases_in(name):
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


LABELLED = cases_in("labelled")
BASIC = [case for case in LABELLED if case["tier"] in ("first", "course")]
OTHERS = [case for case in LABELLED if case not in BASIC and case["truth"] != "invalid"]
DECLARED = [case for case in cases_in("families") if case["id"].startswith(("declared-", "product-"))]
BEYOND_THE_RULES = {"declared-pairwise", "declared-gibbs-v"}
CHOSEN = BASIC + random.Random(0).sample(OTHERS, 30) + [c for c in DECLARED if c["id"] not in BEYOND_THE_RULES]


@pytest.mark.parametrize("case", CHOSEN, ids=lambda case: case["id"])
def test_the_verdict_is_the_label(case):
    result = ka.check(case["formula"], case["domain"], case.get("assume", ""), timeout=60)
    assert result.verdict == case["truth"]
    assert ka.verify(result.to_json()).verdict == case["truth"]
    if result.verdict == "conditional":
        found, known = (read_condition(result.claim, text) for text in (result.condition, case["condition"]))
        for one, other in ((found, known), (known, found)):
            assert Context.of(restricted(result.claim, all_of([one, node("not", other)]))).is_empty()
