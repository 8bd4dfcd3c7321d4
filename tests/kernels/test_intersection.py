import pytest

import kernelalgebra as ka
from kernelalgebra.kernels.intersection import intersect
from kernelalgebra.language.domains import parse_domain


@pytest.mark.parametrize(
    ("first", "second", "shared", "conditions"),
    [
        ("R^d", "S^2", "S^2", []),
        ("[0,inf)^d", "R^3", "[0,inf)^3", []),
        ("[0,2]", "(0,pi)", "(0,2]", []),
        ("[0,1]", "[1,2]", "{1}", []),
        ("Z", "[0,inf)", "N0", []),
        ("Z^d", "(0,inf)^2", "N+^2", []),
        ("N+", "[0,3)", "{1,2}", []),
        ("Z", "[5,inf)", "Z", ["x >= 5"]),
        ("{0,1/2,pi}", "(0,4)", "{1/2,pi}", []),
        ("{0,1/2,1}", "Z", "{0,1}", []),
        ("R^2 x [0,inf)", "[-1,1]^d", "[-1,1]^2 x [0,1]", []),
        ("S^d", "R^3", "S^2", []),
        ("S^2", "[0,inf)^d", "S^2", ["x >= 0"]),
        ("simplex^d", "[0,inf)^d", "simplex^d", []),
    ],
)
def test_the_shared_points_do_not_depend_on_the_order(first, second, shared, conditions):
    for pair in ((first, second), (second, first)):
        domain, found = intersect(*map(parse_domain, pair))
        assert (str(domain), list(map(str, found))) == (shared, conditions)


@pytest.mark.parametrize(
    ("first", "second"), [("R^2", "R^3"), ("[0,1)", "[1,2]"), ("Z", "(0,1)"), ("{0,1}", "{2}"), ("S^d", "R")]
)
def test_domains_with_no_shared_point_are_refused(first, second):
    with pytest.raises(ka.FormulaError, match="no point in common"):
        ka.kernel("1", first) + ka.kernel("1", second)


def test_a_formula_for_numbers_keeps_a_sum_in_one_dimension():
    assert str((ka.Gaussian() + ka.kernel("x*y")).domain) == "R"
    assert (ka.kernel("dot(x,y)") + 1).domain is None
