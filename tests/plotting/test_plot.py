import numpy as np
import pytest
from matplotlib.figure import Figure

import kernelalgebra as ka
from kernelalgebra.language.claim import read_claim
from kernelalgebra.specimens import plain_values

pytestmark = pytest.mark.filterwarnings("error")


def drawn(*arguments, **options):
    return ka.plot(*arguments, figure=Figure(), **options)


def panel(name, *arguments, **options):
    return drawn(*arguments, panels=name, **options).axes[0]


def titles(figure):
    return [axes.get_title().split()[0] for axes in figure.axes if axes.get_title()]


def test_a_valid_kernel_has_paths_and_says_at_which_values():
    figure = drawn("exp(-(x-y)^2/s^2)", assume="s > 5")
    assert titles(figure) == ["Profile:", "Heat", "Eigenvalues", "Sample"]
    assert figure.get_suptitle().endswith(r"valid on $\mathbb{R}$; drawn at s = 10")


@pytest.mark.parametrize(
    ("formula", "domain", "expected"),
    [
        ("c*exp(-||x-y||)*(x[0] != 0)*(y[0] != 0)", "{0,1}^2", r"if $c \geq 0$"),
        ("floor(x)*floor(y)*exp(-|x-y|)", "[0,inf)", r"\lfloor"),
        ("where(x == y, 1, 0)", "R", "k(x, y) = where(x == y, 1, 0)"),
        (" + ".join(f"x^{n}*y^{n}" for n in range(2, 30)), "[0,1]", " …"),
    ],
)
def test_the_title_is_typeset_where_it_fits(formula, domain, expected):
    figure = drawn(formula, domain, panels="profile,heatmap", timeout=60)
    figure.draw_without_rendering()
    assert expected in figure.get_suptitle()


def test_the_profile_and_the_heat_map_hold_the_kernels_values():
    line = panel("profile", ka.kernel("cos(w*(x-y))").bind(w=2), span=(-4, 4)).lines[0]
    np.testing.assert_allclose(line.get_ydata(), np.cos(2 * (line.get_xdata() + 2)), atol=1e-12)
    mesh = panel("heat map", "x + 10*y", "{1,2,3}").collections[0]
    assert mesh.get_array().tolist() == [[11, 12, 13], [21, 22, 23], [31, 32, 33]]


def test_the_spectrum_shows_the_rank_and_counts_noise_on_the_diagonal():
    assert panel("spectrum", "(x*y + 1)^3").get_legend_handles_labels()[1] == ["4 positive", "56 zero, up to rounding"]
    sizes = panel("spectrum", "1 + noise(2)", points=[[0, 1], [0, 1], [5, 2]]).lines[0].get_ydata()
    np.testing.assert_allclose(sizes, [5, 2, 2])


def test_paths_are_draws_from_the_process():
    bridge = panel("paths", "min(x,y) - x*y", "[0,1]").lines
    assert all(abs(path.get_ydata()[[0, -1]]).max() < 1e-6 for path in bridge)
    # Its quadratic variation is 1.
    assert np.mean([(np.diff(path.get_ydata()) ** 2).sum() for path in bridge]) == pytest.approx(1, abs=0.15)


def test_an_invalid_kernel_shows_its_counterexample():
    result = ka.check("abs(x - y) <= 1")
    figure = drawn(result)
    assert titles(figure)[-1] == "Counterexample:"
    spectrum, refutation = figure.axes[-2:]
    assert any("negative" in label for label in spectrum.get_legend_handles_labels()[1])
    witness = result.counterexample
    expected = [
        [ka.kernel(text).gram([0])[0, 0] for text in (point[0], weight)]
        for point, weight in zip(witness.points, witness.weights, strict=True)
    ]
    np.testing.assert_allclose(refutation.collections[-1].get_offsets(), expected)


@pytest.mark.parametrize(
    ("formula", "domain", "assume"),
    [
        ("gcd(x,y)", "N+", ""),
        ("exp(dot(x,y))", "S^2", ""),
        ("dot(x,y)", "{0,1}^3", ""),
        ("sum(sqrt(x*y))", "simplex^3", ""),
        ("1/(1 - dot(x,y))", "B^2", ""),
        ("x[0]*y[0]*delta(x[1], y[1])", "R x {0,1,2}", ""),
        ("1/(x + y)", "(0,inf)", ""),
        ("x*y/abs(x*y)", "R", "x != 0"),
        ("exp(100*x*y)", "R", ""),
        ("0", "R", ""),
        ("1", "{7}", ""),
        ("1/(x*y)", "R", ""),
        ("log(-1 - x^2 - y^2)", "R", ""),
        ("x - y", "R", ""),
        ("-dot(x,y)", "R^5", ""),
        ("k1(x,y) - k2(x,y)", "R", "kernel(k1), kernel(k2)"),
    ],
)
def test_every_kind_of_domain_and_failure_draws_without_a_warning(formula, domain, assume):
    figure = drawn(formula, domain, assume, timeout=0.3)
    assert len(titles(figure)) == 4
    assert all(np.isfinite(axes.axis()).all() for axes in figure.axes)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("x*y", {"panels": "pie"}, "no panel named 'pie'"),
        ("x*y", {"panels": ["counterexample"]}, "no counterexample"),
        ("x*y", {"span": (2, 1)}, "from low to high"),
        ("x*y", {"seed": -1}, "seed"),
        ("x*y", {"domain": "[0,1]", "span": (5, 6)}, "another span"),
        ("x*y", {"domain": "N0", "span": (0.2, 0.8)}, "another span"),
        ("x*y", {"domain": "[0,1]", "points": [0.5, 2]}, "row 1"),
        ("x*y", {"points": [[1, 2]]}, "2 column"),
        ("f(x)*f(y)", {"assume": "function(f)"}, "needs a value"),
        ("dot(x,y)", {"domain": "R^1000"}, "at most 200"),
    ],
)
def test_what_cannot_be_drawn_is_named(formula, options, message):
    with pytest.raises(ka.DataError, match=message):
        drawn(formula, **options)


@pytest.mark.parametrize(
    ("assume", "expected"),
    [
        ("a > 0, b > 0", {"a": 1, "b": 1}),
        ("0 < a < 1, b > 1, integer(b)", {"a": 0.5, "b": 2}),
        ("a > 100, 0.31 < b < 0.33", {"a": 101, "b": 0.32}),
    ],
)
def test_plain_values_meet_the_assumptions(assume, expected):
    assert plain_values(read_claim("a*x*y + b", "R", assume), 1) == pytest.approx(expected)
