"""Decide whether a kernel is valid, with a checked proof or an exact counterexample."""

from importlib import import_module
from typing import Any

# Each public name with its module, imported on first use so that a check loads no array library.
_HOMES = {
    "KernelAlgebraError": "errors",
    "FormulaError": "errors",
    "DataError": "errors",
    "CertificateError": "errors",
    "check": "checking",
    "assert_valid": "checking",
    "Result": "result",
    "verify": "result",
    "kernel": "interop.reading",
    "to_sympy": "interop.symbolic",
    "to_sklearn": "interop.sklearn_export",
    "diagnose": "diagnosis",
    "feature_map": "mapping",
    "KernelFeatures": "transformer",
    "FeatureMap": "features.maps",
    "NotProvedError": "features.errors",
    "FeatureError": "features.errors",
    "grade": "grading",
    "plot": "plotting",
    "Kernel": "kernels.kernel",
    "exp": "kernels.kernel",
    "Features": "kernels.kernel",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"kernelalgebra.{_HOMES[name]}"), name)
    if name[0].isupper() and name in _named_kernels():
        return _named_kernels()[name]
    raise AttributeError(f"module 'kernelalgebra' has no attribute {name!r}")


def _named_kernels() -> dict[str, Any]:
    return dict(import_module("kernelalgebra.kernels.catalogue").CATALOGUE)


def __dir__() -> list[str]:
    return [*__all__, *_named_kernels()]
