"""What `check` returns, and `verify`, which rebuilds one from its JSON."""

from __future__ import annotations

import json
from typing import Any, NoReturn

from kernelalgebra.algebra.budget import OutOfTime, time_limit
from kernelalgebra.checker.findings import Findings, replayed
from kernelalgebra.errors import CertificateError
from kernelalgebra.language import limits


class Result(Findings):
    """A verdict with its checked evidence. `verdict` is "valid", "invalid", "conditional" or "unknown"."""

    @classmethod
    def of(cls, findings: Findings) -> Result:
        return cls(**vars(findings))

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_data(), indent=indent)

    def explain(self, format: str = "text") -> str:
        """The reading, the verdict and the evidence, as "text", "markdown", "latex" or "html"."""
        from kernelalgebra.explain import explain

        return explain(self, format)

    def __bool__(self) -> NoReturn:
        raise TypeError('a result is not true or false, since it may be unknown: test result.verdict == "valid"')

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        subject = f": {self.claim.formula} on {self.claim.domain}" if self.claim else ""
        return f"<Result {self.verdict}{f' ({self.condition})' if self.condition else ''}{subject}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return verify, (self.to_json(),)

    def _repr_markdown_(self) -> str:
        return self.explain("markdown")


def verify(saved: str | bytes | dict[str, Any] | Result, timeout: float = 120) -> Result:
    """Replay the evidence of a result, given as JSON, with no search. Raises CertificateError if it does not stand."""
    if isinstance(saved, str | bytes) and len(saved) > limits.MAX_RESULT_CHARACTERS:
        raise CertificateError(f"a result may have at most {limits.MAX_RESULT_CHARACTERS:,} characters")
    try:
        data = json.loads(saved) if isinstance(saved, str | bytes) else saved
    except (ValueError, RecursionError) as error:
        raise CertificateError(f"the result is not JSON: {error}") from error
    try:
        with time_limit(timeout):
            return Result.of(replayed(data.to_data() if isinstance(data, Result) else data))
    except OutOfTime:
        raise CertificateError(f"the evidence was not replayed within {timeout:g} s") from None
    except RecursionError:
        raise CertificateError("the evidence is nested too deeply to replay") from None
