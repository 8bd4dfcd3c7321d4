"""Conditionally negative definite kernels psi, and the valid kernels that come from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.special import linearised
from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules import tools
from kernelalgebra.checker.rules.tools import times
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import KERNELS, Builder, NoClosedForm, Table, function_of, unrewritten
from kernelalgebra.features.laws import UNKNOWN_LAW
from kernelalgebra.features.nodes import EMPTY, Node, T, feature, product, total, weight
from kernelalgebra.features.rules import functions
from kernelalgebra.features.rules.functions import Decay, Parts, half_line, inverse_power, monotone, split
from kernelalgebra.features.rules.line import circle
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import ONE, PI, ZERO, Expr, X, add, contains, node, number, swap
from kernelalgebra.search.trees import tree

# The features of exp(-t*psi); and those of a kernel that differs from -psi by some f(x) + f(y).
DECAYS, EMBEDDINGS = Table(), Table()
TWO, _HALF_TURN = number(2), node("Uniform", -PI / 2, PI / 2)


def decay_of(b: Builder, psi: Fact) -> Decay:
    floor = b.constant_diagonal(psi.expr, ZERO)
    return Decay(lambda t: weight(ONE) if t is ZERO else b.apply(DECAYS, psi, t), floor)


def _embedding(b: Builder, psi: Fact) -> Node:
    return b.apply(EMBEDDINGS, psi)


@KERNELS.entry
def _schoenberg(b: Builder, fact: Fact, psi: Fact) -> Node:
    return b.apply(DECAYS, psi, ONE)


@KERNELS.entry
def _mixture(b: Builder, fact: Fact, function: Fact, psi: Fact) -> Node:
    # There is no Taylor arithmetic for besselk.
    if not (b.random or contains(function.expr, "besselk")) and (top := _ceiling(b, psi)) is not None:
        return nodes.Series(_embedding(b, psi), function_of(function, top - T), top)
    found = monotone(b, function, decay_of(b, psi))
    if any(isinstance(each, nodes.Mixture) and each.law.op == UNKNOWN_LAW for each in nodes.walk(found)):
        return _by_distance(b, function, psi) or found
    return found


def _ceiling(b: Builder, psi: Fact) -> Expr | None:
    """c, if psi is a constant c > 0 less its embedding's kernel k. A completely monotone f(c - k) is a series in k."""
    try:
        top = tree(linearised(b.context, b.context.form(2 * _separable_part(b, psi))))
    except (NoClosedForm, Undecided):
        return None
    return top if not top.points and b.context.holds(top > 0) else None


def _separable_part(b: Builder, psi: Fact) -> Expr:
    """The f for which psi is f(x) + f(y) less its embedding's kernel."""
    match psi.rule:
        case "negation":
            return ZERO
        case "separable":
            return psi.arguments[0]
        case "squared_distance":
            return _squared_length(b, psi.arguments)
        case "rewrite" | "sum" | "scale":
            parts = add(*(_separable_part(b, premise) for premise in psi.premises))
            return psi.arguments[0] * parts if psi.rule == "scale" else parts
    raise NoClosedForm(psi.rule)


def _squared_length(b: Builder, maps: Sequence[Expr]) -> Expr:
    return add(*(fn.dot(f, f) if b.context.shapes(f) else f**2 for f in maps))


def _by_distance(b: Builder, function: Fact, psi: Fact) -> Node | None:
    """A function of a Euclidean distance has a spectrum, even where its Laplace measure is not known."""
    source = unrewritten(psi)
    if source.rule == "scale" and unrewritten(source.premises[0]).rule == "squared_distance":
        scale, source = source.arguments[0], unrewritten(source.premises[0])
    else:
        scale = ONE
    if source.rule != "squared_distance" or not function.context.domain.blocks[0].closed[0]:
        return None
    return nodes.Spectrum(b.vectors(source.arguments), function_of(function, times(scale, T**2)))


@KERNELS.entry
def _increments(b: Builder, fact: Fact, psi: Fact, *weights_and_maps: Expr) -> Node:
    if psi.context.shapes(psi.expr):
        raise NoClosedForm(fact.rule)
    return b.combination(_embedding(b, psi), psi, weights_and_maps[::2], weights_and_maps[1::2])


@KERNELS.entry
def _centre(b: Builder, fact: Fact, psi: Fact, z: Expr) -> Node:
    return _increments(b, fact, psi, ONE, X, -ONE, z)


@KERNELS.entry
def _bernstein_gap(b: Builder, fact: Fact, function: Fact, premise: Fact, f: Expr) -> Node:
    """A jump t gives exp(-t*h)*(exp(t*k) - 1), which is exp(-t*h) times the integral of k*exp(r*k) up to r = t."""
    inner = b.fold(premise)

    def jump(t: Expr) -> Node:
        def at(u: Expr) -> Node:
            return b.product(weight(t), feature(fn.exp(-t * f)), inner, b.exp(premise, t * u))

        return b.mixture(functions.UNIT_UNIFORM, at, "u")

    return split(b, function, Parts(lambda _: EMPTY, lambda c: product(weight(c), inner), Decay(jump, ZERO, False)))


