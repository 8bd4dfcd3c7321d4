"""Proofs with a number, a function, a rule or a domain changed. Whatever is still accepted must still be true.

python -m tests.checker.mutations FIRST_SEED COUNT
"""

import random
import re
from contextlib import suppress

from kernelalgebra.algebra.budget import OutOfTime, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import FUNCTION_CLASSES, RULES, derive
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import RESERVED
from tests.algebra.differential import LINES, SPACES, listed
from tests.checker.instances import INSTANCES
from tests.checker.meaning import verdicts
from tests.checker.proofs import by
from tests.reference import Undefined
from tests.seeds import run_seeds

DOMAINS = [*LINES, *SPACES[:16], "(-1,1)", "[0,inf)", "(0,inf)", "simplex^1", "B^1", "[1,2]"]
NUMBERS = listed("0; 1; 2; 3; 4; (1/2); (-1); (3/2); (-1/2); (5/4); (3/4); dim")
MAPS = listed(
    """x; x; x^2; -x; abs(x); exp(x); 1-x; 2*x; x/2; sin(x); sign(x); norm(x); sum(x); x[0]; x[1:]; [x,1]; floor(x);
    x/norm(x); 1+x^2"""
)
KERNELS = ["x*y", "dot(x, y)", "min(x, y)", "x", "1", "exp(-x)", "1/(1 + x)", "x*y^2", "where(x < 1, (1 - x)^2, 0)"]
CHOICES = {
    "number": NUMBERS,
    "numbers": NUMBERS,
    "function": MAPS + KERNELS,
    "map": MAPS + NUMBERS[:3],
    "kernel": KERNELS,
}


def _changed_text(rng, text):
    spots = list(re.finditer(r"\d+|\bx\b|[-+]|[<>]=?", text))
    if not spots:
        return text
    spot = rng.choice(spots)
    old = spot.group()
    new = (
        f"({rng.choice(MAPS)})"
        if old == "x"
        else rng.choice(NUMBERS if old.isdigit() else "+-" if old in "+-" else ["<", "<=", ">", ">="])
    )
    return text[: spot.start()] + new + text[spot.end() :]


def _changed(rng, step):
    parts = list(step.premises + step.arguments)
    if not parts or rng.random() < 0.15:
        return step._replace(domain=rng.choice(DOMAINS))
    place = rng.randrange(len(parts))
    parts[place] = _changed(rng, parts[place]) if place < len(step.premises) else _changed_text(rng, parts[place])
    return by(step.rule, *parts)._replace(domain=step.domain)


def _extended(rng, step, domain):
    """A random rule applied to the step, with other instances for its other premises."""
    kinds = {
        name: [step.judgment if kind == "same" else kind for kind in rule.premises if kind != "..."]
        for name, rule in RULES.items()
    }
    name = rng.choice([name for name in kinds if step.judgment in kinds[name]])
    parts, own = [], kinds[name].index(step.judgment)
    for place, kind in enumerate(kinds[name]):
        others = [(proof, where) for proof, _, where, assume in INSTANCES if proof.judgment == kind and not assume]
        proof, where = (step, domain) if place == own else rng.choice(others)
        apart = RULES[name].moves or (kind in FUNCTION_CLASSES and RULES[name].gives[0] in ("psd", "cnd"))
        parts.append(proof.on(where) if apart and rng.random() < 0.8 else proof)
    return by(name, *parts, *(rng.choice(CHOICES[kind]) for kind in RULES[name].arguments if kind != "..."))


def _derived(context, step):
    premises = [_derived(context, premise) for premise in step.premises]
    arguments = [parse(text, context.claim.assumptions.callables) for text in step.arguments]
    return derive(context.on(parse_domain(step.domain)) if step.domain else context, step.rule, premises, arguments)


def run(seed, tally):
    rng = random.Random(seed)
    proof, formula, domain, assume = rng.choice(INSTANCES)
    for _ in range(rng.randint(1, 2)):
        match rng.randrange(6):
            case 0 | 1:
                proof = _changed(rng, proof)
            case 2 if assume:
                assume = _changed_text(rng, assume)
            case 2 | 3:
                domain = rng.choice(DOMAINS)
            case _:
                with suppress(IndexError):
                    proof = _extended(rng, proof, domain)
                domain = rng.choice([domain, rng.choice(DOMAINS)])
    try:
        with time_limit(1):
            names = parse(formula, read_claim("0", "R", assume).assumptions.callables).names - RESERVED
            declared = read_claim("0", "R", assume).assumptions
            claim = read_claim(" + ".join(["0", *sorted(n for n in names if not declared.kind(n))]), domain, assume)
            fact = _derived(Context.of(claim), proof)
    except (Undecided, FormulaError, OutOfTime):
        tally["rejected"] += 1
        return
    try:
        found = verdicts(fact, rng, 3)
    except Undefined:
        found = [False]
    except LookupError:
        found = []
    tally["accepted and true" if found else "accepted, with no sample"] += 1
    if not all(found):
        raise AssertionError(f"seed {seed}: {fact.expr} is not {fact.judgment} on {fact.context.domain}, with {assume}")


if __name__ == "__main__":
    run_seeds(run)
