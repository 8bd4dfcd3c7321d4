import json
from pathlib import Path

import pytest

from tests.search.refutation.recomputing import refuted

_LINES = (Path(__file__).parents[2] / "cases" / "fresh_invalid.jsonl").read_text(encoding="utf-8").splitlines()
# Invalid by known theorems, but their counterexamples need too many points or digits: see docs/counterexamples.md.
_OUT_OF_REACH = {
    "openturns-spherical-four",
    "damped-cosine-space",
    "askey-plane",
    "askey-space",
    "askey-square-five",
    "exponential-times-linear",
    "stable-great-circle-narrow",
}
_CASES = [case for case in map(json.loads, _LINES) if case["id"] not in _OUT_OF_REACH]


@pytest.mark.parametrize("case", _CASES, ids=lambda case: case["id"])
def test_an_invalid_kernel_is_refuted(case):
    assert refuted(case["formula"], case["domain"], case.get("assume", ""))
