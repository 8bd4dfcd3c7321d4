"""The formula and the verdict, above the panels."""

from __future__ import annotations

import re
import textwrap

from kernelalgebra.checker.certificate import read_condition
from kernelalgebra.explain.boxes import Box
from kernelalgebra.explain.latex import typeset, typeset_domain
from kernelalgebra.language.printer import SUM, show
from kernelalgebra.language.tree import contains
from kernelalgebra.plotting.scene import Scene
from kernelalgebra.result import Result

# Matplotlib's own typesetter knows these commands by other names.
_MATHTEXT = {"lvert": "|", "rvert": "|", "lVert": r"\Vert", "rVert": r"\Vert", "le": r"\leq", "ge": r"\geq"}
_MATHTEXT |= {"ne": r"\neq", "lbrace": r"\{", "rbrace": r"\}"}


def title(result: Result, scene: Scene, width: int) -> str:
    """Two lines. One that is too long to typeset, or has cases, is given as plain text, which can be wrapped."""
    claim = scene.asked
    formula, domain = typeset(claim.formula, small=True, is_value=True), typeset_domain(claim.domain)
    if formula.width + 10 > width or contains(claim.formula, "where"):
        first = _wrapped(f"k(x, y) = {show(claim.formula, SUM)}", width)
    else:
        first = f"$k(x, y) = {_mathtext(formula)}$"
    verdict = "valid" if result.condition else result.verdict
    values = f"; drawn at {scene.chosen}" if scene.chosen else ""
    second = f"{verdict} on {claim.domain}{f' if {result.condition}' if result.condition else ''}{values}"
    if len(second) > width:
        return f"{first}\n{_wrapped(second, width)}"
    condition = (
        f" if ${_mathtext(typeset(read_condition(claim, result.condition), small=True))}$" if result.condition else ""
    )
    return f"{first}\n{verdict} on ${_mathtext(domain)}${condition}{values}"


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=2, placeholder=" …")


def _mathtext(formula: Box) -> str:
    return re.sub(r"\\([A-Za-z]+)", lambda command: _MATHTEXT.get(command[1], command[0]), formula.tex)
