"""The reason that each rule gives in a derivation.

An entry has three parts: letters for the premises and then the arguments, where a last `...` takes all the rest;
the reason, which completes "k is valid: ...", with mathematics between dollar signs; and the conclusion in those
letters, if it is built from the premises. Besides those letters, t is the variable of a function, `own` is the first
premise at its own variables, r2 is the squared distance between the values of `maps`, and `count` is their number of
coordinates.
"""

from __future__ import annotations

from typing import NamedTuple

from kernelalgebra.checker.facts import Fact
from kernelalgebra.explain.document import Symbols, Text
from kernelalgebra.language.tree import X, Y


class Sentence(NamedTuple):
    letters: str
    reason: str
    form: str = ""


_TABLE = {
    "rewrite": ("", "It remains to show that the middle factor is valid."),  # the only rewrite that is a step
    "constant": ("c", "it is a constant, and $c >= 0$"),
    "features": ("maps...", "it is an inner product, with the feature map $maps$"),
    "coordinate_features": ("f", "it has a single feature, that coordinate of $f$"),
    "sum": ("terms...", "it is a sum of {members}"),
    "product": ("factors...", "it is a product of {members}"),
    "scale": ("k c", "it is a multiple of $k$, and $c >= 0$", "c*own"),
    "power": ("k n", "it is a product of $n$ copies of $k$, since $n$ is an integer and $n >= 0$", "own^n"),
    "exp": (
        "k",
        "it is the sum of the series $1 + k + k^2/2$ {more}, whose terms are {members}",
        "exp(own)",
    ),
    "conjugate": ("k f", "its features are those of $k$, each multiplied by $f(x)$", "f(x)*k(x, y)*f(y)"),
    "input_map": ("k g", "it is $k$ at the points $g(x)$ and $g(y)$, which lie in {domain}", "k(g(x), g(y))"),
    "coordinate_sum": ("k", "it is a sum of {members}, one for each coordinate", "sum(k(x, y))"),
    "coordinate_product": ("k", "it is a product of {members}, one for each coordinate", "prod(k(x, y))"),
    "anova": ("k m", "it is the sum of all products of $m$ different coordinates of $k$, by Newton's identities"),
    "matrix": ("maps rows...", "in the functions $maps$ its coefficients form $rows$, a positive semidefinite matrix"),
    "declared": ("", "this is assumed"),
    "delta": ("g", "it has one feature for each value of $g$, which is 1 at that value and 0 elsewhere"),
    "noise": ("s", "its Gram matrices are diagonal, and $s >= 0$"),
    "combination": (
        "k rest...",
        "its features are one linear combination of those of $k$, taken at points of {domain}",
    ),
    "posterior": (
        "k z",
        "it is what is left of $k$ when the direction of the point $z$ is projected out of its features",
        "k(x, y) - k(x, z)*k(z, y)/k(z, z)",
    ),
    "continuity": ("k", "it extends $k$ continuously to the boundary"),
    "separable": (
        "f",
        "it is a function of $x$ plus the same function of $y$",
    ),
    "negation": ("k", "it is minus a valid kernel", "-k(x, y)"),
    "squared_distance": ("maps...", "it is the squared Euclidean distance between the values of $maps$ at two points"),
    "plane_norm": ("", "every norm on the plane is an average of the lengths of projections onto lines"),
    "great_circle": ("k", "it is an angle between features, since $k(x, x) <= 1$", "acos(k(x, y))"),
    "subordinate": ("g k", "it is the Bernstein function $g$ of a cnd kernel that is not negative", "g(k(x, y))"),
    "logarithm": ("k", "it is the logarithm of $k$, which is cnd and positive", "log(k(x, y))"),
    "entropy": ("g", "up to terms in one point, it is minus a mixture of valid kernels, since $g > 0$"),
    "power_of_sum": ("g a", "it is minus a power of a sum, with $g >= 0$ and $1 <= a <= 2$"),
    "schoenberg": ("k", "by Schoenberg's theorem, since $k$ is cnd", "exp(-k(x, y))"),
    "mixture": (
        "f k",
        "by the theorems of Bernstein and Schoenberg, since $f$ is completely monotone and $k$ is cnd",
        "f(k(x, y))",
    ),
    "increments": ("k rest...", "it is minus a double sum of values of $k$, which is cnd, with weights that sum to 0"),
    "centre": (
        "k z",
        "it is the cnd kernel $k$, centred at the point $z$",
        "k(x, z) + k(z, y) - k(x, y) - k(z, z)",
    ),
    "bernstein_gap": (
        "g k f",
        "its Taylor series in $k$ has valid coefficients, since $g$ is a Bernstein function and $k(x, x) <= 2*f(x)$",
        "g(f(x) + f(y)) - g(f(x) + f(y) - k(x, y))",
    ),
    "gneiting": (
        "f h a maps...",
        "by Gneiting's theorem, since $f$ is completely monotone, $h$ is cnd and positive, and the power $a$ is "
        "at least half the number of coordinates of $maps$",
        "f(r2/h(x, y))/h(x, y)^a",
    ),
    "poisson": (
        "h maps...",
        "it is a mixture of waves in $maps$, each damped by an exponential of the positive cnd kernel $h$",
        "h(x, y)/(h(x, y)^2 + r2)^((count + 1)/2)",
    ),
    "arc_length": ("g c", "it is the distance round a circle of length $c$"),
    "hyperbolic": (
        "k",
        "it is half a distance in hyperbolic space, since $k$ is cnd and positive",
        "asinh(sqrt((k(x, y)/sqrt(k(x, x)*k(y, y)) - 1)/2))",
    ),
    "great_circle_radial": (
        "f c maps...",
        "it is $f$ of an angle divided by $c$, and $f$ stays valid on the sphere since it vanishes from 1 on",
    ),
    "cm_exp": ("a", "it is an exponential that decays at the rate $a >= 0$"),
    "cm_power": ("a", "its derivatives alternate in sign, since $a >= 0$"),
    "cm_matern": ("a", "it is the Matérn function of order $a$, a mixture of decaying exponentials"),
    "cm_matern_polynomial": ("", "it is a Matérn function of half-integer order, a mixture of decaying exponentials"),
    "cm_erfc": ("", "it is positive, and minus its derivative is a product of completely monotone functions"),
    "cm_erf": ("", "it is an average of exponentials, with rates from 0 to 1"),
    "cm_atan": ("", "it is an average of reciprocals of increasing linear functions"),
    "cm_tanh": ("", "its partial fractions have positive coefficients and negative poles"),
    "cm_cosh_ratio": ("a", "Euler's product makes it a product of such functions, since $-1 <= a <= 1$"),
    "cm_sinh_ratio": ("a", "Euler's product makes it a product of such functions, since $0 <= a <= 1$"),
    "cm_quotient": ("g", "it is a Bernstein function divided by $t$", "g(t)/t"),
    "cm_complement": ("g c", "its derivative is minus that of $g$, and $g(t) <= c$", "c - g(t)"),
    "cm_integral": ("f", "it is not negative, and its derivative is $-f(t)$"),
    "bernstein_affine": ("", "it is affine, and neither coefficient is negative"),
    "bernstein_power": ("a", "it is a power, and $0 <= a <= 1$"),
    "bernstein_log": ("", "it is not negative, and its derivative $1/(1 + t)$ is completely monotone"),
    "bernstein_log_cosh": ("", "its product formula makes it a sum of logarithms of increasing linear functions"),
    "bernstein_log_sinh": ("", "Euler's product makes it a sum of logarithms of increasing linear functions"),
    "bernstein_complement": ("f", "it starts at 0, and its derivative is minus that of $f$", "f(0) - f(t)"),
    "bernstein_integral": ("f", "it is not negative, and its derivative is $f(t)$"),
    "compose": ("f g", "it is $f$ composed with the Bernstein function $g$", "f(g(t))"),
    "series_polynomial": ("", "it is a polynomial, and no coefficient is negative"),
    "series_binomial": ("a", "it is a binomial series, and $a >= 0$"),
    "series_table": ("", "its Taylor series is a standard one"),
    "series_integral": ("f", "its value at 0 is not negative, and its derivative is $f(t)$"),
    "series_quotient": ("f", "dividing by $t$ shifts the coefficients of $f$, and $f(0) == 0$", "f(t)/t"),
    "series_compose": ("f g", "it is $f$ composed with $g$, whose values lie in {domain}", "f(g(t))"),
    "power_series": (
        "f k",
        "it is the sum of a series in $k$ whose terms are valid kernels, and $f$ converges at $k(x, x)$",
        "f(k(x, y))",
    ),
    "minimum": ("f", "it is the inner product of the indicator functions of two intervals from 0, since $f >= 0$"),
    "markov": (
        "u v",
        "it is a rescaled Brownian covariance in the time $u/v$, which is not negative and does not decrease",
    ),
    "double_integral": (
        "k a",
        "it is the integral of $k$ from $a$ to $x$ and from $a$ to $y$, plus a Brownian part for any kink",
    ),
    "loewner_power": ("g a", "it is the Loewner kernel of an operator monotone power, since $0 <= a <= 1$ and $g > 0$"),
    "loewner_log": ("g", "it is the Loewner kernel of the logarithm, which is operator monotone, and $g > 0$"),
    "kwong": ("g a", "by Kwong's theorem, since $-1 <= a <= 1$ and $g > 0$"),
    "periodic_polynomial": ("a", "it is a cosine series of period $a$ with no negative coefficient"),
    "finite_table": (
        "",
        "the Gram matrix of all the points of the domain is positive semidefinite, by exact elimination",
    ),
    "gcd_power": ("g a", "it is a sum over common divisors, with Jordan's totients as weights, and $a >= 0$"),
    "gcd_log": ("", "it is a sum over the prime powers that divide both numbers, with positive weights"),
    "sequence": ("g terms...", "the Fourier series of the even sequence $terms$ is never negative"),
    "geometric": ("g a", "it is the covariance of an autoregression with coefficient $a$, and $-1 <= a <= 1$"),
    "gegenbauer": ("g n", "the addition theorem makes it an inner product of spherical harmonics of degree $n$"),
    "gamma_moment": ("g", "Euler's integral makes it an inner product of powers, since $g > 0$"),
    "uniform_moment": ("g", "it is an average of kernels that each have one feature, an exponential in $g$"),
    "beta_moment": ("g c", "the beta integral makes it an inner product of powers, since $g > 0$ and $c > 0$"),
    "contractive_multiplier": (
        "g terms...",
        "the polynomial with coefficients $terms$ is at most 1 in size on the complex unit circle",
    ),
    "radial_kernel": (
        "f maps...",
        "it is $f$ of the distance between the values of $maps$, in dimension $count$",
        "f(sqrt(r2))",
    ),
    "askey": ("n a", "by Askey's theorem, since $a >= (n + 1)/2$"),
    "bessel": ("n a", "it is the Fourier transform of a positive measure, since $a >= (n - 2)/2$"),
    "sinc": ("", "it is the Fourier transform of the uniform measure on a sphere in three dimensions"),
    "damped_cosine": ("n a", "its Fourier transform in the plane is not negative, since $a >= 1$"),
    "ball_overlap": ("n m", "it is a multiple of the volume that two balls share in dimension $m$"),
    "montee": ("f", "its derivative is $-t*f(t)$, so its Fourier transform is that of $f$ in two more dimensions"),
    "polya": ("n m", "by Pólya's criterion of order $m$, since its derivatives alternate in sign"),
    "exponential_spectrum": ("n", "by Bochner's theorem, since its Fourier transform in dimension $n$ is not negative"),
    "gaussian_spectrum": ("n", "by Bochner's theorem, since its Fourier transform in dimension $n$ is not negative"),
    "compact_spectrum": ("n", "by Bochner's theorem, since its Fourier transform in dimension $n$ is not negative"),
}
SENTENCES = {rule: Sentence(*entry) for rule, entry in _TABLE.items()}
# In place of the reason, where the rule's one argument is x itself.
AT_THE_POINTS = {
    "features": "it is the linear kernel, whose feature map is $x$ itself",
    "coordinate_features": "it is the linear kernel of that coordinate",
    "squared_distance": "it is the squared Euclidean distance",
    "radial_kernel": "it is $f$ of the distance in dimension $count$",
    "input_map": "it is $k$, at values that lie in {domain}",
}
# In place of the reason, where no argument has a parameter in it: nobody writes "and 2 >= 0".
WITH_NUMBERS = {
    "constant": "it is a constant that is not negative",
    "scale": "it is a nonnegative multiple of $k$",
    "power": "it is a product of $n$ copies of $k$",
    "cm_exp": "its derivatives alternate in sign",
    "cm_power": "its derivatives alternate in sign",
    "bernstein_power": "it is a power with an exponent between 0 and 1",
    "series_binomial": "it is a binomial series",
    "gcd_power": "it is a sum over common divisors, with Jordan's totients as weights",
    "askey": "by Askey's theorem, which in dimension $n$ asks for a power of at least $(n + 1)/2$",
    "bessel": "it is the Fourier transform of a positive measure, since its order is at least $(n - 2)/2$",
}
STANDINGS = {
    "psd": "valid",
    "cnd": "conditionally negative definite (cnd)",
    "cm": "completely monotone",
    "bernstein": "a Bernstein function",
    "series": "a power series with nonnegative coefficients",
    "radial": "valid as a function of the distance",
}
# Once a standing has been given in full.
SHORT_STANDINGS = {"cnd": "cnd", "series": "such a series"}
MEANINGS: dict[str, Text] = {
    "cnd": [
        "A symmetric kernel is conditionally negative definite (cnd) if ",
        Symbols("w'Kw <= 0", r"w^{\top} K w \le 0"),
        " for every Gram matrix and all weights that sum to 0.",
    ],
    "cm": [
        "A function of a positive number is completely monotone if its derivatives alternate in sign: ",
        Symbols("(-1)^n*f^(n) >= 0", r"(-1)^{n} f^{(n)} \ge 0"),
        " for every order, from 0 on.",
    ],
    "bernstein": ["A Bernstein function is not negative, and its derivative is completely monotone."],
}
MEMBERS = {
    "psd": "valid kernels",
    "cnd": "cnd kernels",
    "cm": "completely monotone functions",
    "bernstein": "Bernstein functions",
    "series": "such series",
    "radial": "such functions",
}


