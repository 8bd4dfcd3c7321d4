"""scikit-learn's Gaussian-process kernels, and the kernels of its estimators, as formulas."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import svm
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor, kernels
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import PAIRWISE_KERNEL_FUNCTIONS, pairwise_kernels
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.constants import exact
from kernelalgebra.interop.functions import import_function
from kernelalgebra.interop.hyperparameters import Hyperparameters, UnknownClass, constants, entry_for, matern
from kernelalgebra.interop.pairwise import KERNELS, ON_NONNEGATIVES, settings_of
from kernelalgebra.interop.sklearn_kernel import FormulaKernel
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.functions import dot, exp, norm, sin
from kernelalgebra.language.tree import DIM, PI, Expr, X, Y, name, node, substitute, transform

_MACHINES = (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM)
_PROCESSES = (GaussianProcessRegressor, GaussianProcessClassifier)
_OTHER_ESTIMATORS = (KernelRidge, KernelPCA, Nystroem)


class _Reader(Hyperparameters):
    def read(self, kernel: Any) -> Expr:
        return entry_for(kernel, _FORMULAS)(self, kernel)

    def hyperparameter(self, kernel: Any, label: str) -> Expr:
        value, declared = getattr(kernel, label), getattr(kernel, f"hyperparameter_{label}")
        if np.size(value) > 1:
            self.require_dimension(np.size(value), f"its {label} has {np.size(value)} entries")
        # A negative value has no logarithm, so the optimiser cannot start from it.
        if declared.fixed or np.min(value) < 0:
            return self.fixed(value)
        return self.tunable(label, value, *np.asarray(declared.bounds, float).T)

    def distance(self, kernel: Any) -> Expr:
        scale = self.hyperparameter(kernel, "length_scale")
        return norm((X - Y) / scale) if np.size(kernel.length_scale) > 1 else norm(X - Y) / scale

    def rational_quadratic(self, kernel: Any) -> Expr:
        # Read in the order of scikit-learn's theta, which `to_sklearn` keeps.
        alpha, distance = self.hyperparameter(kernel, "alpha"), self.distance(kernel)
        return (1 + distance**2 / (2 * alpha)) ** -alpha

    def exp_sine_squared(self, kernel: Any) -> Expr:
        scale, period = self.hyperparameter(kernel, "length_scale"), self.hyperparameter(kernel, "periodicity")
        return exp(-2 * sin(PI * norm(X - Y) / period) ** 2 / scale**2)

    def pairwise_kernel(self, kernel: Any) -> Expr:
        if callable(kernel.metric):
            raise UnknownClass("its PairwiseKernel calls a function: check that function itself")
        settings = dict(kernel.pairwise_kernels_kwargs or {})
        if "gamma" in settings_of(kernel.metric):
            settings["gamma"] = self.hyperparameter(kernel, "gamma")
        return self.pairwise(kernel.metric, settings)

    def pairwise(self, metric: str, settings: dict[str, Any]) -> Expr:
        if metric not in KERNELS:
            raise FormulaError(f"{self.subject} has the kernel {metric!r}, which has no formula")
        if metric in ON_NONNEGATIVES:
            self.default = parse_domain("[0,inf)^d")
        defaults = inspect.signature(PAIRWISE_KERNEL_FUNCTIONS[metric]).parameters
        values = {key: settings.get(key, defaults[key].default) for key in settings_of(metric)}
        arguments = {
            key: 1 / DIM if value is None else value if isinstance(value, Expr) else exact(value)
            for key, value in values.items()
        }
        formula = KERNELS[metric](X, Y, **arguments)
        # The guard of a χ² term gives 0/0 the value that its limit has anyway, and only hides it from the proof.
        unguarded = transform(formula, lambda term: term.args[1] if term.op == "where" else term)
        return unguarded if metric in ON_NONNEGATIVES else formula

    def exported(self, kernel: FormulaKernel) -> Expr:
        """One of ours, which may sit inside a composite."""
        source = kernel.to_kernel()
        bounds = {declared.name: declared.bounds for declared in kernel.hyperparameters if not declared.fixed}
        renamed = {
            name(symbol): self.tunable(symbol, value, *bounds[symbol].T) if symbol in bounds else constants(value)
            for symbol, value in source.values.items()
        }
        self.conditions += [substitute(c, renamed) for c in source.assumptions.conditions if c.points]
        self.default = source.unbound_claim.domain
        return substitute(source.formula, renamed)

    def compound(self, _: Any) -> Expr:
        raise FormulaError("CompoundKernel is a stack of kernels and not one: check each of its .kernels")


_FORMULAS: dict[type, Callable[[_Reader, Any], Expr]] = {
    kernels.Sum: lambda reader, k: reader.read(k.k1) + reader.read(k.k2),
    kernels.Product: lambda reader, k: reader.read(k.k1) * reader.read(k.k2),
    kernels.Exponentiation: lambda reader, k: reader.read(k.kernel) ** exact(k.exponent),
    kernels.ConstantKernel: lambda reader, k: reader.hyperparameter(k, "constant_value"),
    kernels.WhiteKernel: lambda reader, k: node("noise", reader.hyperparameter(k, "noise_level")),
    kernels.RBF: lambda reader, k: exp(-(reader.distance(k) ** 2) / 2),
    kernels.Matern: lambda reader, k: matern(k.nu, reader.distance(k)),
    kernels.DotProduct: lambda reader, k: reader.hyperparameter(k, "sigma_0") ** 2 + dot(X, Y),
    kernels.RationalQuadratic: _Reader.rational_quadratic,
    kernels.ExpSineSquared: _Reader.exp_sine_squared,
    kernels.PairwiseKernel: _Reader.pairwise_kernel,
    kernels.CompoundKernel: _Reader.compound,
    FormulaKernel: _Reader.exported,
}


def import_sklearn(source: Any, domain: Domain | None) -> Kernel:
    subject = f"scikit-learn's {type(source).__name__}"
    if isinstance(source, kernels.Kernel):
        return _process_kernel(source, _Reader(subject, domain))
    if isinstance(source, Pipeline):
        return import_sklearn(source[-1], domain)
    if isinstance(source, BaseSearchCV) and hasattr(source, "best_estimator_"):
        return import_sklearn(source.best_estimator_, domain)
    if not isinstance(source, _MACHINES + _PROCESSES + _OTHER_ESTIMATORS):
        raise FormulaError(f"{subject} has no kernel that can be read")
    reader = _Reader(f"the kernel of {subject}", domain)
    # A machine with a kernel of the user's own records only the shape of its data.
    columns = getattr(source, "n_features_in_", None) or (*getattr(source, "shape_fit_", ()), None, None)[1]
    if columns and domain is None:
        reader.dimension = columns
        reader.notes.append(f"the model was fitted on {reader.dimension} column(s), so it is judged in that dimension")
    if isinstance(source, _PROCESSES):
        default = kernels.ConstantKernel(1.0, "fixed") * kernels.RBF(1.0, "fixed")
        fitted = getattr(source, "kernel_", None)
        # A classifier of several classes holds copies of one kernel, which differ only within its bounds.
        fitted = fitted.kernels[0] if isinstance(fitted, kernels.CompoundKernel) else fitted
        return _process_kernel(fitted or source.kernel or default, reader)
    if isinstance(source.kernel, kernels.Kernel):
        # These estimators never move a kernel's hyperparameters.
        reader.tunes = False
        return _process_kernel(source.kernel, reader)
    if callable(source.kernel):
        settings = getattr(source, "kernel_params", None) or {}
        return import_function(partial(source.kernel, **settings), reader.known_domain)
    return _named_kernel(source, reader)


def _process_kernel(kernel: Any, reader: _Reader) -> Kernel:
    def gram(left: Any, right: Any) -> Any:
        return kernel(left, None if right is left else right)

    try:
        formula = reader.read(kernel)
    except UnknownClass as error:
        raise reader.untraceable(gram, error) from None
    return reader.confirmed(formula, gram)


def _named_kernel(model: Any, reader: _Reader) -> Kernel:
    settings = {key: getattr(model, key) for key in ("gamma", "degree", "coef0")}
    if isinstance(model, Nystroem):
        settings = {**(model.kernel_params or {}), **{key: v for key, v in settings.items() if v is not None}}
    symbols = dict(settings)
    if isinstance(settings.get("gamma"), str) and "gamma" in settings_of(model.kernel):
        if model.gamma == "auto":
            settings["gamma"] = symbols["gamma"] = None
        else:
            settings["gamma"] = getattr(model, "_gamma", 1.0)
            symbols["gamma"] = reader.tunable("gamma", settings["gamma"], 0, np.inf)
            reader.notes.append('gamma="scale" depends on the data, so it stands for any positive gamma')
    formula = reader.pairwise(model.kernel, symbols)
    return reader.confirmed(formula, partial(pairwise_kernels, metric=model.kernel, filter_params=True, **settings))
