"""A replayed proof as numbered steps, each of which names what it builds."""

from __future__ import annotations

import re
from collections.abc import Sequence

from kernelalgebra.checker.certificate import Proof
from kernelalgebra.checker.facts import KERNELS, RULES, Fact
from kernelalgebra.checker.rules.tools import count_of, squared_gap
from kernelalgebra.explain.document import Chain, Equation, Inline, Step, Symbols, enumerated
from kernelalgebra.explain.equalities import ORIGINS, call, expanded, outline, tidied
from kernelalgebra.explain.names import Names
from kernelalgebra.explain.sentences import MEMBERS, SHORT_STANDINGS, STANDINGS, reason_of, sentence_of
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ZERO, Expr, X, Y, add, mul, name, node, substitute, subterms, swap

# In nodes of the tree: the most that is written out beside a short form, and on the way to the claim's own formula;
# the least for which a map gets a name; and the most that is shown at all.
_WRITTEN_OUT, _ON_THE_WAY, _NAMED, _LARGEST = 45, 20, 4, 20_000
_ZEROS = frozenset({*ORIGINS, X - X, Y - Y})  # left by putting a point into a formula
_TEMPLATE_PART = re.compile(r"(\$[^$]+\$|\{\w+\})")
Link = tuple[Expr, str]


