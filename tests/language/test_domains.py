import pytest

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.tree import X


@pytest.mark.parametrize(
    ("text", "dimension", "conditions"),
    [
        ("R", 1, []),
        ("R^d", None, []),
        ("Z^2", 2, ["integer(x)"]),
        ("N+", 1, ["integer(x)", "x >= 1"]),
        ("N0", 1, ["integer(x)", "x >= 0"]),
        ("(0,pi]", 1, ["x > 0", "x <= pi"]),
        ("[-inf,1)", 1, ["x < 1"]),
        ("{0,1/2}^3", 3, ["x == 0 or x == 1/2"]),
        ("S^2", 3, ["x >= -1", "x <= 1", "sum(x^2) == 1"]),
        ("B^d", None, ["x > -1", "x < 1", "sum(x^2) < 1"]),
        ("simplex^3", 3, ["x >= 0", "x <= 1", "sum(x) == 1"]),
        ("R^2 x [0,inf)", 3, ["x[2:] >= 0"]),
        ("N0 x (0,1)^d x Z", None, ["integer(x[:1])", "x[:1] >= 0", "x[1:-1] > 0", "x[1:-1] < 1", "integer(x[-1:])"]),
    ],
)
def test_a_domain_has_its_dimension_and_conditions_and_prints_back(text, dimension, conditions):
    domain = parse_domain(text)
    assert (str(domain), domain.dimension) == (text, dimension)
    assert list(map(str, domain.conditions(X))) == conditions


def test_a_family_gives_its_member_of_one_dimension():
    assert str(parse_domain("S^d x R").with_dimension(4)) == "S^2 x R"
    for text, dimension in (("S^d", 1), ("R^2", 3)):
        with pytest.raises(FormulaError, match="cannot have"):
            parse_domain(text).with_dimension(dimension)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("N", "N0 at 0"),
        ("Q", "cannot read"),
        ("S", "needs a dimension"),
        ("R^0", "from 1 to"),
        ("R^99999999999", "from 1 to"),
        ("R^d x Z^d", "only one factor"),
        ("[0,1,2]", "two ends"),
        ("[0,a]", "by numbers"),
        ("(inf,0)", "low to high"),
        ("{0,inf}", "by numbers"),
    ],
)
def test_bad_domains(text, message):
    with pytest.raises(FormulaError, match=message):
        parse_domain(text)
