"""The elementary kernels, and the operations that keep a kernel valid."""

from __future__ import annotations

from dataclasses import replace

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.definedness import is_continuous
from kernelalgebra.checker.facts import Fact, insist, rule
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import ONE, Expr, X, add, diagonal, mul, node, swap

EVERY = "psd cnd cm bernstein series radial"


@rule(EVERY, "same", "kernel")
def rewrite(context: Context, premise: Fact, other: Expr) -> Expr:
    """An expression may be replaced by one that is equal to it on the domain."""
    insist(context.equal(premise.expr, other), "the two expressions are not shown to be equal")
    return other


@rule("psd", arguments="numbers")
def constant(context: Context, c: Expr) -> Expr:
    """A constant c >= 0 is valid."""
    context.require(c >= 0, "the constant must not be negative")
    return c


@rule("psd", arguments="map ...")
def features(context: Context, *maps: Expr) -> Expr:
    """The inner product of a feature map with itself, f1(x)*f1(y) + ... + fm(x)*fm(y), is valid."""
    return add(*(fn.dot(f, swap(f)) if context.shapes(f) else tools.times(f, swap(f)) for f in maps))


@rule("psd", arguments="map")
def coordinate_features(context: Context, f: Expr) -> Expr:
    """For a vector f, each coordinate of f(x)*f(y) is valid."""
    return mul(f, swap(f))


@rule(EVERY, "same same ...")
def sum_(context: Context, *terms: Fact) -> Expr:
    """A sum of valid kernels is valid. Each other class is closed under sums too."""
    return add(*(term.expr for term in terms))


@rule("psd cm series radial", "same same ...")
def product(context: Context, *factors: Fact) -> Expr:
    """A product of valid kernels is valid; likewise for completely monotone, power series and radial functions."""
    return mul(*(factor.expr for factor in factors))


@rule(EVERY, "same", "numbers")
def scale(context: Context, premise: Fact, c: Expr) -> Expr:
    """c*k is valid for a valid k and c >= 0. Each other class is closed under such scaling too."""
    context.require(c >= 0, "the scale must not be negative")
    return mul(c, premise.expr)


@rule("psd cm series radial", "same", "number")
def power(context: Context, premise: Fact, n: Expr) -> Expr:
    """k^n is valid for a valid k and a whole number n >= 0; likewise for completely monotone, power series and
    radial functions."""
    context.require(fn.integer(n), "the power must be a whole number")
    context.require(n >= 0, "the power must not be negative")
    return premise.expr**n


@rule("psd cm series", "same")
def exp(context: Context, premise: Fact) -> Expr:
    """exp(k) is valid for a valid k; likewise for completely monotone and power series functions."""
    return fn.exp(premise.expr)


@rule("psd", "psd", "map")
def conjugate(context: Context, premise: Fact, f: Expr) -> Expr:
    """f(x)*k(x, y)*f(y) is valid for a valid k and any real function f."""
    return mul(f, premise.expr, swap(f))


@rule("psd cnd", "same", "map", moves=True)
def input_map(context: Context, premise: Fact, g: Expr) -> Expr:
    """k(g(x), g(y)) is valid for a k that is valid where g lands; likewise for a cnd k."""
    tools.require_inside(context, g, premise.context)
    return tools.evaluate(context, premise, g, swap(g))


@rule("psd cnd", "same")
def coordinate_sum(context: Context, premise: Fact) -> Expr:
    """sum(k) is valid if each coordinate of k is; likewise for a cnd k."""
    return fn.total(premise.expr)


@rule("psd", "psd")
def coordinate_product(context: Context, premise: Fact) -> Expr:
    """prod(k) is valid if each coordinate of k is."""
    return node("prod", premise.expr)


@rule("psd", "psd", "number")
def anova(context: Context, premise: Fact, order: Expr) -> Expr:
    """The sum of the products of m different coordinates of k is valid if each coordinate is."""
    sums = [ONE]
    for m in range(1, tools.whole_number(order, 1) + 1):  # Newton's identities
        sums.append(add(*((-1) ** (j - 1) * sums[m - j] * fn.total(premise.expr**j) for j in range(1, m + 1))) / m)
    return sums[-1]


