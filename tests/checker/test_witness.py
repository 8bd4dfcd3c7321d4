"""A counterexample is confirmed if it refutes the claim, and otherwise refused with the reason."""

import itertools
import re
from fractions import Fraction

import pytest

from kernelalgebra.checker import entries
from kernelalgebra.checker.instance import instantiate
from kernelalgebra.checker.witness import SHOWN_POINTS, Counterexample, confirm
from kernelalgebra.errors import CertificateError
from kernelalgebra.language import limits
from kernelalgebra.language.claim import read_claim


def rows(text):
    """Points or directions, as in "0, 1; 1, 0"."""
    return [[number.strip() for number in row.split(",")] for row in text.split(";")]


def confirmed(formula, points, weights="", domain="R", assume="", kind="", paths=(), **parameters):
    data = {
        "kind": kind or ("indefinite" if weights else "undefined"),
        "parameters": parameters,
        "points": rows(points),
        "weights": rows(weights)[0] if weights else None,
        "paths": list(map(rows, paths)) or None,
    }
    return confirm(read_claim(formula, domain, assume), Counterexample.from_data(data))


def refused(reason):
    return pytest.raises(CertificateError, match=re.escape(reason))


def test_a_small_witness_shows_its_matrix_exactly():
    found = confirmed("max(x, y)", "0; 1", "1, -1/2", "[0,inf)")
    assert (found.gram, found.total) == ([["0", "1"], ["1", "1"]], "-3/4")
    assert Counterexample.from_data(found.counterexample.to_data()) == found.counterexample


def test_the_precision_and_the_shown_digits_grow_as_needed():
    found = confirmed("exp((x - y)^2)", "0; 1e-15", "1, -1")
    assert found.total == "-2.00000e-30"
    assert found.gram[0][1].startswith("1." + "0" * 29 + "1")


@pytest.mark.parametrize(
    ("formula", "points", "weights", "domain", "reason"),
    [
        ("x*y", "1; 2", "2, -1", "R", "is not negative"),
        ("cos(x - y)", "0; 1; 2", "1, -2*cos(1), 1", "R", "is not shown to be negative"),
        ("-1", "0", "1", "(0,1]", "not shown to meet x > 0"),
        ("-1", "1/2", "1", "Z", "not shown to meet integer(x)"),
        ("-1", "1, 1e-300", "1", "S^1", "not shown to meet sum(x^2) == 1"),
        ("-1", "1, 0, -1", "1", "R^2 x N0", "not shown to meet x[2:] >= 0"),
        ("-1", "1, 1", "1", "R^3", "at least 3 coordinate(s)"),
        ("-1", "1, 1", "1", "R", "cannot have 2 coordinate(s)"),
        ("-x[1]*y[1]", "1", "1", "R^d", "at least 2 coordinate(s)"),
        ("-1", "sign((1 + pi)^300 - (pi + 1)^300)", "1", "R", "the precision does not decide"),
        ("-1", "1/0", "1", "R", "1/0 has a pole"),
        ("-1", "1", "sqrt(-1)", "R", "sqrt(-1) has a value that is not real"),
        ("-1", "x", "1", "R", "x must be a number"),
        ("-1", "2[0]", "1", "R", "2[0] must be a number"),
        ("-1", "1 +", "1", "R", "cannot be checked"),
        ("-1/x", "0", "1", "R", "an entry of the Gram matrix has a pole"),
        ("-exp(exp(exp(99)))", "0", "1", "R", "the precision does not decide"),
        ("-besselk(1e9, 1)", "0", "1", "R", "the precision does not decide"),
        ("noise(2) - 1", "0; 0", "1, 1", "R", "is not negative"),
    ],
)
def test_a_false_witness_is_refused(formula, points, weights, domain, reason):
    with refused(reason):
        confirmed(formula, points, weights, domain)


@pytest.mark.parametrize(
    ("formula", "points", "weights", "domain", "total"),
    [
        ("-dot(x, y)", "cos(1), sin(1)", "1", "S^1", "-1.00000"),
        ("-dim", "1, 2, 3", "1", "R^d", "-3"),
        ("noise(2) - 1", "0; 0; 0", "1, 1, 1", "R", "-3"),
        ("-sin(x - y)/(x - y)", "0", "1", "R", "-1"),
        ("-sin(x + y)/(x + y)", "1; -1", "1, 1", "R", "-2.90930"),
        ("-sin(2*(x - y))/(x - y)", "3", "1", "Z", "-2"),
        ("-x*y/(x + y) - 1", "0", "1", "[0,1]", "-1"),
        ("where(x == y, -1, log(-1))", "0", "1", "R", "-1"),
    ],
)
def test_a_true_witness_is_confirmed_with_its_sum(formula, points, weights, domain, total):
    assert confirmed(formula, points, weights, domain).total == total