def sentence_of(rule: str) -> Sentence:
    """A rule that was registered from outside the package speaks through its statement."""
    return SENTENCES.get(rule, Sentence("", "by this rule: {statement}"))


def reason_of(fact: Fact) -> str:
    """The wording that suits the step's arguments."""
    rule, arguments = fact.rule, fact.arguments
    if arguments == (X,) and rule == "input_map" and fact.context.shapes(fact.expr):
        return "it is $k$, applied to that coordinate"
    if arguments == (X,) and rule in AT_THE_POINTS:
        return AT_THE_POINTS[rule]
    if rule in WITH_NUMBERS and all(argument.names <= {"x", "pi", "e"} for argument in arguments):
        return WITH_NUMBERS[rule]
    if rule == "separable" and not arguments[0].points:
        return "it is a constant"
    if rule == "declared" and arguments[0].args != (X, Y):
        return "it is one that is assumed valid, with the same map applied to both points"
    if rule == "series_table" and arguments[0].op == "apply":
        return SENTENCES["declared"].reason
    if rule == "coordinate_features" and not fact.context.shapes(arguments[0]):
        return "it has the single feature $f$"
    if rule == "features" and len(arguments) == 1 and not fact.context.shapes(arguments[0]):
        return "it has the single feature $maps$"
    if rule == "features" and len(arguments) == 2 and [f for f in arguments if f.points] == [X]:
        return "it is the linear kernel with a constant feature appended, so its feature map is $maps$"
    return sentence_of(rule).reason
