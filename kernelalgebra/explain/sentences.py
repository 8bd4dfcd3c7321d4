"""The reason that each rule gives in a derivation.

An entry has three parts: letters for the premises and then the arguments, where a last `...` takes all the rest;
the reason, which completes "k is valid: ...", with mathematics between dollar signs; and the conclusion in those
letters, if it is built from the premises. Besides those letters, t is the variable of a function, `own` is the first
premise at its own variables, and r2 is the squared distance between the values of `maps`.
"""

from __future__ import annotations

from typing import NamedTuple


class Sentence(NamedTuple):
    letters: str
    reason: str
    form: str = ""


_TABLE = {
    "rewrite": ("", "It remains to show that the middle factor is valid."),  # the only rewrite that is a step
    "constant": ("c", "it is a constant, and $c >= 0$"),
    "features": ("maps...", "it is the inner product of the feature map $maps$ with itself"),
    "coordinate_features": ("f", "each is a product of one feature of $x$ with the same feature of $y$"),
    "sum": ("terms...", "it is a sum of {members}"),
    "product": ("factors...", "it is a product of {members}"),
    "scale": ("k c", "it is a multiple of $k$, and $c >= 0$", "c*own"),
    "power": ("k n", "it is a product of copies of $k$, since $n$ is a whole number and not negative", "own^n"),
    "exp": (
        "k",
        "the exponential series has positive coefficients, so it is a limit of sums of powers of $k$",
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
    "continuity": ("k", "it is continuous, and equals $k$ away from the ends"),
    "separable": (
        "f",
        "it is a function of $x$ plus the same function of $y$, so it vanishes under weights that sum to 0",
    ),
    "negation": ("k", "it is minus a valid kernel", "-k(x, y)"),
    "squared_distance": ("maps...", "it is the squared Euclidean distance between the values of $maps$ at two points"),
    "plane_norm": ("", "every norm on the plane is an average of the lengths of projections onto lines"),
    "great_circle": ("k", "it is an angle between features, since $k(x, x) <= 1$", "acos(k(x, y))"),
    "subordinate": ("g k", "it is a Bernstein function of $k$, which is cnd and not negative", "g(k(x, y))"),
    "logarithm": ("k", "it is the logarithm of $k$, which is cnd and positive", "log(k(x, y))"),
    "entropy": ("g", "up to terms in one point, it is minus a mixture of valid kernels, since $g > 0$"),
    "power_of_sum": ("g a", "it is minus a power of a sum, with $g >= 0$ and $1 <= a <= 2$"),
    "schoenberg": ("k", "by Schoenberg's theorem, since $k$ is cnd", "exp(-k(x, y))"),
    "mixture": (
        "f k",
        "$f$ is a mixture of decaying exponentials (Bernstein), and each makes a valid kernel of $k$ (Schoenberg)",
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
    "cm_exp": ("a", "it is an exponential that decays at the rate $a >= 0$"),
    "cm_power": ("a", "its derivatives alternate in sign, since $a >= 0$"),
    "cm_matern": ("a", "it is the Matern function of order $a$, a mixture of decaying exponentials"),
    "cm_matern_polynomial": ("", "it is a Matern function of half-integer order, a mixture of decaying exponentials"),
    "cm_erfc": ("", "it is positive, and minus its derivative is a product of completely monotone functions"),
    "cm_erf": ("", "it is an average of exponentials, with rates from 0 to 1"),
    "cm_atan": ("", "it is an average of reciprocals of increasing linear functions"),
    "cm_tanh": ("", "its partial fractions have positive coefficients and negative poles"),
    "cm_cosh_ratio": ("a", "Euler's product makes it a product of such functions, since $-1 <= a <= 1$"),
    "cm_sinh_ratio": ("a", "Euler's product makes it a product of such functions, since $0 <= a <= 1$"),
    "cm_quotient": ("g", "it is a Bernstein function divided by $t$", "g(t)/t"),
    "cm_complement": ("g c", "its derivative is minus that of $g$, and $g(t) <= c$", "c - g(t)"),
    "cm_integral": ("f", "it is not negative, and its derivative is $-f(t)$"),
    "bernstein_affine": ("", "it is not negative, and its derivative is a constant that is not negative"),
    "bernstein_power": ("a", "it is a power, and $0 <= a <= 1$"),
    "bernstein_log": ("", "it is not negative, and its derivative $1/(1 + t)$ is completely monotone"),
    "bernstein_log_cosh": ("", "its product formula makes it a sum of logarithms of increasing linear functions"),
    "bernstein_log_sinh": ("", "Euler's product makes it a sum of logarithms of increasing linear functions"),
    "bernstein_complement": ("f", "it starts at 0, and its derivative is minus that of $f$", "f(0) - f(t)"),
    "bernstein_integral": ("f", "it is not negative, and its derivative is $f(t)$"),
    "compose": ("f g", "it is $f$ of a Bernstein function", "f(g(t))"),
    "series_polynomial": ("", "it is a polynomial, and none of its coefficients is negative"),
    "series_binomial": ("a", "it is a binomial series, and $a >= 0$"),
    "series_table": ("", "its Taylor series is a standard one, or is assumed to be of this kind"),
    "series_integral": ("f", "its value at 0 is not negative, and its derivative is $f(t)$"),
    "series_quotient": ("f", "dividing by $t$ shifts the coefficients of $f$, and $f(0) == 0$", "f(t)/t"),
    "series_compose": ("f g", "it is one such series put into another, within its interval {domain}", "f(g(t))"),
    "power_series": (
        "f k",
        "it is a limit of sums of powers of $k$, since the series $f$ converges at $k(x, x)$",
        "f(k(x, y))",
    ),
    "minimum": ("f", "it is the length that two intervals from 0 have in common, since $f >= 0$"),
    "markov": (
        "u v",
        "it is Brownian motion at the time $u/v$, which never falls and is not negative, scaled by $v$",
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
    "beta_moment": ("g c", "the beta integral makes it an inner product of powers, since $g > 0$ and $c > 0$"),
    "contractive_multiplier": (
        "g terms...",
        "the polynomial with coefficients $terms$ is at most 1 in size on the complex unit circle",
    ),
    "radial_kernel": (
        "f maps...",
        "it is $f$ of the distance between the values of $maps$, in few enough dimensions",
        "f(sqrt(r2))",
    ),
    "askey": ("n a", "by Askey's theorem, since $a >= (n + 1)/2$"),
    "bessel": ("n a", "it is the Fourier transform of a positive measure on the unit ball, since $a >= (n - 2)/2$"),
    "sinc": ("", "it is the Fourier transform of the uniform measure on a sphere in three dimensions"),
    "damped_cosine": ("n a", "its Fourier transform in the plane is not negative, since $a >= 1$"),
    "ball_overlap": ("n m", "it is a multiple of the volume that two balls share in dimension $m$"),
    "montee": ("f", "its derivative is $-t*f(t)$, so its Fourier transform is that of $f$ in two more dimensions"),
    "polya": ("n m", "by Polya's criterion of order $m$, since its derivatives alternate in sign"),
    "exponential_spectrum": ("n", "by Bochner's theorem, since its Fourier transform in dimension $n$ is not negative"),
    "gaussian_spectrum": ("n", "by Bochner's theorem, since its Fourier transform in dimension $n$ is not negative"),
    "compact_spectrum": ("n", "by Bochner's theorem, since its Fourier transform in dimension $n$ is not negative"),
}
SENTENCES = {rule: Sentence(*entry) for rule, entry in _TABLE.items()}
# In place of the reason, where the rule's one argument is x itself.
AT_THE_POINTS = {
    "features": "it is the linear kernel, whose feature map is $x$ itself",
    "squared_distance": "it is the squared Euclidean distance",
    "radial_kernel": "it is $f$ of the distance, in few enough dimensions",
    "input_map": "it is $k$, at values that lie in {domain}",
}
STANDINGS = {
    "psd": "valid",
    "cnd": "conditionally negative definite (cnd)",
    "cm": "completely monotone",
    "bernstein": "a Bernstein function",
    "series": "a power series with no negative coefficient",
    "radial": "a valid function of the distance",
}
MEMBERS = {
    "psd": "valid kernels",
    "cnd": "cnd kernels",
    "cm": "completely monotone functions",
    "bernstein": "Bernstein functions",
    "series": "such series",
    "radial": "such functions",
}
