"""Typed maths to an expression: the steps from plain text through tokens and syntax to meaning."""

from __future__ import annotations

import graphlib
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import zip_longest

from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.brackets import paired
from kernelalgebra.interop.notation.calls import BRACKETLESS
from kernelalgebra.interop.notation.copying import require_kept_exponents, require_no_lost_point
from kernelalgebra.interop.notation.meaning import Meaning
from kernelalgebra.interop.notation.names import Name
from kernelalgebra.interop.notation.points import TRANSPOSED, USUAL, Naming, Pair, mentioned, name_points
from kernelalgebra.interop.notation.source import Source
from kernelalgebra.interop.notation.spelling import WORD_FONTS
from kernelalgebra.interop.notation.statements import Statement
from kernelalgebra.interop.notation.syntax import parse_tokens
from kernelalgebra.interop.notation.tokens import OPERAND_STARTS, Token, pointing, tokenize
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim, default_domain
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.tree import Expr, contains, node


def read_formula(statement: Statement, domain: Domain | None, assumptions: Assumptions) -> tuple[Expr, Naming]:
    sources: dict[Name | None, Source] = {None: statement.body}
    sources.update(statement.definitions.items())
    tokens = {key: paired(tokenize(source, assumptions.callables)) for key, source in sources.items()}
    if "gamma" in mentioned(assumptions):
        tokens = {key: _with_gamma_as_factor(part) for key, part in tokens.items()}
    every = [token for part in tokens.values() for token in part]
    words = {token.name for token in every if token.kind == "NAME"} - statement.definitions.keys()
    typed = statement.body.typed
    style = "latex" if re.search(r"\\[A-Za-z|]|[_^]\{", typed) else "typed"
    naming = name_points(words, assumptions, style, statement.points, _primed_points(every, words))
    naming.known |= {*re.findall(rf"\\(?:{WORD_FONTS})\s*\{{(\w\w+)\}}", typed), *map(str, statement.definitions)}
    if statement.points:
        naming.known |= statement.parameters
    if defined := statement.definitions.keys() & set(naming.points):
        raise FormulaError(f"{min(defined)} is one of the points, so it cannot be defined: use a new name")
    tokens = {
        key: _with_transposes(list(_separated(part, naming, statement.definitions)), naming)
        for key, part in tokens.items()
    }
    _require_one_reading_of_primes(tokens[None], naming)
    for part in tokens.values():
        require_kept_exponents(part)
    trees = {key: parse_tokens(part, sources[key]) for key, part in tokens.items()}
    uses = {key: {token.name for token in part} & statement.definitions.keys() for key, part in tokens.items() if key}
    try:
        order = list(graphlib.TopologicalSorter(uses).static_order())
    except graphlib.CycleError as error:
        raise FormulaError(f"{error.args[1][0]} is defined through itself") from None

    def read(bars_are_norms: bool) -> tuple[Expr, Meaning]:
        meaning = Meaning(naming, bool(domain and domain.dimension == 1), bars_are_norms)
        meaning.sums.find_dimension(every)
        for key in order:
            meaning.definitions[key] = meaning.whole(trees[key])
        return meaning.whole(trees[None]), meaning

    kept = len(naming.notes)
    formula, meaning = read(bool(domain and domain.dimension != 1))
    # With no domain, |x - y| is the distance between numbers unless something else shows the points to be vectors.
    if domain is None and contains(formula, "dot", "norm", "sum", "prod", "index", "slice"):
        del naming.notes[kept:]
        formula, meaning = read(True)
    require_no_lost_point(formula, naming)
    for covered, token in meaning.coverage:
        stated = Assumptions(tuple(map(naming.resolved, assumptions.conditions)), assumptions.declarations)
        if not Context.of(Claim(formula, domain or default_domain(formula, stated), stated)).holds(covered):
            raise token.error("these cases may not cover every pair of points: end them with 'otherwise'")
    return formula, naming


def _with_gamma_as_factor(tokens: list[Token]) -> list[Token]:
    """A constrained gamma that is never a factor otherwise is one before a bracket."""
    if any(token.kind == "NAME" and token.text == "gamma" for token in tokens):
        return tokens
    return [replace(token, kind="NAME", name=Name("gamma")) if token.text == "gamma" else token for token in tokens]


class _AsWritten(Naming):
    """Leaves names as they are, since conditions are read before the formula that shows which are points."""

    def coordinate(self, word: Name) -> None:
        return None

    def meaning(self, word: Name) -> Expr:
        return node("name", value=str(word))


def read_condition(source: Source, domain: Domain | None, declared: Assumptions) -> Expr:
    tokens = paired(tokenize(source, declared.callables))
    naming = _AsWritten(USUAL, [*USUAL, *(token.name for token in tokens if token.kind == "NAME")], declared, "core")
    tokens = [token.to("AND" if token.text == "min" else "OR") if _is_wedge(token) else token for token in tokens]
    syntax = parse_tokens(_with_transposes(list(_separated(tokens, naming, (), primes=False)), naming), source)
    return Meaning(naming, False, bool(domain and domain.dimension != 1)).whole(syntax)


