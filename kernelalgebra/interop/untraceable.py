"""The error for code that can be called but not read. Catching it must not import NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.domains import Domain

if TYPE_CHECKING:
    from kernelalgebra.interop.blackbox import BlackBox


class Untraceable(FormulaError):
    """No formula is sure to match, so the kernel can be hunted numerically but not judged."""

    def __init__(self, box: BlackBox, domain: Domain, subject: str, reason: str) -> None:
        super().__init__(f"{subject} cannot be read as a formula: {reason}")
        self.box, self.domain, self.subject, self.reason = box, domain, subject, reason
        self.function = box.function

    def __reduce__(self) -> tuple[Any, ...]:
        """The function may not survive a trip between processes, but the message must."""
        return FormulaError, self.args
