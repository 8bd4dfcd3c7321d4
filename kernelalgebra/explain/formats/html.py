"""HTML with MathML: no script, and nothing to fetch."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape

from latex2mathml.converter import convert

from kernelalgebra.explain import document as doc
from kernelalgebra.explain.formats.shared import chain_rows, matrix_tex, one_line, set_math

STYLE = """
.ka { line-height: 1.55; overflow-wrap: anywhere; }
.ka math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; font-size: 1.1em; }
.ka h2 { font-size: 1.15em; margin: 1.4em 0 .5em; }
.ka dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .4em 1em; align-items: baseline; }
.ka dt { font-weight: bold; }
.ka dd { margin: 0; }
.ka table { border-collapse: collapse; margin: .5em auto; }
.ka th, .ka td { padding: .15em 1em; text-align: center; font-weight: normal; white-space: nowrap; }
.ka th { border-bottom: 1px solid; }
.ka mtd { padding: .2em .5em; }
.ka-wide { overflow-x: auto; overflow-y: hidden; padding: .2em 0; }
.ka-centred { text-align: center; }
.ka-callout { padding: .6em 1em; border-left: 4px solid var(--tone); background: #8881; }
.ka-valid { --tone: #2e8b57; } .ka-invalid { --tone: #c0392b; }
.ka-conditional { --tone: #2874a6; } .ka-unknown { --tone: #d68910; }
.ka-chain { display: grid; grid-template-columns: max-content max-content; gap: .5em 0; align-items: baseline; }
.ka-step { display: grid; grid-template-columns: 2.2em minmax(0, 1fr) auto; align-items: baseline; margin: .9em 0; }
.ka-step p { grid-column: 2 / 4; margin: .2em 0 0; }
.ka-remark, .ka-rule { opacity: .7; font-size: .88em; margin-left: 1.5em; }
.ka-rule { font-family: sans-serif; }
"""
# Browsers space an operator as if it stood between two operands, and stretch bars to the tallest thing on the line.
# They also set capital Greek in italics, and know no bold but Unicode's.
_MENDS = [
    (re.compile(r"<mi>(&#x00393;)"), r'<mi mathvariant="normal">\1'),
    (re.compile(r'<mn mathvariant="bold">1'), "<mn>&#x1D7CF;"),
    (re.compile(r"<mo>(&#x0221E;|[a-z]{2,})</mo>"), r"<mi>\1</mi>"),
    (
        re.compile(r"<mo(?: fence=.false.| stretchy=.false.)*>(&#x0007C;|&#x02016;|&#x0002F;)"),
        r'<mo stretchy="false" lspace="0" rspace="0">\1',
    ),
    (
        re.compile(r"((?:&#x00028;|\[|&#x0002C;|&#x0003D;|&#x02248;|&#x0226[45];)</mo>)<mo>(&#x02212;)"),
        r'\1<mo form="prefix">\2',
    ),
]
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>body {{ max-width: 52em; margin: 2em auto; padding: 0 1em; font-family: Georgia, serif; }}{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


def render(document: doc.Document) -> str:
    return _PAGE.format(title=_escaped(document.title), style=STYLE, body=fragment(document))


def fragment(document: doc.Document) -> str:
    """One element, for a page that includes STYLE."""
    return "\n".join(['<div class="ka">', *map(_Writer(document.vectors).block, document.blocks), "</div>"])


def mathml(tex: str, large: bool = False) -> str:
    markup = str(convert(rf"\displaystyle {tex}" if large else tex)) if tex else ""
    for pattern, replacement in _MENDS:
        markup = pattern.sub(replacement, markup)
    return markup


def _escaped(text: str) -> str:
    return escape(one_line(text))


class _Writer:
    def __init__(self, vectors: frozenset[str]) -> None:
        self.vectors = vectors

    def inline(self, item: doc.Inline, large: bool) -> str:
        match item:
            case str():
                return _escaped(item)
            case doc.Code(text) | doc.Link(text):
                return f"<code>{_escaped(text)}</code>"
        first, *rest = (piece.tex for piece in set_math(item, self.vectors, large).pieces)
        # The empty group keeps a leading minus sign binary.
        return "<wbr>".join(mathml(tex, large) for tex in (first, *(f"{{}} {tex}" for tex in rest)))

    def text(self, text: doc.Text, large: bool = False) -> str:
        return "".join(self.inline(item, large) for item in text)

    def chain(self, chain: doc.Chain) -> str:
        cells = (
            f"<span>{mathml(left, True)}</span><span>{mathml(right, True)}"
            + (f'<span class="ka-remark">({remark})</span></span>' if remark else "</span>")
            for left, right, remark in chain_rows(chain, self.vectors)
        )
        return f'<div class="ka-wide ka-chain">{"".join(cells)}</div>'

    def row(self, tag: str, cells: Sequence[doc.Text]) -> str:
        return "<tr>" + "".join(f"<{tag}>{self.text(cell)}</{tag}>" for cell in cells) + "</tr>"

    def block(self, block: doc.Block) -> str:
        match block:
            case doc.Heading(text, level):
                return f"<h{level}>{_escaped(text)}</h{level}>"
            case doc.Paragraph(text):
                return f"<p>{self.text(text)}</p>"
            case doc.Callout(tone, label, text):
                return f'<p class="ka-callout ka-{tone}"><strong>{label}</strong> {self.text(text)}</p>'
            case doc.Fields(rows):
                pairs = (f"<dt>{label}</dt><dd>{self.text(text, not i)}</dd>" for i, (label, text) in enumerate(rows))
                return f"<dl>{''.join(pairs)}</dl>"
            case doc.Bullets(items):
                return "<ul>" + "".join(f"<li>{self.text(item)}</li>" for item in items) + "</ul>"
            case doc.Table(header, cells):
                body = "".join(self.row("td", row) for row in cells)
                return f'<div class="ka-wide"><table>{self.row("th", header)}{body}</table></div>'
            case doc.Matrix():
                return f'<div class="ka-wide ka-centred">{mathml(matrix_tex(block))}</div>'
            case doc.Chain():
                return self.chain(block)
            case doc.Step(number, rule, chain, reason):
                why = f'<span class="ka-rule">[{rule}]</span><p>{self.text(reason)}</p>'
                return f'<div class="ka-step"><b>{number}.</b>{self.chain(chain)}{why}</div>'