def test_an_entry_with_no_known_limit_is_refused():
    with refused("0/0 or a similar form"):
        confirmed("-gcd(x, y)", "1/2", "1")


CUBE = list(itertools.product([0, Fraction(1, 2), Fraction(2, 3)], repeat=3))


def _squared_gap(p, q):
    return sum((a - b) ** 2 for a, b in zip(p, q, strict=True))


@pytest.mark.parametrize("shift", ["0", "1e-60", "0*pi + sqrt(2) - sqrt(2)"])
@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-norm(x - y)^4", lambda p, q: -(_squared_gap(p, q) ** 2)),
        ("-(dot(x, y) + 1)^2", lambda p, q: -((sum(a * b for a, b in zip(p, q, strict=True)) + 1) ** 2)),
        ("-x[0]*y[0] - norm(x - y)^2", lambda p, q: -p[0] * q[0] - _squared_gap(p, q)),
        ("-(dot(x, y)^2 + dot(x, y))/dot(x, y)", lambda p, q: -sum(a * b for a, b in zip(p, q, strict=True)) - 1),
    ],
)
def test_a_large_witness_has_the_same_sum_whichever_way_its_entries_are_found(formula, value, shift):
    weights = range(1, len(CUBE) + 1)
    points = "; ".join(", ".join(f"{a} + {shift}" for a in point) for point in CUBE)
    found = confirmed(formula, points, ", ".join(map(str, weights)), "R^3")
    pairs = itertools.product(zip(weights, CUBE, strict=True), repeat=2)
    assert len(CUBE) > SHOWN_POINTS and not found.gram
    assert float(found.total) == pytest.approx(float(sum(v * w * value(p, q) for (v, p), (w, q) in pairs)), rel=1e-5)


def test_a_large_witness_that_is_not_negative_is_refused():
    with refused("is not negative"):
        confirmed("x*y", "; ".join(map(str, range(20))), ", ".join(["1"] * 20))


def test_more_values_than_are_kept_are_still_right(monkeypatch):
    monkeypatch.setattr(entries, "_MAX_REPEATS", 3)
    assert confirmed("-x*y", "1; 2; 3; 4", "1, 1, 1, 1").total == "-100"


def test_asymmetry_needs_two_values_that_differ():
    assert confirmed("x - 2*y", "1; 0", kind="asymmetric").values == ("1", "-2")
    for formula in ("x*y", "sin(x)^2 + cos(x)^2"):
        with refused("not shown to differ"):
            confirmed(formula, "1; 2", kind="asymmetric")


ACROSS = ("1; 1", "-1; 1")
STEP = "abs(x)/x*abs(y)/y"


@pytest.mark.parametrize(
    ("formula", "points", "paths", "reason"),
    [
        ("log(x*y)", "1; -1", (), "a value that is not real"),
        ("0*sqrt(x)", "-1", (), "a value that is not real"),
        ("1/(x - y)", "1", (), "a pole"),
        ("tan(x)", "pi/2", (), "a pole"),
        ("sin(x - y)/(x - y)^2", "0", ("1; 0",), "a pole"),
        (STEP, "0", ACROSS, "no limit"),
    ],
)
def test_an_undefined_value_is_confirmed_with_its_reason(formula, points, paths, reason):
    assert confirmed(formula, points, paths=paths).reason == reason


@pytest.mark.parametrize(
    ("formula", "domain", "assume", "paths", "reason"),
    [
        ("x*y", "R", "", ACROSS, "not shown to be undefined"),
        ("where(x == 0, 1, 1/x)", "R", "", ACROSS, "not shown to be undefined"),
        ("sin(x)/x", "R", "", ACROSS, "not shown to differ"),
        ("(1/x)*x", "R", "", (), "do not show that the kernel has no limit"),
        ("exp(-1/x^2)", "R", "", ACROSS, "do not show that the kernel has no limit"),
        (STEP, "R", "", ACROSS[:1], "do not show that the kernel has no limit"),
        (STEP, "[0,1]", "", ACROSS, "do not show that the kernel has no limit"),
        (STEP, "Z", "", ACROSS, "do not show that the kernel has no limit"),
        # To the left of 0, these conditions are not real.
        (STEP, "R", "acos(1 - x) < 1", ACROSS, "do not show that the kernel has no limit"),
        (STEP, "R", "sqrt(sin(x) - x + x^3/6) < 1", ACROSS, "do not show that the kernel has no limit"),
        (STEP, "R", "besselj(9/2, sin(x) - x + x^3/6) < 1", ACROSS, "do not show that the kernel has no limit"),
    ],
)
def test_a_value_that_may_be_defined_is_refused(formula, domain, assume, paths, reason):
    with refused(reason):
        confirmed(formula, "0", domain=domain, assume=assume, paths=paths)


