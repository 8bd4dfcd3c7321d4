"""A seeded slice of each campaign. docs/soundness.md has the full runs."""

from tests.campaigns.__main__ import tally
from tests.campaigns.readers import READERS


def test_no_answer_to_a_random_formula_is_contradicted():
    counts = tally("formulas", range(130))
    assert not counts["fault"]
    assert min(counts["valid"], counts["invalid"]) >= 20


def test_a_forged_result_is_rejected_or_still_true():
    counts = tally("forgeries", range(35))
    assert not counts["fault"]
    assert min(counts["rejected"], counts["accepted and true: valid"], counts["accepted and true: invalid"]) >= 20


def test_damaged_text_is_read_or_refused():
    counts = tally("readers", range(600))
    assert not counts["fault"]
    assert all(counts[f"{reader}: refused"] and counts[f"{reader}: read"] for reader in READERS if reader != "result")
    assert min(counts["result: refused"], counts["result: valid"], counts["result: invalid"]) > 0
