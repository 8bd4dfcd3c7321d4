"""What each rule does to a feature map, in words."""

from __future__ import annotations

_SPECTRAL = "The features are the cosine and sine of <w, x>, with w drawn from the function's Fourier transform."
_COEFFICIENTS = "The coefficient of x^n weights the n-th tensor power of the features that the series is applied to."
_BY_DERIVATIVE = "the measure is fixed by a derivative and a limit, which the proof does not work out"
_THETA = "the density of the measure is an infinite alternating series"

# Steps whose map is stated but cannot in general be computed, each with the reason.
SYMBOLIC_ONLY = {
    "declared": "what is declared is arbitrary until a formula or a matrix is bound to it",
    "noise": "white noise goes by the row and not by the point, so no function of x gives it",
    "contractive_multiplier": "its features need a spectral factor that the proof does not hold",
    "plane_norm": "but for the largest coordinate, the measure on directions has no closed form",
    "hyperbolic": "the hyperplanes of hyperbolic space cannot be drawn without the points' coordinates there",
    "great_circle_radial": "the weights of the harmonics are integrals that the proof does not work out",
    "cm_cosh_ratio": _THETA,
    "cm_sinh_ratio": _THETA,
    "bernstein_log_cosh": _THETA,
    "bernstein_log_sinh": _THETA,
    "cm_complement": "the measure needs the function's limit at infinity, which the proof does not work out",
    "cm_integral": _BY_DERIVATIVE,
    "bernstein_integral": _BY_DERIVATIVE,
}

