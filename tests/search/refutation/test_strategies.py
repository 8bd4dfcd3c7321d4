"""Each strategy alone, on a kernel that calls for it."""

from functools import partial
from itertools import islice

import pytest

from kernelalgebra.language.claim import read_claim
from kernelalgebra.search.refutation.clusters import clusters
from kernelalgebra.search.refutation.floating import STRATEGIES, steps
from kernelalgebra.search.refutation.small import small_sets
from kernelalgebra.search.refutation.trial import Trial
from kernelalgebra.search.refutation.twins import twins
from tests.search.refutation.recomputing import assert_refutes

_ALL = {name: partial(steps, name) for name in STRATEGIES} | {f.__name__: f for f in (small_sets, clusters, twins)}
_SPHERICAL = "where(norm(x-y) < 1, 1 - 3/2*norm(x-y) + norm(x-y)^3/2, 0)"


def _first(strategy, formula, domain, dimension, most=None):
    claim = read_claim(formula, domain)
    return claim, next(filter(None, islice(_ALL[strategy](Trial.of(claim, {}, dimension)), most)), None)


@pytest.mark.parametrize(
    ("strategy", "formula", "domain", "dimension"),
    [
        ("small_sets", "(sqrt(x) + sqrt(y))^2.2 - abs(x-y)^1.1", "[0,inf)", 1),
        ("small_sets", "min(x,y) - x*y", "(0,1.00001)", 1),
        ("clusters", "exp(x*y) - (x*y)^9/362879", "R", 1),
        ("clusters", "1/(cosh((x-y)/1000) + 1.01)", "R", 1),
        ("clusters", "exp(-acos(sum(sqrt(x*y)))^2)", "simplex^3", 3),
        ("clusters", "delta(x,y) + 0.505*(abs(x-y) == 1)", "Z", 1),
        ("twins", "exp(-5*acos(dot(x,y))^2)", "S^2", 3),
        ("twins", "exp(-(x-y)^2)*(abs(x-y) < 5)", "R", 1),
        ("clouds", "exp(-norm(x-y,inf))", "R^3", 3),
        ("clouds", "max(0, 1 - norm(log(x) - log(y)))", "(0,inf)^2", 2),
        ("lattices", "max(0, 1 - norm(x-y)/1000)", "R^2", 2),
        ("lattices", "max(0, 1 - sqrt((x[0]-y[0])^2/10^6 + 7*(x[1]-y[1])^2))", "R^2", 2),
        ("lattices", "max(0, 1 - norm(x[2:4]-y[2:4])) * exp(-norm(x[:2]-y[:2]) - norm(x[4:]-y[4:]))", "R^6", 6),
        ("stars", "dot(x,y)^2 - 1/20", "S^d", 3),
        ("stars", "dot(x,y) - sum(x)*sum(y)/99", "R^100", 100),
        ("stars", "(1+(x[0]-y[0])^2)^(-2) * exp(-norm(x[1:]-y[1:])^2/(1+(x[0]-y[0])^2))", "R^d", 4),
        ("descent", _SPHERICAL, "R^5", 5),
    ],
)
def test_a_strategy_finds_what_it_is_for(strategy, formula, domain, dimension):
    assert_refutes(*_first(strategy, formula, domain, dimension))


def test_stars_reach_a_dimension_far_above_the_one_they_look_at():
    claim, witness = _first("stars", "max(0, 1-norm(x-y))^4 * (4*norm(x-y) + 1)", "R^d", 2)
    assert_refutes(claim, witness)
    assert 60 < len(witness.points[0]) < 75
    assert len(set(witness.weights)) == 2


@pytest.mark.parametrize("strategy", _ALL)
@pytest.mark.parametrize(
    ("formula", "domain", "dimension"),
    [
        (_SPHERICAL, "R^3", 3),
        ("pi/2 - acos(dot(x,y))", "S^d", 4),
        ("exp(dot(x,y))", "[1000,2000]^2", 2),
        ("dot(x,y)", "B^2 x simplex^2 x {pi,e}", 5),
        ("0", "{0}^3", 3),
    ],
)
def test_a_valid_kernel_at_the_edge_is_left_alone(strategy, formula, domain, dimension):
    assert _first(strategy, formula, domain, dimension, most=3)[1] is None
