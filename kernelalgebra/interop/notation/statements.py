"""What stands around a formula: a header that names the points, and clauses such as "where r = |x-y|, σ > 0"."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.names import Name, whole_name
from kernelalgebra.interop.notation.points import Pair
from kernelalgebra.interop.notation.programs import function_parts
from kernelalgebra.interop.notation.source import Source
from kernelalgebra.interop.notation.spelling import BRACED
from kernelalgebra.language.tree import RESERVED

_EQUALS = r"(?<![<>=!]):?=(?!=)"
# A comma inside <x, y> separates nothing.
_INNER_PRODUCT = r"<(?:[^<>,=]|\([^()]*\))+,[^<>,=]+>(?!=)"
_CLAUSE = r"[,;]|\\quad`?|(?<![\w\\])(?:where(?![(\w])|(?:with|for all|for)(?!\w)|(?=on\b))"
_OTHERWISE = r"\b(?:if|for|when)\b(.{1,200})[,;]\s*(?:and\s+)?([^,;&]{1,200})\s(?:otherwise|elsewhere)$"
_CALL = rf"[\\`]*[A-Za-z](?:{BRACED}|[\w`\\^'.])*+\s*[(\[](.*)[)\]][\s`]*"
# As in k: [0,1] × [0,1] → R, before the header.
_SIGNATURE = (
    r"\\?\w+`?\s*(?::|\\colon)(?P<pairs>[^=:]+?)->[\s`]*R[\s`]*(?:[,;:]|\\quad`?|with|defined (?:by|as)|given by)"
)
_CODE_HEADERS = (
    r"(?:\w+\s*=\s*)?lambda\s+(?P<arguments>[^:]+):",
    r"(?:\w+\s*(?:=|<-)\s*)?(?:@|function)\s*\((?P<arguments>[^()]*)\)",
    r"(?:\\?\w+`?\s*[:=]\s*)?\((?P<arguments>[^()]*)\)\s*(?:\|?->|=>)",
)


@dataclass
class Statement:
    body: Source
    points: Pair | None = None
    # The names that the header lists after the points.
    parameters: set[str] = field(default_factory=set)
    definitions: dict[Name, Source] = field(default_factory=dict)
    clauses: list[Source] = field(default_factory=list)
    # The set that follows "on", or that a signature gives.
    domain: Source | None = None


def read_statement(source: Source) -> Statement:
    if signature := re.match(_SIGNATURE, source.text):
        rest = source.part(signature.end()).sub(r"^(?:[\s`]|\\quad)*", "")
        return replace(_without_signature(rest), domain=source.part(*signature.span("pairs")))
    return _without_signature(source)


def _without_signature(source: Source) -> Statement:
    arguments, source, assignments = function_parts(source) or (*_after_header(source), [])
    source = source.sub(r"[,;]\s*else\b", " else").sub(_OTHERWISE, r"if\1 else \2")
    ends = (m for m in source.outside_brackets(f"{_INNER_PRODUCT}|{_CLAUSE}") if not m[0].startswith("<"))
    end = next((match.start() for match in ends if match.start()), len(source.text))
    statement = Statement(source.part(0, end))
    for assignment in assignments:
        _define(statement, assignment)
    for clause in source.part(end).split(
        rf"{_CLAUSE}|\band\b(?=\s*\S{{1,40}}\s*{_EQUALS})|(?<=\S)\s+and\b(?=.{{0,200}}[<>])"
    ):
        if re.match(r"on\b", clause.text):
            statement.domain = clause.part(len("on"))
        elif not _define(statement, clause):
            statement.clauses.append(clause)
    equals = next(statement.body.outside_brackets(_EQUALS), None)
    if equals and not re.search(r"\bif\b", statement.body.text[: equals.start()]):
        raise statement.body.error(
            "expected one formula: give only one side of this =, or to compare, write ==", equals.start()
        )
    if arguments:
        _read_arguments(statement, arguments)
    return statement


def _after_header(source: Source) -> tuple[Source | None, Source]:
    for pattern in _CODE_HEADERS:
        if match := re.match(pattern, source.text):
            return source.part(*match.span("arguments")), source.part(match.end())
    if equals := next(source.outside_brackets(_EQUALS), None):
        left, rest = source.text[: equals.start()], source.part(equals.end())
        label = whole_name(left)
        if label and str(label) not in RESERVED:
            return None, rest
        call = re.fullmatch(_CALL, left, re.S)
        if call and not re.search(r"[()]", re.sub(r"\([\w,' ]*\)", "", call[1])):
            return source.part(*call.span(1)), rest
    return None, source


def _define(statement: Statement, clause: Source) -> bool:
    equals = next(clause.outside_brackets(_EQUALS), None)
    word = equals and whole_name(clause.text[: equals.start()].partition(":")[0])
    if not equals or not word:
        return False
    if str(word) in RESERVED or word in statement.definitions:
        raise clause.error(f"{word} cannot be defined here: it has a meaning already")
    statement.definitions[word] = clause.part(equals.end())
    return True


def _read_arguments(statement: Statement, arguments: Source) -> None:
    # cov(f(x), f(x')) is a kernel of x and x'.
    arguments = arguments.sub(r"\\?\w{1,20}`?\(([^(),]*)\)", r"\1")
    parts = arguments.split(r"[,;|]")
    first, *others = (whole_name(part.text.partition(":")[0].partition("=")[0]) for part in parts or [arguments])
    if len(arguments.split("[;|]")[0].split(",") if parts else parts) < 2:
        # k(x - y) only says how the formula depends on the points, but k(r) leaves them out.
        if first and first not in statement.definitions:
            raise arguments.error(str(undefined_distance(str(first))))
        return
    second, *rest = others
    like_points = any(word and (word.primes or word.base.rstrip("0123456789") in ("x", "y")) for word in rest)
    if not first or not second or first == second or like_points:
        raise arguments.error(
            "a header must name two different points, as in k(x, y) =; their coordinates are x_1, x_2"
        )
    statement.points = (first, second)
    statement.parameters = {str(word) for word in rest if word}
    if reserved := statement.parameters & RESERVED - {"dim"}:
        raise arguments.error(f"{min(reserved)} is a constant here, so a parameter needs another name")
    for part in parts[2:]:
        _define(statement, part)


def undefined_distance(word: str) -> FormulaError:
    return FormulaError(
        f"{word} is ambiguous: it may be the distance ||x-y|| or the difference x - y, and their verdicts differ. "
        f"Add its definition, as in ', where {word} = ||x-y||'"
    )
