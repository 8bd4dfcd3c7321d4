import re

import pytest

from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import RULES, admitted
from kernelalgebra.explain.handbook.entries import entries
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import subterms
from proofs.generate import GENERAL, HOME, generated_files, handbook, stored

ALGEBRA = GENERAL["algebra"]


@pytest.fixture(scope="module")
def files():
    """Built from the stored evidence alone, all of which this replays."""
    return handbook(lambda file, claim, _: stored(file, claim))


def test_every_rule_has_an_entry_whose_example_uses_it():
    assert entries().keys() == RULES.keys()
    for name, entry in entries().items():
        used = [entry.replayed().proofs[0].steps[-1]]
        for fact in used:
            used.extend(fact.premises)
        assert name in {fact.rule for fact in used}


def test_no_page_is_stale(files):
    found = {path.relative_to(HOME).as_posix(): path.read_text(encoding="utf-8") for path in generated_files()}
    stale = sorted(name for name in files.keys() | found.keys() if files.get(name) != found.get(name))
    assert not stale, "run `python proofs/generate.py`"


def test_every_kernel_called_invalid_is_refuted(files):
    witnesses = [text for name, text in files.items() if re.fullmatch(r"evidence/\w+-\d+\.json", name)]
    failures = {need.failure for entry in entries().values() for need in entry.needs if need.failure}
    assert len(witnesses) == len(failures) and all('"verdict": "invalid"' in text for text in witnesses)


def test_every_link_leads_to_a_file(files):
    for name, text in files.items():
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|json))\)", text):
            assert ((HOME / name).parent / target).is_file(), (name, target)


def proved(condition, assume):
    claim = read_claim(condition, None, assume)
    context = Context.of(claim)
    context.require_defined(claim.formula)
    return context.holds(claim.formula)


@pytest.mark.parametrize(("left", "right", "assume"), [row[:3] for row in ALGEBRA["identities"]])
def test_the_normal_form_has_each_listed_identity(left, right, assume):
    assert proved(f"({left}) == ({right})", assume)


@pytest.mark.parametrize(("fact", "assume"), [row[:2] for row in ALGEBRA["facts"]])
def test_each_listed_sign_is_proved(fact, assume):
    assert proved(fact, assume)


@pytest.mark.parametrize(("formula", "domain", "assume", "value"), [row[:4] for row in ALGEBRA["table"]])
def test_each_listed_limit_is_taken(formula, domain, assume, value):
    claim = read_claim(formula, domain, assume)
    context = Context.of(claim)
    (limit,) = (term for term in subterms(admitted(context, claim.formula)) if term.op == "limit")
    assert context.equal(limit.args[1], parse(value))
