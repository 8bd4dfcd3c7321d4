"""A result's verdict must match its evidence, and the evidence its claim."""

import json
import re

import pytest

from kernelalgebra.checker.findings import Findings, Obstacle, replayed
from kernelalgebra.errors import CertificateError
from tests.checker.proofs import LINEAR, SQUARE, by, steps_of


def result(verdict, formula, proof=None, **more):
    certificate = proof and {"cases": [{"steps": steps_of(proof)}]}
    return {"format": 1, "verdict": verdict, "formula": formula, "domain": "R", "certificate": certificate, **more}


WITNESS = {"kind": "indefinite", "parameters": {}, "points": [["1"]], "weights": ["1"]}
VALID = result("valid", "x*y", LINEAR)
INVALID = result("invalid", "-x*y", counterexample=WITNESS)
CND = result("valid", "(x - y)^2", SQUARE, judgment="cnd")
CONDITIONAL = result("conditional", "a*x*y", condition="a >= 0", counterexample=WITNESS | {"parameters": {"a": "-1"}})
CONDITIONAL["certificate"] = {
    "cases": [{"when": "a >= 0", "steps": steps_of(by("scale", LINEAR, "a"))}],
    "example": {"a": "1"},
}
UNKNOWN = result("unknown", "x*y", obstacle={"part": "x", "searched": ["lattices"]}, notes=["read as typed"])
HINTED = INVALID | {"hints": [VALID | {"advice": "sign"}, CND | {"advice": "cnd"}]}


@pytest.mark.parametrize("data", [VALID, INVALID, CONDITIONAL, UNKNOWN, HINTED, UNKNOWN | {"formula": None}])
def test_findings_survive_a_round_trip_with_or_without_json(data):
    saved = replayed(data).to_data()
    assert saved["verdict"] == data["verdict"]
    assert len(saved.get("hints", [])) == len(data.get("hints", []))
    assert replayed(saved).to_data() == saved == json.loads(json.dumps(saved))


def test_a_long_quotient_of_numbers_can_be_saved_and_read_again():
    data = INVALID | {"formula": "-1e999" + "/1e-998" * 6}
    assert replayed(replayed(data).to_data()).confirmed.total == "-1.00000e+6987"


def test_an_obstacle_is_kept():
    obstacle = Obstacle("x", "no rule", "a > 0", ("lattices",), ("a negative eigenvalue",))
    assert replayed(Findings("unknown", None, obstacle=obstacle).to_data()).obstacle == obstacle


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ([], "'format' must be of type int"),
        (VALID | {"format": 2}, "this version reads format 1"),
        (VALID | {"verdict": "proved"}, "the verdict must be"),
        (CND, "about validity"),
        (INVALID | {"hints": [INVALID | {"advice": "cnd", "judgment": "cnd"}]}, "about validity"),
        (VALID | {"certificate": None}, "valid must have a certificate"),
        (VALID | {"counterexample": WITNESS}, "valid must have no counterexample"),
        (CONDITIONAL | {"verdict": "valid", "counterexample": None}, "valid must have no condition"),
        (CONDITIONAL | {"condition": None}, "conditional must have a condition"),
        (CONDITIONAL | {"condition": "a >= -1"}, "the cases must cover the condition"),
        (CONDITIONAL | {"condition": "x > 0"}, "the claim cannot be read"),
        (INVALID | {"counterexample": None}, "invalid must have a counterexample"),
        (INVALID | {"formula": "x*y"}, "is not negative"),
        (VALID | {"formula": "-x*y"}, "another formula"),
        (VALID | {"formula": None}, "'formula' must be of type str"),
        (VALID | {"formula": "x*"}, "the claim cannot be read"),
        (VALID | {"domain": "[0,log(-1)]"}, "log(-1) must be defined"),
        (INVALID | {"hints": [VALID | {"advice": "sign", "formula": "x + y"}]}, "another formula"),
        (INVALID | {"hints": [VALID | {"advice": "sign"}] * 21}, "'hints' may have at most 20 items"),
        (INVALID | {"domain": "[2 @ 3,inf)"}, "must be given by numbers"),
        (INVALID | {"domain": "[2[5],inf)"}, "must be given by numbers"),
        (INVALID | {"domain": " x ".join(["R"] * 501)}, "at most 500 factors"),
        (INVALID | {"assume": "function(f, R^pi)"}, "pi has another meaning"),
        (INVALID | {"assume": "function(f, R^l), vector(l)"}, "l has another meaning"),
    ],
)
def test_an_edited_result_is_rejected(data, reason):
    with pytest.raises(CertificateError, match=re.escape(reason)):
        replayed(data)
