"""Finding the parameter values for which a kernel is valid, and saying which they are simply."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice

from kernelalgebra.algebra.budget import Undecided, Unproved, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.statements import Relation, positive_sense, relations, statement
from kernelalgebra.checker.certificate import restricted
from kernelalgebra.checker.facts import admitted
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import ONE, Expr, all_of, any_of, conjuncts, equals, name, node, subterms, swap
from kernelalgebra.search.parameters import example_of, number_parameters
from kernelalgebra.search.proving import Case, find_proof
from kernelalgebra.search.refutation import refute
from kernelalgebra.search.refutation.schedule import trials
from kernelalgebra.search.refutation.small import first_look
from kernelalgebra.search.wishes import sufficient_conditions, written

_MAX_CELLS, _CELL_SAMPLES, _SAMPLE_SECONDS = 16, 24, 0.04
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def negation(condition: Expr) -> Expr:
    return (
        node(_OPPOSITE[condition.op], *condition.args) if condition.op in _OPPOSITE else positive_sense(condition, True)
    )


def _under(claim: Claim, conditions: list[Expr]) -> Claim:
    return restricted(claim, all_of(conditions))


def _refuted(claim: Claim, samples: int, seconds: float = 0) -> list[bool]:
    """Whether a short search refutes each of the first choices of the parameters, up to the third that passes."""
    dimension, found = claim.domain.dimension or max(claim.least_dimension, 2), []
    for trial in islice(trials(claim, dimension), samples):
        witness = first_look(trial, 7)
        with time_limit(seconds):
            found.append(bool(witness or (seconds and refute(trial.instance))))
        if found.count(False) == 3:
            break
    return found or [False]


def find_cases(claim: Claim, rules: frozenset[str]) -> Iterator[Case]:
    """Prove it on part of the parameter space, then look at each cell of what is left."""
    cells: list[list[Expr]] = [[]]
    for cell in cells:
        part = _under(claim, cell)
        if cell and Context.of(part).is_empty():
            continue
        found = _prove_cell(part, rules) if cell else _prove_part(part, rules)
        if found is None:
            # It may still hold on an edge of the cell.
            closed = (bound for bound in cell if bound.op in ("<=", ">="))
            rest = [[equals(*edge.args) if bound is edge else bound for bound in cell] for edge in closed]
        else:
            extra, case = found
            yield replace(case, when=all_of(cell + extra))
            rest = [[*cell, *extra[:place], negation(wish)] for place, wish in enumerate(extra)]
        cells += rest[: _MAX_CELLS - len(cells)]


def _prove_cell(claim: Claim, rules: frozenset[str]) -> tuple[list[Expr], Case] | None:
    """As `_prove_part`, once sample values have shown whether all of the cell, or none of it, is likely to hold."""
    refuted = _refuted(claim, _CELL_SAMPLES, _SAMPLE_SECONDS)
    if all(refuted):
        return None
    if not any(refuted) and (whole := find_proof(claim, rules, thorough=False)):
        return [], whole
    return _prove_part(claim, rules)


def _prove_part(claim: Claim, rules: frozenset[str]) -> tuple[list[Expr], Case] | None:
    """Further conditions, and a proof under them."""
    for guess, wishing in _guesses(claim):
        narrowed = _under(claim, guess)
        if guess and (Context.of(narrowed).is_empty() or all(_refuted(narrowed, _CELL_SAMPLES if wishing else 3))):
            continue
        case = find_proof(narrowed, rules, wishing=wishing)
        if case and case.wishes:
            guess = guess + list(case.wishes)
            narrowed = _under(claim, guess)
            # The conditions may change the normal form, so the proof is found again under them.
            case = None if Context.of(narrowed).is_empty() else find_proof(narrowed, rules) or case
        if case and example_of(narrowed) is not None:
            return guess, case
    return None


def _guesses(claim: Claim) -> Iterator[tuple[list[Expr], bool]]:
    """Conditions to start from, each with whether the proof may wish for more."""
    context, symbols = Context.of(claim), list(map(name, number_parameters(claim)))

    def is_open(condition: Expr) -> bool:
        return not (context.evidently(condition) or context.evidently(negation(condition)))

    with suppress(Undecided):
        formula = admitted(context, claim.formula)
        if len(symbols) <= 6 and not context.equal(formula, swap(formula)):
            if symmetric := sufficient_conditions(context, equals(formula, swap(formula))):
                yield symmetric, True
            yield from (([equals(a, b)], True) for a, b in combinations(symbols, 2))
    if (needed := _for_definedness(claim)) is not None:
        yield needed, True
    if unsigned := [symbol for symbol in symbols if is_open(symbol > 0)]:
        yield [symbol > 0 for symbol in unsigned], True
        yield from (([symbol > 0], True) for symbol in unsigned if 1 < len(unsigned) <= 3)
    if len(symbols) <= 2:
        yield from (([symbol < 0], True) for symbol in symbols if is_open(symbol < 0))
    if len(symbols) <= 4:
        pinned = (equals(symbol, value) for symbol in symbols for value in (0, 1, 2))
        yield from (([condition], False) for condition in pinned if is_open(condition))


def _for_definedness(claim: Claim) -> list[Expr] | None:
    needed: list[Expr] = []
    for _ in range(12):
        context = Context.of(_under(claim, needed))
        try:
            admitted(context, claim.formula)
        except Unproved as failure:
            with suppress(Undecided):
                if more := sufficient_conditions(context, failure.condition):
                    needed += [_likeliest(wish) for wish in more]
                    continue
        except Undecided:
            return None
        break
    return needed


def _likeliest(wish: Expr) -> Expr:
    """One branch of a choice, since bounds are read from plain comparisons. The others are met in later cells."""
    return wish.args[-1] if wish.op == "or" and wish.args[-1].op != "and" else wish


def simplest(claim: Claim, cases: list[Case]) -> Expr:
    """A short condition for the union of the cases. ONE if they cover every admitted value."""
    union, context = any_of(case.when for case in cases), Context.of(claim)
    if context.holds(union):
        return ONE
    literals = _literals(context, union)
    within = Context.of(restricted(claim, union))
    # Where zero was excluded, a strict bound says so.
    implied = [literal for literal in literals if within.holds(literal) and not context.holds(literal)]
    if Context.of(_under(claim, implied)).holds(union):
        return _chained(_pruned(claim, implied, union))
    options = [_chained(_pruned(claim, _widened(claim, case.when, literals), union)) for case in cases]
    for option in reversed(options[:]):
        others = [other for other in options if other is not option]
        if others and Context.of(restricted(claim, option)).holds(any_of(others)):
            options = others
    return any_of(dict.fromkeys(options))


def _widened(claim: Claim, when: Expr, literals: list[Expr]) -> list[Expr]:
    """What a case implies, the weakest comparisons first, so that they are the ones kept."""
    within = Context.of(restricted(claim, when))
    implied = sorted(filter(within.holds, literals), key=lambda literal: literal.op not in ("<=", ">="))
    return list(dict.fromkeys([*implied, *conjuncts(when)]))


def _literals(context: Context, union: Expr) -> list[Expr]:
    """Comparisons to build the condition from: those in it, and the signs of their factors."""
    found = []
    for relation in relations(statement(context, union)):
        if relation.op in ("integer", "fractional"):
            found.append(written(relation))
            continue
        for form in [*(value_of(factor) for factor in factored(relation.form)[1]), relation.form]:
            if form.names - {"pi"}:
                found += [written(Relation(op, side)) for op in (">=", ">") for side in (form, -form)]
                found += [written(Relation("==", form))] + [written(relation)] * (relation.op == "!=")
    found += [part for part in conjuncts(union) if part.op == "or" and union.op != "or"]
    return sorted(
        dict.fromkeys(found), key=lambda literal: (sum(1 for _ in subterms(literal)), _RANK.get(literal.op, 3))
    )


_RANK = {"==": 0, ">": 1, "<": 1, ">=": 2, "<=": 2}


def _pruned(claim: Claim, parts: list[Expr], union: Expr) -> list[Expr]:
    """As few of the parts as still imply the union, the longest and the weakest dropped first."""
    kept = list(parts)
    for part in reversed(parts):
        rest = [other for other in kept if other is not part]
        if Context.of(_under(claim, rest)).holds(union):
            kept = rest
    return kept


def _chained(parts: list[Expr]) -> Expr:
    """With two bounds on one quantity written as `0 <= p <= 1`."""
    lower = {part.args[0]: part for part in parts if part.op in (">", ">=")}
    upper = {part.args[0]: part for part in parts if part.op in ("<", "<=")}
    joined = []
    for part in sorted(parts, key=lambda part: (part.depth, sorted(part.names))):
        subject = part.args[0]
        if part is lower.get(subject) and subject in upper:
            if part.args[1] is upper[subject].args[1]:
                joined.append(equals(*part.args))
                continue
            joined.append(all_of([node(part.op.replace(">", "<"), part.args[1], subject), upper[subject]]))
        elif part is not upper.get(subject) or subject not in lower:
            joined.append(part)
    return all_of(joined)