@KERNELS.entry
def _gneiting(b: Builder, fact: Fact, function: Fact, h: Fact, order: Expr, *maps: Expr) -> Node:
    """exp(-s*r^2/h)/h^(n/2) is a mixture of waves of length 2*sqrt(s*q), each times exp(-q*h)."""
    count, decay = tools.count_of(b.context, maps), decay_of(b, h)

    def at(s: Expr) -> Node:
        def waves(q: Expr) -> Node:
            return b.product(decay.at(q), nodes.Waves(b.vectors(maps), 4 * s * q, count))

        return inverse_power(b, b.tidy(count / 2), decay._replace(at=waves))

    spare = b.tidy(order - count / 2)
    main = monotone(b, function, Decay(at, exponential=False))
    return main if spare is ZERO else b.product(main, inverse_power(b, spare, decay))


@KERNELS.entry
def _poisson(b: Builder, fact: Fact, h: Fact, *maps: Expr) -> Node:
    """Its Fourier transform in the features is exp(-q*h), at frequencies of length q."""
    count, decay = tools.count_of(b.context, maps), decay_of(b, h)

    def waves(q: Expr) -> Node:
        return b.product(decay.at(q), nodes.Waves(b.vectors(maps), q**2, count))

    return inverse_power(b, b.tidy(count), decay._replace(at=waves))


@DECAYS.entries("rewrite", "continuity")
def _same_decay(b: Builder, fact: Fact, t: Expr, psi: Fact, other: Expr) -> Node:
    return b.apply(DECAYS, psi, t)


@DECAYS.entries("sum")
def _decay_of_sum(b: Builder, fact: Fact, t: Expr, *terms: Fact) -> Node:
    return b.product(*(b.apply(DECAYS, term, t) for term in terms))


@DECAYS.entries("scale")
def _scaled_decay(b: Builder, fact: Fact, t: Expr, psi: Fact, c: Expr) -> Node:
    return b.apply(DECAYS, psi, times(c, t))


@DECAYS.entries("input_map")
def _moved_decay(b: Builder, fact: Fact, t: Expr, psi: Fact, g: Expr) -> Node:
    return nodes.moved(b.apply(DECAYS, psi, t), g, swap(g))


@DECAYS.entries("coordinate_sum")
def _decay_by_coordinate(b: Builder, fact: Fact, t: Expr, psi: Fact) -> Node:
    return b.across(b.apply(DECAYS, psi, t), psi.expr, None)


@DECAYS.entry
def _separable(b: Builder, fact: Fact, t: Expr, f: Expr) -> Node:
    return b.product(feature(fn.exp(-times(t, f))))


@DECAYS.entry
def _negation(b: Builder, fact: Fact, t: Expr, premise: Fact) -> Node:
    return b.exp(premise, t)


@DECAYS.entry
def _squared_distance(b: Builder, fact: Fact, t: Expr, *maps: Expr) -> Node:
    rate = b.tidy(2 * t)
    if b.random:
        return nodes.Waves(b.vectors(maps), rate)
    size = _squared_length(b, maps)
    return b.product(feature(fn.exp(-times(t, size))), b.exp_of(b.vectors(maps), rate, ONE))


def _sides(b: Builder, arc: Fact) -> tuple[Expr, Node]:
    """A distance along a circle is a quarter turn times 1 - s, where s is the kernel of the sides of a hyperplane."""
    if arc.rule == "arc_length":
        g, length = arc.arguments
        return length / 4, nodes.Hyperplanes(circle(2 * PI * g / length))
    inner = b.fold(arc.premises[0])
    if nodes.is_finite(inner):
        return PI / 2, nodes.Hyperplanes(inner)
    return PI / 2, product(weight(2 / PI), nodes.Series(inner, node("asin", T), ONE))


@DECAYS.entries("great_circle", "arc_length")
def _arc_decay(b: Builder, fact: Fact, t: Expr, *_: object) -> Node:
    quarter, sides = _sides(b, fact)
    return b.mixture(node("Poisson", times(t, quarter)), lambda n: nodes.power(sides, n), "n")


@DECAYS.entry
def _subordinate(b: Builder, fact: Fact, t: Expr, function: Fact, psi: Fact) -> Node:
    return functions.subordinated(b, function, decay_of(b, psi)).at(t)


@DECAYS.entry
def _logarithm(b: Builder, fact: Fact, t: Expr, psi: Fact) -> Node:
    return inverse_power(b, t, decay_of(b, psi))


