"""The solver's cache never turns a run that gave up into an answer."""

import pytest
import z3

from kernelalgebra.algebra.budget import OutOfTime, time_limit
from kernelalgebra.algebra.solver import _is_unsatisfiable

EFFORT = 3_000_000


def below(bound):
    """The least value of a^4 + b^4 - 4ab is -2."""
    names = "(declare-const a Real) (declare-const b Real)"
    return f"{names} (assert (< (+ (* a a a a) (* b b b b) (* (- 4.0) a b)) (- {bound})))"


@pytest.fixture(autouse=True)
def empty_cache():
    _is_unsatisfiable.cache_clear()
    yield
    _is_unsatisfiable.cache_clear()


def test_a_bound_is_told_from_its_neighbour():
    assert [_is_unsatisfiable(below(bound), EFFORT) for bound in ("2.0", "1.999")] == [True, False]


def test_a_run_past_the_deadline_is_not_kept():
    with time_limit(-1), pytest.raises(OutOfTime):
        _is_unsatisfiable(below("2.0"), EFFORT)
    assert _is_unsatisfiable(below("2.0"), EFFORT)


def test_a_failure_with_little_effort_does_not_answer_for_more():
    assert not _is_unsatisfiable(below("2.0"), 30)
    assert _is_unsatisfiable(below("2.0"), EFFORT)


@pytest.mark.parametrize("seed", range(1, 9))
def test_no_order_of_the_variables_loses_an_irrational_solution(seed):
    """z3 4.13 calls this unsatisfiable in some orders. One solution has x = 1/2 and r = sqrt(2)."""
    r, p, m, x, a, b, c, d = z3.Reals("r p m x a b c d")
    solver = z3.Tactic("qfnra-nlsat").solver()
    solver.set(seed=seed, shuffle_vars=True)
    solver.add(d >= -40, d <= 46, a >= -2, a <= 34, x != 1 - m * m, p * p - 1 == x, r * r == 2, x > 0)
    solver.add(-d - c > 0, m > 0, r >= p, -a - b == c - r, x < 1)
    assert solver.check() == z3.sat
