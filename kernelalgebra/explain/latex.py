"""Trees and domains as LaTeX mathematics, in commands that amsmath, MathJax, KaTeX and latex2mathml all know."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from kernelalgebra.explain.boxes import NARROW, Box, box, chunked, fenced, listed, loose, scripted, tight
from kernelalgebra.language.domains import Block, Domain
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.printer import AND, ATOM, COMPARISON, NOT, OR, POWER, PRODUCT, SUM
from kernelalgebra.language.tree import HALF, POINTS, ZERO, Expr, as_written, is_negated, name, number

GREEK = frozenset(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "  # noqa: SIM905
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
)
_SYMBOLS = {"inf": r"\infty", "ell": r"\ell", "phi": r"\varphi"}
_RELATIONS = {"<": "<", ">": ">", "<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_OPERATORS = {op: "\\" + op for op in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max", "gcd")}
_OPERATORS |= {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan", "asinh": r"\operatorname{arsinh}"}
_LETTERS = {"gamma": r"\Gamma", "beta": r"\mathrm{B}", "delta": r"\delta"}
_BESSELS = {"besselj": "J", "besseli": "I", "besselk": "K"}
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "dot": (r"\langle", r"\rangle")}
_SUBSCRIPTED = re.compile(r"([A-Za-z]+)(?:_([A-Za-z0-9]{1,12})|([0-9]{1,12}))")
_SETS = {"R": r"\mathbb{R}", "Z": r"\mathbb{Z}", "N+": r"\mathbb{N}_{+}", "N0": r"\mathbb{N}_{0}", "simplex": r"\Delta"}


def latex(expr: Expr, vectors: Collection[str] = ()) -> str:
    """For math mode. `vectors` names what takes an index inside a sum over coordinates, besides x and y."""
    return typeset(expr, vectors, is_value=True).tex


def typeset(expr: Expr, vectors: Collection[str] = (), small: bool = False, is_value: bool = False) -> Box:
    """A `small` formula, for running text, has no built-up fractions. As a value, a comparison is its indicator."""
    indices = [letter for letter in "ijlmnab" if letter not in expr.names]
    return _Printer(POINTS | set(vectors), indices, small=small)(as_written(expr), SUM if is_value else OR)


def symbol(text: str) -> Box:
    if text in GREEK or text in _SYMBOLS:
        return box(_SYMBOLS.get(text, "\\" + text), 1.2)
    if len(text) == 1 and text.isalpha():
        return box(text, 1.1)
    match = _SUBSCRIPTED.fullmatch(text)
    if match and (match[1] in GREEK or len(match[1]) == 1):
        index = match[2] or match[3]
        return scripted(symbol(match[1]), "_", chunked(index) if index.isdigit() else symbol(index))
    return chunked(text, r"\mathrm")


def typeset_domain(domain: Domain) -> Box:
    first, *rest = map(_block, domain.blocks)
    return loose([first, *(tight(box(r"\times", 2.5), block) for block in rest)])


def _block(block: Block) -> Box:
    if block.base in _SETS or block.curved:
        base = box(_SETS.get(block.base, block.base), 2)
    elif block.members:
        base = fenced(listed(map(typeset, block.members)), r"\lbrace", r"\rbrace")
    else:
        ends = (-name("inf") if block.low is None else block.low, name("inf") if block.high is None else block.high)
        base = fenced(listed(map(typeset, ends)), block.base[0], block.base[-1])
    exponent = str(block).removeprefix(block.base)[1:]
    return scripted(base, "^", chunked(exponent)) if exponent else base


def _is_condition(expr: Expr) -> bool:
    return expr.op in (*_RELATIONS, "and", "or", "not", "integer")


class _Printer:
    def __init__(self, vectors: frozenset[str], spare: list[str], index: str = "", small: bool = False) -> None:
        """`index` runs over the coordinates of the enclosing sum."""
        self.vectors, self.spare, self.index, self.small = vectors, spare, index, small

    def __call__(self, expr: Expr, at_least: int = OR) -> Box:
        shown, binding = self._render(expr)
        if _is_condition(expr) and at_least >= SUM:
            return tight(box(r"\mathbf{1}"), fenced(shown, "[", "]"))
        return shown if binding >= at_least else fenced(shown)

    def _whole(self) -> _Printer:
        return _Printer(self.vectors, self.spare, "", self.small)

    def _script(self, expr: Expr) -> Box:
        return _Printer(self.vectors, self.spare, self.index, True)(expr, SUM)

    def _arguments(self, args: Sequence[Expr]) -> Box:
        return listed(self(arg, SUM) for arg in args)

    def _render(self, expr: Expr) -> tuple[Box, int]:
        op, args = expr.op, expr.args
        if is_negated(expr):
            return tight(box("-", 1.5), self(-expr, PRODUCT)), SUM
        if self.index and self._is_vector(expr):
            return self._subscripted(self._whole()(expr, ATOM), box(self.index), expr), ATOM
        if _is_condition(expr):
            return self._condition(expr)
        match op:
            case "number" if "/" in str(expr):
                return self._quotient(number(expr.value.numerator), number(expr.value.denominator))
            case "number":
                return chunked(str(expr)), ATOM
            case "name":
                return symbol(expr.value), ATOM
            case "add":
                return loose([self(args[0], SUM), *map(self._signed, args[1:])]), SUM
            case "mul" | "matmul":
                return self._product(args), PRODUCT
            case "div":
                return self._quotient(*args)
            case "pow":
                return self._power(*args), POWER
            case "sum" | "prod":
                index, spare = (self.spare or ["i"])[0], self.spare[1:]
                body = _Printer(self.vectors, spare, index, self.small)(args[0], PRODUCT)
                return tight(box(rf"\{op}_{{{index}}}", 3, True), body), PRODUCT
            case "factorial":
                return tight(self(args[0], ATOM), box("!")), POWER
            case "sqrt" | "sqrtm":
                inner = self(args[0], SUM)
                if op == "sqrt" and inner.narrow:
                    return box(rf"\sqrt{{{inner.tex}}}", inner.width + 2, inner.tall), POWER
                return self._power(args[0], HALF), POWER
            case "index" | "slice" | "entry":
                return self._whole()._part(expr), ATOM
            case "list":
                return self._whole()._array(args), ATOM
        whole = op == "apply" or FUNCTIONS[op].reduces
        return (self._whole() if whole else self)._call(expr), ATOM

    def _signed(self, term: Expr) -> Box:
        sign, size = ("-", -term) if is_negated(term) else ("+", term)
        return tight(box(sign, 2.5), self(size, PRODUCT))

    def _is_vector(self, expr: Expr) -> bool:
        return expr.op in ("slice", "matmul", "list") or (expr.op in ("name", "apply") and expr.value in self.vectors)

    @staticmethod
    def _subscripted(base: Box, index: Box, subject: Expr) -> Box:
        if not index.narrow:
            return tight(base, fenced(index, "[", "]"))
        has_one = subject.op in ("index", "slice", "entry", "norm") or (subject.op == "name" and "_" in base.tex)
        return scripted(fenced(base) if has_one else base, "_", index)

    def _part(self, expr: Expr) -> Box:
        def place(position: int) -> str:
            return str(position) if position >= 0 else rf"\mathrm{{dim}}{position}"

        if expr.op == "entry":
            index = listed(map(self._script, expr.args[1:]))
        elif expr.op == "index":
            index = box(place(expr.value), 3)
        else:
            start, stop = expr.value
            index = box(f"{place(start) if start else ''}:{'' if stop is None else place(stop)}", 5)
        return self._subscripted(self(expr.args[0], ATOM), index, expr.args[0])

    def _array(self, items: Sequence[Expr]) -> Box:
        if all(item.op == "list" for item in items) and len(items[0].args) <= 10:
            rows = [[self(entry, SUM) for entry in item.args] for item in items]
            width = sum(max(entry.width for entry in column) + 2 for column in zip(*rows, strict=False))
            if width <= NARROW:
                body = r" \\ ".join(" & ".join(entry.tex for entry in row) for row in rows)
                return box(rf"\begin{{pmatrix}} {body} \end{{pmatrix}}", width + 3, True)
        return fenced(self._arguments(items))

    def _condition(self, expr: Expr) -> tuple[Box, int]:
        op, args = expr.op, expr.args
        if op == "integer":
            return tight(self(args[0], SUM), box(r"\in \mathbb{Z}", 4)), COMPARISON
        if op == "not":
            return tight(box(r"\text{not }", 4), self(args[0], NOT)), NOT
        if op in _RELATIONS:
            return loose([self(args[0], SUM), self._relation(expr)]), COMPARISON
        if op == "and" and len(args) == 2 and all(link.op in ("<", "<=") for link in args):  # noqa: SIM102
            if args[0].args[1] is args[1].args[0]:
                return loose([self(args[0]), self._relation(args[1])]), COMPARISON
        rest = (tight(box(rf"\text{{ {op} }}", 5), self(arg, NOT)) for arg in args[1:])
        return loose([self(args[0], NOT), *rest]), AND if op == "and" else OR

    def _relation(self, comparison: Expr) -> Box:
        return tight(box(_RELATIONS[comparison.op], 2.5), self(comparison.args[1], SUM))

    def _product(self, factors: Sequence[Expr]) -> Box:
        parts: list[Box] = []
        for place, factor in enumerate(factors):
            shown = self(factor, PRODUCT)
            # A sum over coordinates, or a slash, would seem to take in the next factor.
            is_open = _ends_open(factor) or (factor.op == "div" and not shown.tex.startswith(r"\frac"))
            shown = fenced(shown) if is_open and place < len(factors) - 1 else shown
            if place and (shown.tex[0].isdigit() or (shown.tex.startswith(r"\frac") and parts[-1].tex[-1].isdigit())):
                shown = tight(box(r"\cdot", 1.5), shown)
            elif place and not all(len(part.tex) == 1 or part.tex.isdigit() for part in (parts[-1], shown)):
                shown = tight(box(r"\,", 0.3), shown)
            parts.append(shown)
        return loose(parts)

    def _quotient(self, top: Expr, bottom: Expr) -> tuple[Box, int]:
        above, below = self(top, SUM), self(bottom, SUM)
        if above.narrow and below.narrow and not self.small:
            return box(rf"\frac{{{above.tex}}}{{{below.tex}}}", max(above.width, below.width) + 1, True), PRODUCT
        plain_top = top.op != "add" and not is_negated(top) and not _ends_open(top)
        compound = bottom.op in ("add", "neg", "mul", "div", "matmul", "sum", "prod", "number")
        slashed = tight(box("/"), fenced(below) if compound and not below.tex.isdigit() else below)
        return loose([above if plain_top else fenced(above), slashed]), PRODUCT

    def _power(self, base: Expr, exponent: Expr) -> Box:
        raised = self._script(exponent)
        if raised.width > NARROW / 2:
            return tight(box(r"\operatorname{pow}", 4), fenced(listed([self(base, SUM), raised])))
        if base.op in ("sin", "cos", "sinh", "cosh") and exponent.op == "number" and raised.tex.isdigit():
            return tight(scripted(box(_OPERATORS[base.op], 4), "^", raised), self._operand(base.args))
        return scripted(self(base, ATOM), "^", raised)

    def _operand(self, args: Sequence[Expr]) -> Box:
        return fenced(self._arguments(args))

    def _call(self, expr: Expr) -> Box:
        op, args = expr.op, expr.args
        if op in _FENCES:
            return fenced(self._arguments(args), *_FENCES[op])
        if op == "norm":
            bars = fenced(self(args[0], SUM), r"\lVert", r"\rVert")
            return self._subscripted(bars, self._script(args[1]), ZERO) if args[1:] else bars
        if op in _BESSELS:
            return tight(
                self._subscripted(box(_BESSELS[op], 1.5), self._script(args[0]), ZERO), self._operand(args[1:])
            )
        if op in ("where", "binomial"):
            parts = [self(arg, OR if op == "where" and not place else SUM) for place, arg in enumerate(args)]
            widths = [part.width for part in parts]
            if op == "binomial" and max(widths) <= NARROW:
                return box(rf"\binom{{{parts[0].tex}}}{{{parts[1].tex}}}", max(widths) + 3, True)
            if op == "where" and _is_condition(args[0]) and (width := widths[0] + max(widths[1:]) + 9) <= NARROW + 15:
                test, first, second = (part.tex for part in parts)
                body = rf"{first} & \text{{if }} {test} \\ {second} & \text{{otherwise}}"
                return box(rf"\begin{{cases}} {body} \end{{cases}}", width, True)
            return tight(box(rf"\operatorname{{{op}}}", len(op)), fenced(listed(parts)))
        if op == "apply":
            return tight(symbol(expr.value), self._operand(args))
        command = _LETTERS.get(op) or _OPERATORS.get(op) or rf"\operatorname{{{op}}}"
        return tight(box(command, 1.5 if op in _LETTERS else len(op)), self._operand(args))


def _ends_open(expr: Expr) -> bool:
    return expr.op in ("sum", "prod") or (expr.op == "mul" and _ends_open(expr.args[-1]))
