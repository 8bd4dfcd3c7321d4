"""Kernels that are code: Python functions, and the objects of scikit-learn and GPyTorch.

Each reader is imported on use, since checking a formula loads no array library.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.untraceable import Untraceable
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.domains import Domain

if TYPE_CHECKING:
    from kernelalgebra.numeric.arrays import Array

__all__ = ["Untraceable", "hunt_numerically", "import_kernel", "own_gram"]


def _libraries(source: object) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(source).__mro__}


def import_kernel(source: object, domain: Domain | None) -> Kernel:
    """Raises Untraceable for code that can be called but not read."""
    if isinstance(source, type):
        raise FormulaError(f"{source.__name__} is a class: pass an instance, such as {source.__name__}()")
    libraries = _libraries(source)
    if "sklearn" in libraries:
        from kernelalgebra.interop.sklearn_import import import_sklearn

        return import_sklearn(source, domain)
    if "gpytorch" in libraries:
        from kernelalgebra.interop.gpytorch_import import import_gpytorch

        return import_gpytorch(source, domain)
    if callable(source):
        from kernelalgebra.interop.functions import import_function

        return import_function(source, domain)
    raise FormulaError(
        f"cannot read a {type(source).__name__} as a kernel: expected a formula, a Kernel, a SymPy expression, "
        "a Python function, or a kernel of scikit-learn or GPyTorch"
    )


def hunt_numerically(error: Untraceable, domain: Domain | None = None) -> list[str]:
    """What sampled Gram matrices suggest, as lines of text with the most important first."""
    from kernelalgebra.interop.hunting import hunt

    return hunt(error.box, domain or error.domain)


def own_gram(source: object, points: Array, domain: Domain) -> Array | None:
    """The Gram matrix with the rounding of the source's own code, if it has code that computes whole matrices."""
    from kernelalgebra.interop.blackbox import Layout, probe

    libraries = _libraries(source)
    if "gpytorch" in libraries:
        from kernelalgebra.interop.gpytorch_import import gram_function

        return gram_function(source, str(points.dtype))(points, points)
    if not callable(source) or isinstance(source, Kernel) or "sympy" in libraries:
        return None
    if "sklearn" in libraries:
        return source(points)  # type: ignore[no-any-return]
    box = probe(source, domain, "the function")[0]
    if box.layout in (Layout.NUMBERS, Layout.POINTS):
        return None
    return replace(box, argument_type=points.dtype.type if box.argument_type is float else int).gram(points)
