"""A replayed proof as numbered steps, each of which names what it builds."""

from __future__ import annotations

import re
from collections.abc import Sequence

from kernelalgebra.checker.certificate import Proof
from kernelalgebra.checker.facts import KERNELS, Fact
from kernelalgebra.explain.document import Chain, Equation, Inline, Step, enumerated
from kernelalgebra.explain.equalities import rewriting, size
from kernelalgebra.explain.names import Names
from kernelalgebra.explain.sentences import SENTENCES
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import Expr, X, Y, as_written, name, node, substitute, subterms

_MEMBERS = {
    "psd": "valid kernels",
    "cnd": "cnd kernels",
    "cm": "completely monotone functions",
    "bernstein": "Bernstein functions",
    "series": "such series",
    "radial": "such functions",
}
# In nodes of the tree: a step is also written out in full up to the first size, and a map is named from the second.
_WRITTEN_OUT, _NAMED, _TOO_LARGE = 45, 5, 5_000
_TEMPLATE_PART = re.compile(r"(\$[^$]+\$|\{\w+\})")


def call(symbol: str, *args: Expr) -> Expr:
    return node("apply", *args, value=symbol)


class Derivation:
    def __init__(self, claim: Claim, proof: Proof) -> None:
        self.claim, self.names = claim, Names(claim)
        self.subject = call(self.names.letter("psd"), X, Y)
        self.variable = name(self.names.letter("variable"))
        self.vectors: set[str] = set()
        self.steps: list[Step] = []
        self._symbols: dict[Fact, str] = {}
        self._maps: dict[Expr, str] = {}
        self._introduced: list[Expr] = []
        self._said: set[str] = set()
        last = proof.steps[-1]
        while last.rule == "rewrite":
            last = last.premises[0]
        self._symbols[last] = self.subject.value
        # The algebra comes first, since it shows where the steps are heading.
        if as_written(last.expr) is not claim.formula:
            self._open_with(last)
        for fact in _needed(proof.steps, last):
            self._add(fact)

    def _append(self, rule: str, chain: Chain, reason: Sequence[Inline]) -> None:
        definitions = [[Equation(call(self._maps[f], X), as_written(f))] for f in self._introduced]
        self._introduced = []
        defined = [" Here ", *enumerated(definitions), "."] if definitions else []
        self.steps.append(Step(len(self.steps) + 1, rule, chain, [*reason, *defined]))

    def _open_with(self, last: Fact) -> None:
        links = self._equalities(self.claim.formula, last)
        chain = Chain(self.subject, [(self.claim.formula, ""), *links])
        self._append("rewrite", chain, ["The steps below build this last form from its parts."])

    def _equalities(self, source: Expr, goal: Fact) -> list[tuple[Expr, str]]:
        """From an expression to the one that was proved."""
        target = self._shown(goal.expr, goal)
        if size(target) > _TOO_LARGE:
            return []
        if goal.rule != "conjugate":
            return rewriting(source, target, "")
        middle, f = self._shown(goal.premises[0].expr, goal), goal.arguments[0]
        split = node("mul", self._map_at(f, X), middle, self._map_at(f, Y))
        return rewriting(source, split, "split off a factor for each point")

    def _shown(self, expr: Expr, fact: Fact) -> Expr:
        written = as_written(expr)
        return written if fact.judgment in KERNELS else substitute(written, {X: self.variable})

    def _head(self, fact: Fact) -> Expr:
        return call(self._symbols[fact], *((X, Y) if fact.judgment in KERNELS else (self.variable,)))

    def _map_at(self, f: Expr, point: Expr) -> Expr:
        if size(f) < _NAMED or not f.points:
            return substitute(as_written(f), {X: point})
        if f not in self._maps:
            self._maps[f] = self.names.numbered("map") if self._maps else self.names.letter("map")
            self._introduced.append(f)
        return call(self._maps[f], point)

    def _add(self, fact: Fact) -> None:
        expr = self._shown(fact.expr, fact)
        if fact.rule == "rewrite":
            premise = fact.premises[0]
            self._symbols[fact] = self._symbols[premise]
            if expr is not self._shown(premise.expr, fact):
                chain = Chain(self._head(fact), _reversed(expr, self._equalities(expr, premise)))
                self._append("rewrite", chain, ["This is ", name(self._symbols[fact]), ", written another way."])
            return
        if fact not in self._symbols:
            self._symbols[fact] = self.names.numbered(fact.judgment)
        short = self._short(fact, expr)
        in_full = short is not expr and size(expr) <= _WRITTEN_OUT and self._head(fact) is not self.subject
        links = [(short, ""), *([(expr, "")] if in_full else [])] if size(short) <= _TOO_LARGE else []
        reason = [name(self._symbols[fact]), " is ", *self._standing(fact), *self._reason(fact), "."]
        self._append(fact.rule, Chain(self._head(fact), links), reason)
        if fact.context.shapes(fact.expr):
            self.vectors.add(self._symbols[fact])
        self.vectors.update(self._maps[f] for f in fact.arguments if f in self._maps and fact.context.shapes(f))

    def _short(self, fact: Fact, expr: Expr) -> Expr:
        """The conclusion, in the names of the premises."""
        if form := SENTENCES[fact.rule].form:
            return self._filled(form, fact)
        alike = (p for p in fact.premises if (p.judgment in KERNELS) == (fact.judgment in KERNELS))
        heads = {self._shown(p.expr, p): self._head(p) for p in alike if p.context is fact.context}
        if fact.rule == "scale" and expr.op == "mul" and expr.args[0] is as_written(fact.arguments[0]):
            return node("mul", expr.args[0], self._head(fact.premises[0]))
        return substitute(expr, heads) if expr not in heads else expr

    def _standing(self, fact: Fact) -> list[Inline]:
        """What the step establishes, and where if that is not the claim's domain."""
        domain, first_time = fact.context.domain, fact.judgment not in self._said
        self._said.add(fact.judgment)
        place: list[Inline] = [" on ", domain]
        if fact.judgment in KERNELS:
            cnd = "conditionally negative definite (cnd)" if first_time else "cnd"
            each = [" in each coordinate"] if fact.context.shapes(fact.expr) else []
            return ["valid" if fact.judgment == "psd" else cnd, *each, *([] if domain == self.claim.domain else place)]
        if fact.judgment == "radial":
            return ["a valid function of the distance up to dimension ", fact.dimension]
        kinds = {"cm": "completely monotone", "bernstein": "a Bernstein function"}
        return [kinds.get(fact.judgment, "a power series with no negative coefficient"), *place]

    def _reason(self, fact: Fact) -> list[Inline]:
        template = SENTENCES[fact.rule].reason
        if fact.rule == "features" and fact.arguments == (X,):
            template = "it is the linear kernel, whose feature map is $x$ itself"
        words: list[Inline] = [" " if template.startswith("by ") else ": "]
        for part in _TEMPLATE_PART.split(template):
            if part == "{domain}":
                words.append(fact.premises[0].context.domain)
            elif part.startswith("$"):
                words.append(self._filled(part[1:-1], fact))
            else:
                words.append(_MEMBERS[fact.judgment] if part == "{members}" else part)
        return words

    def _filled(self, text: str, fact: Fact) -> Expr:
        """Mathematics from a sentence, with its letters replaced."""
        given: list[Fact | Expr] = [*fact.premises, *fact.arguments]
        bound: dict[str, Fact | Expr] = {}
        for place, letter in enumerate(SENTENCES[fact.rule].letters.split()):
            rest = [item for item in given[place:] if isinstance(item, Expr)]
            gathers = letter.endswith("...") and len(rest) > 1
            bound[letter.rstrip(".")] = node("list", *rest) if gathers else given[place]
        replacements = {name("t"): self.variable}
        template = parse(text, list(bound))
        for term in subterms(template):
            meant = bound.get(term.value) if term.op in ("name", "apply") else None
            args = [substitute(arg, replacements) for arg in term.args]
            if isinstance(meant, Fact):
                replacements[term] = call(self._symbols[meant], *args) if args else name(self._symbols[meant])
            elif meant is not None:
                replacements[term] = self._map_at(meant, args[0]) if args else self._shown(meant, fact)
        return substitute(template, replacements)


def _reversed(source: Expr, links: Sequence[tuple[Expr, str]]) -> list[tuple[Expr, str]]:
    """A chain that was found from the new form to the old, read from the old to the new."""
    return [(expr, "") for expr in reversed([source, *(expr for expr, _ in links)])]


def _needed(steps: Sequence[Fact], last: Fact) -> list[Fact]:
    needed = {last}
    for fact in reversed(steps):
        if fact in needed:
            needed.update(fact.premises)
    return [fact for fact in steps if fact in needed]
