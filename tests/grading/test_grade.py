import re
from functools import partial

import pytest

import kernelalgebra as ka
from kernelalgebra.checker.facts import RULES
from kernelalgebra.grading.reasons import cited
from tests.grading.answers import BY_CONJUGATION, CUBIC, FAULTS, GAUSSIAN, LAYOUTS, PROOFS, REFUTATIONS

grade = partial(ka.grade, timeout=120)


@pytest.mark.parametrize(("exercise", "answer"), PROOFS.values(), ids=PROOFS)
def test_a_right_proof_is_accepted(exercise, answer):
    mark = grade(answer=answer, **exercise)
    assert mark.outcome == "proved", mark
    assert mark.accepted and mark.line is None


@pytest.mark.parametrize("answer", LAYOUTS)
def test_the_layout_hides_neither_a_proof_nor_a_fault(answer):
    assert grade(answer=answer, **CUBIC).outcome == "proved"
    assert "subtracted" in grade(answer=answer.replace("+ 1", "- 1"), **CUBIC).reason


@pytest.mark.parametrize(("exercise", "answer", "reason"), REFUTATIONS.values(), ids=REFUTATIONS)
def test_a_right_counterexample_is_accepted(exercise, answer, reason):
    mark = grade(answer=answer, **exercise)
    assert mark.outcome == "refuted" and mark.accepted
    assert reason in mark.reason


@pytest.mark.parametrize(("exercise", "answer", "outcome", "line", "reason"), FAULTS.values(), ids=FAULTS)
def test_the_first_fault_is_named(exercise, answer, outcome, line, reason):
    mark = grade(answer=answer, **exercise)
    assert (mark.outcome, mark.line) == (outcome, line), mark
    assert reason in mark.reason
    assert not mark


@pytest.mark.parametrize("claim", ["1 - x*y", "exp(-x*y)", "abs(x - y)", "max(x, y)", "c*x*y"])
def test_no_citation_proves_an_invalid_kernel(claim):
    everything = " and ".join(RULES)
    assert not grade(claim, f"k1 = x*y by features\nk2 = {claim} by {everything}", timeout=0.5)


@pytest.mark.parametrize(
    ("claim", "points"),
    [
        ("1 - x*y", "2"),
        ("exp(-x*y)", "0, 1"),
        ("1/(1 + x*y)", "0, 1"),
        ("abs(dot(x, y))", "(1, 0), (1, 1), (0, 1), (-1, 1)\nweights: 3, -2, 3, -2"),
    ],
)
def test_the_examples_in_the_explanations_are_counterexamples(claim, points):
    assert grade(claim, f"points: {points}").outcome == "refuted"


@pytest.mark.parametrize("exercise", ["conjugation", "product of kernels", "from the goal down", "LaTeX"])
def test_no_change_of_one_sign_or_number_leaves_a_proof_accepted(exercise):
    asked, answer = PROOFS[exercise]
    slips = {"-": "+", "2s": "3s", "2*s": "3*s", "/s^2": "/s^4", "exp(k": "exp(-k", "e^{k": "e^{-k", "2\\g": "3\\g"}
    places = [(match.span(), new) for old, new in slips.items() for match in re.finditer(re.escape(old), answer)]
    assert len(places) > 2
    for (start, stop), new in places:
        assert not grade(answer=answer[:start] + new + answer[stop:], **asked)


def test_every_rule_can_be_cited_by_its_name():
    assert all(name in cited(name)[0] for name in RULES)


def test_prose_is_listed_as_unchecked():
    assert grade(answer=f"Ann Lee\n\n{BY_CONJUGATION}That was fun.", **GAUSSIAN).remarks == (1, 8)


def test_a_wrong_line_after_the_proof_still_counts():
    assert grade(answer=f"{BY_CONJUGATION}k5 = -k4 by scale", **GAUSSIAN).line == 6


def test_names_that_double_in_size_are_stopped():
    answer = "k0 = x*y\n" + "\n".join(f"k{n + 1} = sin(k{n}) + cos(k{n})" for n in range(50))
    mark = grade(answer=answer, **CUBIC)
    assert mark.outcome == "undecided" and "too large" in mark.reason


def test_running_out_of_time_is_not_the_students_fault():
    assert grade(answer=BY_CONJUGATION, timeout=1e-9, **GAUSSIAN).outcome == "undecided"


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        ({"claim": "x*y +"}, "ends|expected"),
        ({"claim": "x*y", "rules": "summ"}, "did you mean sum"),
        ({"claim": "a*x*y", "assume": "a > 1, a < 0"}, "nothing satisfies"),
        ({"claim": "x*y", "timeout": 0}, "positive"),
    ],
)
def test_a_fault_in_the_exercise_raises(exercise, message):
    with pytest.raises(ka.FormulaError, match=message):
        grade(answer="k = x*y by features", **exercise)
