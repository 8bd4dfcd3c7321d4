"""The text of a pasted Python function, as one statement with its assignments as definitions. It is never run."""

from __future__ import annotations

import re

from kernelalgebra.interop.notation.source import Source

_IGNORED = r"""(?s)r?\"\"\".*?\"\"\"|r?'''.*?'''|(?m:(?:^|(?<=\s))#[^\n]*|^(?:import|from) [^\n]*|^```[^\n]*)"""
_IS_CODE = r"(?m)^\s*(?:def\s+\w+\s*\(|return\b|import |from \w|```)|\b(?:np|torch)\."
_HEADER = r"def\s+\w+\s*\((?P<arguments>[^()]*)\)\s*(?:->[^:\n]+)?:"
_DISTANCES = r"""cdist\(([^(),]+,[^(),]+),\s*(?:metric\s*=\s*)?["'](\w+)["']\s*\)"""


def without_commentary(source: Source) -> Source:
    """Comments, docstrings, imports and quoted names, which must go before a quote is taken for a prime."""
    if re.search(_IS_CODE, source.text):
        source = source.sub(_IGNORED, "")
    return source.sub(_DISTANCES, r"\2(\1)")


def function_parts(source: Source) -> tuple[Source | None, Source, list[Source]] | None:
    """The arguments, the returned expression, and the assignments before it. None if nothing is returned."""
    if not re.search(r"\breturn\b", source.text):
        return None
    header = re.match(_HEADER, source.text)
    *assignments, last = source.part(header.end() if header else 0).split(r"[\n;]")
    for line in assignments:
        if not re.match(r"\w+\s*=(?!=)", line.text) or line.split(",")[1:]:
            raise line.error("pasted code may only assign names and then return: in Python, pass the function itself")
    if not re.match(r"return\b", last.text):
        raise last.error("expected the return statement last: in Python, pass the function itself")
    arguments = source.part(*header.span("arguments")).sub(r"^self\s*,", "") if header else None
    return arguments, last.part(len("return")), assignments
