import pytest

import kernelalgebra as ka
from kernelalgebra.language.claim import read_claim
from kernelalgebra.search.proving import find_proof, steps_of
from kernelalgebra.search.rulesets import allowed_rules


def rules_used(formula, domain=None, assume="", rules=None):
    case = find_proof(read_claim(formula, domain, assume), allowed_rules(rules))
    return case and [fact.rule for fact in steps_of(case.fact) if fact.rule != "rewrite"]


def test_the_gaussian_is_derived_from_the_linear_kernel():
    assert rules_used("exp(-norm(x-y)^2/(2*s^2))", assume="s > 0") == ["features", "scale", "exp", "conjugate"]


def test_the_polynomial_appends_a_constant_feature_and_multiplies():
    assert rules_used("(dot(x,y)+1)^n", assume="integer(n), n >= 1") == ["features", "power"]


@pytest.mark.parametrize("formula", ["exp(x+y)", "x*y + x^2*y^2 + sin(x)*sin(y)", "x*y + x*y"])
def test_plain_features_take_one_step(formula):
    assert rules_used(formula) == ["features"]


def test_the_users_own_map_is_kept():
    steps = ka.check("cosh(dot(tanh(x), tanh(y)))").certificate["cases"][0]["steps"]
    assert ["tanh(x)"] in [step.get("arguments") for step in steps]


@pytest.mark.parametrize(
    ("formula", "domain", "rule"),
    [
        ("exp(-min(abs(x-y), 24-abs(x-y)))", "[0,24]", "arc_length"),
        ("exp(-2*asinh(norm(x-y)/sqrt((1-dot(x,x))*(1-dot(y,y)))))", "B^d", "hyperbolic"),
        ("max(0, 1-acos(dot(x,y))/2)^2", "S^2", "great_circle_radial"),
        ("(abs(x[1]-y[1])+1)/((abs(x[1]-y[1])+1)^2+(x[0]-y[0])^2)", "R^2", "poisson"),
        ("sinh(x+y)/(x+y)", "R", "uniform_moment"),
        ("(x-y)/sinh(x-y)", "R", "bernstein_log_sinh"),
        ("1/(x^2+x*y+y^2)", "(0,inf)", "bernstein_log_cosh"),
        ("1/cos(x+y)", "(-1/2,1/2)", "mixture"),
        ("1/(x+y-1)", "N+", "mixture"),
        ("gcd(x,y)-1", "N+", "gcd_power"),
        ("(x+y)*log(x+y)-x*log(x)-y*log(y)", "(0,inf)", "entropy"),
        ("sqrt(x+y)-sqrt(abs(x-y))", "[0,inf)", "bernstein_gap"),
        ("(exp(x*y)-1)/(x*y)", "R", "series_quotient"),
        ("sin(5*(x-y)/2)/sin((x-y)/2)", "R", "features"),
        ("(1-cos(x-y))/(x-y)^2", "R", "sinc"),
        ("3*(sin(norm(x-y))-norm(x-y)*cos(norm(x-y)))/norm(x-y)^3", "R^5", "bessel"),
        ("max(1-norm(x-y),0)^(floor(dim/2)+1)", "R^d", "askey"),
        ("1-min(abs(x-y),1)/2", "R", "askey"),
        ("(1-(x[0]-y[0])^2)*exp(-norm(x-y)^2/2)", "R^3", "gaussian_spectrum"),
        ("exp(-abs(x-y))*sin(abs(x-y)+pi/4)", "R", "exponential_spectrum"),
    ],
)
def test_each_family_is_proved_by_its_theorem(formula, domain, rule):
    assert rule in rules_used(formula, domain)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("exp(-sqrt(dot(x,x)-2*dot(x,y)+dot(y,y)))", "R^d"),
        ("1/exp(sqrt((x[0]-y[0])^2+(x[1]-y[1])^2/9))", "R^2"),
        ("exp(-norm(tanh(x)-tanh(y)))", "R^d"),
        ("(x+y-abs(x-y))/2 - x*y", "[0,1]"),
        ("sum(where(x < y, x, y))/sum(where(x > y, x, y))", "(0,inf)^d"),
        ("2/(exp(x-y)+exp(y-x))", "R"),
        ("(exp(x*y)+exp(-x*y))/2", "R"),
        ("where(x == y, 2, 1)", "R"),
        ("max(0, 1-norm((x+sin(x))-(y+sin(y))))^2", "R^3"),
        ("1/(1+norm(tanh(x/7)-tanh(y/7))^2)", "R^d"),
        ("e^((tan(x)-tan(y))/(x-y)/2)", "(-1,1)"),
        ("cos(3*acos(x[0]*y[0]+x[1]*y[1]))", "S^1"),
        ("sqrt(noise(2))", "R^d"),
        ("1/(2 + min(7 - abs(y-x), abs(y-x)))", "[0,7]"),
        ("exp(abs(abs(x-y) - 3))", "[0,6]"),
        ("4*(y^0.6 + x^0.6)^0.7 - 4*abs(y-x)^0.42", "[0,inf)"),
        ("e^(-2*sin(x-y)^2)", "R"),
        ("abs(x)^0.99 + abs(y)^0.99 - abs(x-y)^0.99", "R"),
        ("tanh(delta(x,y))", "R^d"),
        ("cos(x != y)", "R"),
        ("where(x == y, 1, sin(x-y)/(x-y))", "R"),
        ("exp(-sum(where(x+y != 0, (x-y)^2/(x+y), 0)))", "[0,inf)^d"),
        ("dot(x,y)/(sum(x)+sum(y)-dot(x,y)+1)", "{0,1}^d"),
        ("(abs(x-y)^3-x^3-y^3+3*x*y*(x+y))/(12*(1+x^2)*(1+y^2))", "[0,inf)"),
        ("exp(-norm(x-y))*(log(x)-log(y))/(x-y)", "(0,inf)"),
        ("exp(2*x*y/(x^2+y^2))*exp(-1)/sqrt(x^2+y^2)", "(0,inf)"),
        ("exp(-sqrt((3*(x[0]-y[0])+(x[1]-y[1]))^2+((x[1]-y[1])-(x[0]-y[0])/7)^2))", "R^2"),
        ("(1+norm(x-y)^2/(2*900*133^2))^(-900)*exp(-norm(x-y)^2)", "R^d"),
    ],
)
def test_the_spelling_does_not_matter(formula, domain):
    assert ka.check(formula, domain, timeout=90).verdict == "valid"


def test_a_proof_keeps_to_the_allowed_rules():
    assert rules_used("exp(-abs(x-y))", rules="basic") is None
    assert rules_used("min(x,y)*x*y", "[0,1]", rules=["basic", "minimum"]) is not None


def test_an_unknown_rule_is_named_with_the_nearest():
    with pytest.raises(ka.FormulaError, match="did you mean product"):
        allowed_rules(["prodcut"])
