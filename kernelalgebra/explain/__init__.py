"""A result in words: how the input was read, the verdict, and its proof or counterexample."""

from __future__ import annotations

from importlib import import_module

from kernelalgebra.checker.findings import Findings
from kernelalgebra.errors import FormulaError
from kernelalgebra.explain.report import report

FORMATS = ("text", "markdown", "latex", "html")


def explain(findings: Findings, format: str = "text") -> str:
    """The LaTeX and the HTML are whole documents."""
    if format not in FORMATS:
        raise FormulaError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    return str(import_module(f"kernelalgebra.explain.formats.{format}").render(report(findings)))


def html_fragment(findings: Findings) -> str:
    """One element to put in a page, which should include the CSS in `formats.html.STYLE`."""
    from kernelalgebra.explain.formats import html

    return html.fragment(report(findings))
