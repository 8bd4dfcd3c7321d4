"""The named kernels. docs/kernels.md says how to add one."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from kernelalgebra.kernels.named import Named


def _radial(
    name: str, description: str, profile: str, shape: dict[str, object] | None = None, ranges: str = "", **more: Any
) -> Named:
    """A function of r, the Euclidean distance in lengthscales. `shape` holds its other parameters."""
    return Named(
        name,
        description,
        re.sub(r"\br\b", "(norm(x-y)/lengthscale)", profile),
        {"lengthscale": 1, **(shape or {})},
        ", ".join(filter(None, ["lengthscale > 0", ranges])),
        columns=("lengthscale",),
        column_formula=re.sub(r"\br\b", "norm((x-y)/lengthscale)", profile),
        **more,
    )


_COSINE = "(dot(x,y)/(norm(x)*norm(y)))"
_ANGLE, _SINE = f"acos{_COSINE}", f"sqrt(1 - {_COSINE}^2)"

_INNER_PRODUCTS = [
    Named("Constant", "The same value for every pair of points.", "constant", {"constant": 1}, "constant >= 0"),
    Named("Zero", "Zero everywhere.", "0"),
    Named("White", "Independent noise for each row, by index.", "noise(variance)", {"variance": 1}, "variance >= 0"),
    Named("Delta", "One where the points are equal, else zero.", "delta(x,y)"),
    Named("Linear", "The inner product.", "dot(x,y)"),
    Named("DotProduct", "The inner product plus a squared constant.", "sigma_0^2 + dot(x,y)", {"sigma_0": 1}),
    Named(
        "Polynomial",
        "Every monomial up to a degree, or of exactly that degree with offset 0.",
        "(gamma*dot(x,y) + offset)^degree",
        {"degree": 2, "gamma": 1, "offset": 1},
        "integer(degree), degree >= 0, gamma > 0, offset >= 0",
        structural=("degree",),
    ),
    Named(
        "Sigmoid",
        "The hyperbolic tangent of an SVM. It is not a valid kernel.",
        "tanh(gamma*dot(x,y) + offset)",
        {"gamma": 1, "offset": 1},
        "gamma > 0",
    ),
    Named("Exponentiated", "The exponential of the inner product.", "exp(gamma*dot(x,y))", {"gamma": 1}, "gamma > 0"),
    Named("CosineSimilarity", "The cosine of the angle.", "dot(x,y)/(norm(x)*norm(y))", {}, "norm(x) > 0"),
    Named("Bilinear", "The inner product under a matrix.", "dot(x, A @ y)", {"A": ((2, 1), (1, 2))}, "psd(A)"),
    Named("Coregion", "A covariance between numbered outputs.", "B[x,y]", {"B": ((2, 1), (1, 2))}, "psd(B)", None),
    Named(
        "NeuralNetwork",
        "An infinitely wide layer of erf units.",
        "asin(dot(x,y)/sqrt((1 + norm(x)^2)*(1 + norm(y)^2)))",
    ),
    Named("ArcCosine0", "An infinitely wide layer of step units.", f"1 - {_ANGLE}/pi", {}, "norm(x) > 0"),
    Named(
        "ArcCosine1",
        "An infinitely wide layer of ReLU units.",
        f"norm(x)*norm(y)*({_SINE} + (pi - {_ANGLE})*{_COSINE})/pi",
        {},
        "norm(x) > 0",
    ),
    Named(
        "ArcCosine2",
        "An infinitely wide layer of squared ReLU units.",
        f"norm(x)^2*norm(y)^2*(3*{_COSINE}*{_SINE} + (pi - {_ANGLE})*(1 + 2*{_COSINE}^2))/pi",
        {},
        "norm(x) > 0",
    ),
]

_HALF_INTEGER_MATERN = {
    0.5: _radial("Matern12", "Matérn with ν = 1/2: continuous paths.", "exp(-r)"),
    1.5: _radial("Matern32", "Matérn with ν = 3/2: one derivative.", "(1 + sqrt(3)*r)*exp(-sqrt(3)*r)"),
    2.5: _radial("Matern52", "Matérn with ν = 5/2: two derivatives.", "(1 + sqrt(5)*r + 5/3*r^2)*exp(-sqrt(5)*r)"),
    3.5: _radial(
        "Matern72",
        "Matérn with ν = 7/2: three derivatives.",
        "(1 + sqrt(7)*r + 14/5*r^2 + 7/15*sqrt(7)*r^3)*exp(-sqrt(7)*r)",
    ),
}

_DECAYING = [
    Named(
        "Gaussian",
        "The Gaussian, by its bandwidth.",
        "exp(-norm(x-y)^2/(2*sigma^2))",
        {"sigma": 1},
        "sigma > 0",
        columns=("sigma",),
        column_formula="exp(-norm((x-y)/sigma)^2/2)",
    ),
    Named(
        "RBF",
        "The Gaussian, by the gamma of an SVM.",
        "exp(-gamma*norm(x-y)^2)",
        {"gamma": 1},
        "gamma > 0",
        columns=("gamma",),
        column_formula="exp(-sum(gamma*(x-y)^2))",
    ),
    _radial("SquaredExponential", "The Gaussian, by its lengthscale.", "exp(-r^2/2)"),
    Named(
        "Laplacian",
        "The exponential of the L1 distance.",
        "exp(-gamma*norm(x-y,1))",
        {"gamma": 1},
        "gamma > 0",
        columns=("gamma",),
        column_formula="exp(-sum(gamma*abs(x-y)))",
    ),
    *_HALF_INTEGER_MATERN.values(),
    _radial(
        "Matern",
        "Matérn of any smoothness.",
        "2^(1-nu)/gamma(nu)*(sqrt(2*nu)*r)^nu*besselk(nu, sqrt(2*nu)*r)",
        {"nu": 1.5},
        "nu > 0",
        structural=("nu",),
        closed_forms=_HALF_INTEGER_MATERN,
    ),
    _radial("GammaExponential", "The powered exponential.", "exp(-r^power)", {"power": 1.5}, "0 < power <= 2"),
    _radial("RationalQuadratic", "A mixture of Gaussians.", "(1 + r^2/(2*alpha))^(-alpha)", {"alpha": 1}, "alpha > 0"),
    _radial("Rational", "A mixture of exponentials.", "(1 + r/alpha)^(-alpha)", {"alpha": 2}, "alpha > 0"),
    _radial(
        "GammaRational",
        "A mixture of powered exponentials: the generalised Cauchy family.",
        "(1 + r^power/alpha)^(-alpha)",
        {"alpha": 2, "power": 1.5},
        "alpha > 0, 0 < power <= 2",
    ),
    _radial("Cauchy", "A long-tailed bump.", "1/(1 + r^2)"),
    _radial("InverseMultiquadric", "The inverse multiquadric of interpolation.", "1/sqrt(1 + r^2)"),
    Named(
        "ANOVA",
        "A power of a sum of Gaussians, one for each column.",
        "sum(exp(-gamma*(x-y)^2))^degree",
        {"degree": 2, "gamma": 1},
        "integer(degree), degree >= 0, gamma > 0",
        columns=("gamma",),
        structural=("degree",),
    ),
    Named(
        "Gibbs",
        "A Gaussian whose lengthscale is a formula in x.",
        "(2*l(x)*l(y)/(l(x)^2 + l(y)^2))^(dim/2)*exp(-norm(x-y)^2/(l(x)^2 + l(y)^2))",
        {"l": "1 + norm(x)^2"},
        "function(l), l(x) > 0",
    ),
    Named(
        "GreatCircleExponential",
        "The exponential of the distance along a sphere.",
        "exp(-acos(dot(x,y))/lengthscale)",
        {"lengthscale": 1},
        "lengthscale > 0",
        "S^d",
    ),
]

_CYCLE, _CYCLE_RANGES = {"lengthscale": 1, "period": 2}, "lengthscale > 0, period > 0"
_OSCILLATING = [
    Named(
        "Periodic",
        "Periodic in each column.",
        "exp(-2*sum(sin(pi*(x-y)/period)^2/lengthscale^2))",
        _CYCLE,
        _CYCLE_RANGES,
        columns=tuple(_CYCLE),
    ),
    Named(
        "ExpSineSquared",
        "Periodic in the distance, which is valid in one dimension only.",
        "exp(-2*sin(pi*norm(x-y)/period)^2/lengthscale^2)",
        _CYCLE,
        _CYCLE_RANGES,
        "R",
    ),
    Named("Cosine", "One frequency.", "cos(2*pi*sum((x-y)/period))", {"period": 2}, "period > 0", columns=("period",)),
    Named(
        "Gabor",
        "A Gaussian times a cosine.",
        "exp(-sum(((x-y)/lengthscale)^2)/2)*cos(2*pi*sum((x-y)/period))",
        _CYCLE,
        _CYCLE_RANGES,
        columns=tuple(_CYCLE),
    ),
    Named(
        "SpectralMixture",
        "One component of a spectral mixture: scale and add several.",
        "prod(exp(-2*pi^2*variance*(x-y)^2)*cos(2*pi*frequency*(x-y)))",
        {"frequency": 1, "variance": 0.25},
        "variance > 0",
        columns=("frequency", "variance"),
    ),
    Named(
        "DampedCosine",
        "A cosine that decays exponentially.",
        "exp(-abs(x-y)/lengthscale)*cos(2*pi*(x-y)/period)",
        _CYCLE,
        _CYCLE_RANGES,
        "R",
    ),
    _radial("Wave", "The hole effect, or sinc.", "sin(r)/r", domain="R^3"),
    _radial(
        "JBessel",
        "A Bessel hole effect, for up to 2ν + 2 dimensions.",
        "gamma(nu + 1)*2^nu*besselj(nu, r)/r^nu",
        {"nu": 1},
        "nu >= 1/2",
        domain="R^3",
        structural=("nu",),
    ),
]

_COMPACT = [
    _radial("Triangular", "The overlap of two intervals.", "max(1 - r, 0)", domain="R"),
    _radial("Circular", "The overlap of two discs.", "where(r < 1, 2/pi*(acos(r) - r*sqrt(1 - r^2)), 0)", domain="R^2"),
    _radial("Spherical", "The overlap of two balls.", "where(r < 1, 1 - 3/2*r + 1/2*r^3, 0)", domain="R^3"),
    _radial(
        "Pentaspherical",
        "The overlap of two balls in five dimensions.",
        "where(r < 1, 1 - 15/8*r + 5/4*r^3 - 3/8*r^5, 0)",
        domain="R^5",
    ),
    _radial(
        "Cubic",
        "The cubic model of geostatistics.",
        "where(r < 1, 1 - 7*r^2 + 35/4*r^3 - 7/2*r^5 + 3/4*r^7, 0)",
        domain="R^3",
    ),
    _radial("Askey", "A truncated power.", "max(1 - r, 0)^power", {"power": 2}, "power >= 2", domain="R^3"),
    _radial("Wendland0", "A continuous piecewise polynomial.", "max(1 - r, 0)^2", domain="R^3"),
    _radial("Wendland1", "A piecewise polynomial with two derivatives.", "max(1 - r, 0)^4*(1 + 4*r)", domain="R^3"),
    _radial(
        "Wendland2",
        "A piecewise polynomial with four derivatives.",
        "max(1 - r, 0)^6*(1 + 6*r + 35/3*r^2)",
        domain="R^3",
    ),
    _radial(
        "Wendland3",
        "A piecewise polynomial with six derivatives.",
        "max(1 - r, 0)^8*(1 + 8*r + 25*r^2 + 32*r^3)",
        domain="R^3",
    ),
]

_PROCESSES = [
    Named("Brownian", "Brownian motion.", "min(x,y)", domain="[0,inf)"),
    Named("BrownianBridge", "Brownian motion tied down at 1.", "min(x,y) - x*y", domain="[0,1]"),
    Named(
        "IntegratedBrownian",
        "Integrated Brownian motion: the cubic spline.",
        "min(x,y)^3/3 + min(x,y)^2*abs(x-y)/2",
        domain="[0,inf)",
    ),
    Named(
        "FractionalBrownian",
        "Fractional Brownian motion.",
        "(norm(x)^(2*hurst) + norm(y)^(2*hurst) - norm(x-y)^(2*hurst))/2",
        {"hurst": 0.75},
        "0 < hurst <= 1",
    ),
]

_HISTOGRAMS = [
    Named(
        "Chi2",
        "The exponential of the χ² distance.",
        "exp(-gamma*sum((x-y)^2/(x+y)))",
        {"gamma": 1},
        "gamma > 0",
        "[0,inf)^d",
    ),
    Named("AdditiveChi2", "The valid form of the additive χ² kernel.", "sum(2*x*y/(x+y))", domain="[0,inf)^d"),
    Named("HistogramIntersection", "The mass that two histograms share.", "sum(min(x,y))", domain="[0,inf)^d"),
    Named("Hellinger", "The Bhattacharyya coefficient.", "sum(sqrt(x*y))", domain="[0,inf)^d"),
    Named("MinMax", "The weighted Jaccard index.", "sum(min(x,y))/sum(max(x,y))", domain="(0,inf)^d"),
    Named(
        "Tanimoto",
        "The Jaccard index of fingerprints.",
        "dot(x,y)/(dot(x,x) + dot(y,y) - dot(x,y))",
        {},
        "norm(x) > 0",
    ),
    Named(
        "HammingIMQ",
        "An inverse power of the Hamming distance.",
        "((1 + alpha)/(alpha + sum(x != y)))^beta",
        {"alpha": 1, "beta": 0.5},
        "alpha > 0, beta > 0",
        "Z^d",
    ),
]

CATALOGUE: dict[str, Named] = {
    entry.name: entry for entry in _INNER_PRODUCTS + _DECAYING + _OSCILLATING + _COMPACT + _PROCESSES + _HISTOGRAMS
}
# Other libraries' names for the same formulas.
ALIASES = {"Exponential": "Matern12", "Stable": "GammaExponential", "Wiener": "Brownian", "Nugget": "Delta"}
CATALOGUE |= {alias: replace(CATALOGUE[usual], name=alias) for alias, usual in ALIASES.items()}
