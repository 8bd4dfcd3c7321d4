"""What `diagnose` returns."""

from __future__ import annotations

import json
from dataclasses import dataclass

from kernelalgebra.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    cause: str  # "kernel", "rounding", "duplicates", "rank", "none" or "unknown"
    # Counted from 0: those that show the kernel's fault, or those that are repeated, group by group.
    rows: list[int]
    # What to add to the diagonal: 0 if nothing is needed, and None if that is no cure.
    jitter: float | None
    result: Result
    findings: tuple[str, ...]

    def explain(self) -> str:
        return "\n".join([f"Cause: {self.cause}", *self.findings, "", self.result.explain()])

    __str__ = explain

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(vars(self) | {"result": self.result.to_data()}, indent=indent)

    def __repr__(self) -> str:
        return f"<Diagnosis {self.cause}: {' '.join(self.findings)}>"
