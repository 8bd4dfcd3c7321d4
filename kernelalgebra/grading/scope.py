"""The names that an answer has introduced, and its formulas with those names written out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.faults import Fault
from kernelalgebra.grading.lines import MAP_NAME, split_items, unbracketed
from kernelalgebra.grading.series import INFINITE_SUM, summed
from kernelalgebra.interop.notation.names import Name, symbol_name
from kernelalgebra.interop.notation.points import USUAL, Pair
from kernelalgebra.interop.notation.source import Source
from kernelalgebra.interop.notation.spelling import plain
from kernelalgebra.interop.notation.statements import Statement
from kernelalgebra.interop.notation.typed import read_formula
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import Assumptions, Declaration
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import RESERVED, Expr, X, Y, name, node, substitute, swap, transform

MAX_OPERATIONS = 20_000
_TOTAL = "Total0"  # stands for an infinite sum while what comes before it is read
DECIMAL_COMMA = "write a decimal with a point, as in 0.5"


@dataclass(frozen=True)
class Definition:
    word: Name
    expr: Expr
    arity: int


def pattern_of(word: Name) -> str:
    """k1, k_1 and k_{1} are one name, and so are their Greek and Unicode spellings once plain."""
    stem, index = _stem_and_index(word)
    tail = rf"(?:_?{index}|_\{{{index}\}})`?" if index else ""
    end = r"(?![0-9_'])" if index.isdigit() else r"(?![\w'])"
    return rf"(?<![A-Za-z_\\])(?<!_\{{)\\?{re.escape(stem)}`?+{tail}{chr(39) * word.primes}{end}"


def _stem_and_index(word: Name) -> tuple[str, str]:
    stem = word.base.rstrip("0123456789")
    return stem, re.escape(word.base[len(stem) :] + word.sub)


def word_of(label: str) -> Name:
    word = symbol_name(label)
    if word is None:
        raise Fault(f"{label} cannot be used as a name", "unreadable")
    return word


class Scope:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._taken = {*RESERVED, *claim.parameters, *FUNCTIONS.keys() - {"gamma", "beta"}}
        self._definitions: dict[tuple[str, str, int], Definition] = {}
        for declared in claim.assumptions.declarations:
            if declared.kind == "kernel":
                self._store(Definition(word_of(declared.name), node("apply", X, Y, value=declared.name), 2))

    def _store(self, definition: Definition) -> None:
        self._definitions[*_stem_and_index(definition.word), definition.word.primes] = definition

    def index_of(self, label: str) -> str:
        """The n of phi_n, which names a feature for each n = 0, 1, ...; nothing for any other name."""
        index = word_of(label).sub if MAP_NAME.match(label) else ""
        return index if len(index) == 1 and index.islower() and index not in self._taken else ""

    def meaning(self, label: str) -> Expr | None:
        word = word_of(label)
        found = self._definitions.get((*_stem_and_index(word), word.primes))
        return found.expr if found else None

    def define(self, label: str, expr: Expr, variables: tuple[str, ...] = ()) -> None:
        word = word_of(label)
        if str(word) in self._taken and self.meaning(label) is not expr:
            raise Fault(f"{word} has a meaning already: choose another name", "unreadable")
        self._store(Definition(word, expr, len(variables) or (1 if expr.points == {"x"} else 2)))

    def show(self, expr: Expr, whole: bool = False) -> str:
        """With the answer's own names for its parts."""
        named = (each for each in self._definitions.values() if each.expr.args and each.expr.points)
        names = {}
        for each in named:
            if each.arity == 1:
                names[swap(each.expr)] = name(f"{each.word}(y)")
            names[each.expr] = name(str(each.word) + "(x)" * (each.arity == 1))
        return str(substitute(expr, {part: label for part, label in names.items() if not (whole and part is expr)}))

    def read(self, text: str, variables: tuple[str, ...] = (), domain: Domain | None = None, index: str = "") -> Expr:
        """`index` is one more name that the text may use."""
        if "\ufffd" in text:
            raise Fault("a character in this line is not UTF-8: save the file with that encoding", "unreadable")
        if (inside := unbracketed(text)) is not None:
            return node("list", *(self.read(item, variables, domain) for item in split_items(inside)))
        if (series := INFINITE_SUM.search(text)) and series["index"] not in self._taken:
            total = summed(self.read(text[series.end() :], variables, domain, series["index"]), series["index"])
            whole = self.read(f"{text[: series.start()]} {_TOTAL}", variables, domain, _TOTAL)
            return substitute(whole, {name(_TOTAL): total})
        source = plain(text)
        aliases: dict[str, Definition] = {}
        for place, (word, definition) in enumerate(self._spellings()):
            if _stem_and_index(word)[0] not in source.text:
                continue
            called, bare = f"Called{place}", f"Named{place}"
            aliases |= {called: definition, bare: definition}
            if definition.expr.points or definition.arity == 1:
                source = source.sub(rf"{pattern_of(word)}\s*\(", f" {called}(")
            source = source.sub(pattern_of(word), f" {bare} ")
        try:
            written = self._parse(source, aliases, variables, domain or self.claim.domain, index)
        except FormulaError as error:
            reason = re.sub(
                r"(?:Called|Named)\d+", lambda m: str(aliases[m[0]].word) if m[0] in aliases else m[0], str(error)
            )
            reason = re.sub(r": write \S+ for a product, or assume function.*", ": no line defines it", reason)
            raise Fault(f"{DECIMAL_COMMA}: {reason}" if re.search(r"\b0,\d", text) else reason, "unreadable") from None
        if strangers := sorted(written.names - self._known(aliases, index)):
            raise Fault(f"{strangers[0]} is neither in the claim nor defined in the answer", "unreadable")
        return transform(written, lambda term: _bounded(_written_out(term, aliases)))

    def _spellings(self) -> Iterator[tuple[Name, Definition]]:
        """A word processor turns the k1 that starts a line into K1, so a name that is still free means the other."""
        yield from ((each.word, each) for each in self._definitions.values())
        for each in self._definitions.values():
            other = each.word._replace(base=each.word.base[0].swapcase() + each.word.base[1:])
            if other.base not in self._taken | {"T", "z"} and str(other) not in self._taken:
                yield other, each

    def _known(self, aliases: dict[str, Definition], index: str) -> set[str]:
        return {*RESERVED, *self.claim.parameters, *aliases, *filter(None, [index])}

    def _parse(
        self, source: Source, aliases: dict[str, Definition], variables: tuple[str, ...], domain: Domain, index: str
    ) -> Expr:
        declarations = self.claim.assumptions.declarations + tuple(
            self._declaration(alias, definition)
            for alias, definition in aliases.items()
            if alias in source.text and alias.startswith("Called")
        )
        assumptions = replace(self.claim.assumptions, declarations=declarations)
        points = _points(variables, source.text, self.claim.parameters)
        if points == USUAL and "@" not in source.text:
            with suppress(FormulaError):
                if (core := parse(source.text, assumptions.callables)).names <= self._known(aliases, index):
                    return core
        statement = Statement(source, points, self._known(aliases, index) - RESERVED)
        return read_formula(statement, domain, Assumptions((), declarations))[0]

    def _declaration(self, alias: str, definition: Definition) -> Declaration:
        """The reader must know which functions are vectors, to tell phi(x)^T phi(y) from a product."""
        if definition.arity == 2:
            return Declaration("kernel", alias)
        is_vector = definition.expr.op == "list"
        with suppress(FormulaError):
            is_vector = is_vector or bool(self.claim.shapes(definition.expr))
        return Declaration("function", alias, "m" if is_vector else None)


def _points(variables: tuple[str, ...], text: str, parameters: tuple[str, ...]) -> Pair | None:
    """None where the reader should tell from the formula, as for x' or z."""
    if variables:
        first, *rest = map(word_of, variables)
        return first, rest[0] if rest else USUAL[first != USUAL[1]]
    return None if "'" in text or (re.search(r"(?<![A-Za-z])z\b|xz", text) and "z" not in parameters) else USUAL


def _written_out(term: Expr, aliases: dict[str, Definition]) -> Expr:
    if term.op not in ("name", "apply") or term.value not in aliases:
        return term
    definition = aliases[term.value]
    if term.op == "name":
        return definition.expr
    if len(term.args) != definition.arity:
        raise Fault(f"{definition.word} takes {definition.arity} argument(s), not {len(term.args)}", "unreadable")
    return substitute(definition.expr, {X: term.args[0], Y: term.args[-1]})


def _bounded(expr: Expr) -> Expr:
    if expr.depth > 2 * limits.MAX_NESTING or expr.size > MAX_OPERATIONS:
        raise Fault("with its names written out, this formula is too large to check", "undecided")
    return expr
