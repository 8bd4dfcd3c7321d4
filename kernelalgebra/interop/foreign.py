"""Kernels that are code: Python functions, and the objects of scikit-learn and GPyTorch."""

from __future__ import annotations

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.blackbox import Untraceable
from kernelalgebra.interop.functions import import_function
from kernelalgebra.interop.hunting import hunt_numerically
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.domains import Domain

__all__ = ["Untraceable", "hunt_numerically", "import_kernel"]


def import_kernel(source: object, domain: Domain | None) -> Kernel:
    """Raises Untraceable for code that can be called but not read."""
    if isinstance(source, type):
        raise FormulaError(f"{source.__name__} is a class: pass an instance, such as {source.__name__}()")
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if "sklearn" in libraries:
        from kernelalgebra.interop.sklearn_import import import_sklearn

        return import_sklearn(source, domain)
    if "gpytorch" in libraries:
        from kernelalgebra.interop.gpytorch_import import import_gpytorch

        return import_gpytorch(source, domain)
    if callable(source):
        return import_function(source, domain)
    raise FormulaError(
        f"cannot read a {type(source).__name__} as a kernel: expected a formula, a Kernel, a SymPy expression, "
        "a Python function, or a kernel of scikit-learn or GPyTorch"
    )
