"""`verify` on whole results: saved ones stand in every later version, and damaged ones raise CertificateError alone."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

import kernelalgebra as ka
from kernelalgebra.language import limits

# Users keep such files. Add to these lines, and never change one.
SAVED = Path(__file__).with_name("saved_format_1.jsonl").read_text().splitlines()
DOCUMENTED = re.findall(r"```json\n(.*?)```", (Path(__file__).parents[2] / "docs/certificates.md").read_text(), re.S)
DAMAGE = [None, True, -1, 10**30, 1.5, "", "x", "1/0", "[1, 2]", "9^9^9^9", "R^2", "\ud800", [], [[]], ["1"], [0], {}]


@pytest.mark.parametrize("text", SAVED + DOCUMENTED, ids=lambda text: json.loads(text)["formula"][:40])
def test_a_saved_or_documented_result_stands(text):
    assert ka.verify(text).verdict == json.loads(text)["verdict"]


def _places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from _places(data[key])


def test_damage_to_a_result_raises_certificate_error_or_leaves_its_verdict():
    rng, standing = random.Random(0), 0
    for _ in range(600):
        data = json.loads(rng.choice(SAVED))
        verdict, (holder, key) = data["verdict"], rng.choice(list(_places(data)))
        holder[key] = rng.choice(DAMAGE)
        with suppress(ka.CertificateError):
            assert ka.verify(data).verdict == verdict
            standing += 1
    assert 0 < standing < 150


@pytest.mark.parametrize(
    ("saved", "reason"),
    [
        (" " * (limits.MAX_RESULT_CHARACTERS + 1), "may have at most 5,000,000 characters"),
        ("[" * 100_000, "not JSON"),
        ("9" * 100_000, "not JSON"),
        (b"\xff\xfe\xfa", "not JSON"),
        (None, "'format' must be of type int"),
    ],
    ids=range(5),
)
def test_what_is_not_a_result_is_refused(saved, reason):
    with pytest.raises(ka.CertificateError, match=reason):
        ka.verify(saved)


def test_a_replay_that_runs_out_of_time_is_refused():
    with pytest.raises(ka.CertificateError, match="not replayed within"):
        ka.verify(SAVED[0], timeout=1e-9)
