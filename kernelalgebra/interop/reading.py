"""The one front door: any kind of input to a Kernel."""

from __future__ import annotations

from dataclasses import replace

from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.assumptions import parse_assumptions
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.parser import parse


def kernel(source: object, domain: str | Domain | None = None, assume: str = "") -> Kernel:
    """A kernel from a formula, a Kernel, a SymPy expression, a function or another library's kernel.

    `domain` replaces the source's own, and `assume` adds to its assumptions.
    """
    points = domain if isinstance(domain, Domain) else parse_domain(domain) if domain else None
    if isinstance(source, str):
        assumptions = parse_assumptions(assume)
        found = Kernel(parse(source, assumptions.callables), points, assumptions)
    else:
        if not isinstance(source, Kernel):
            from kernelalgebra.interop.foreign import import_kernel

            source = import_kernel(source, points)
        assumptions = source.assumptions & parse_assumptions(assume, source.assumptions.callables)
        found = replace(source, domain=points or source.domain, assumptions=assumptions)
    found.claim()
    return found
