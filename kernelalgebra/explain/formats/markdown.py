"""Markdown with $ mathematics, as GitHub and Jupyter read it."""

from __future__ import annotations

import re

from kernelalgebra.explain import document as doc
from kernelalgebra.explain.formats.shared import aligned, chain_rows, matrix_tex, one_line, set_math

# Jupyter finds mathematics and HTML before it reads backslashes, so these become entities.
_ENTITIES = {"<": "&lt;", "&": "&amp;", "$": "<span>$</span>", "\\": "&#92;"}
_SPECIAL = re.compile(r"[&$\\`*_\[\]|~]|<(?! )|:(?=//)|(?<=www)\.")
_LOOSE_UNDERSCORE = re.compile(r"(?<![A-Za-z0-9\\])_")
_OPENER = re.compile(r"^(\s*\d*)([-+#>.)=])")


def render(document: doc.Document) -> str:
    writer = _Writer(document.vectors)
    return "\n\n".join(map(writer.block, document.blocks)) + "\n"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), one_line(text))


def _portable(tex: str) -> str:
    """Markdown would take the backslash off a thin space, and start emphasis at an underscore after a bracket."""
    return _LOOSE_UNDERSCORE.sub(" _ ", tex.replace(r"\,", r"\thinspace"))


def _display(tex: str) -> str:
    return f"$$\n{_portable(tex)}\n$$"


class _Writer:
    def __init__(self, vectors: frozenset[str]) -> None:
        self.vectors = vectors

    def inline(self, item: doc.Inline, large: bool) -> str:
        match item:
            case str():
                return _escaped(item)
            case doc.Code(text):
                return _escaped(text) if set(text) & set("`|$") else f"`{one_line(text)}`"
            case doc.Link(text, target):
                return f"[{_escaped(text)}]({target})"
        return f"${_portable(set_math(item, self.vectors, large).tex)}$"

    def text(self, text: doc.Text, large: bool = False) -> str:
        return _OPENER.sub(r"\1\\\2", "".join(self.inline(item, large) for item in text).strip())

    def chain(self, chain: doc.Chain) -> str:
        (left, right, remark), *rest = chain_rows(chain, self.vectors)
        if rest or remark:
            return _display(f"\\begin{{aligned}}\n{aligned(chain, self.vectors)}\n\\end{{aligned}}")
        return _display(f"{left} {right}")

    def block(self, block: doc.Block) -> str:
        match block:
            case doc.Heading(text, level):
                return f"{'#' * level} {_escaped(text)}"
            case doc.Paragraph(text):
                return self.text(text)
            case doc.Callout(_, label, text):
                return f"> **{label}** {self.text(text)}"
            case doc.Fields(rows):
                return "\n".join(f"- **{label}:** {self.text(text, not i)}" for i, (label, text) in enumerate(rows))
            case doc.Bullets(items):
                return "\n".join(f"- {self.text(item)}" for item in items)
            case doc.Table(header, cells):
                head, *body = (f"| {' | '.join(map(self.text, row))} |" for row in (header, *cells))
                return "\n".join([head, "|" + "---|" * len(header), *body])
            case doc.Matrix():
                return _display(matrix_tex(block))
            case doc.Chain():
                return self.chain(block)
            case doc.Step(number, rule, chain, reason):
                return f"**Step {number}** (`{rule}`)\n\n{self.chain(chain)}\n\n{self.text(reason)}"
