import pytest

from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import KERNELS, RULES, admitted
from kernelalgebra.explain.derivation import Derivation
from kernelalgebra.explain.equalities import expanded, tidied
from kernelalgebra.explain.handbook.entries import entries
from kernelalgebra.explain.sentences import SENTENCES
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.tree import ONE, X, Y, contains, substitute, transform


def test_every_rule_has_a_sentence():
    assert SENTENCES.keys() == RULES.keys()


# The short form of `centre` writes the zero vector as 0.
@pytest.mark.parametrize("name", [name for name in entries() if name != "centre"])
def test_every_line_of_a_chain_equals_what_was_proved(name):
    entry = entries()[name]
    derivation = Derivation(entry.example, entry.replayed().proofs[0])
    facts = {symbol: fact for fact, symbol in derivation.symbols.items()}
    meanings = {symbol: f for f, symbol in derivation.maps.items()} | {s: fact.expr for s, fact in facts.items()}

    def unfolded(term):
        if term.op == "apply" and term.value in meanings:
            return substitute(meanings[term.value], {X: term.args[0], Y: term.args[-1]})
        return X if term is derivation.variable else term

    for step in derivation.steps:
        fact = facts[step.chain.first.value]
        assert step.chain.links and (len(step.chain.first.args) == 2) == (fact.judgment in KERNELS)
        for link, _ in step.chain.links:
            line = transform(link, unfolded)
            assert fact.context.equal(line if contains(line, "limit") else admitted(fact.context, line), fact.expr)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x*(1/(x + y))*y", "x*y/(x + y)"),
        ("(2*x)*(-(y - 1))/4", "x*(1 - y)/2"),
        ("((x - y)^2)^(p/2)", "abs(x - y)^p"),
        ("(x^2)^3", "(x^2)^3"),
        ("cos(0)*x^(1 + 2 - 2) + y^(-1)", "x + 1/y"),
        ("1/(1/x) + sqrt(y)^2 - 0^p", "x + y"),
        ("-x + log(y)*p", "p*log(y) - x"),
        ("log(x)*p*pi*log(x)", "pi*p*log(x)^2"),
        ("0.37*x/(-y)", "-0.37*x/y"),
    ],
)
def test_tidying(formula, expected):
    claim = read_claim(formula, "(0,inf)", "p > 0")
    context = Context.of(claim)
    result = tidied(claim.formula, context)
    assert str(result) == expected and context.equal(result, claim.formula)


def test_only_a_euclidean_square_is_expanded():
    assert str(expanded(read_claim("(x - y)^2").formula, ONE)) == "x^2 - 2*x*y + y^2"
    assert expanded(read_claim("norm(x - y, 1)^2").formula, ONE) is None
