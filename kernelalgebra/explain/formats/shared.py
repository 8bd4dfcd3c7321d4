"""What the formats have in common."""

from __future__ import annotations

from collections.abc import Collection

from kernelalgebra.explain.boxes import LINE, Box, box, loose, tight
from kernelalgebra.explain.document import Chain, Equation, Math, Matrix, Symbols
from kernelalgebra.explain.latex import typeset, typeset_domain
from kernelalgebra.language.domains import Domain


def one_line(text: str) -> str:
    """Without control characters, so that a user's text cannot pose as another line or steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def set_math(math: Math, vectors: Collection[str], large: bool = True, is_value: bool = False) -> Box:
    if isinstance(math, Symbols):
        return box(math.tex, min(len(math.text), len(math.tex)))
    if isinstance(math, Equation):
        return loose([typeset(math.left, vectors), tight(box("=", 2.5), set_math(math.right, vectors, large, True))])
    return typeset_domain(math) if isinstance(math, Domain) else typeset(math, vectors, not large, is_value)


def chain_rows(chain: Chain, vectors: Collection[str]) -> list[tuple[str, str, str]]:
    """The left side, the right side and the remark of each typeset line. A short chain takes one line."""
    first = set_math(chain.first, vectors)
    links = [(set_math(link, vectors, is_value=True), remark) for link, remark in chain.links]
    if first.width + sum(link.width + 3 for link, _ in links) <= LINE and not any(remark for _, remark in links):
        return [(first.tex, " ".join(f"= {link.tex}" for link, _ in links), "")]
    rows = []
    for link, remark in links:
        head, *rest = link.lines()
        rows += [("", f"= {head}", ""), *(("", rf"\qquad {{}} {line}", "") for line in rest)]
        if remark:
            beside = link.width + len(remark) <= LINE
            rows.append(("", rows.pop()[1] if beside else "", remark))
    return [(first.tex, *rows[0][1:]), *rows[1:]]


def aligned(chain: Chain, vectors: Collection[str]) -> str:
    """The body of an align or aligned environment."""
    return " \\\\\n".join(
        f"{left} &{right}" + (rf" \qquad \text{{({remark})}}" if remark else "")
        for left, right, remark in chain_rows(chain, vectors)
    )


def matrix_tex(matrix: Matrix) -> str:
    body = r" \\ ".join(" & ".join(set_math(entry, ()).tex for entry in row) for row in matrix.rows)
    array = rf"\begin{{array}}{{{'c' * len(matrix.rows)}}} {body} \end{{array}}"
    return rf"{typeset(matrix.name).tex} = \left( {array} \right)"
