"""A whole LaTeX document. Its body defines no commands, so it can be pasted wherever the same packages are loaded."""

from __future__ import annotations

import re
import unicodedata

from kernelalgebra.explain import document as doc
from kernelalgebra.explain.formats.shared import aligned, chain_rows, matrix_tex, one_line, set_math
from kernelalgebra.explain.latex import GREEK

_PREAMBLE = r"""\documentclass[a4paper,fleqn]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\begin{document}
\raggedright"""
_CHARACTERS = {c: "\\" + c for c in "#$%&_{}"} | {c: f"${c}$" for c in "<>|*"} | {c: f"{{{c}}}" for c in "[]`"}
_CHARACTERS |= {"\\": r"$\backslash$", "^": r"\^{}", "~": r"\~{}", '"': "''", "−": "$-$", "–": "--", "’": "'"}
_CHARACTERS |= {"≤": r"$\le$", "≥": r"$\ge$", "×": r"$\times$", "·": r"$\cdot$", "∞": r"$\infty$", "‖": r"$\|$"}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"'}
_LONG_WORD = re.compile(r"\S{30}(?=\S)")
_BREAK = "\x00"


def render(document: doc.Document) -> str:
    writer = _Writer(document.vectors)
    return "\n\n".join([_PREAMBLE, *map(writer.block, document.blocks), "\\end{document}\n"])


def _character(c: str) -> str:
    if c.isascii() or c in _CHARACTERS:
        return _CHARACTERS.get(c, c)
    parts = unicodedata.normalize("NFD", c)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    *kind, letter = unicodedata.name(c, "?").replace("LAMDA", "LAMBDA").split()
    letter = letter.lower() if "SMALL" in kind else letter.title()
    return f"$\\{letter}$" if "GREEK" in kind and letter in GREEK else f"{{[}}U+{ord(c):04X}{{]}}"


def _escaped(text: str) -> str:
    breakable = _LONG_WORD.sub(rf"\g<0>{_BREAK}", one_line(text))
    return "".join(map(_character, breakable)).replace(_BREAK, r"\allowbreak{}")


class _Writer:
    def __init__(self, vectors: frozenset[str]) -> None:
        self.vectors = vectors

    def inline(self, item: doc.Inline, large: bool) -> str:
        match item:
            case str():
                return _escaped(item)
            case doc.Code(text) | doc.Link(text):
                return rf"\texttt{{{_escaped(text)}}}"
        pieces = set_math(item, self.vectors, large).pieces
        return (r"$\displaystyle " if large else "$") + r" \allowbreak ".join(piece.tex for piece in pieces) + "$"

    def text(self, text: doc.Text, large: bool = False) -> str:
        return "".join(self.inline(item, large) for item in text)

    def chain(self, chain: doc.Chain) -> str:
        return f"\\begin{{align*}}\n{aligned(chain, self.vectors)}\n\\end{{align*}}"

    def step(self, step: doc.Step) -> str:
        rows = chain_rows(step.chain, self.vectors)
        (left, right, remark), *rest = rows
        if len(rows) > 8:  # it may have to break across pages
            formula = f"\\mbox{{}}\n{self.chain(step.chain)}"
        elif rest or remark:
            formula = f"$\\begin{{aligned}}[t]\n{aligned(step.chain, self.vectors)}\n\\end{{aligned}}$\\\\*[3pt]"
        else:
            formula = rf"$\displaystyle {left} {right}$\\*[3pt]"
        rule = rf"\hspace*{{1em}}\hspace*{{\fill}}{{\small[\textsf{{{_escaped(step.rule)}}}]}}"
        item = f"\\item[\\textbf{{{step.number}.}}] {formula}\n{self.text(step.reason)}{rule}"
        return "\n".join([r"\begin{list}{}{\setlength{\topsep}{0pt}\setlength{\labelwidth}{2em}}", item, r"\end{list}"])

    def block(self, block: doc.Block) -> str:
        match block:
            case doc.Heading(text, _):
                return rf"\subsection*{{{_escaped(text)}}}"
            case doc.Paragraph(text):
                return self.text(text)
            case doc.Callout(_, label, text):
                return rf"\textbf{{{label}}} {self.text(text)}"
            case doc.Fields(rows):
                items = (rf"\item[{label}:] {self.text(text, not i)}" for i, (label, text) in enumerate(rows))
                return "\n".join([r"\begin{description}\setlength{\itemsep}{0pt}", *items, r"\end{description}"])
            case doc.Bullets(entries):
                return "\n".join([r"\begin{itemize}", *(rf"\item {self.text(e)}" for e in entries), r"\end{itemize}"])
            case doc.Table(header, cells):
                head, *body = (" & ".join(map(self.text, row)) + r" \\" for row in (header, *cells))
                table = "\n".join([rf"\begin{{tabular}}{{{'c' * len(header)}}}", head, r"\hline", *body])
                return _fitted(table + "\n\\end{tabular}")
            case doc.Matrix():
                return _fitted(f"${matrix_tex(block)}$")
            case doc.Chain():
                return self.chain(block)
            case doc.Step():
                return self.step(block)


def _fitted(content: str) -> str:
    """Centred, and shrunk if it is wider than the page."""
    shrunk = rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{{content}}}"
    return f"\\nopagebreak\\begin{{center}}\\renewcommand{{\\arraystretch}}{{1.25}}\n{shrunk}\n\\end{{center}}"
