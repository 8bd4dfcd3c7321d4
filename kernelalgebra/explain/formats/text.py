"""Plain text for a terminal. Formulas are in the core syntax, so they can be pasted back."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from itertools import pairwise

from kernelalgebra.explain import document as doc
from kernelalgebra.explain.formats.shared import one_line
from kernelalgebra.language.printer import SUM, show
from kernelalgebra.language.tree import Expr

WIDTH = 100
_KEPT_WHOLE = 60  # the longest formula, or bracket in one, that is never broken
# While lines are filled, these stand for a space that may not break, and for a break that is not a space.
_UNBROKEN, _SEAM = "\x00", "\x01 "
_JOINT = re.compile(r"[(\[]|[)\]]| (?=[-+=] )|(?<=,) |(?<=[)\]])[*/]")


def render(document: doc.Document) -> str:
    return "\n\n".join(map(_block, document.blocks))


def _inline(item: doc.Inline) -> str:
    if isinstance(item, doc.Equation):
        return f"{item.left} = {_value(item.right)}"
    return one_line(item.text if isinstance(item, doc.Code | doc.Link | doc.Symbols) else str(item))


def _value(item: doc.Math) -> str:
    """After an equals sign, a comparison needs brackets."""
    return show(item, SUM) if isinstance(item, Expr) else _inline(item)


def _breakable(formula: str) -> str:
    """With places to break between the terms of a long bracket, and between the factors of a long term."""
    characters = list(formula.replace(" ", _UNBROKEN))
    groups: list[tuple[int, list[int]]] = [(0, [])]
    for joint in _JOINT.finditer(f"{formula})"):
        if joint[0] in "([":
            groups.append((joint.start(), []))
        elif joint[0] not in ")]":
            groups[-1][1].append(joint.start())
        elif len(groups) > 1 or joint.start() == len(formula):
            start, places = groups.pop()
            if joint.start() - start <= _KEPT_WHOLE:
                continue
            spaces = [place for place in places if formula[place] == " "]
            for place in spaces:
                characters[place] = " "
            for low, high in pairwise([start, *spaces, joint.start()]):
                for place in places if high - low > _KEPT_WHOLE else ():
                    if low < place < high:
                        characters[place] = _SEAM + formula[place]
    return "".join(characters)


def _plain(text: doc.Text) -> str:
    return "".join(map(_inline, text))


def _filled(text: doc.Text, first: str = "", indent: int | None = None) -> str:
    words = "".join(_inline(item) if isinstance(item, str) else _breakable(_inline(item)) for item in text)
    rest = " " * (len(first) if indent is None else indent)
    filled = textwrap.fill(
        words, WIDTH, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )
    return filled.replace(_SEAM, "").replace(_SEAM[0], "").replace(_UNBROKEN, " ")


def _columns(rows: Sequence[Sequence[str]], right: bool = False) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pad = str.rjust if right else str.ljust
    return ["  ".join(map(pad, row, widths)).rstrip() for row in rows]


def _chain(chain: doc.Chain, margin: str) -> str:
    lead = f"{margin}{_inline(chain.first)} = "
    whole = lead + " = ".join(_value(link) for link, _ in chain.links)
    if len(whole) <= WIDTH and not any(remark for _, remark in chain.links):
        return whole
    lines = []
    for link, remark in chain.links:
        noted: doc.Text = ["   ", doc.Code(f"({remark})")] if remark else []
        lines.append(_filled([doc.Code(_value(link)), *noted], lead, len(lead) + 2))
        lead = "= ".rjust(len(lead))
    return "\n".join(lines)


def _block(block: doc.Block) -> str:
    match block:
        case doc.Heading(text, level):
            return f"{text}:" if level > 2 else f"{text}\n{('=' if level == 1 else '-') * len(text)}"
        case doc.Paragraph(text):
            return _filled(text)
        case doc.Callout(_, label, text):
            return _filled([f"{label} ", *text])
        case doc.Fields(rows):
            width = max(len(label) for label, _ in rows) + 2
            return "\n".join(_filled(text, f"{label}:".ljust(width)) for label, text in rows)
        case doc.Bullets(items):
            return "\n".join(_filled(item, "- ") for item in items)
        case doc.Table(header, cells):
            return "\n".join(f"    {line}" for line in _columns([list(map(_plain, row)) for row in (header, *cells)]))
        case doc.Matrix(name, entries):
            lines = _columns([list(map(_inline, row)) for row in entries], right=True)
            label = f"    {name} = "
            return "\n".join(f"{' ' * len(label) if i else label}[ {line} ]" for i, line in enumerate(lines))
        case doc.Chain():
            return _chain(block, "    ")
        case doc.Step(number, rule, chain, reason):
            margin = f"{number:2}. "
            return f"{_chain(chain, margin)}\n{_filled([*reason, f'  [{rule}]'], ' ' * len(margin))}"
