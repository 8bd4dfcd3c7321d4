"""Puts a proof that starts from its goal into the order in which it can be checked."""

from __future__ import annotations

import re
from contextlib import suppress

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.faults import Fault
from kernelalgebra.grading.lines import Statement
from kernelalgebra.grading.scope import pattern_of, word_of
from kernelalgebra.interop.notation.spelling import plain


def in_order_of_use(written: list[Statement]) -> list[Statement]:
    """Before each step come the later lines that first define, or first justify, the names that it uses."""
    chains: list[list[Statement]] = []
    for statement in written:
        if not (statement.continues and chains):
            chains.append([])
        chains[-1].append(statement)
    subjects, texts = [_subject(chain[0]) for chain in chains], list(map(_text, chains))
    is_step = [any(statement.reason for statement in chain) for chain in chains]
    defined: dict[str, int] = {}
    justified: dict[str, int] = {}
    for place, subject in enumerate(subjects):
        if subject and chains[place][0].name:
            defined.setdefault(subject, place)
        if subject in defined and is_step[place]:
            justified.setdefault(subject, place)
    ordered: list[Statement] = []
    seen: set[int] = set()

    def visit(place: int) -> None:
        if place not in seen:
            checkpoint()
            seen.add(place)
            for subject, first in defined.items():
                if subject != subjects[place] and re.search(subject, texts[place]):
                    visit(first)
                    if is_step[place] or first > place:
                        visit(justified.get(subject, first))
            ordered.extend(chains[place])

    for place in range(len(chains)):
        if subjects[place] or is_step[place] or len(chains[place][0].sides) > 1:
            visit(place)
        else:
            ordered.extend(chains[place])
    return ordered


def _subject(statement: Statement) -> str:
    """The pattern of the name that the statement defines, or of which it says `k2 is valid by exp`."""
    label = statement.name or (statement.sides[0] if statement.reason and len(statement.sides) == 1 else "")
    with suppress(Fault, FormulaError):
        return pattern_of(word_of(label.removesuffix("(x, y)").removesuffix("(x,y)")))
    return ""


def _text(chain: list[Statement]) -> str:
    with suppress(FormulaError):
        return " ; ".join(plain(side).text for statement in chain for side in statement.sides)
    return ""
