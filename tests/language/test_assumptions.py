import pytest

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.assumptions import Assumptions, parse_assumptions


def test_the_comma_binds_loosest():
    assert list(map(str, parse_assumptions("a > 0 or b > 0, integer(n)").conditions)) == [
        "a > 0 or b > 0",
        "integer(n)",
    ]
    assert parse_assumptions("  ") == Assumptions()


def test_declarations_print_back_and_may_follow_their_use():
    assumptions = parse_assumptions("f(x) > 0, function(f) and kernel(k1), function(g, R^m), vector(l, R^3), psd(B)")
    assert assumptions.callables == ["f", "k1", "g"]
    assert [assumptions.kind(symbol) for symbol in ("l", "B", "a")] == ["vector", "psd", None]
    assert [assumptions.declaration(symbol).size for symbol in "fgl"] == [None, "m", 3]
    assert parse_assumptions(str(assumptions)) == assumptions


def test_joining_drops_repeats():
    assert str(parse_assumptions("a > 0, psd(B)") & parse_assumptions("psd(B), b > 0, a > 0")) == "psd(B), a > 0, b > 0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a + 1", "expected a comparison"),
        ("a > 0 or b", "expected a comparison"),
        ("a > 0 or psd(B)", "expected a comparison"),
        ("vector(x)", "new name"),
        ("vector(2*l)", "new name"),
        ("function(exp)", "function"),
        ("function(gamma)", "built-in"),
        ("psd(B, R^2)", "takes a size"),
        ("vector(l, 3)", "takes a size"),
        ("vector(l), psd(l)", "two different ways"),
    ],
)
def test_bad_assumptions(text, message):
    with pytest.raises(FormulaError, match=message):
        parse_assumptions(text)
