"""Checks every kernel that scikit-learn and GPyTorch ship: python benchmarks/audit.py > docs/audit.md"""

import warnings

import gpytorch
import sklearn
import torch
from gpytorch import kernels as gp
from sklearn.gaussian_process import kernels as sk
from sklearn.svm import SVC

import kernelalgebra as ka

DOMAINS = ("R", "R^2", "R^3", "R^d")
TIMEOUT = 15
INTRODUCTION = f"""# An audit of scikit-learn's and GPyTorch's kernels

`python benchmarks/audit.py > docs/audit.md` writes this page. Each cell is the verdict of `ka.check(kernel, domain)`.
A Gaussian-process kernel is judged over the whole range of its hyperparameters, and an SVC at its settings.
`R^d` is every dimension at once. A kernel that is tied to other points has its own domain, in a table of its own.
Unknown means that neither a proof nor a counterexample was found in {TIMEOUT} s, so it can vary with the machine.
[libraries.md](libraries.md) says how kernels are read, and which are refused."""


def scikit_learn():
    """The kernels that take points of any length, and the others."""
    general = {
        "ConstantKernel()": sk.ConstantKernel(),
        "WhiteKernel()": sk.WhiteKernel(),
        "RBF()": sk.RBF(),
        **{f"Matern(nu={nu})": sk.Matern(nu=nu) for nu in (0.5, 1.5, 2.5, 0.8)},
        "RationalQuadratic()": sk.RationalQuadratic(),
        "ExpSineSquared()": sk.ExpSineSquared(),
        "DotProduct()": sk.DotProduct(),
        "DotProduct() ** 2": sk.DotProduct() ** 2,
        "DotProduct() ** 0.5": sk.DotProduct() ** 0.5,
        "RBF() ** 0.5": sk.RBF() ** 0.5,
        "RBF() ** -1": sk.RBF() ** -1,
        "-1 * RBF()": -1 * sk.RBF(),
        **{
            f'PairwiseKernel(metric="{metric}")': sk.PairwiseKernel(metric=metric)
            for metric in ("linear", "poly", "rbf", "laplacian", "sigmoid", "cosine")
        },
        **{f'SVC(kernel="{kernel}")': SVC(kernel=kernel) for kernel in ("linear", "poly", "rbf", "sigmoid")},
        'SVC(kernel="poly", coef0=-1)': SVC(kernel="poly", coef0=-1),
    }
    special = {
        "RBF([1, 1, 1])": sk.RBF([1, 1, 1]),
        "Matern([1, 1, 1])": sk.Matern([1, 1, 1]),
        **{f'PairwiseKernel(metric="{m}")': sk.PairwiseKernel(metric=m) for m in ("chi2", "additive_chi2")},
    }
    return general, special


def gpytorch_kernels():
    torch.manual_seed(0)
    general = {
        "ConstantKernel()": gp.ConstantKernel(),
        "ScaleKernel(RBFKernel())": gp.ScaleKernel(gp.RBFKernel()),
        **{f"MaternKernel(nu={nu})": gp.MaternKernel(nu) for nu in (0.5, 1.5, 2.5)},
        "RQKernel()": gp.RQKernel(),
        "PeriodicKernel()": gp.PeriodicKernel(),
        "CosineKernel()": gp.CosineKernel(),
        "LinearKernel()": gp.LinearKernel(),
        "PolynomialKernel(3)": gp.PolynomialKernel(3),
        **{f"PiecewisePolynomialKernel(q={q})": gp.PiecewisePolynomialKernel(q) for q in range(4)},
        "ArcKernel(MaternKernel())": gp.ArcKernel(gp.MaternKernel()),
        "CylindricalKernel(3, MaternKernel())": gp.CylindricalKernel(3, gp.MaternKernel()),
    }
    special = {
        "SpectralMixtureKernel(2)": gp.SpectralMixtureKernel(2),
        "SpectralMixtureKernel(2, ard_num_dims=3)": gp.SpectralMixtureKernel(2, ard_num_dims=3),
        "SpectralDeltaKernel(2, num_deltas=8)": gp.SpectralDeltaKernel(2, num_deltas=8),
        "RFFKernel(8, num_dims=2)": gp.RFFKernel(8, num_dims=2),
        "IndexKernel(3)": gp.IndexKernel(3),
        "HammingIMQKernel(4)": gp.HammingIMQKernel(4),
        "GaussianSymmetrizedKLKernel()": gp.GaussianSymmetrizedKLKernel(),
        "AdditiveStructureKernel(RBFKernel(), 3)": gp.AdditiveStructureKernel(gp.RBFKernel(), 3),
        "ProductStructureKernel(CosineKernel(), 3)": gp.ProductStructureKernel(gp.CosineKernel(), 3),
        "NewtonGirardAdditiveKernel(RBFKernel(), 3)": gp.NewtonGirardAdditiveKernel(gp.RBFKernel(), 3),
    }
    return general, special


def judge(kernel, domain):
    result = ka.check(kernel, domain, timeout=TIMEOUT)
    verdict = f"valid if `{result.condition}`" if result.condition else result.verdict
    return verdict if verdict == "valid" else f"**{verdict}**"


def table(heading, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def section(title, general, special):
    by_dimension = [[f"`{label}`", *(judge(kernel, domain) for domain in DOMAINS)] for label, kernel in general.items()]
    own = [[f"`{label}`", f"`{ka.kernel(kernel).domain}`", judge(kernel, None)] for label, kernel in special.items()]
    tables = (
        table(["kernel", *(f"`{domain}`" for domain in DOMAINS)], by_dimension),
        table(["kernel", "domain", "verdict"], own),
    )
    return "\n\n".join([f"## {title}", *tables])


def titles():
    return f"scikit-learn {sklearn.__version__}", f"GPyTorch {gpytorch.__version__}"


def page():
    with warnings.catch_warnings(action="ignore"):
        sections = [
            section(title, *kernels())
            for title, kernels in zip(titles(), (scikit_learn, gpytorch_kernels), strict=True)
        ]
    return "\n\n".join([INTRODUCTION, *sections]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
