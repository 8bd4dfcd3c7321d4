"""Functions of the Euclidean distance x that are valid up to a dimension n, each rule's first argument."""

from __future__ import annotations

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.definedness import is_continuous
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.forms import NOTHING, UNIT, Form, total
from kernelalgebra.algebra.special import turned
from kernelalgebra.checker.facts import Fact, admitted, insist, rule
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import POSITIVES
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, Y, add, as_written, equals, node, substitute, swap


def _at(f: Expr, place: Expr) -> Expr:
    return substitute(f, {X: place})


def _cut_off(piece: Expr, end: Expr = ONE) -> Expr:
    return fn.where(end > X, piece, 0)


def _inside(context: Context, piece: Expr) -> tuple[Context, Expr]:
    """The context 0 < x < 1, and a piece that is continuous on [0, 1] as it is written there."""
    insist(piece.op == "where" and piece.args[0] is (X < 1) and piece.args[2] is ZERO, "expected where(x < 1, ..., 0)")
    closed = context.on(tools.UNIT_SEGMENT)
    profile = admitted(closed, piece.args[1])
    insist(is_continuous(profile), "the function is not shown to be continuous")
    closed.require(equals(_at(profile, ONE), 0), "the function must vanish at 1")
    return context.on(tools.UNIT_SEGMENT.interior()), as_written(profile)


def _slope(context: Context, f: Expr) -> Expr:
    found = derivative(f)
    context.require_defined(found)
    return found


@rule("psd", "radial", "map ...")
def radial_kernel(context: Context, function: Fact, *maps: Expr) -> Expr:
    """f(r) is valid for r the distance between at most n features of x and of y, if f is valid in dimension n."""
    context.require(
        tools.count_of(context, maps) <= function.dimension, "there must be no more features than dimensions"
    )
    gap = maps[0] - swap(maps[0])
    alone = fn.norm(gap) if context.shapes(gap) else fn.absolute(gap)
    return tools.evaluate(context, function, fn.sqrt(tools.squared_gap(context, maps)) if maps[1:] else alone)


@rule("radial", arguments="number number")
def askey(context: Context, n: Expr, nu: Expr) -> Expr:
    """max(1 - x, 0)^nu is valid in dimension n >= 1 for nu >= (n + 1)/2."""
    context.require(n >= 1, "the dimension must be at least 1")
    context.require(2 * nu >= n + 1, "the power must be at least (n + 1)/2")
    return fn.maximum(1 - X, 0) ** nu


@rule("radial", arguments="number number")
def bessel(context: Context, n: Expr, nu: Expr) -> Expr:
    """besselj(nu, x)/x^nu is valid in dimension n >= 1 for nu >= (n - 2)/2."""
    context.require(n >= 1, "the dimension must be at least 1")
    context.require(2 * nu >= n - 2, "the order must be at least (n - 2)/2")
    return admitted(context, node("besselj", nu, X) if nu is ZERO else node("besselj", nu, X) / X**nu)


@rule("radial", arguments="number")
def sinc(context: Context, n: Expr) -> Expr:
    """sin(x)/x is valid in up to three dimensions."""
    context.require(n <= 3, "the dimension must be at most 3")
    return admitted(context, fn.sin(X) / X)


@rule("radial", arguments="number number")
def damped_cosine(context: Context, n: Expr, a: Expr) -> Expr:
    """exp(-a*x)*cos(x) is valid in the plane for a >= 1."""
    context.require(n <= 2, "the dimension must be at most 2")
    context.require(a >= 1, "the damping must be at least the frequency")
    return fn.exp(-(a * X)) * fn.cos(X)


@rule("radial", arguments="number number number function")
def ball_overlap(context: Context, n: Expr, m: Expr, c: Expr, f: Expr) -> Expr:
    """The volume shared by two balls of diameter 1 in dimension m >= n is valid. It is continuous, vanishes from 1
    on, and before that its derivative is -c*(1 - x^2)^((m - 1)/2), with c >= 0. The circular and spherical models have
    m = 2 and 3."""
    tools.whole_number(m, 1)
    context.require(n <= m, "the balls must have at least the dimension claimed")
    context.require(c >= 0, "the scale must not be negative")
    inside, profile = _inside(context, f)
    insist(inside.equal(_slope(inside, profile), -c * (1 - X**2) ** ((m - 1) / 2)), "the derivative is another")
    return f


@rule("radial", "radial", "number function")
def montee(context: Context, premise: Fact, n: Expr, f: Expr) -> Expr:
    """A continuous f that vanishes from 1 on is valid in dimension n if -f'(x)/x is valid in dimension n + 2."""
    context.require(n + 2 <= premise.dimension, "the premise must hold in two more dimensions")
    inside, profile = _inside(context, f)
    insist(inside.equal(-_slope(inside, profile), X * premise.expr), "the premise is not shown to be -f'(x)/x")
    insist(context.given(X > 1).equal(premise.expr, ZERO), "the premise must vanish beyond 1")
    return f


@rule("radial", arguments="number number function")
def polya(context: Context, n: Expr, order: Expr, f: Expr) -> Expr:
    """A continuous f is valid in dimension n <= 2*k - 1 if f, -f', f'', ... up to the derivative k + 1 are not
    negative for x > 0. If f vanishes from 1 on, its first k - 1 derivatives must vanish at 1. For k = 1, f is
    convex."""
    k = tools.whole_number(order, 1)
    context.require(n <= 2 * k - 1, "the dimension must be at most 2*k - 1")
    compact = f.op == "where"
    insist(compact or is_continuous(f), "the function is not shown to be continuous")
    inside, profile = _inside(context, f) if compact else (context.on(POSITIVES), as_written(f))
    for j in range(k + 1):
        if not compact:
            inside.require(profile >= 0, "the derivatives must alternate in sign")
        elif j:
            # The sign of the last derivative and these values give the signs of all the others.
            at_end = _at(profile, ONE)
            context.require_defined(at_end)
            context.require(at_end >= 0 if j == k else equals(at_end, 0), "the function must meet zero smoothly")
        profile = -_slope(inside, profile)
    inside.require(profile >= 0, "the derivatives must alternate in sign")
    return f


