"""A symbolic map as text and as LaTeX."""

from __future__ import annotations

from typing import Any

_WIDTH, _MAX_IN_A_ROW = 100, 8


def _are_single(features: list[Any]) -> bool:
    from kernelalgebra.features.families import Family

    return not any(isinstance(feature, Family) for feature in features)


def text(features: list[Any]) -> str:
    """On one line if it is short; otherwise a line for each feature or family."""
    parts = [str(feature).replace("**", "^") for feature in features]
    line = f"phi(x) = ({', '.join(parts)})"
    if _are_single(features) and len(line) <= _WIDTH:
        return line
    lines = (part.replace("  for ", "\n      for ").replace("; ", "\n      and ") for part in parts)
    return "\n  ".join(["phi(x) has the features", *lines])


def latex(features: list[Any]) -> str:
    """For maths mode. It needs amsmath."""
    import sympy

    parts = list(map(sympy.latex, features))
    if _are_single(features) and len(parts) <= _MAX_IN_A_ROW:
        return r"\varphi(x) = \left(" + r",\ ".join(parts) + r"\right)"
    return r"\varphi(x) = \left(\begin{array}{l}" + " \\\\\n".join(parts) + r"\end{array}\right)"
