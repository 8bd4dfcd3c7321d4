"""The lines of a proof, checked in order."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import FUNCTION_CLASSES, KERNELS, RULES, Fact, admitted
from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.comparing import difference
from kernelalgebra.grading.faults import Fault
from kernelalgebra.grading.lines import Statement
from kernelalgebra.grading.mistakes import ONE_MATRIX, Mistakes
from kernelalgebra.grading.reasons import SAMPLING, cited
from kernelalgebra.grading.scope import Scope
from kernelalgebra.grading.steps import TACIT, Step, rules_used
from kernelalgebra.interop.notation.sets import read_domain
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import NONNEGATIVES, POSITIVES, REALS, Domain, parse_domain
from kernelalgebra.language.functions import dot
from kernelalgebra.language.tree import Expr, add, as_written, swap
from kernelalgebra.search.rulesets import BASIC

_FUNCTION_DOMAINS = (NONNEGATIVES, POSITIVES, REALS, parse_domain("(-1,1)"))
_MAX_COORDINATES = 20
# The order in which a missing rule is looked for.
_CLOSURE = tuple(dict.fromkeys(("sum", "power", "product", "exp", "conjugate", *sorted(BASIC))))


class Derivation:
    def __init__(self, claim: Claim, allowed: Collection[str], by_coordinate: bool) -> None:
        """If `by_coordinate`, the answer writes out coordinates, which the algebra must then tell apart."""
        self.claim, self.allowed = claim, allowed
        dimension = claim.domain.dimension or 0
        cuts = (dimension, 0) if by_coordinate and 1 < dimension <= _MAX_COORDINATES else None
        self.context, self.scope = Context.of(claim, cuts), Scope(claim)
        self.facts: list[Fact] = []

    def _step(self, context: Context, rules: Sequence[str] = (), hints: Sequence[Expr] = ()) -> Step:
        return Step(context, self.facts, rules, self.allowed, hints)

    def is_complete(self) -> bool:
        return self._step(self.context).known(self.claim.formula, "psd") is not None

    def read(self, statement: Statement, previous: Expr | None) -> tuple[list[Expr], list[Expr]]:
        """The sides of a statement and its hints. Those hints that are definitions are made first."""
        hints = []
        for hint in statement.hints:
            # Words such as "with the first line" are no formula, and no loss.
            with suppress(Fault):
                hints += self._hint(hint)
        domain = self._domain(statement)
        sides = [self.scope.read(side, statement.variables, domain) for side in statement.sides]
        if statement.continues and previous is not None:
            sides.insert(0, previous)
        return sides, hints

    def _hint(self, hint: Statement) -> list[Expr]:
        if not hint.name:
            listed = self.scope.read(f"[{hint.sides[-1]}]")
            return list(listed.args)
        value = self.scope.read(hint.sides[-1], hint.variables)
        with suppress(Fault):
            self.scope.define(hint.name, value, hint.variables)
        return [value]

    def _domain(self, statement: Statement) -> Domain | None:
        return read_domain(statement.domain)[0] if statement.domain else None

    def _space(self, statement: Statement) -> Context:
        domain = self._domain(statement)
        return self.context if domain in (None, self.claim.domain) else self.context.on(domain or REALS)

    def require_equal(self, statement: Statement, sides: Sequence[Expr]) -> None:
        context = self._space(statement)
        for left, right in itertools.pairwise(sides):
            with suppress(Undecided):
                if context.equal(admitted(context, left), admitted(context, right)):
                    continue
            raise _inequality(context, left, right, f"{self.scope.show(left, True)} and {self.scope.show(right, True)}")

    def justify(self, statement: Statement, sides: Sequence[Expr], hints: Sequence[Expr]) -> None:
        """The first side must follow by the cited rules, and the others must equal it."""
        names = cited(statement.reason)
        if not names and SAMPLING.search(statement.reason):
            raise Fault(ONE_MATRIX)
        for meanings in names:
            if not set(meanings).intersection(self.allowed):
                raise Fault(f"the rule {meanings[0]} is not allowed in this exercise")
        rules = [name for meanings in names for name in meanings if name in self.allowed]
        attempts = [(self._step(space, rules, hints), judgment) for space, judgment in self._readings(statement, rules)]
        found = (self._by_cited(step, side, judgment, rules) for side in sides for step, judgment in attempts)
        fact = next(filter(None, found), None)
        if fact is None:
            step = attempts[0][0] if attempts else self._step(self._space(statement))
            raise self._blame(statement, sides[0], step, rules)
        self.facts.append(fact)
        self.require_equal(statement, sides)

    def _readings(self, statement: Statement, rules: Sequence[str]) -> Iterator[tuple[Context, str]]:
        """Where the line lies, and what it says: that a kernel is valid or cnd, or that a function is in a class."""
        given = {judgment for name in rules for judgment in RULES[name].gives}
        if len(statement.variables) != 1 and given & set(KERNELS):
            return ((self._space(statement), judgment) for judgment in KERNELS if judgment in given)
        spaces = [self._space(statement)] if statement.domain else map(self.context.on, _FUNCTION_DOMAINS)
        return ((space, judgment) for space in spaces for judgment in FUNCTION_CLASSES if judgment in given)

    def _by_cited(self, step: Step, target: Expr, judgment: str, rules: Sequence[str]) -> Fact | None:
        fitting = (f for f in step.derivations(target, judgment) if set(rules_used(f, self.facts)) & set(rules))
        return step.known(target, judgment) or next(fitting, None)

    def _blame(self, statement: Statement, target: Expr, step: Step, rules: Sequence[str]) -> Fault:
        context, show = step.context, self.scope.show
        context.shapes(target)
        lenient = Step(context, self.facts, _CLOSURE, BASIC | set(TACIT), step.hints)
        if fact := lenient.operand(target):
            return self._miscited(statement, fact, step, rules)
        is_elementary, undefined = set(rules) <= BASIC | {"rewrite"}, _undefined(context, target)
        for left, right in step.unequal:
            if right is target and not undefined and difference(context, left, right) == "":
                return _inequality(context, left, right, f"{show(left)} and {show(right, True)}")
        if mistake := (is_elementary and Mistakes(lenient, show).explain(target)) or undefined:
            return Fault(mistake)
        if not rules:
            return Fault(f"`{statement.reason}` names no rule: `kernelalgebra rules` lists them")
        if rules == ["rewrite"] and self.facts:
            latest = as_written(self.facts[-1].expr)
            return _inequality(context, latest, target, f"{show(latest)} and {show(target, True)}")
        conditions = [] if is_elementary else [str(each) for each in step.unproved if each.subject is None][:1]
        return Fault(": ".join([f"this does not follow from the earlier lines by {statement.reason}", *conditions]))

    def _miscited(self, statement: Statement, fact: Fact, step: Step, rules: Sequence[str]) -> Fault:
        """For a line that is true, but not for its reason. One more rule is named if one is enough."""
        target, used = as_written(fact.expr), [name for name in rules_used(fact, self.facts) if name not in rules]
        steps = {name: Step(step.context, self.facts, [*rules, name], {*self.allowed, name}) for name in _CLOSURE}
        enough = ([name] for name, each in steps.items() if self._by_cited(each, target, "psd", [name]))
        needed = next(enough, [name for name in used if name not in TACIT] or used)
        if barred := [name for name in needed if name not in self.allowed]:
            return Fault(f"this needs the rule {barred[0]}, which is not allowed in this exercise")
        advice = f"it needs {' and '.join(needed)}" if needed else "it needs more than one line"
        return Fault(f"the kernel is valid, but `by {statement.reason}` does not show it: {advice}")

    def use_features(self, feature_map: Expr) -> None:
        """An answer that is a feature map alone: its inner product must be the claim's formula."""
        if "features" not in self.allowed:
            raise Fault("the rule features is not allowed in this exercise")
        maps = feature_map.args if feature_map.op == "list" else (feature_map,)
        if "y" in feature_map.names:
            raise Fault("a feature map depends on one point, but this mentions both")
        for each in maps:
            if undefined := _undefined(self.context, each):
                raise Fault(undefined)
        step = self._step(self.context)
        fact = step.rewritten(step.apply("features", [], maps), self.claim.formula)
        if fact is None:
            inner = add(*(dot(each, swap(each)) for each in maps))
            raise _inequality(self.context, inner, self.claim.formula, "the features' inner product and the claim")
        self.facts.append(fact)

    def shortfall(self) -> Fault:
        """When every line is right, and none is the claim."""
        last = self.facts[-1]
        gap = None
        if last.judgment == "psd":
            with suppress(FormulaError):
                gap = difference(self.context, as_written(last.expr), self.claim.formula)
        if gap == "" and last.context is self.context:
            return _inequality(self.context, as_written(last.expr), self.claim.formula, "the last line and the claim")
        if last.context is not self.context and not gap:
            gap = f"it is about {last.context.domain}, and the claim is about {self.claim.domain}"
        return Fault(f"every step is right, but the last is not the claim{f': {gap}' if gap else ''}", "incomplete")


def _undefined(context: Context, expr: Expr) -> str:
    try:
        admitted(context, expr)
    except Undecided as error:
        return str(error)
    return ""


def _inequality(context: Context, left: Expr, right: Expr, both: str) -> Fault:
    if gap := difference(context, left, right):
        return Fault(f"{both} are not equal: {gap}")
    seen = ", though they agree at the points tried" if gap == "" else ""
    return Fault(f"the checker could not show that {both} are equal{seen}: a person should look", "undecided")
