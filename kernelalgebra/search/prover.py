"""The state of one proof search. Tactics build facts through the checker's own `derive`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import tee
from typing import TypeVar

from kernelalgebra.algebra.budget import Undecided, Unproved, checkpoint
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import Position
from kernelalgebra.algebra.statements import Relation, Statement
from kernelalgebra.checker.facts import KERNELS, Fact, derive
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.tree import ONE, POINTS, ZERO, Expr, as_written
from kernelalgebra.search.abstraction import Reading, readings
from kernelalgebra.search.screen import Screen
from kernelalgebra.search.trees import form_of, reduced_product
from kernelalgebra.search.wishes import sufficient_conditions

T = TypeVar("T")
# A tactic returns a fact whose expression equals the goal, or raises Undecided.
Tactic = Callable[["Prover", Context, Expr], Fact]
# Below one made-up goal: how deep others may nest, and how many may be searched.
_MAX_GUESSES, _MAX_GOALS = 9, 30
_MAX_PARTNERS = 5


class SearchContext(Context):
    """While `wishes` is a list, a side condition may be met by adding a condition on the parameters to it."""

    effort = Context.effort // 10  # so that what the search proves is sure to replay
    prover: Prover

    def on(self, domain: Domain) -> SearchContext:
        other = super().on(domain)
        other.prover = self.prover
        return other

    def _solves(self, goal: Statement) -> bool:
        """Without the solver where a goal is plainly false. In a branch it may yet hold, if the branch is empty."""
        if isinstance(goal, Relation) and goal.op in (">", ">=", "!=") and not self.branch_facts:
            values = self.signs.of(goal.form)
            if values.negative if goal.op == ">=" else values.meets("==") or (goal.op == ">" and values.high <= 0):
                return False
        return super()._solves(goal)

    def require(self, condition: Expr, reason: str, at: Position = None, subject: Expr | None = None) -> None:
        if not self.holds(condition, at):
            # Definedness is remembered, so it is never wished for here.
            wishes = self.prover.wishes if subject is None else None
            found = None if wishes is None else sufficient_conditions(self, condition, at)
            if wishes is None or found is None:
                raise Unproved(reason, condition, subject)
            wishes += found


class Prover:
    def __init__(
        self,
        claim: Claim,
        tactics: Mapping[str, Sequence[Tactic]],
        rules: frozenset[str],
        cuts: tuple[int, int] | None = None,
        wishing: bool = False,
    ) -> None:
        self.tactics, self.rules = tactics, rules
        self.context = SearchContext.of(claim, cuts)
        self.context.prover = self
        self.wishes: list[Expr] | None = [] if wishing else None
        self.screen = Screen(claim, wishing)
        self.screened: set[Expr] = set()
        self.wished: dict[Fact, tuple[Expr, ...]] = {}
        # The dimension that a radial goal must reach.
        self.dimension = ZERO
        self.guesses = self._allowance = 0
        self._largest_guess = 150 + 5 * claim.formula.size
        self._readings: dict[tuple[Context, Expr], Iterator[Reading]] = {}
        # What proved a goal is tried first on one that differs only in its numbers.
        self._habits: dict[tuple[str, Context, int], Tactic] = {}
        self._failed_deep: set[tuple[str, Context, Expr, Expr]] = set()
        self.failures: dict[Expr, Undecided] = {}
        self._answers: dict[tuple[str, Context, Expr, Expr], Fact | Undecided] = {}

    def step(self, context: Context, rule: str, *inputs: Fact | Expr) -> Fact:
        """Apply a rule to its premises and arguments."""
        if rule not in self.rules:
            raise Undecided(f"the rule {rule} is not allowed")
        start = len(self.wishes or ())
        premises, arguments = [i for i in inputs if isinstance(i, Fact)], [i for i in inputs if isinstance(i, Expr)]
        try:
            fact = derive(context, rule, premises, arguments)
        except FormulaError as error:
            raise Undecided(str(error)) from error
        if self.wishes:
            self.wished[fact] = tuple(self.wishes[start:])
        return fact

    def readings(self, context: Context, goal: Expr) -> Iterator[Reading]:
        """Several tactics ask for these, and each may stop early."""
        source = self._readings.get((context, goal)) or readings(context, goal)
        self._readings[context, goal], copy = tee(source)
        return copy

    def widen(self, tactics: Mapping[str, Sequence[Tactic]]) -> None:
        """Go on with more tactics, keeping what was proved."""
        self.tactics = tactics
        self._answers = {key: answer for key, answer in self._answers.items() if isinstance(answer, Fact)}

    def allows(self, *rules: str) -> None:
        if not self.rules.issuperset(rules):
            raise Undecided(f"the rule {rules[0]} is not allowed")

    def prove(self, judgment: str, context: Context, goal: Expr) -> Fact:
        """A fact whose expression is the goal as written."""
        key = (judgment, context, goal, self.dimension if judgment == "radial" else ZERO)
        if self.guesses <= 1 and key in self._failed_deep:
            # Some tactics only run near the top.
            self._failed_deep.remove(key)
            self._answers.pop(key, None)
        if key not in self._answers:
            checkpoint()
            self._answers[key] = Undecided(f"{goal.op} leads back to itself")
            try:
                self._answers[key] = self._search(judgment, context, goal)
            except Undecided as failure:
                self._answers[key] = failure
                if self.guesses > 1:
                    self._failed_deep.add(key)
        answer = self._answers[key]
        if isinstance(answer, Undecided) and self.guesses and self._allowance <= 0:
            del self._answers[key]  # It may yet succeed with a fresh allowance.
        if isinstance(answer, Undecided):
            if judgment == "psd" and not self.guesses:
                self.failures[goal] = answer
            raise answer
        return answer

    def guess(self, judgment: str, context: Context, goal: Expr, exact: bool = False) -> Fact:
        """A fact for a goal that the search made up. Its spelling only matters, and is `exact`, inside a function."""
        if not self.guesses:
            self._allowance = _MAX_GOALS
        if self.guesses >= _MAX_GUESSES or self._allowance <= 0 or goal.size > self._largest_guess:
            raise Undecided("the search went too deep")
        self.guesses += 1
        try:
            fact = self.prove(judgment, context, goal)
        finally:
            self.guesses -= 1
        return fact.premises[0] if fact.rule == "rewrite" and not exact else fact

    def _search(self, judgment: str, context: Context, goal: Expr) -> Fact:
        failure = Undecided("no rule applies")
        if judgment in KERNELS and len(goal.points) == 1 and form_of(context, goal).names & POINTS:
            self.screened.add(goal)
            raise Undecided("it is not symmetric")
        outline = (judgment, context, _outline(goal))
        if outline in self._habits and self.wishes is None:
            with suppress(Undecided, FormulaError):
                return self.rewritten(self._habits[outline](self, context, goal), goal)
        for place, tactic in enumerate(self.tactics[judgment]):
            # The first tactic is quicker than the screen.
            if place == 1 and self.screen.refutes(judgment, context, goal):
                self.screened.add(goal)
                raise Undecided("it fails on sample points")
            self._allowance -= place == 1
            try:
                fact = self.rewritten(tactic(self, context, goal), goal)
                self._habits[outline] = tactic
                return fact
            except Unproved as unproved:
                failure = failure if isinstance(failure, Unproved) else unproved
            except (Undecided, FormulaError):
                continue
        raise failure

    def rewritten(self, fact: Fact, goal: Expr) -> Fact:
        if fact.expr is goal or as_written(fact.expr) is goal:
            return fact
        if fact.rule == "rewrite":
            with suppress(Undecided):
                return self.rewritten(fact.premises[0], goal)
        return self.step(fact.context, "rewrite", fact, goal)

    def combined(self, rule: str, facts: Sequence[Fact]) -> Fact:
        """A sum or a product, of one fact or more."""
        need(facts)
        plain = [fact for fact in facts if fact.rule == "features"] if rule == "sum" else []
        if plain[1:]:
            joined = self.step(facts[0].context, "features", *(g for fact in plain for g in fact.arguments))
            place = facts.index(plain[0])
            facts = [*facts[:place], joined, *(fact for fact in facts[place:] if fact.rule != "features")]
        return self.step(facts[0].context, rule, *facts) if facts[1:] else facts[0]

    def scaled(self, fact: Fact, factor: Expr) -> Fact:
        if fact.rule == "scale" and factor is not ONE and not self.wishes and fact.context.evidently(factor >= 0):
            fact, factor = fact.premises[0], reduced_product(fact.context, factor * fact.arguments[0])
        return fact if factor is ONE else self.step(fact.context, "scale", fact, factor)

    def times(self, fact: Fact, rest: Expr) -> Fact:
        """A kernel times what is left of a goal."""
        if not rest.points:
            return self.scaled(fact, rest)
        return self.step(fact.context, "product", self.guess("psd", fact.context, rest), fact)


@lru_cache(maxsize=10_000)
def _outline(expr: Expr) -> int:
    return hash((expr.op, expr.op != "number" and expr.value, *map(_outline, expr.args)))


def first(attempt: Callable[[T], Fact], options: Iterable[T]) -> Fact:
    """The first option that leads to a fact."""
    failure = Undecided("nothing fits")
    for option in options:
        try:
            return attempt(option)
        except Undecided as error:
            failure = failure if isinstance(failure, Unproved) else error
    raise failure


def need(satisfied: object) -> None:
    if not satisfied:
        raise Undecided("the tactic does not fit")


def in_groups(items: Sequence[Expr], attempt: Callable[[list[Expr]], Fact]) -> list[Fact]:
    """Facts for the items one by one. One that fails alone is tried with a few others, but never with all."""
    proved: dict[tuple[int, ...], Fact] = {}
    failures: dict[int, Undecided] = {}
    for place, item in enumerate(items):
        try:
            proved[(place,)] = attempt([item])
        except Undecided as error:
            failures[place] = error
    for place, failure in failures.items():
        taken = {member for group in proved if group[1:] for member in group}
        if place in taken:
            continue
        free = [other for other in range(len(items)) if other not in taken]
        for group in dict.fromkeys(_groups(place, free, [other for other in failures if other not in taken])):
            with suppress(Undecided):
                need(1 < len(group) < len(items))
                fact = attempt([items[member] for member in group])
                proved = {key: value for key, value in proved.items() if key[0] not in group} | {group: fact}
                break
        else:
            raise failure
    return [fact for _, fact in sorted(proved.items(), key=lambda pair: pair[0])]


def _groups(place: int, free: list[int], failed: list[int]) -> Iterator[tuple[int, ...]]:
    near = sorted((other for other in free if other != place), key=lambda other: (abs(other - place), other < place))
    yield from (tuple(sorted((place, other))) for other in near[:_MAX_PARTNERS])
    middle = free.index(place)
    yield from (
        tuple(free[start : start + size]) for size in (3, 4) for start in range(max(0, middle - size + 1), middle + 1)
    )
    yield tuple(failed)
    yield from (tuple(sorted({other, *failed})) for other in near[:_MAX_PARTNERS])