@rule("psd", arguments="map numbers ...")
def matrix(context: Context, maps: Expr, *rows: Expr) -> Expr:
    """The sum of A[i,j]*fi(x)*fj(y) is valid for a positive semidefinite matrix A."""
    fs, entries = tools.row(maps, len(rows)), [tools.row(each, len(rows)) for each in rows]
    tools.require_semidefinite(context, [[context.form(entry) for entry in each] for each in entries])
    cells = ((a, f, g) for f, each in zip(fs, entries, strict=True) for g, a in zip(fs, each, strict=True))
    return add(*(tools.times(a, f, swap(g)) for a, f, g in cells if a.op != "number" or a.value))


@rule("psd", arguments="kernel")
def declared(context: Context, kernel: Expr) -> Expr:
    """k(g(x), g(y)) is valid for a declared kernel k, and B[g(x), g(y)] for a declared psd matrix B."""
    subject = kernel.args[0] if kernel.op == "entry" else kernel
    kind = context.kind(subject.value) if subject.op in ("name", "apply") else None
    insist((kernel.op, kind) in (("apply", "kernel"), ("entry", "psd")), "it is not declared to be valid")
    first, second = kernel.args[-2:]
    insist("y" not in first.names and swap(first) is second, "the arguments must be g(x) and g(y)")
    if kind == "kernel":
        context.learn(kernel**2 <= diagonal(kernel) * swap(diagonal(kernel)))
    return kernel


@rule("psd", arguments="map")
def delta(context: Context, g: Expr) -> Expr:
    """delta(g(x), g(y)), which is 1 where g agrees and 0 elsewhere, is valid."""
    return node("delta", g, swap(g))


@rule("psd", arguments="function")
def noise(context: Context, level: Expr) -> Expr:
    """White noise of a level that is not negative is valid."""
    context.require(level >= 0, "the noise level must not be negative")
    return node("noise", level)


@rule("psd", "psd", "map map ...", moves=True)
def combination(context: Context, premise: Fact, *weights_and_maps: Expr) -> Expr:
    """The sum of ci(x)*cj(y)*k(gi(x), gj(y)) is valid for a k that is valid where each gi lands."""
    insist(len(weights_and_maps) % 2 == 0, "each weight needs a map")
    return tools.combination(context, premise, list(zip(weights_and_maps[::2], weights_and_maps[1::2], strict=True)))


@rule("psd", "psd", "map", moves=True)
def posterior(context: Context, premise: Fact, z: Expr) -> Expr:
    """k(x, y) - k(x, z)*k(z, y)/k(z, z) is valid for a k that is valid on a set with z, if k(z, z) > 0."""
    insist(context.equal(z, swap(z)), "z must be one point")
    tools.require_evaluable(context, premise, [X, z])
    across, corner = tools.evaluate(context, premise, X, z), tools.evaluate(context, premise, z, z)
    context.require(corner > 0, "k(z, z) must be positive")
    return tools.evaluate(context, premise, X) - across * swap(across) / corner


@rule("psd cnd cm bernstein series", "same", "kernel", moves=True)
def continuity(context: Context, premise: Fact, extended: Expr) -> Expr:
    """What holds inside an interval or a box holds with its ends too, for an expression that is continuous there."""
    inner, outer = premise.context.domain.blocks, context.domain.blocks
    insist(len(inner) == len(outer) == 1 and outer[0].kind == "interval", "the domain must be an interval or a box")
    same_ends = replace(outer[0], base=inner[0].base, closed=inner[0].closed) == inner[0]
    insist(same_ends and not (premise.context.confinement or context.confinement), "the premise must hold inside it")
    if outer[0].low is not None and outer[0].high is not None:
        context.require(outer[0].low < outer[0].high, "the interval must have a length")
    insist(is_continuous(extended), "the expression is not shown to be continuous")
    inside = premise.context.on(premise.context.domain.interior())
    insist(inside.equal(premise.expr, extended), "the two expressions are not shown to be equal")
    return extended
