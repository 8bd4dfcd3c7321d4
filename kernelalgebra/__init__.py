"""Decide whether a kernel is valid, with a checked proof or an exact counterexample."""

from importlib import import_module
from typing import Any

# Each public name with its module, imported on first use so that a check loads no array library.
_HOMES = {
    "KernelAlgebraError": "errors",
    "FormulaError": "errors",
    "DataError": "errors",
    "CertificateError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kernelalgebra' has no attribute {name!r}")
    return getattr(import_module(f"kernelalgebra.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
