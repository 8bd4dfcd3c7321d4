"""Applies the rules that a line cites. Every fact comes from the checker's `derive`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations_with_replacement, islice, product

from kernelalgebra.algebra.budget import Undecided, Unproved
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import KERNELS, RULES, Fact, derive
from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.candidates import (
    constant_and_rest,
    factors,
    halves,
    is_exponential,
    left_factor,
    pool,
    tidied,
)
from kernelalgebra.grading.comparing import differ
from kernelalgebra.grading.functions import components, new_facts
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, add, as_written, mul, number, subterms

# What a line may use without saying so: a constant, the linear kernel, a given kernel and a positive factor.
TACIT = ("constant", "declared", "scale")
_RECENT, _MAX_GUESSES = 6, 400
Guess = tuple[Sequence[Fact | None], Sequence[Expr]]


@lru_cache(maxsize=1024)
def _written(fact: Fact) -> Expr:
    return as_written(fact.expr)


class Step:
    """The attempts at one line, in one context."""

    def __init__(
        self,
        context: Context,
        earlier: Sequence[Fact],
        rules: Sequence[str],
        allowed: Collection[str],
        hints: Sequence[Expr] = (),
    ) -> None:
        self.context, self.allowed, self.hints = context, allowed, hints
        self.earlier = list(reversed(earlier))
        self.rules = [name for name in dict.fromkeys((*TACIT, *rules)) if name in allowed]
        self._found: dict[tuple[Expr, str], Fact | None] = {}
        # Pairs that may be equal, though the checker did not show it, and side conditions that it did not establish.
        self.unequal: list[tuple[Expr, Expr]] = []
        self.unproved: list[Unproved] = []

    def apply(self, name: str, premises: Sequence[Fact | None], arguments: Sequence[Expr] = ()) -> Fact | None:
        if all(premises) and (name == "rewrite" or name in self.allowed):
            try:
                return derive(self.context, name, [premise for premise in premises if premise], arguments)
            except Unproved as failure:
                self.unproved.append(failure)
            except (Undecided, FormulaError):
                pass
        return None

    def rewritten(self, fact: Fact | None, target: Expr) -> Fact | None:
        if fact is None or _written(fact) is target:
            return fact
        # Failing to prove an equality can take the solver seconds.
        with suppress(FormulaError):
            if differ(self.context, _written(fact), target):
                return None
        found = self.apply("rewrite", [fact], [target])
        if found is None:
            self.unequal.append((_written(fact), target))
        return found

    def known(self, target: Expr, judgment: str) -> Fact | None:
        """An earlier line that equals the target."""
        same_first = sorted(self._lines(judgment), key=lambda fact: _written(fact) is not target)
        return next(filter(None, (self.rewritten(fact, target) for fact in same_first)), None)

    def operand(self, target: Expr, judgment: str = "psd") -> Fact | None:
        """An earlier line, something tacit, or another use of the cited rules."""
        key = (target, judgment)
        if key not in self._found:
            self._found[key] = None
            self._found[key] = (
                self.known(target, judgment)
                or self._elementary(target, judgment)
                or next(self.derivations(target, judgment), None)
            )
        return self._found[key]

    def derivations(self, target: Expr, judgment: str) -> Iterator[Fact]:
        for name in self.rules:
            if judgment in RULES[name].gives:
                guesses = (
                    _GUESSERS[name](self, target, judgment) if name in _GUESSERS else self._any(name, target, judgment)
                )
                for premises, arguments in islice(guesses, _MAX_GUESSES):
                    fact = self.rewritten(self.apply(name, premises, arguments), target)
                    if fact and fact.judgment == judgment:
                        yield fact
                        break

    def _elementary(self, target: Expr, judgment: str) -> Fact | None:
        if judgment == "cnd" and not target.points:
            return self.rewritten(self.apply("separable", [], [target / 2]), target)
        if judgment == "psd" and len(target.points) == 2:
            return self.rewritten(self._linear(), target)
        return None

    def _linear(self) -> Fact | None:
        return self.apply("features", [], [X])

    def _lines(self, judgment: str) -> list[Fact]:
        """Earlier lines, the latest first. One about another domain counts if this domain lies in it."""
        same = [fact for fact in self.earlier if fact.judgment == judgment]
        here = (fact if fact.context is self.context else self.apply("input_map", [fact], [X]) for fact in same)
        return list(filter(None, here))

    def _recent(self, judgment: str) -> list[Fact]:
        linear = self._linear() if judgment == "psd" else None
        return [*self._lines(judgment)[:_RECENT], *([linear] if linear else [])]

    def _groups(self, judgment: str, sizes: range) -> Iterator[tuple[Fact, ...]]:
        return (group for size in sizes for group in combinations_with_replacement(self._recent(judgment), size))

    def _constant(self, target: Expr, judgment: str) -> Iterator[Guess]:
        return (([], [c]) for c in (target, *tidied(self.context, target)) if not c.points)

    def _declared(self, target: Expr, judgment: str) -> Iterator[Guess]:
        if target.op in ("apply", "entry"):
            yield [], [target]

    def _sum(self, target: Expr, judgment: str) -> Iterator[Guess]:
        if target.op == "add":
            constant = [term for term in target.args if not term.points]
            terms = [*(term for term in target.args if term.points), *([add(*constant)] if constant else [])]
            yield [self.operand(term, judgment) for term in terms], []
        for group in self._groups(judgment, range(1, 4)):
            for rest in tidied(self.context, target - add(*(fact.expr for fact in group))):
                if not rest.points and (len(group) > 1 or rest is not ZERO):
                    yield [*group, self.operand(rest, judgment)], []

    def _product(self, target: Expr, judgment: str) -> Iterator[Guess]:
        if target.op == "mul":
            yield [self.operand(factor, judgment) for factor in target.args], []
        size, rest = constant_and_rest(target)
        if size is not ONE and rest is not ONE:
            yield [self.operand(size, judgment), self.operand(rest, judgment)], []
        if target.op == "pow" and target.args[1].op == "number" and target.args[1].value in range(2, 13):
            yield [self.operand(target.args[0], judgment)] * int(target.args[1].value), []
        yield from ((group, []) for group in self._groups(judgment, range(2, 4)))

    def _scale(self, target: Expr, judgment: str) -> Iterator[Guess]:
        size, rest = constant_and_rest(target)
        if size is not ONE and rest is not ONE:
            yield [self.operand(rest, judgment)], [size]
        for fact in self._recent(judgment) if target.points else ():
            ratios = (*self.hints, *tidied(self.context, target / fact.expr))
            yield from (([fact], [ratio]) for ratio in ratios if not ratio.points)

    def _power(self, target: Expr, judgment: str) -> Iterator[Guess]:
        if target.op == "pow":
            yield [self.operand(target.args[0], judgment)], [target.args[1]]
        if target.op == "mul" and len(set(target.args)) == 1:
            yield [self.operand(target.args[0], judgment)], [number(len(target.args))]
        written = [term.args[1] for term in subterms(target) if term.op == "pow" and not term.args[1].points]
        orders = dict.fromkeys((*self.hints, *written, *map(number, range(2, 5))))
        yield from (([fact], [order]) for fact in self._recent(judgment) for order in orders)

    def _exp(self, target: Expr, judgment: str) -> Iterator[Guess]:
        if is_exponential(target):
            yield [self.operand(target.args[-1], judgment)], []
        yield from (([fact], []) for fact in self._recent(judgment))

    def _features(self, target: Expr, judgment: str) -> Iterator[Guess]:
        if self.hints:
            yield [], [part for hint in self.hints for part in components(hint)]
        for form in (target, *tidied(self.context, target)):
            yield from (([], [half]) for half in halves(self.context, form))
            if form.op == "add" and all(maps := [self._half(term) for term in form.args]):
                yield [], [fact.arguments[0] for fact in maps if fact]
        for hint in self.hints:
            yield [], components(hint)

    def _half(self, term: Expr) -> Fact | None:
        facts = (self.apply("features", [], [half]) for half in halves(self.context, term))
        return next((fact for fact in facts if self.rewritten(fact, term)), None)

    def _conjugate(self, target: Expr, judgment: str) -> Iterator[Guess]:
        middle = mul(*(factor for factor in factors(target) if len(factor.points) != 1))
        if left_factor(target) is not ONE:
            yield [self.operand(middle)], [left_factor(target)]
        kernels = (self.operand(factor) for factor in factors(target) if len(factor.points) == 2)
        for fact in filter(None, (*kernels, *self._recent("psd"), self.operand(ONE))):
            yield from (([fact], [hint]) for hint in self.hints)
            yield from (([fact], [half]) for half in halves(self.context, target / fact.expr))

    def _any(self, name: str, target: Expr, judgment: str) -> Iterator[Guess]:
        """For the other rules: premises among the earlier lines, and arguments among the parts of this one."""
        rule = RULES[name]
        kinds = [judgment if kind == "same" else kind for kind in rule.premises if kind != "..."]
        choices = list(product(*(self._premises(kind, target, rule.moves) for kind in kinds)))
        yield from ((premises, self.hints) for premises in choices if self.hints)
        pools = [pool(self.context, kind, target, self.hints) for kind in rule.arguments if kind != "..."]
        yield from ((premises, arguments) for arguments in product(*pools) for premises in choices)

    def _premises(self, judgment: str, target: Expr, moves: bool) -> list[Fact]:
        if moves or judgment not in KERNELS:
            lines = [fact for fact in self.earlier if fact.judgment == judgment][:_RECENT]
            return lines or self._recent(judgment)
        parts = (part for arg in target.args for part in (arg, -arg) if part.points)
        return [*filter(None, (self.operand(part, judgment) for part in parts)), *self._recent(judgment)]


_GUESSERS: dict[str, Callable[[Step, Expr, str], Iterator[Guess]]] = {
    "constant": Step._constant,
    "declared": Step._declared,
    "sum": Step._sum,
    "product": Step._product,
    "scale": Step._scale,
    "power": Step._power,
    "exp": Step._exp,
    "features": Step._features,
    "conjugate": Step._conjugate,
}


def rules_used(fact: Fact, earlier: Collection[Fact]) -> list[str]:
    """Beyond the earlier lines, the innermost first."""
    return list(dict.fromkeys(each.rule for each in new_facts(fact, earlier) if each.rule != "rewrite"))
