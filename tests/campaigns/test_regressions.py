"""Each kind of fault that a campaign has found."""

import pytest

from tests.campaigns import formulas, readers
from tests.campaigns.questions import Question


@pytest.mark.parametrize(
    "formula, domain, assume, verdict",
    [
        # A slice with no coordinates, in a limit.
        ("dot(x[1:],y[:-1])/norm(x-y)/norm(x-y)", "B^d", "", "invalid"),
    ],
)
def test_formula(formula, domain, assume, verdict):
    assert formulas.outcome_of(Question(formula, domain, assume), timeout=5) == verdict


@pytest.mark.parametrize(
    "reader, text, outcome",
    [
        # An assumption that is simply true.
        ("assume", "1, sum(x) >= 0", "read"),
    ],
)
def test_text(reader, text, outcome):
    assert readers.READERS[reader](text) == outcome
