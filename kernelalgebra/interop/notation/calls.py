"""Functions under the names that textbooks and libraries give them."""

from __future__ import annotations

from functools import reduce

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import COMPARISONS, CONNECTIVES, INF, Expr, name, node, substitute

_RENAMED = {
    "exp": "Exp",
    "log": "ln Log",
    "sqrt": "Sqrt",
    "abs": "Abs absolute fabs",
    "sin": "Sin",
    "cos": "Cos",
    "tanh": "Tanh",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "asinh": "arcsinh arsinh",
    "min": "Min minimum fmin pmin",
    "max": "Max maximum fmax pmax",
    "sign": "sgn",
    "gamma": "Gamma",
    "beta": "Beta",
    "binomial": "binom comb choose",
    "besselk": "kv kn BesselK",
    "besselj": "jv jn BesselJ",
    "besseli": "iv BesselI",
    "dot": "Dot inner vdot matmul crossprod",
    "norm": "Norm",
    "sum": "Sum",
    "prod": "Prod Product",
    "erf": "Erf",
    "where": "ifelse",
    "delta": "array_equal KroneckerDelta",
}
# The arguments are a, b and c.
_DEFINED = {
    "a^b": "pow power",
    "a^2": "square",
    "a*b": "multiply outer",
    "a - b": "subtract",
    "a": "array asarray float",
    "log(1 + a)": "log1p",
    "exp(a) - 1": "expm1",
    "log(a)/log(2)": "log2",
    "log(a)/log(10)": "log10",
    "1/cosh(a)": "sech",
    "1/sinh(a)": "csch",
    "1/cos(a)": "sec",
    "cos(a)/sin(a)": "cot",
    "cosh(a)/sinh(a)": "coth",
    "log((1 + a)/(1 - a))/2": "atanh arctanh artanh",
    "log(a + sqrt(a^2 - 1))": "acosh arccosh arcosh",
    "sin(pi*a)/(pi*a)": "normalised_sinc",
    "1/(1 + exp(-a))": "sigmoid expit",
    "max(a, 0)": "relu ReLU",
    "min(max(a, b), c)": "clip clamp",
    "-floor(-a)": "ceil",
    "besselj(0, a)": "j0",
    "besselj(1, a)": "j1",
    "besseli(0, a)": "i0",
    "sum(a)/sum(a^0)": "mean",
    "sum(a^0)": "len",
    "norm(a - b)": "euclidean cdist pdist2 euclidean_distances",
    "norm(a - b)^2": "sqeuclidean",
    "norm(a - b, 1)": "cityblock manhattan_distances",
    "norm(a - b, inf)": "chebyshev",
}
_CORE_NAME = {alias: core for core, aliases in _RENAMED.items() for alias in aliases.split()}
# As a spreadsheet writes them. Its LOG has base 10, so that is left out.
_CORE_NAME |= {op.upper(): op for op in ("exp", "sqrt", "abs", "sin", "cos", "tanh", "min", "max", "dot", "norm")} | {
    "LN": "log"
}
_TEMPLATES = {alias: template for template, aliases in _DEFINED.items() for alias in aliases.split()}
ALIASES = frozenset({*_CORE_NAME, *_TEMPLATES, "sinc", "I"})
# These may take their argument without brackets, as in cos x.
_UNARY = "exp log ln sqrt sin cos tan sinh cosh tanh sech cot coth arcsin arccos arctan asin acos atan erf erfc sgn"
BRACKETLESS = frozenset(_UNARY.split())
INVERSES = {op: f"a{op}" for op in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
BESSELS = {"J": "besselj", "K": "besselk", "I": "besseli"}


def core_name(function: str) -> str:
    return _CORE_NAME.get(function, function)


def called(function: str, args: list[Expr]) -> Expr:
    op = core_name(function)
    if op == "sinc":
        raise FormulaError("sinc(t) is ambiguous: write sin(t)/t, or sin(pi*t)/(pi*t), which np.sinc is")
    if op == "I":
        if len(args) != 1 or args[0].op not in COMPARISONS + CONNECTIVES:
            raise FormulaError("I(...) is read as an indicator, so it needs a comparison such as x == y")
        return args[0]
    if op in _TEMPLATES:
        template = parse(_TEMPLATES[op])
        slots = sorted(template.names & set("abc"))
        _require_arity(function, (len(slots),), len(args))
        return substitute(template, dict(zip(map(name, slots), args, strict=True)))
    if op in ("min", "max") and len(args) == 1 and args[0].op == "list":
        args = list(args[0].args)
    if op == "max" and len(args) == 1 and args[0].op == "abs":
        return node("norm", args[0].args[0], INF)
    if op in ("min", "max") and len(args) > 2:
        return reduce(lambda first, second: node(op, first, second), args)
    _require_arity(function, FUNCTIONS[op].arities, len(args))
    return node(op, *args)


def _require_arity(function: str, arities: tuple[int, ...], count: int) -> None:
    if count not in arities:
        raise FormulaError(f"{function} takes {' or '.join(map(str, arities))} argument(s), not {count}")
