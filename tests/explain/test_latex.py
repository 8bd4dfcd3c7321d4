import pytest

from kernelalgebra.explain.latex import latex, typeset_domain
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.parser import parse


def squeezed(tex):
    return tex.replace(" ", "").replace(r"\,", "")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("exp(-norm(x-y)^2/(2*sigma^2))", r"\exp\left(-\frac{\lVert x-y\rVert^{2}}{2\sigma^{2}}\right)"),
        ("(dot(x,y) + 1)^3", r"(\langle x,y\rangle+1)^{3}"),
        ("x - (y - 1)", "x-(y-1)"),
        ("x*(-y)", "x(-y)"),
        ("(-x)^2 - x^2", "(-x)^{2}-x^{2}"),
        ("(x^2)^3", "(x^{2})^{3}"),
        ("(1/2)^x", r"\left(\frac{1}{2}\right)^{x}"),
        ("x*2*3", r"x\cdot2\cdot3"),
        ("2*(1/2)", r"2\cdot\frac{1}{2}"),
        ("x^(a/(2*b))", "x^{a/(2b)}"),
        ("x^((a+1)/2)", "x^{(a+1)/2}"),
        ("x^(a/b*c)", "x^{(a/b)c}"),
        ("sum(x*y)*a", r"\left(\sum_{i}x_{i}y_{i}\right)a"),
        ("a*sum(x)/b*c", r"\frac{a\sum_{i}x_{i}}{b}c"),
        ("sum(x*norm(y)*i)", r"\sum_{j}x_{j}\lVert y\rVert i"),
        ("x[0]*y[-1]", r"x_{0}y_{\mathrm{dim}-1}"),
        ("2*(x < y)", r"2\mathbf{1}[x<y]"),
        ("0 < p <= 2 or integer(n)", r"\mathbf{1}[0<p\le2\text{or}n\in\mathbb{Z}]"),
        ("length_scale*k1*sigma_f", r"\mathrm{length\_scale}k_{1}\sigma_{f}"),
        ("gamma*gamma(x)", r"\gamma\Gamma(x)"),
        ("sin(x)^2 + sin(x)^(-1)", r"\sin^{2}(x)+\sin(x)^{-1}"),
        ("besselk(nu, x)", r"K_{\nu}(x)"),
        ("factorial(x + y)", "(x+y)!"),
        ("norm(x, inf)", r"\lVert x\rVert_{\infty}"),
    ],
)
def test_formulas(formula, expected):
    assert squeezed(latex(parse(formula))) == squeezed(expected)


def test_a_vector_parameter_takes_the_index():
    assert squeezed(latex(parse("sum(x*l*a)"), ["l"])) == r"\sum_{i}x_{i}l_{i}a"


def test_domains():
    shown = typeset_domain(parse_domain("S^2 x [0,inf) x {0,1}^d")).tex
    assert squeezed(shown) == r"S^{2}\times[0,\infty)\times\lbrace0,1\rbrace^{d}"