DECLARED = "function(f), function(g, R^m), function(h, R^2), kernel(k), series(p), vector(l), matrix(A), psd(B)"


def with_values(formula, assume="", **values):
    return confirmed(formula, "1, 2", "1", "R^d", ", ".join(filter(None, [DECLARED, assume])), **values)


@pytest.mark.parametrize(
    ("formula", "values", "total"),
    [
        ("-a*f(x)*f(y)", {"a": "1/2", "f": "sum(x)^2"}, "-81/2"),
        ("-m*dot(g(x), g(y))", {"m": "3", "g": "[1, x[0], x[1]]"}, "-18"),
        ("-dot(g(x), g(y)) - h(x)[1]", {"g": "x", "h": "x"}, "-7"),
        ("-k(x, y)", {"k": "2*dot(x^2, y^2)^2 + delta(x, y) + exp(-norm(x - y)^2)"}, "-580"),
        ("-p(dot(x, y))", {"p": "1 + x^2*exp(0)"}, "-26"),
        ("-dot(l*x, A @ y)", {"l": "[1, 2]", "A": "[[0, 1], [1, 0]]"}, "-6"),
        ("-B[x[0], y[1]]", {"B": "[[0, 0, 0], [0, 1, 2], [0, 2, 4]]"}, "-2"),
        ("-dot(x, sqrtm(B) @ y)", {"B": "[[4, 0], [0, 9]]"}, "-14"),
    ],
)
def test_values_are_put_in_for_parameters_and_declared_things(formula, values, total):
    assert with_values(formula, **values).total == total


LONG_FRACTIONS = str([[f"1/{10**900 + i + j + 1}" for j in range(8)] for i in range(8)]).replace("'", "")