DESCRIPTIONS = {
    "rewrite": "The features stay as they are.",
    "constant": "There is one feature, sqrt(c).",
    "features": "The features are f1(x), ..., fm(x).",
    "coordinate_features": "Each coordinate has one feature, that coordinate of f(x).",
    "sum": "The features of the terms are set side by side.",
    "product": "The features are all products of one feature from each factor.",
    "scale": "Every feature is multiplied by sqrt(c).",
    "power": "The features are the monomials of degree n in those of k, each times the root of its multinomial "
    "coefficient.",
    "exp": "The features are the monomials of every degree in those of k, over the roots of their exponents' "
    "factorials. If k has finitely many features u, then exp(|u|^2/2) times the cosine and sine of <w, u>, for a "
    "standard normal w, serve too.",
    "conjugate": "Every feature is multiplied by f(x).",
    "input_map": "The features are taken at g(x).",
    "coordinate_sum": "The features of the coordinates are set side by side.",
    "coordinate_product": "The features are all products of one feature from each coordinate.",
    "anova": "The features are all products of one feature from each of m different coordinates.",
    "matrix": "With A = L*D*L', the features are the entries of sqrt(D)*L'*f(x): as many as the rank of A.",
    "declared": "The feature of x is the function k(g(x), .), in the kernel's own Hilbert space.",
    "delta": "There is one feature for each value v, which is 1 where g(x) = v and 0 elsewhere.",
    "noise": "Each row of the data has a feature of its own.",
    "combination": "Each feature p of k becomes the sum of ci(x)*p(gi(x)).",
    "posterior": "The features lose their component along the features of z.",
    "continuity": "The features are those inside the interval, with their limits at its ends.",
    "minimum": "There is a feature for each t > 0, which is 1 where t <= f(x) and 0 elsewhere.",
    "markov": "There is a feature for each t > 0, which is v(x) where t*v(x) <= u(x) and 0 elsewhere.",
    "double_integral": "Each feature of the mixed derivative is integrated from a to x. The Brownian part adds an "
    "indicator of t lying between a and x.",
    "loewner_power": "The features are 1/(t + g(x)) for t > 0, with the weight sin(pi*a)/pi*t^a.",
    "loewner_log": "The features are 1/(t + g(x)) for t > 0.",
    "kwong": "The features are g(x) and sqrt(t), each over t + g(x)^2, with the weight cos(pi*a/2)/pi*t^((a - 1)/2).",
    "periodic_polynomial": "The features are the cosine and sine of each harmonic, weighted by the cosine series.",
    "separable": "It adds no feature. In exp(-t*psi) it multiplies every feature by exp(-t*f(x)).",
    "negation": "Its squared distances are those of the features of k, and exp(-t*psi) has the features of exp(t*k).",
    "squared_distance": "exp(-t*psi) has the features cos and sin of sqrt(2*t)*<w, f(x)>, for a standard normal w.",
    "plane_norm": "The norm is a mixture of abs(<w, g(x) - g(y)>) over directions w.",
    "great_circle": "The features record the side of a random hyperplane on which those of k lie. In exp(-t*psi), a "
    "Poisson number of such signs are multiplied.",
    "arc_length": "The features record the half of the circle in which g(x) lies, for a random diameter. In "
    "exp(-t*psi), a Poisson number of such signs are multiplied.",
    "hyperbolic": "The features record the side of a random hyperbolic hyperplane on which a point lies.",
    "great_circle_radial": "The features are the spherical harmonics, weighted by the Gegenbauer series of f.",
    "poisson": "The features are waves in the n features of x, each times the features of exp(-t*h), where t is the "
    "wave's frequency.",
    "subordinate": "exp(-t*g(psi)) has the features of exp(-s*psi), for a random s whose law depends on g and t.",
    "logarithm": "exp(-t*log(psi)) has the features of exp(-s*psi), for s > 0 with the weight s^(t - 1)/gamma(t).",
    "entropy": "Its increments have the features exp(-t*g(x)) for t > 0, with the weight 1/t^2.",
    "power_of_sum": "Its increments have the features exp(-t*g(x)) for t > 0, weighted in proportion to t^(-1 - a).",
    "schoenberg": "The features are those that psi gives to exp(-t*psi), at t = 1: waves, for a distance.",
    "mixture": "f is the Laplace transform of a measure. The features are those of exp(-t*psi), with t drawn from it.",
    "increments": "With psi as half a squared distance between features p, each becomes the sum of ci*p(gi(x)).",
    "centre": "With psi as half a squared distance between features p, each becomes p(x) - p(z).",
    "bernstein_gap": "The features are those of exp(t*k) - 1 times exp(-t*f(x)), mixed over the Levy measure of g.",
    "gneiting": "The features are waves in the n features of x, each times the features of exp(-t*h), where t grows "
    "with the wave's squared frequency.",
    "cm_exp": "Its measure is one atom, at a.",
    "cm_power": "Its measure has the density t^(a - 1)/gamma(a).",
    "cm_matern": "For nu > 0 its measure is a multiple of the law of 1/(4*g), with g drawn from Gamma(nu).",
    "cm_matern_polynomial": "Its measure is the law of 1/(4*g), with g drawn from Gamma(order + 1/2).",
    "cm_erfc": "Its measure is the law of 1/sin(u)^2, with u uniform on (0, pi/2).",
    "cm_erf": "Its measure is 2/sqrt(pi) times the law of u^2, with u uniform on (0, 1).",
    "cm_atan": "Its measure is the law of g*u^2, with g exponential and u uniform on (0, 1).",
    "cm_tanh": "Its measure is a sum of exponential laws, of rates ((j - 1/2)*pi)^2.",
    "cm_cosh_ratio": "Its measure is the law of a Brownian exit time from an interval.",
    "cm_sinh_ratio": "Its measure is that of a Brownian exit time through one end of an interval.",
    "cm_quotient": "Its measure has as density g(0) plus the tail of the Levy measure of g, and an atom at 0 for "
    "the drift.",
    "cm_complement": "Its measure is the Levy measure of g, with an atom at 0.",
    "cm_integral": "Its measure is that of -f' divided by t, with an atom at 0.",
    "bernstein_affine": "It multiplies t by b, and the features by exp(-t*a/2).",
    "bernstein_power": "It replaces t by t^(1/a) times a positive stable variable of index a.",
    "bernstein_log": "It replaces t by a draw from Gamma(t).",
    "bernstein_log_cosh": "It replaces t by a weighted sum of infinitely many draws from Gamma(t).",
    "bernstein_log_sinh": "It replaces t by the sum of g_j/(j*pi)^2, with each g_j drawn from Gamma(t).",
    "bernstein_complement": "It replaces t by the sum of a Poisson number of draws from the measure of f.",
    "bernstein_integral": "Its Levy measure is the measure of g' divided by t.",
    "compose": "A draw for the outer function is the time t given to the inner one.",
    "power_series": "The features are the tensor powers of those of k, each times the root of its coefficient in f.",
    "radial_kernel": "The features are the cosine and sine of <w, f(x)>, with w drawn from the spectral measure.",
    "finite_table": "With the Gram matrix as L*D*L', the features of a point are its row of L*sqrt(D).",
    "gcd_power": "There is a feature for each j, which is 1 where j divides g(x), weighted by Jordan's totient of j.",
    "gcd_log": "There is a feature for each power of a prime p, which is sqrt(log(p)) where it divides g(x).",
    "sequence": "The features are cos(t*g(x)) and sin(t*g(x)) for t in (-pi, pi), weighted by the cosine series.",
    "geometric": "The features are cos(t*g(x)) and sin(t*g(x)), with t drawn from a wrapped Cauchy law.",
    "gegenbauer": "The features are the spherical harmonics of that degree, at g(x).",
    "gamma_moment": "The features are t^g(x) for t > 0, with the weight exp(-t)/t.",
    "uniform_moment": "The features are exp(t*g(x)), for t uniform on (0, 1).",
    "beta_moment": "The features are exp(-t*g(x)) for t > 0, with the weight (1 - exp(-t))^(c - 1).",
    "contractive_multiplier": "The feature of x is the function k(x, .), in the de Branges-Rovnyak space of b.",
}
# These rules differ in how they show that the spectrum or the coefficients are not negative, and not in the map.
SPECTRAL_RULES = (
    *("askey", "bessel", "sinc", "damped_cosine", "ball_overlap", "montee", "polya"),
    *("exponential_spectrum", "gaussian_spectrum", "compact_spectrum"),
)
SERIES_RULES = tuple(f"series_{name}" for name in "polynomial binomial table integral quotient compose".split())  # noqa: SIM905
DESCRIPTIONS |= dict.fromkeys(SPECTRAL_RULES, _SPECTRAL) | dict.fromkeys(SERIES_RULES, _COEFFICIENTS)


def describe(rule_name: str) -> str:
    """A sentence or two on the feature map of a rule."""
    why = SYMBOLIC_ONLY.get(rule_name)
    return DESCRIPTIONS[rule_name] + (f" The map is symbolic only: {why}." if why else "")
