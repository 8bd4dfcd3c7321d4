"""What the rules' entries share while a proof is folded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules.tools import times
from kernelalgebra.features import nodes
from kernelalgebra.features.nodes import EXP, Explicit, Node, T, Term, feature, product, weight
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, diagonal, name, node, substitute, subterms, transform
from kernelalgebra.search.trees import simplified

Entry = TypeVar("Entry", bound=Callable[..., Any])
Then = Callable[[Expr], Node]
# Beyond this, simplifying a factor costs more than it is likely to save.
_MAX_TIDIED = 2_000


class NoClosedForm(Exception):
    """The rule that it names gives no features in this position."""


class Table(dict[str, Callable[..., Any]]):
    """The entries for one judgment, by rule name."""

    def entry(self, function: Entry) -> Entry:
        """Register under the function's name, less its leading or trailing underscores."""
        self[function.__name__.strip("_")] = function
        return function

    def entries(self, *names: str) -> Callable[[Entry], Entry]:
        def register(function: Entry) -> Entry:
            self.update(dict.fromkeys(names, function))
            return function

        return register


KERNELS = Table()


@dataclass(frozen=True)
class Builder:
    """If `random`, an exponential becomes an integral that can be sampled; otherwise a series."""

    context: Context
    random: bool
    taken: set[str] = field(default_factory=set)

    def fold(self, fact: Fact) -> Node:
        """The features of a valid kernel."""
        try:
            return self.apply(KERNELS, fact)
        except NoClosedForm as error:
            return nodes.Canonical(fact.expr, str(error))

    def apply(self, table: Table, fact: Fact, *extra: object) -> Node:
        """An entry takes the builder, the fact, whatever its table passes along, the premises and the arguments.

        The builder moves to the domain of a kernel. A function is applied to a kernel, and it stays with that.
        """
        if fact.rule not in table:
            raise NoClosedForm(fact.rule)
        inner = replace(self, context=fact.context) if fact.judgment in ("psd", "cnd") else self
        arguments = (_without_idle_reductions(fact.context, argument) for argument in fact.arguments)
        found: Node = table[fact.rule](inner, fact, *extra, *fact.premises, *arguments)
        return found

    def vectors(self, maps: Sequence[Expr]) -> Explicit:
        return feature(*(nodes.whole(f) if self.context.shapes(f) else f for f in maps))

    def mixture(self, law: Expr, body: Then, letter: str = "t", rest: Callable[[Expr], Expr] | None = None) -> Node:
        variable = nodes.unused(letter, self.taken.union(self.context.claim.parameters))
        self.taken.add(variable)
        inner = body(name(variable))
        return inner if inner == nodes.EMPTY else nodes.Mixture(inner, variable, law, rest and rest(name(variable)))

    def tidy(self, expr: Expr) -> Expr:
        """The simpler of an expression and its normal form."""
        if 1 < (before := expr.size) < _MAX_TIDIED:
            with suppress(Undecided):
                other = simplified(self.context, expr)
                return other if other.size <= before else expr
        return expr

    def product(self, *parts: Node) -> Node:
        """With the factors of one feature simplified together, so that growing and decaying exponentials cancel."""
        first, *rest = nodes.children(found) if isinstance(found := product(*parts), nodes.Product) else (found,)
        if (term := nodes.lone_term(first)) is None:
            return found
        scale, value = term.weight, self.tidy(term.feature)
        if not value.points and value is not ONE:
            scale, value = times(scale, value**2), ONE
        return product(Explicit((Term(self.tidy(scale), value),)), *rest)

    def constant_diagonal(self, kernel: Expr, otherwise: Expr) -> Expr:
        """k(x, x), if it is a positive constant."""
        value = self.tidy(diagonal(kernel))
        return value if not value.points and self.context.holds(value > 0) else otherwise

    def exp(self, fact: Fact, rate: Expr = ONE) -> Node:
        """exp(rate*k), for a valid k."""
        inner, source = self.fold(fact), unrewritten(fact)
        if source.rule == "sum" and not nodes.is_finite(inner):
            return self.product(*(self.exp(term, rate) for term in source.premises))
        return self.exp_kernel(inner, fact.expr, rate)

    def exp_kernel(self, inner: Node, kernel: Expr, rate: Expr = ONE) -> Node:
        """exp(<u, v>) is exp(|u|^2/2)*exp(|v|^2/2) times the mean of cos(<w, u - v>).

        Infinitely many features u must be sampled first. That is avoided if k(x, x) is a constant; otherwise the
        variance of a series would grow exponentially with it.
        """
        is_finite, constant = nodes.is_finite(inner), self.constant_diagonal(kernel, ZERO)
        if not self.random or not (is_finite or constant is ZERO):
            return self.exp_of(inner, rate, constant)
        size, waves = _without_idle_reductions(self.context, diagonal(kernel)), nodes.Waves(inner, rate)
        if not (is_finite or rate.names & self.taken):
            # With one variance, the waves of a product merge.
            waves = nodes.Waves(product(weight(rate), inner), ONE)
        return self.product(feature(fn.exp(times(rate, size if is_finite else self.tidy(size)) / 2)), waves)

    def exp_of(self, inner: Node, rate: Expr, size: Expr) -> Node:
        """exp(rate*k), where `size` is a positive guess at k(x, x): a Poisson number of factors k/size."""
        if not self.random:
            return nodes.Series(product(weight(rate), inner), EXP)
        mean, unit = times(rate, size), product(weight(1 / size), inner)
        return product(weight(fn.exp(mean)), self.mixture(node("Poisson", mean), lambda n: nodes.power(unit, n), "n"))

    def across(self, inner: Node, kernel: Expr, order: int | None) -> Node:
        """Over the coordinates of a kernel that may be a vector."""
        if self.context.shapes(kernel):
            return nodes.Coordinates(inner, nodes.whole(diagonal(kernel)), order)
        return inner if order in (1, None) else nodes.EMPTY

    def combination(self, inner: Node, premise: Fact, weights: Sequence[Expr], images: Sequence[Expr]) -> Node:
        if isinstance(inner, nodes.Sum):
            return nodes.total(self.combination(part, premise, weights, images) for part in inner.parts)
        points = tuple(map(nodes.whole, images) if premise.context.shapes(X) else images)
        return nodes.Combination(inner, premise.context.domain, tuple(weights), points)


def unrewritten(fact: Fact) -> Fact:
    return unrewritten(fact.premises[0]) if fact.rule == "rewrite" else fact


def function_of(fact: Fact, argument: Expr = T) -> Expr:
    """The value of a fact about a function of one variable."""
    return substitute(fact.expr, {X: argument})


def _without_idle_reductions(context: Context, expr: Expr) -> Expr:
    """A sum over one number is that number. Left in, it would capture a vector that is put in for x."""

    def change(term: Expr) -> Expr:
        if term.op not in ("sum", "prod", "index", "slice", "norm", "dot") or any(map(context.shapes, term.args[:1])):
            return term
        if term.op == "dot":
            return term if context.shapes(term.args[1]) else term.args[0] * term.args[1]
        return fn.absolute(term.args[0]) if term.op == "norm" else term.args[0]

    return expr if context.shapes(X) or "list" in {t.op for t in subterms(expr)} else transform(expr, change)
