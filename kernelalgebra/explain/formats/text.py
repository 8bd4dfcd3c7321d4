"""Plain text for a terminal. Formulas are in the core syntax, so they can be pasted back."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from kernelalgebra.explain import document as doc
from kernelalgebra.explain.formats.shared import one_line

WIDTH = 100
_UNBROKEN = "\x00"  # stands for a space inside a short formula while lines are filled


def render(document: doc.Document) -> str:
    return "\n\n".join(map(_block, document.blocks))


def _inline(item: doc.Inline) -> str:
    if isinstance(item, doc.Equation):
        return f"{item.left} = {_inline(item.right)}"
    return one_line(item.text if isinstance(item, doc.Code | doc.Link | doc.Symbols) else str(item))


def _plain(text: doc.Text) -> str:
    return "".join(map(_inline, text))


def _filled(text: doc.Text, first: str = "", indent: int | None = None) -> str:
    parts = ((_inline(item), not isinstance(item, str)) for item in text)
    words = "".join(part.replace(" ", _UNBROKEN) if whole and len(part) < 70 else part for part, whole in parts)
    rest = " " * (len(first) if indent is None else indent)
    filled = textwrap.fill(
        words, WIDTH, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )
    return filled.replace(_UNBROKEN, " ")


def _columns(rows: Sequence[Sequence[str]], right: bool = False) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pad = str.rjust if right else str.ljust
    return ["  ".join(map(pad, row, widths)).rstrip() for row in rows]


def _chain(chain: doc.Chain, margin: str) -> str:
    lead = f"{margin}{_inline(chain.first)} = "
    whole = lead + " = ".join(_inline(link) for link, _ in chain.links)
    if len(whole) <= WIDTH and not any(remark for _, remark in chain.links):
        return whole
    lines = []
    for link, remark in chain.links:
        lines.append(_filled([link, "   ", doc.Code(f"({remark})")] if remark else [link], lead, len(lead) + 2))
        lead = "= ".rjust(len(lead))
    return "\n".join(lines)


def _block(block: doc.Block) -> str:
    match block:
        case doc.Heading(text, level):
            return f"{text}\n{('=' if level == 1 else '-') * len(text)}"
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
