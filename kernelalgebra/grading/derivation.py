"""The lines of a proof, checked in order."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import FUNCTION_CLASSES, KERNELS, RULES, Fact, admitted, derive
from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.candidates import is_exponential
from kernelalgebra.grading.comparing import difference
from kernelalgebra.grading.faults import Fault
from kernelalgebra.grading.functions import components, inner_product, misfit, new_facts, occurs
from kernelalgebra.grading.lines import Statement
from kernelalgebra.grading.mistakes import ONE_MATRIX, Mistakes
from kernelalgebra.grading.reasons import FALLACY, SAMPLING, cited
from kernelalgebra.grading.scope import Scope
from kernelalgebra.grading.series import weight_and_base
from kernelalgebra.grading.steps import TACIT, Step, rules_used
from kernelalgebra.interop.notation.sets import read_domain
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import NONNEGATIVES, POSITIVES, REALS, Domain, parse_domain
from kernelalgebra.language.tree import Expr, as_written, node
from kernelalgebra.search.rulesets import BASIC

_FUNCTION_DOMAINS = (NONNEGATIVES, POSITIVES, REALS, parse_domain("(-1,1)"))
_MAX_COORDINATES = 20
# The rules that are cited for a difference or a root.
_MISAPPLIED = {"sum", "coordinate_sum", "power"}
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
        # Functions of x that have a line to themselves and that no formula has used yet, with whether each is a map.
        self.unused: dict[Expr, bool] = {}

    def _step(self, context: Context, rules: Sequence[str] = (), hints: Sequence[Expr] = ()) -> Step:
        return Step(context, self.facts, rules, self.allowed, hints)

    def _lenient(self, context: Context, hints: Sequence[Expr] = ()) -> Step:
        return Step(context, self.facts, _CLOSURE, BASIC | set(TACIT), hints)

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
        index = self.scope.index_of(statement.name)
        sides = [self.scope.read(side, statement.variables, domain, index) for side in statement.sides]
        if statement.continues and previous is not None:
            sides.insert(0, previous)
        self.unused = {function: is_map for function, is_map in self.unused.items() if not occurs(function, sides)}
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
        if set(rules) <= _MISAPPLIED:
            mistakes = Mistakes(self._step(self._space(statement)), self.scope.show)
            if fallacy := mistakes.fallacy(sides[0]):
                raise Fault(fallacy)
        guesses = [*hints, *self.unused]
        attempts = [(self._step(space, rules, guesses), each) for space, each in self._readings(statement, rules)]
        found = (self._by_cited(step, side, judgment, rules) for side in sides for step, judgment in attempts)
        fact = next(filter(None, found), None)
        if fact is None:
            step = attempts[0][0] if attempts else self._step(self._space(statement))
            raise self._blame(statement, sides[0], step, rules)
        self._require_given_functions(fact, sides, hints)
        self.facts.append(fact)
        self.require_equal(statement, sides)

    def _require_given_functions(self, fact: Fact, sides: Sequence[Expr], hints: Sequence[Expr]) -> None:
        given = [hint for hint in hints if hint.points == {"x"} and not occurs(hint, sides)]
        functions = [f for f in given or self.unused if f.op != "list"]
        maps = [node("list", *given), *given] if given else [f for f, is_map in self.unused.items() if is_map]
        for each in new_facts(fact, self.facts):
            if each.arguments and not (each.rule == "conjugate" and occurs(as_written(each.arguments[0]), sides)):
                with suppress(FormulaError):
                    if reason := misfit(each, functions, maps):
                        raise Fault(reason)

    def equate(self, statement: Statement, sides: Sequence[Expr]) -> bool:
        """A line of algebra. Whether it carries on from a kernel that is known to be valid."""
        self.require_equal(statement, sides)
        fact = self._step(self._space(statement)).known(sides[-1], "psd")
        self.facts += [fact] if fact else []
        return fact is not None

    def require_valid(self, statement: Statement, kernel: Expr) -> None:
        """For a line that calls a kernel valid and gives no reason."""
        lenient = self._lenient(self._space(statement))
        if not lenient.operand(kernel):
            mistake = Mistakes(lenient, self.scope.show).explain(kernel)
            raise Fault(mistake or "no step shows that this is valid", "wrong" if mistake else "incomplete")

    def _readings(self, statement: Statement, rules: Sequence[str]) -> Iterator[tuple[Context, str]]:
        """Where the line lies, and what it says: that a kernel is valid or cnd, or that a function is in a class."""
        given = {judgment for name in rules for judgment in RULES[name].gives}
        if len(statement.variables) != 1 and given & set(KERNELS):
            judgments = ("psd",) if statement.says_valid else KERNELS
            return ((self._space(statement), judgment) for judgment in judgments if judgment in given)
        if not given:
            return iter([(self._space(statement), "psd")])
        spaces = [self._space(statement)] if statement.domain else map(self.context.on, _FUNCTION_DOMAINS)
        return ((space, judgment) for space in spaces for judgment in FUNCTION_CLASSES if judgment in given)

    def _by_cited(self, step: Step, target: Expr, judgment: str, rules: Sequence[str]) -> Fact | None:
        fitting = (f for f in step.derivations(target, judgment) if set(rules_used(f, self.facts)) & set(rules))
        return step.known(target, judgment) or next(fitting, None)

    def _blame(self, statement: Statement, target: Expr, step: Step, rules: Sequence[str]) -> Fault:
        context, show = step.context, self.scope.show
        context.shapes(target)
        lenient = self._lenient(context, step.hints)
        if fact := lenient.operand(target):
            return self._miscited(statement, fact, step, rules)
        is_elementary, undefined = set(rules) <= BASIC | {"rewrite"}, _undefined(context, target)
        for left, right in step.unequal:
            if right is target and not undefined and difference(context, left, right) == "":
                return _inequality(context, left, right, f"{show(left)} and {show(right, True)}")
        # What is wrong with an exponent matters only to a student who appeals to it.
        by_shape = is_elementary and (
            not is_exponential(target) or "exp" in rules or lenient.operand(-target.args[-1]) is not None
        )
        if mistake := (by_shape and Mistakes(lenient, show).explain(target)) or undefined:
            return Fault(mistake)
        if not rules:
            return Fault(f"`{statement.reason}` names no rule: `kernelalgebra rules` lists them")
        if rules == ["rewrite"] and self.facts:
            latest = as_written(self.facts[-1].expr)
            return _inequality(context, latest, target, f"{show(latest)} and {show(target, True)}")
        conditions = [] if is_elementary else [str(each) for each in step.unproved if each.subject is None][:1]
        if rules == ["conjugate"]:
            conditions = ["no earlier k, and no f that was tried, make it f(x)*k(x, y)*f(y)"]
        return Fault(": ".join([f"this does not follow from the earlier lines by {statement.reason}", *conditions]))

    def _miscited(self, statement: Statement, fact: Fact, step: Step, rules: Sequence[str]) -> Fault:
        """For a line that is true, but not for its reason. One more rule is named if one is enough."""
        target, used = as_written(fact.expr), [name for name in rules_used(fact, self.facts) if name not in rules]
        steps = {name: Step(step.context, self.facts, [*rules, name], {*self.allowed, name}) for name in _CLOSURE}
        enough = ([name] for name, each in steps.items() if self._by_cited(each, target, "psd", [name]))
        needed = used if len(used) == 1 else next(enough, [name for name in used if name not in TACIT] or used)
        if barred := [name for name in needed if name not in self.allowed]:
            return Fault(f"this needs the rule {barred[0]}, which is not allowed in this exercise")
        advice = f"it needs {' and '.join(needed)}" if needed else "it needs more than one line"
        if not rules and not FALLACY.search(statement.reason):
            return Fault(f"the kernel is valid, but `{statement.reason}` names no rule: {advice}", "unreadable")
        return Fault(f"the kernel is valid, but `by {statement.reason}` does not show it: {advice}")

    def _require_features(self, maps: Sequence[Expr]) -> None:
        if "features" not in self.allowed:
            raise Fault("the rule features is not allowed in this exercise")
        for each in maps:
            if "y" in each.names:
                raise Fault("a feature map depends on one point, but this mentions both")
            if undefined := _undefined(self.context, each):
                raise Fault(undefined)

    def use_family(self, feature: Expr, index: str) -> None:
        """A feature for each n. The checker has no infinite sums, so it is given their closed form."""
        weight, base = weight_and_base(feature, index)
        self._require_features((weight, base))
        if self.context.shapes(weight) or self.context.shapes(base):
            raise Fault(f"each feature must be a number, but on {self.claim.domain} these are vectors")
        series = derive(self.context, "exp", [derive(self.context, "features", [], [base])])
        self.facts.append(derive(self.context, "conjugate", [series], [weight]))

    def use_features(self, feature_map: Expr) -> None:
        """An answer that is a feature map alone: its inner product must be the claim's formula."""
        maps = components(feature_map)
        self._require_features(maps)
        step = self._step(self.context)
        fact = step.rewritten(step.apply("features", [], maps), self.claim.formula)
        if fact is None:
            inner = inner_product(feature_map)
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