@rule("radial", arguments="number numbers ...")
def exponential_spectrum(context: Context, n: Expr, *terms: Expr) -> Expr:
    """A sum of terms x^k*exp(-a*x)*(c*cos(b*x) + s*sin(b*x)) with a > 0, each given as [k, a, b, c, s], is valid in
    dimension n if its Fourier transform there is not negative. Where b is not 0, n must be odd."""
    size, densities, pieces = tools.whole_number(n, 1), [], []
    for k, a, b, c, s in (tools.row(term, 5) for term in terms):
        context.require(a > 0, "every term must decay")
        insist(b is ZERO or size % 2, "an oscillating term needs an odd dimension")
        real, imaginary = _exponential_transform(context, tools.whole_number(k), a, b, size)
        densities.append(real * context.form(c) - imaginary * context.form(s))
        wave = c if b is ZERO else c * fn.cos(b * X) + s * fn.sin(b * X)
        pieces.append(tools.times(wave, ONE if k is ZERO else X**k, fn.exp(-tools.times(a, X))))
    context.require(total(densities).expr >= 0, "the Fourier transform must not be negative")
    return add(*pieces)


def _exponential_transform(context: Context, k: int, a: Expr, b: Expr, n: int) -> tuple[Form, Form]:
    """Of r^k*exp(-z*r) at squared frequency x, with z = a + i*b: (-d/dz)^k of z*q^(-(n + 1)/2), where q = z^2 + x."""
    weights = {(1, 0): 1}  # of z^i * q^(-(n + 1)/2 - j)
    for _ in range(k):
        previous, weights = weights, {}
        for (i, j), weight in previous.items():
            for key, factor in (((i - 1, j), -i), ((i + 1, j + 1), n + 1 + 2 * j)):
                weights[key] = weights.get(key, 0) + weight * factor
    z, q = (context.form(a), context.form(b)), (a**2 - b**2 + X, 2 * a * b)
    if b is ZERO:
        inverse, lead = (context.form(1 / q[0]), NOTHING), (context.form(q[0] ** (-(n + ONE) / 2)), NOTHING)
    else:
        size = q[0] ** 2 + q[1] ** 2  # positive, since a > 0 and x >= 0
        inverse = context.form(q[0] / size), context.form(-q[1] / size)
        lead = turned(UNIT, NOTHING, *inverse, (n + 1) // 2)
    parts = [(turned(*turned(*lead, *z, i), *inverse, j), weight) for (i, j), weight in weights.items() if weight]
    return total(part[0] * weight for part, weight in parts), total(part[1] * weight for part, weight in parts)


@rule("radial", arguments="number numbers ...")
def gaussian_spectrum(context: Context, n: Expr, *terms: Expr) -> Expr:
    """A sum of terms c*x^(2*k)*exp(-a*x^2) with a > 0, each given as [k, a, c], is valid in dimension n if its
    Fourier transform there is not negative."""
    context.require(fn.integer(n), "the dimension must be a whole number")
    context.require(n >= 1, "the dimension must be at least 1")
    densities, pieces = [], []
    for k, a, c in (tools.row(term, 3) for term in terms):
        context.require(a > 0, "every term must decay")
        density = Y ** (-n / 2) * fn.exp(-X / (4 * Y))  # at squared frequency x, for the rate y
        for _ in range(tools.whole_number(k)):
            density = -derivative(density, Y)
        densities.append(c * substitute(density, {Y: a}))
        pieces.append(tools.times(c, ONE if k is ZERO else X ** (2 * k), fn.exp(-tools.times(a, X**2))))
    context.require(add(*densities) >= 0, "the Fourier transform must not be negative")
    return add(*pieces)


@rule("radial", arguments="number numbers kernel ...")
def compact_spectrum(context: Context, n: Expr, multiplier: Expr, *pieces: Expr) -> Expr:
    """A continuous sum of pieces where(x < L, P, 0) is valid in dimension 1 or 3 if its Fourier transform is not
    negative. Each is given as [L, P, G], where G is an antiderivative of P*cos(x*y), or of P*x*sin(x*y) in dimension 3,
    times y^j*(y^2 - b^2)^(2*m) for the multiplier [j, b, m]."""
    insist(tools.whole_number(n) in (1, 3), "the dimension must be 1 or 3")
    j, b, m = tools.row(multiplier, 3)
    weight = Y ** tools.whole_number(j) * (Y**2 - b**2) ** (2 * tools.whole_number(m))
    wave = fn.cos(X * Y) if n is ONE else X * fn.sin(X * Y)
    transform, cut = [], []
    for end, piece, integral in (tools.row(each, 3) for each in pieces):
        insist(not end.points and "y" not in piece.names, "a piece must depend on x alone, and end at a constant")
        insist(is_continuous(piece) and is_continuous(integral), "a piece is not shown to be continuous")
        context.require(end > 0, "a piece must end beyond 0")
        context.require(equals(_at(piece, end), 0), "a piece must vanish at its end")
        insist(context.equal(_slope(context, integral), weight * piece * wave), "it is not an antiderivative")
        transform.append(_at(integral, end) - _at(integral, ZERO))
        cut.append(_cut_off(piece, end))
    context.on(POSITIVES).require(add(*transform) >= 0, "the Fourier transform must not be negative")
    return add(*cut)