@pytest.mark.parametrize(
    ("formula", "values", "reason"),
    [
        ("-a", {}, "exactly these: a"),
        ("-a", {"a": "1", "b": "1 +"}, "exactly these: a"),
        ("-a", {"a": "x[0]"}, "a must be a number"),
        ("-a", {"a": "[1]"}, "a must be a number"),
        ("where(1, -1, a)", {"a": "log(-1)"}, "a parameter has a value that is not real"),
        ("-f(x)", {"f": "1/sum(x)"}, "plainly defined everywhere"),
        ("-f(x)", {"f": "sum(x)^(1/2)"}, "plainly defined everywhere"),
        ("-f(x)", {"f": "sum(x)^(-1)"}, "plainly defined everywhere"),
        ("-f(x)", {"f": "sum(y)"}, "plainly defined everywhere"),
        ("-sum(f(x))", {"f": "x"}, "does not have the length"),
        ("-sum(h(x))", {"h": "1"}, "does not have the length"),
        ("-m*sum(g(x))", {"m": "3", "g": "x"}, "does not have the length"),
        ("-sum(g(x)) - sum(g(1))", {"g": "x"}, "does not have the length"),
        ("-m*sum(g(x))", {"m": "5/2", "g": "x"}, "a positive whole number"),
        ("-m*sum(g(x))", {"m": "e", "g": "x"}, "a positive whole number"),
        ("-m*sum(g(x))", {"m": "0", "g": "x"}, "a positive whole number"),
        ("-g(x)[2]", {"g": "x"}, "does not exist"),
        ("k(x, y)", {"k": "-1"}, "plainly a valid kernel"),
        ("k(x, y)", {"k": "dot(x, -y)"}, "plainly a valid kernel"),
        ("-k(x, y)", {"k": "dot(1/x, 1/y)"}, "plainly a valid kernel"),
        ("-k(x, y)", {"k": "dot(x, y)^(1/2)"}, "plainly a valid kernel"),
        ("p(dot(x, y))", {"p": "1 - x"}, "no negative coefficient"),
        ("-p(dot(x, y)/9)", {"p": "1/(1 - x)"}, "no negative coefficient"),
        ("-sum(l)", {"l": "[1, 2, 3]"}, "does not have the length"),
        ("-sum(l)", {"l": "[1, pi]"}, "a list of rational numbers"),
        ("-A[0, 0]", {"A": "[[1, 2]]"}, "a square list"),
        ("-sum(A @ x)", {"A": "[[1]]"}, "needs a vector of length 1"),
        ("-A[2, 2]", {"A": "[[1]]"}, "not resolved"),
        ("-B[0, 0]", {"B": "1"}, "positive semidefinite"),
        ("-B[0, 0]", {"B": "[[1, 1], [0, 1]]"}, "positive semidefinite"),
        ("-B[0, 0]", {"B": "[[1, 1.01], [1.01, 1]]"}, "positive semidefinite"),
        ("-B[1, 1]", {"B": "[[0, 1], [1, 1]]"}, "positive semidefinite"),
        ("-B[0, 0]", {"B": LONG_FRACTIONS}, "the numbers in a matrix are too long"),
        ("-sum(sqrtm(B) @ x)", {"B": "[[1, 1], [1, 1]]"}, "a diagonal matrix"),
        ("-" + "f(" * 40 + "1" + ")" * 40, {"f": "exp(sin(cos(abs(tanh(x)))))"}, "nested too deeply"),
        ("-" + "f(" * 40 + "1" + ")" * 40, {"f": "x*x"}, "too long once the values are put in"),
        ("-" + "f(" * 40 + "1" + ")" * 40, {"f": "+".join(["1"] * 800)}, "declared functions are too long"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unsuitable_value_is_refused(formula, values, reason):
    with refused(reason):
        with_values(formula, **values)


def test_an_instance_without_a_value_is_refused():
    with refused("exactly these: a"):
        instantiate(read_claim("a*x*y"), {}, 1)


@pytest.mark.parametrize("assume", ["a > 1", "log(a - 1) < 0", "x > a", "dim > a + 1", "norm(x) < a", "integer(a/2)"])
def test_a_witness_outside_the_assumptions_is_refused(assume):
    with refused("not shown to meet"):
        with_values("-a", assume, a="1")


GOOD = {"kind": "indefinite", "points": [["1"]], "weights": ["1"]}
UNDEFINED = {"kind": "undefined", "points": [["1"]]}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ([], "must be an object"),
        (GOOD | {"kind": "odd"}, "the kind of a counterexample"),
        (GOOD | {"kind": []}, "the kind of a counterexample"),
        (GOOD | {"parameters": []}, "must map names to strings"),
        (GOOD | {"parameters": {"a": 1}}, "must map names to strings"),
        (GOOD | {"points": [[1]]}, "lists of strings"),
        (GOOD | {"points": [[]]}, "lists of strings"),
        (GOOD | {"points": [["1"], ["1", "2"]]}, "all of one length"),
        (GOOD | {"points": [["1"]] * (limits.MAX_POINTS + 1)}, "cannot have 2001 points"),
        (GOOD | {"points": [["1"] * (limits.MAX_DIMENSION + 2)]}, "cannot have 1 points of length"),
        (UNDEFINED | {"kind": "asymmetric"}, "cannot have 1 points"),
        (GOOD | {"weights": ["1", "1"]}, "one weight for each point"),
        (UNDEFINED | {"weights": ["1"]}, "the others have none"),
        (UNDEFINED | {"paths": [[["1"]]]}, "a direction for x and one for y"),
        (UNDEFINED | {"paths": [[["1"], ["1"]]] * 3}, "there may be two paths"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_witness_is_refused(data, reason):
    with refused(reason):
        Counterexample.from_data(data)


def test_a_witness_that_would_fill_the_memory_is_refused():
    formula = "-" + " - ".join(f"sum(x + {shift})" for shift in range(30))
    with refused("need more than 2,000,000 numbers"):
        confirmed(formula, ", ".join(["1"] * limits.MAX_DIMENSION), "1", "R^d")


@pytest.mark.parametrize(
    ("formula", "assume", "points", "weights", "always"),
    [
        ("-a*x*y", "a > 0", "1", "1", True),
        ("-a*x*y", "a >= 0", "1", "1", False),
        ("exp(a*(x - y)^2)*pi", "a > 0, x >= 0", "0; 1", "1, -1", True),
        ("-sum(a)", "a > 0", "0", "1", True),
        ("-a^x", "a > 0", "20000", "1", False),
        ("-1/a^2", "", "1", "1", False),
        ("-1 + 0*a", "x > a - 1", "1", "1", False),
        ("-1 + 0*a", "dim >= a", "1", "1", False),
        ("-1 + 0*a", "kernel(k)", "1", "1", False),
        ("where(a > 0, -1, 1)", "", "1", "1", False),
        ("where(x > 0, -a^2, 1)", "a != 0", "1", "1", True),
        ("-a^2*(sin(x)/x)", "a > 0", "0", "1", False),
        ("-1 + 0*a", "", "; ".join("1" * 13), ", ".join("1" * 13), False),
        ("a*x", "a > 0", "0; 1", "", True),
        ("a*x", "", "0; 1", "", False),
    ],
)
def test_a_witness_is_said_to_fail_for_all_parameters_only_if_it_does(formula, assume, points, weights, always):
    found = confirmed(formula, points, weights, assume=assume, kind="" if weights else "asymmetric", a="1")
    assert found.for_all_parameters is always


def test_a_pole_at_one_value_says_nothing_of_the_others():
    assert not confirmed("1/(x - a)", "1", a="1").for_all_parameters
    assert confirmed("1/(x - 1)", "1").for_all_parameters