def _stable(b: Builder, body: Callable[[Expr, Expr], Node]) -> Node:
    """Over the angle and the exponential variable from which Chambers, Mallows and Stuck make stable laws."""
    return b.mixture(_HALF_TURN, lambda u: b.mixture(functions.EXPONENTIAL, lambda v: body(u, v), "v"), "u")


@DECAYS.entries("entropy")
def _entropy_decay(b: Builder, fact: Fact, t: Expr, g: Expr) -> Node:
    """exp(t*s*log(s)) is the Laplace transform of a skewed stable law of index 1."""

    def at(u: Expr, v: Expr) -> Node:
        place = (PI / 2 + u) * fn.tan(u) + fn.log((PI / 2 + u) / (v * fn.cos(u)))
        return feature(fn.exp(-t * place * g) * t ** (-t * g))

    return _stable(b, at)


@DECAYS.entries("power_of_sum")
def _power_decay(b: Builder, fact: Fact, t: Expr, g: Expr, a: Expr) -> Node:
    """exp(t*s^a) is the Laplace transform of a skewed stable law of index a."""

    def at(u: Expr, v: Expr) -> Node:
        angle = a * (u + PI / 2) - PI
        place = fn.sin(angle) * (t / fn.cos(u)) ** (1 / a) * (v / fn.cos(u - angle)) ** (1 - 1 / a)
        return feature(fn.exp(-place * g))

    return _stable(b, at)


@DECAYS.entry
def _plane_norm(b: Builder, fact: Fact, t: Expr, g: Expr, inverse_order: Expr) -> Node:
    """The largest of |p| and |q| is (|p + q| + |p - q|)/2, and each of those decays by a Cauchy law."""
    if inverse_order is not ZERO:
        raise NoClosedForm(fact.rule)
    p, q = (node("index", g, value=place) for place in range(2))
    return product(*(b.mixture(_HALF_TURN, partial(_cauchy_wave, t * f / 2), "u") for f in (p + q, p - q)))


def _cauchy_wave(f: Expr, u: Expr) -> Node:
    return circle(f * fn.tan(u))


@EMBEDDINGS.entries("rewrite", "continuity", "sum", "separable")
def _joined_embedding(b: Builder, fact: Fact, *_: object) -> Node:
    return total(_embedding(b, psi) for psi in fact.premises)


@EMBEDDINGS.entries("scale")
def _scaled_embedding(b: Builder, fact: Fact, psi: Fact, c: Expr) -> Node:
    return product(weight(c), _embedding(b, psi))


@EMBEDDINGS.entries("input_map")
def _moved_embedding(b: Builder, fact: Fact, psi: Fact, g: Expr) -> Node:
    return nodes.moved(_embedding(b, psi), g, swap(g))


@EMBEDDINGS.entries("coordinate_sum")
def _embedding_by_coordinate(b: Builder, fact: Fact, psi: Fact) -> Node:
    return b.across(_embedding(b, psi), psi.expr, 1)


@EMBEDDINGS.entries("negation")
def _embedding_of_negation(b: Builder, fact: Fact, premise: Fact) -> Node:
    return b.fold(premise)


@EMBEDDINGS.entries("squared_distance")
def _euclidean_embedding(b: Builder, fact: Fact, *maps: Expr) -> Node:
    return product(weight(TWO), b.vectors(maps))


@EMBEDDINGS.entries("great_circle", "arc_length")
def _arc_embedding(b: Builder, fact: Fact, *_: object) -> Node:
    quarter, sides = _sides(b, fact)
    return product(weight(quarter), sides)


@EMBEDDINGS.entries("subordinate")
def _subordinate_embedding(b: Builder, fact: Fact, function: Fact, psi: Fact) -> Node:
    def drift(c: Expr) -> Node:
        return product(weight(c), _embedding(b, psi))

    return split(b, function, Parts(lambda _: EMPTY, drift, decay_of(b, psi)))


@EMBEDDINGS.entries("logarithm")
def _logarithmic_embedding(b: Builder, fact: Fact, psi: Fact) -> Node:
    return b.mixture(half_line(), lambda t: product(weight(1 / t), b.apply(DECAYS, psi, t)))


@EMBEDDINGS.entry
def _entropy(b: Builder, fact: Fact, g: Expr) -> Node:
    return b.mixture(half_line(), lambda t: product(weight(1 / t**2), feature(fn.exp(-t * g))))


@EMBEDDINGS.entry
def _power_of_sum(b: Builder, fact: Fact, g: Expr, a: Expr) -> Node:
    """s^a is a times the integral of the Bernstein function s^(a - 1)."""
    jumps = functions.power_jumps(b, b.tidy(a - 1), lambda t: product(weight(a / t), feature(fn.exp(-t * g))))
    return total([functions.at_ends(b, a, 2, product(weight(TWO), feature(g))), jumps])
