"""Assumptions as people write them: σ > 0, a, b ≥ 0, p ∈ (0, 2], n a positive integer, A psd."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.names import whole_name
from kernelalgebra.interop.notation.sets import core_set
from kernelalgebra.interop.notation.source import Source
from kernelalgebra.language.assumptions import (
    ARRAY_KINDS,
    CALLABLE_KINDS,
    Assumptions,
    parse_assumptions,
    require_condition,
)
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.tree import Expr, name, substitute

_DEFINITE = r"s?pd|positive[ -]definite|\\succ`?\s*0"
_KINDS = {
    "psd": rf"(?:symmetric )?(?:psd|positive[ -]semi-?definite|{_DEFINITE})(?: matri(?:x|ces))?|\\succeq`?\s*0",
    "matrix": r"matri(?:x|ces)",
    "vector": r"vectors?",
    "kernel": r"(?:valid |psd )?kernels?",
    "function": r"(?:any |real |real-valued |arbitrary )*functions?|:.*->[\s`]*R`?",
}
_SUBJECT = re.compile(r"`?(\\?[A-Za-z][A-Za-z0-9]*`?(?:_\{[^{}]*\}|_\w+)?'?)`?\s*(?:(?:is|are|in)\b)?\s*(.*)", re.S)
_DECLARATION = re.compile(rf"({'|'.join(CALLABLE_KINDS + ARRAY_KINDS)})\s*\(([^,()]*)(?:,(.*))?\)")
_SEPARATOR = r"[,;\n]|\\quad`?"
_REWORDINGS = [
    (r"\b(?:for (?:all|any|every)|for|where|with|assume|assuming|let)\b", " "),
    (r"\binteger\s+([A-Za-z]\w*)(?=\s*[<>])", r"integer(\1), \1"),
    (r"(?<![<>=!])=\s*(\d+(?:\s*,\s*(?:\d+|\.\.\.))+)(?=\s*(?:$|[,;]))", r" in {\1}"),
]
_AND = r"\band\b|&&?"


@dataclass
class Stated:
    assumptions: Assumptions = field(default_factory=Assumptions)
    # What was said of a name's range, kept apart because for a point it is the domain.
    sets: dict[str, Domain] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_conditions(sources: list[Source], domain: Domain | None, declared: Assumptions) -> Stated:
    """Names stay as they are written, points included."""
    stated = Stated(Assumptions((), declared.declarations))
    for pattern, replacement in _REWORDINGS:
        sources = [source.sub(pattern, replacement) for source in sources]
    clauses = [clause for source in sources for clause in source.split(_SEPARATOR)]
    # `and` binds more tightly than `or`, so it separates clauses only where there is none.
    clauses = [part for c in clauses for part in ([c] if re.search(r"\bor\b|\\vee", c.text) else c.split(_AND))]
    waiting: list[Source] = []
    comparisons: list[tuple[Source, list[str]]] = []
    for clause in clauses:
        if whole_name(clause.text):
            waiting.append(clause)
            continue
        others = [str(whole_name(other.text)) for other in waiting]
        if not _declare(stated, clause, others):
            comparisons.append((clause, others))
        waiting = []
    if waiting:
        raise waiting[0].error(f"expected a comparison such as {whole_name(waiting[0].text)} > 0")
    for clause, others in comparisons:
        stated.assumptions = stated.assumptions.adding(_compared(clause, others, domain, stated.assumptions))
    return stated


def _declare(stated: Stated, clause: Source, others: list[str]) -> bool:
    """Take in a clause that says what some names are, or which set they lie in."""
    if (call := _DECLARATION.fullmatch(clause.text)) and not others:
        size = re.sub(r"[{}`]", "", f", {call[3]}" if call[3] else "")
        stated.assumptions &= parse_assumptions(f"{call[1]}({whole_name(call[2]) or call[2]}{size})")
        return True
    match = _SUBJECT.fullmatch(clause.text)
    if not match or match[1] == "not":
        return False
    subjects, phrase = [*others, str(whole_name(match[1]))], re.sub(r"^an? ", "", match[2])
    for kind, words in _KINDS.items():
        if re.fullmatch(words, phrase, re.IGNORECASE):
            stated.assumptions &= parse_assumptions(", ".join(f"{kind}({subject})" for subject in subjects))
            if re.search(rf"(?<!\w)(?:{_DEFINITE})", phrase, re.IGNORECASE):
                stated.notes.append("a positive definite matrix is read as a psd one, which may also be singular")
            return True
    joint = clause.text[match.end(1) : match.start(2)]
    if not re.search(r"is|are|in", joint) and not (joint.strip("`") and re.fullmatch(r"[A-Za-z -]{3,}", phrase)):
        return False
    core, notes = core_set(phrase)
    if core == "N":
        core, notes = "N0", ["the natural numbers are read as starting from 0"]
    try:
        stated.sets |= dict.fromkeys(subjects, parse_domain(core))
    except FormulaError as error:
        raise clause.error(str(error), match.start(2)) from None
    stated.notes += notes
    return True


def _compared(clause: Source, others: list[str], domain: Domain | None, declared: Assumptions) -> list[Expr]:
    """In a, b > 0, the comparison holds for each name."""
    from kernelalgebra.interop.notation.typed import read_condition

    condition = require_condition(read_condition(clause, domain, declared))
    if not others:
        return [condition]
    subject = condition.args[0] if condition.args else condition
    if subject.op != "name":
        raise clause.error(f"expected a comparison for {others[0]} before this one")
    return [*(substitute(condition, {subject: name(other)}) for other in others), condition]
