"""Each kind of fault that a campaign has found."""

import pytest

from tests.campaigns import formulas, readers
from tests.campaigns.questions import Question


@pytest.mark.parametrize(
    "formula, domain, assume, verdict",
    [
        # An exponent with a large numerator, which made factoring outlast the timeout.
        ("abs(x)^0.99+abs(y)^0.99-abs(x-y)^0.99", "R", "", "valid"),
        ("abs(x)^1.01+abs(y)^1.01-abs(x-y)^1.01", "R", "", "valid"),
        ("exp(-norm(x-y,0.99))", "R^3", "", "invalid"),
        # A slice with no coordinates, in a limit and in the numerical screen.
        ("dot(x[1:],y[:-1])*prod(log(x*y))", "B^d", "", "invalid"),
        ("dot(x[1:],y[:-1])/norm(x-y)/norm(x-y)", "B^d", "", "invalid"),
    ],
)
def test_formula(formula, domain, assume, verdict):
    assert formulas.outcome_of(Question(formula, domain, assume), timeout=5) == verdict


def test_a_deadline_that_passes_at_once():
    assert formulas.outcome_of(Question("x*y", "[0,1]"), timeout=1e-7) == "unknown"


def test_a_numerator_of_zero_under_a_power_sum():
    assert formulas.outcome_of(Question("0/sum(abs(x-y)^3)", "(0,inf)^2")) in ("valid", "unknown")


@pytest.mark.parametrize(
    "reader, text, outcome",
    [
        # An assumption that is simply true.
        ("assume", "1, sum(x) >= 0", "read"),
    ],
)
def test_text(reader, text, outcome):
    assert readers.READERS[reader](text) == outcome