class Derivation:
    """A rewrite is no step of its own: it lengthens the chain of equalities of the step that it rewrites."""

    def __init__(self, claim: Claim, proof: Proof) -> None:
        self.claim, self.names = claim, Names(claim)
        self.variable = name(self.names.letter("variable"))
        self.vectors: set[str] = set()
        self.steps: list[Step] = []
        self.maps: dict[Expr, str] = {}
        self._introduced: list[Expr] = []
        self._said: set[str] = set()
        self._as_typed = frozenset(subterms(claim.formula))
        self._context = proof.steps[-1].context
        facts = _needed(proof.steps)
        last = _unrewritten(facts[-1])
        self.symbols = {last: self.names.letter("psd")}
        self._spellings: dict[Fact, list[Expr]] = {fact: [] for fact in facts}
        for fact in facts:
            if fact.rule == "rewrite":
                self._spellings[_unrewritten(fact)].append(self._shown(fact.expr, fact))
        self._spellings[last] = [claim.formula]
        if last.rule == "conjugate" and last.arguments[0].points:
            self._open_with(last)
        for fact in facts:
            if _is_declared(fact) and not (fact is last or self._spellings[fact]):
                self.symbols[fact] = fact.expr.value  # The heading has named it, and said what it is.
            elif fact.rule != "rewrite":
                self._add(fact, fact is last)

    def _append(self, rule: str, head: Expr, links: Sequence[Link], reason: Sequence[Inline]) -> None:
        definitions = [
            [Equation(call(self.maps[f], X), tidied(f, self._context, self._as_typed))] for f in self._introduced
        ]
        self._introduced = []
        if definitions:
            defined = ["Here ", *enumerated(definitions), "."]
            reason = [*defined, " ", *reason] if rule == "rewrite" else [*reason, " ", *defined]
        # Of lines that differ only in their order or brackets, the last is the nearest to what was typed.
        distinct = {outline(link[0], self._context): link for link in links if link[0].size <= _LARGEST}
        self.steps.append(Step(len(self.steps) + 1, rule, Chain(head, list(distinct.values())), reason))

    def _open_with(self, last: Fact) -> None:
        """Splitting off f(x) and f(y) comes first, since it shows where the steps are heading."""
        formula, middle, f = self.claim.formula, self._shown(last.premises[0].expr, last), last.arguments[0]
        if middle.size > _WRITTEN_OUT or self._shown(last.expr, last) is formula:
            return
        links = [(formula, "")]
        if (opened := expanded(formula, middle)) is not None:
            links.append((opened, "expand the square"))
        links.append((node("mul", self._map_at(f, X), middle, self._map_at(f, Y)), "split off a factor for each point"))
        self._append("rewrite", self._head(last), links, [sentence_of("rewrite").reason])
        self._spellings[last] = []

    def _shown(self, expr: Expr, fact: Fact) -> Expr:
        if fact.judgment in KERNELS:
            return tidied(expr, self._context, self._as_typed)
        return tidied(substitute(expr, {X: self.variable}), self._context)

    def _symbol(self, fact: Fact) -> str:
        return self.symbols[_unrewritten(fact)]

    def _head(self, fact: Fact) -> Expr:
        return call(self._symbol(fact), *((X, Y) if fact.judgment in KERNELS else (self.variable,)))

    def _map_at(self, f: Expr, point: Expr) -> Expr:
        if f.size < _NAMED or not f.points:
            return substitute(tidied(f, self._context, self._as_typed), {X: point})
        if f not in self.maps:
            self.maps[f] = self.names.numbered("map") if self.maps else self.names.letter("map")
            self._introduced.append(f)
        return call(self.maps[f], point)

    def _add(self, fact: Fact, is_last: bool) -> None:
        if not is_last:
            self.symbols[fact] = self.names.numbered(fact.judgment)
        short, spellings = self._shown(self._short(fact), fact), self._spellings[fact]
        full = self._shown(fact.expr, fact)
        links = [(short, "")]
        opened = expanded(spellings[0], full) if spellings and fact.rule == "conjugate" else None
        if opened is not None:
            links += [(opened, "multiply out"), (spellings[0], "complete the square")]
        else:
            most = _WRITTEN_OUT if not is_last else _ON_THE_WAY if spellings else 0
            if full.size <= most and _ZEROS.isdisjoint(subterms(full)):
                links.append((full, ""))
            links += [(other, "") for other in spellings if self._is_worth_showing(other, full)]
        reason = [name(self._symbol(fact)), " is ", *self._standing(fact), *self._reason(fact), "."]
        self._append(fact.rule, self._head(fact), links, reason)
        if fact.context.shapes(fact.expr):
            self.vectors.add(self._symbol(fact))
        self.vectors.update(self.maps[f] for f in fact.arguments if f in self.maps and fact.context.shapes(f))

    def _is_worth_showing(self, spelling: Expr, full: Expr) -> bool:
        """A long formula is not, if the step only puts its parts together, or if it is merely multiplied out."""
        if spelling.size <= _WRITTEN_OUT:
            return True
        return spelling is not full and (spelling in self._as_typed or spelling.size < full.size)

    def _short(self, fact: Fact) -> Expr:
        """The conclusion, in the names of the premises."""
        if form := sentence_of(fact.rule).form:
            return self._filled(form, fact)
        if fact.rule in ("sum", "product"):
            return (add if fact.rule == "sum" else mul)(*map(self._head, fact.premises))
        if fact.rule in ("combination", "increments"):
            pairs = list(zip(fact.arguments[::2], fact.arguments[1::2], strict=True))
            sign, symbol = 1 if fact.rule == "combination" else -1, self._symbol(fact.premises[0])
            return add(*(mul(sign, c, swap(d), call(symbol, g, swap(h))) for c, g in pairs for d, h in pairs))
        if fact.rule == "anova":
            return substitute(fact.expr, {fact.premises[0].expr: self._head(fact.premises[0])})
        return fact.expr

    def _standing(self, fact: Fact) -> list[Inline]:
        """What the step establishes, and where if that is not the claim's domain."""
        wordings = STANDINGS | SHORT_STANDINGS if fact.judgment in self._said else STANDINGS
        self._said.add(fact.judgment)
        words: list[Inline] = [wordings[fact.judgment]]
        if fact.judgment == "radial":
            return [*words, " up to dimension ", fact.dimension]
        if fact.context.shapes(fact.expr):
            words.append(" in each coordinate")
        at_home = fact.judgment in KERNELS and fact.context.domain == self.claim.domain
        return words if at_home else [*words, " on ", fact.context.domain]

    def _reason(self, fact: Fact) -> list[Inline]:
        template = reason_of(fact)
        words: list[Inline] = [", " if template.startswith("by ") else ": "]
        for part in _TEMPLATE_PART.split(template):
            if part == "{domain}":
                words.append(fact.premises[0].context.domain)
            elif part == "{statement}":
                words.append(RULES[fact.rule].statement.rstrip("."))
            elif part == "{more}":
                words.append(Symbols("+ ...", r"{} + \cdots"))
            elif part.startswith("$"):
                filled = tidied(self._filled(part[1:-1], fact), self._context, self._as_typed)
                words.append(ZERO if filled in ORIGINS else filled)
            else:
                words.append(MEMBERS[fact.judgment] if part == "{members}" else part)
        return words

    def _filled(self, text: str, fact: Fact) -> Expr:
        """Mathematics from a sentence, with its letters replaced."""
        given: list[Fact | Expr] = [*fact.premises, *fact.arguments]
        bound: dict[str, Fact | Expr] = {"own": self._head(fact.premises[0])} if fact.premises else {}
        for place, letter in enumerate(sentence_of(fact.rule).letters.split()):
            rest = [item for item in given[place:] if isinstance(item, Expr)]
            bound[letter.rstrip(".")] = node("list", *rest) if letter.endswith("...") and rest[1:] else given[place]
            if letter == "maps...":
                bound |= {"r2": squared_gap(fact.context, rest), "count": count_of(fact.context, rest)}
        replacements = {name("t"): self.variable}
        template = parse(text, list(bound))
        for term in subterms(template):
            meant = bound.get(term.value) if term.op in ("name", "apply") else None
            args = [substitute(arg, replacements) for arg in term.args]
            if isinstance(meant, Fact):
                replacements[term] = call(self._symbol(meant), *args) if args else name(self._symbol(meant))
            elif meant is not None:
                replacements[term] = self._map_at(meant, args[0]) if args else self._shown(meant, fact)
        return substitute(template, replacements)


def _is_declared(fact: Fact) -> bool:
    bare = fact.expr.op == "apply" and fact.expr.args in ((X, Y), (X,))
    return bare and fact.rule in ("declared", "series_table")


def _unrewritten(fact: Fact) -> Fact:
    while fact.rule == "rewrite":
        fact = fact.premises[0]
    return fact


def _needed(steps: Sequence[Fact]) -> list[Fact]:
    needed = {steps[-1]}
    for fact in reversed(steps):
        if fact in needed:
            needed.update(fact.premises)
    return [fact for fact in steps if fact in needed]
