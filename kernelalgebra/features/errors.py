"""Why a feature map cannot be given."""

from __future__ import annotations

from typing import Any

from kernelalgebra.checker.findings import Findings
from kernelalgebra.errors import KernelAlgebraError


class FeatureError(KernelAlgebraError, ValueError):
    """The map cannot be built in the way that was asked."""


class NotProvedError(FeatureError):
    """The kernel is not proved valid. `result` holds the evidence for `verdict`."""

    def __init__(self, result: Findings) -> None:
        self.result, self.verdict = result, result.verdict
        subject = f"{result.claim.formula} on {result.claim.domain}" if result.claim else "the kernel"
        advice = {
            "invalid": "it has no feature map, and `check` gives a counterexample",
            "conditional": f"it has a feature map once you assume {result.condition}",
        }.get(result.verdict, "no proof was found, so there is no feature map to read from one")
        super().__init__(f"the verdict on {subject} is {result.verdict}: {advice}")

    def __reduce__(self) -> tuple[Any, ...]:
        return NotProvedError, (self.result,)
