"""`check` and `assert_valid`."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace

from kernelalgebra.algebra.budget import time_limit
from kernelalgebra.checker.findings import Obstacle
from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.foreign import Untraceable, hunt_numerically
from kernelalgebra.interop.reading import kernel
from kernelalgebra.language.domains import Domain
from kernelalgebra.result import Result
from kernelalgebra.search.deciding import decide
from kernelalgebra.search.rulesets import allowed_rules


def check(
    source: object,
    domain: str | Domain | None = None,
    assume: str = "",
    timeout: float = 10,
    rules: str | Iterable[str] | None = None,
) -> Result:
    """Decide whether a kernel is valid.

    `source` is a formula, a Kernel, a SymPy expression, a Python function, or a scikit-learn or GPyTorch kernel.
    `domain` replaces its domain, and `assume` adds to its assumptions. After `timeout` seconds the verdict is
    unknown. `rules` confines the proof to "basic", or to a list of rule names.
    """
    if not isinstance(timeout, int | float) or math.isnan(timeout) or timeout <= 0:
        raise FormulaError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    allowed = allowed_rules(rules)
    try:
        read = kernel(source, domain, assume or "")
    except Untraceable as error:
        with time_limit(timeout):
            suspicions = tuple(hunt_numerically(error, error.domain))
        searched = ("sampled Gram matrices, which prove nothing",)
        return Result("unknown", None, obstacle=Obstacle("", str(error), searched=searched, suspicions=suspicions))
    with time_limit(timeout):
        found = decide(read.claim(), allowed)
    return Result.of(replace(found, notes=read.notes + found.notes))


def assert_valid(
    source: object,
    domain: str | Domain | None = None,
    assume: str = "",
    timeout: float = 10,
    rules: str | Iterable[str] | None = None,
) -> Result:
    """For a test suite: raises AssertionError, with the evidence, on any verdict but valid."""
    __tracebackhide__ = True
    result = check(source, domain, assume, timeout, rules)
    if result.verdict != "valid":
        raise AssertionError(f"the kernel is {result.verdict}, not valid\n\n{result.explain()}")
    return result
