"""What the page asks for. Each job runs in a worker, and takes the request's fields and a check's time limit."""

from __future__ import annotations

import base64
import io
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import sympy
from matplotlib.figure import Figure
from sympy.printing.latex import LatexPrinter

from kernelalgebra.checker.certificate import read_condition, restricted
from kernelalgebra.checking import check
from kernelalgebra.errors import DataError
from kernelalgebra.explain import html_fragment
from kernelalgebra.explain.formats.html import mathml
from kernelalgebra.features.families import Family
from kernelalgebra.features.maps import FeatureMap
from kernelalgebra.interop.reading import kernel
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.values import read_number
from kernelalgebra.mapping import feature_map
from kernelalgebra.playground import lessons
from kernelalgebra.plotting import plot
from kernelalgebra.result import verify
from kernelalgebra.specimens import plain_values

Fields = Mapping[str, str]
Answer = dict[str, Any]
_LISTED_FEATURES, _MAX_CURVE_FEATURES, _AXIS_CHARACTERS = 24, 100, 24
_MAP_OPENS = r"\varphi(x) = ("


def verdict(fields: Fields, timeout: float) -> Answer:
    formula, domain, assume, rules = (fields.get(key, "") for key in ("formula", "domain", "assume", "rules"))
    result = check(formula, domain, assume, timeout, rules or None)
    return {"verdict": result.verdict, "html": html_fragment(result), "saved": result.to_json()}


def plots(fields: Fields, timeout: float) -> Answer:
    figure = plot(verify(fields.get("saved", ""), timeout), figure=Figure())
    return {"image": _image(figure), "alt": "; ".join(filter(None, (axes.get_title() for axes in figure.axes)))}


def features(fields: Fields, timeout: float) -> Answer:
    """Of a conditional kernel, inside its condition."""
    result = verify(fields.get("saved", ""), timeout)
    if result.claim is None:
        raise DataError("the result has no formula")
    claim = restricted(result.claim, read_condition(result.claim, result.condition or "1"))
    return {"html": _map_html(feature_map(Kernel(claim.formula, claim.domain, claim.assumptions), timeout=timeout))}


def curve(fields: Fields, timeout: float) -> Answer:
    """Lesson 1: the features of each point of the line, and three coordinates to draw it at."""
    chosen, remark = _with_values(kernel(fields.get("formula", ""), f"[-{lessons.END},{lessons.END}]"), 1)
    phi = feature_map(chosen, timeout=timeout)
    if phi.dimension > _MAX_CURVE_FEATURES:
        count = "infinitely many" if phi.dimension == math.inf else f"{phi.dimension:,}"
        raise DataError(f"this kernel is valid, but has {count} features: the lesson draws up to {_MAX_CURVE_FEATURES}")
    values, gram = phi(lessons.LINE), chosen.gram(lessons.LINE)
    coordinates, places = lessons.three_axes(values)
    if places is None:
        axes = ["first", "second", "third"]
        projection = f"The {phi.dimension} features are projected onto their three widest directions."
    else:
        written = phi.symbolic()
        axes = [_axis_label(written[place], place) for place in places]
        projection = "The constant feature is left out." * (len(places) < phi.dimension)
    return {
        "html": _map_html(phi),
        "curve": coordinates.tolist(),
        "features": values.tolist(),
        "gram": gram.tolist(),
        "axes": axes,
        "remark": f"{projection} {remark}",
    }


def machine(fields: Fields, timeout: float) -> Answer:
    """Lesson 2: an SVM with the typed kernel."""
    penalty = read_number("C", fields.get("penalty", ""))
    if not penalty > 0:
        raise DataError("C must be positive")
    chosen, remark = _in_the_plane(fields)
    figure, scores = lessons.classify(chosen, float(penalty))
    return {"image": _image(figure), "remark": remark, **scores}


def standing(fields: Fields, timeout: float) -> Answer:
    """Lesson 2: the verdict on the very kernel that the SVM is given."""
    chosen = _in_the_plane(fields)[0]
    link = {
        "page": "check",
        "formula": str(chosen),
        "domain": str(chosen.domain),
        "assume": str(chosen.claim().assumptions),
    }
    return {"verdict": check(chosen, timeout=timeout).verdict, "link": link}


def _in_the_plane(fields: Fields) -> tuple[Kernel, str]:
    typed = kernel(fields.get("formula", ""), "R^2")
    return _with_values(typed.bind(gamma=fields.get("gamma", "")) if "gamma" in typed.parameters else typed, 2)


def _with_values(typed: Kernel, dimension: int) -> tuple[Kernel, str]:
    values = plain_values(typed.claim(), dimension)
    chosen = ", ".join(f"{symbol} = {value:g}" for symbol, value in values.items())
    return typed.bind(**values), f"Drawn at {chosen}." if values else ""


def _image(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=150)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _axis_label(feature: Any, place: int) -> str:
    text = str(feature).replace("**2", "²").replace("**3", "³").replace("**", "^").replace("*", "·")
    text = re.sub(r"sqrt\((\w+)\)", r"√\1", text)
    return text if len(text) <= _AXIS_CHARACTERS else f"feature {place + 1}"


class _Printer(LatexPrinter):  # type: ignore[misc]
    def _print_ExpBase(self, expr: Any, exp: str | None = None) -> str:
        """As a superscript, a sum over coordinates is too small to read."""
        return rf"\exp\left({self._print(expr.args[0])}\right){f'^{{{exp}}}' if exp else ''}"

    def _needs_mul_brackets(self, expr: Any, first: bool = False, last: bool = False) -> bool:
        return not isinstance(expr, sympy.exp) and bool(super()._needs_mul_brackets(expr, first, last))


def _typeset(expr: Any) -> str:
    return mathml(re.sub(r"\bdim\b", "d", _Printer().doprint(expr)).replace(r"\sim", r"\;\sim\;"), large=True)


def _map_html(phi: FeatureMap) -> str:
    written, count = phi.symbolic(), phi.dimension
    items = [_typeset(each) for each in written[:_LISTED_FEATURES]]
    items += ["…"] * (len(written) > _LISTED_FEATURES)
    size = "Infinitely many" if count == math.inf else str(count) if isinstance(count, int) else _typeset(count)
    if any(isinstance(each, Family) for each in written):
        body = "".join(f'<div class="ka-wide">{item}</div>' for item in items)
    else:
        body = f"<p>{mathml(_MAP_OPENS)}{', &nbsp;'.join(items)}{mathml(')')}</p>"
    return f'<div class="ka"><p>{size} feature{"" if count == 1 else "s"}:</p>{body}</div>'


JOBS: dict[str, Callable[[Fields, float], Answer]] = {
    job.__name__: job for job in (verdict, plots, features, curve, machine, standing)
}