def _is_wedge(token: Token) -> bool:
    return token.kind == "TIMES" and token.text in ("min", "max")


def _multiplies(tokens: list[Token], place: int) -> bool:
    return any(token.kind in OPERAND_STARTS or token.text in ("*", "@") for token in tokens[place + 1 : place + 2])


def _require_one_reading_of_primes(tokens: list[Token], naming: Naming) -> None:
    primes = [p for p, token in enumerate(tokens) if token.text == "'" and tokens[p - 1].name in naming.points]
    if len({tokens[place - 1].name for place in primes}) == 2 and not all(_multiplies(tokens, p) for p in primes):
        raise tokens[primes[0]].error(
            "these primes are ambiguous: write ^T for a transpose, or x_1 x'_1 + x_2 x'_2 for two points in the plane"
        )


def _primed_points(tokens: list[Token], words: set[Name]) -> Pair | None:
    """x and x', where some x' has nothing after it to multiply. In x*y' the prime is still a transpose."""
    for place, token in enumerate(tokens):
        word, bare = token.name, token.name._replace(primes=0)
        multiplies = _multiplies(tokens, place)
        is_second = word.base in ("y", "z", "v") and words & {Name("x"), Name("u")} and Name("x", "", 1) not in words
        if token.kind == "NAME" and word.primes == 1 and bare in words and not multiplies and not is_second:
            return (Name(word.base), Name(word.base, "", 1)) if word.sub else (bare, word)
    return None


def _separated(tokens: list[Token], naming: Naming, defined: Container[Name], primes: bool = True) -> Iterator[Token]:
    """Words such as xy as their factors, and with `primes`, those that are no part of a name as transposes."""
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.kind != "NAME" or token.name in defined:
            yield token
            continue
        with pointing(token):
            pieces = naming.pieces(token.name)
        # epx(...) is a misspelt function, not e·p·x.
        if len(pieces) > 2 and following and following.text == "(" and sum(map(naming.is_point, pieces)) < 2:
            pieces = [token.name]
        if len(pieces) > 1 and not all(map(naming.is_point, pieces)):
            naming.notes.append(f"{token.name} is read as {' '.join(map(str, pieces))}".replace(" ^", "^"))
        for place, word in enumerate(pieces):
            piece = replace(token, text=str(word), name=word, tight=token.tight or place > 0)
            if word == TRANSPOSED or str(word) in BRACKETLESS:
                yield piece.to("TRANSPOSE" if word == TRANSPOSED else "FUNCTION")
            elif primes and word.primes and not naming.is_point(word):
                unprimed = word._replace(primes=word.primes - 1)
                naming.notes.append(f"the prime in {word} is read as a transpose")
                yield from (replace(piece, text=str(unprimed), name=unprimed), piece.to("TRANSPOSE", "'"))
            else:
                yield piece


def _with_transposes(tokens: list[Token], naming: Naming) -> list[Token]:
    """^T is a transpose unless T is assumed to be a number. So are ^t and ^H, if always between two vectors."""

    def is_vector(place: int, bracket: str) -> bool:
        token = tokens[place] if 0 <= place < len(tokens) else None
        return bool(
            token and (token.text == bracket or token.name in naming.points or naming.assumptions.kind(token.text))
        )

    def follows_vector(place: int) -> bool:
        return place > 1 and tokens[place - 1].kind == "POWER" and is_vector(place - 2, ")")

    def precedes_vector(place: int) -> bool:
        return is_vector(place + 1 + any(token.text in ("*", "·") for token in tokens[place + 1 : place + 2]), "(")

    # Copied from a PDF, x^T y comes out as x T y.
    lowered = [
        p for p, token in enumerate(tokens) if token.text == "T" and is_vector(p - 1, ")") and is_vector(p + 1, "(")
    ]
    if lowered and "T" not in naming.known and len(lowered) == sum(token.text == "T" for token in tokens):
        naming.notes.append("T between two vectors is read as a transpose")
        tokens = [token.to("TRANSPOSE") if place in lowered else token for place, token in enumerate(tokens)]
    marks = {p for p, token in enumerate(tokens) if token.text == "T" and p > 1 and tokens[p - 1].kind == "POWER"}
    marks = {place for place in marks if "T" not in naming.known and tokens[place - 2].kind != "NUMBER"}
    for letter in "tH":
        places = [place for place, token in enumerate(tokens) if token.text == letter]
        is_number = letter in naming.known or Name(letter) in naming.points
        if places and not is_number and all(follows_vector(place) and precedes_vector(place) for place in places):
            naming.notes.append(f"^{letter} is read as a transpose")
            marks.update(places)
    kept = ((place, token) for place, token in enumerate(tokens) if place not in marks)
    return [token.to("TRANSPOSE") if place + 1 in marks else token for place, token in kept]
