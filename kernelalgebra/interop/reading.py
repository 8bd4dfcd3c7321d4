"""The one front door: any kind of input to a Kernel."""

from __future__ import annotations

import sys
from dataclasses import replace

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.reader import adding_assumptions, read_text
from kernelalgebra.interop.notation.sets import read_domain
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.named import Named
from kernelalgebra.language.domains import Domain


def kernel(source: object, domain: str | Domain | None = None, assume: str | None = "") -> Kernel:
    """A kernel from a formula, a Kernel, a SymPy expression, a function or another library's kernel.

    `domain` replaces the source's own, and `assume` adds to its assumptions.
    """
    if not isinstance(domain, str | Domain | None) or not isinstance(assume, str | None):
        raise FormulaError('the domain and the assumptions are text, as in domain="[0,1]", assume="a > 0, b > 0"')
    points, notes = (read_domain(domain) if domain.strip() else (None, [])) if isinstance(domain, str) else (domain, [])
    found = _read(source, points, assume or "")
    found.claim()
    return replace(found, notes=(*found.notes, *notes)) if notes else found


def _read(source: object, domain: Domain | None, assume: str) -> Kernel:
    if isinstance(source, str):
        return read_text(source, domain, assume)
    if isinstance(source, Named):
        raise FormulaError(f"{source.name} builds a kernel when it is called: write {source.name}()")
    # Whoever holds a SymPy expression has imported SymPy.
    if "sympy" in sys.modules and isinstance(source, sys.modules["sympy"].Basic | sys.modules["sympy"].MatrixBase):
        from kernelalgebra.interop.symbolic import from_sympy

        return from_sympy(source, domain, assume)
    if not isinstance(source, Kernel):
        from kernelalgebra.interop.foreign import import_kernel

        source = import_kernel(source, domain)
    found = replace(source, domain=domain) if domain else source
    return adding_assumptions(found, assume) if assume.strip() else found
