"""A claim with its verdict and its evidence. `replayed` is the only way to a verdict other than unknown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from kernelalgebra.checker.certificate import Proof, field, items, read_condition, replay
from kernelalgebra.checker.witness import Confirmed, Counterexample, confirm
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.claim import Claim, read_claim
from kernelalgebra.language.tree import ONE

FORMAT = 1
# Whether each verdict has a condition, a certificate and a counterexample; None where it may or may not.
_EVIDENCE = {
    "valid": (False, True, False),
    "conditional": (True, True, None),
    "invalid": (False, False, True),
    "unknown": (False, False, False),
}


@dataclass(frozen=True)
class Obstacle:
    """Why a verdict is unknown. It is advice, and claims nothing."""

    part: str = ""  # the smallest part that was not proved
    reason: str = ""
    assumption: str = ""  # one that would unblock the proof
    searched: tuple[str, ...] = ()
    suspicions: tuple[str, ...] = ()  # what a numerical hunt saw


@dataclass(frozen=True, eq=False)
class Findings:
    verdict: str
    claim: Claim | None  # None for a function that could not be read as a formula
    condition: str | None = None
    certificate: dict[str, Any] | None = None
    counterexample: Counterexample | None = None
    proofs: tuple[Proof, ...] = ()  # the certificate's cases, replayed
    confirmed: Confirmed | None = None  # the counterexample, checked
    # Other claims, each checked like this one, by why they are of interest: a key of explain's advice.
    hints: tuple[tuple[str, Findings], ...] = ()
    # A "cnd" verdict is about being conditionally negative definite. Only a hint has one.
    judgment: str = "psd"
    notes: tuple[str, ...] = ()  # how the input was read
    obstacle: Obstacle | None = None

    def to_data(self) -> dict[str, Any]:
        claim = self.claim
        data = {
            "format": FORMAT,
            "verdict": self.verdict,
            "formula": claim and str(claim.formula),
            "domain": claim and str(claim.domain),
            "assume": str(claim.assumptions) if claim else "",
            "condition": self.condition,
            "certificate": self.certificate,
            "counterexample": self.counterexample and self.counterexample.to_data(),
        }
        optional = {
            "judgment": self.judgment != "psd" and self.judgment,
            "hints": [{"advice": advice, **hint.to_data()} for advice, hint in self.hints],
            "notes": list(self.notes),
            "obstacle": self.obstacle and {key: _listed(value) for key, value in vars(self.obstacle).items()},
        }
        return data | {key: value for key, value in optional.items() if value}


def _listed(value: str | tuple[str, ...]) -> str | list[str]:
    return value if isinstance(value, str) else list(value)


def replayed(data: Any, is_hint: bool = False) -> Findings:
    """Check the evidence against the claim, with no search. Raises CertificateError."""
    if field(data, "format", int) != FORMAT:
        raise CertificateError(f"the result has format {data['format']}, and this version reads format {FORMAT}")
    verdict, judgment = field(data, "verdict", str), field(data, "judgment", str, "psd")
    if verdict not in _EVIDENCE or (judgment != "psd" and (judgment, verdict, is_hint) != ("cnd", "valid", True)):
        raise CertificateError("the verdict must be valid, invalid, conditional or unknown, and about validity")
    keys = ("condition", "certificate", "counterexample")
    for key, wanted in zip(keys, _EVIDENCE[verdict], strict=True):
        if wanted not in (None, data.get(key) is not None):
            raise CertificateError(f"a result that is {verdict} must have {'a' if wanted else 'no'} {key}")
    text, certificate, witness = map(data.get, keys)
    notes, obstacle = tuple(items(data, "notes", str)), _obstacle(data) if verdict == "unknown" else None
    if verdict == "unknown" and data.get("formula") is None:
        return Findings(verdict, None, notes=notes, obstacle=obstacle)
    listed = [] if is_hint else items(data, "hints", dict, limits.MAX_HINTS)
    try:
        claim = read_claim(field(data, "formula", str), field(data, "domain", str), field(data, "assume", str, ""))
        condition = ONE if text is None else read_condition(claim, field(data, "condition", str))
    except FormulaError as error:
        raise CertificateError(f"the claim cannot be read: {error}") from error
    proofs = () if certificate is None else tuple(replay(claim, condition, certificate, judgment))
    confirmed = None if witness is None else confirm(claim, Counterexample.from_data(witness))
    hints = tuple((field(hint, "advice", str), replayed(hint, is_hint=True)) for hint in listed)
    counterexample = confirmed.counterexample if confirmed else None
    return Findings(
        verdict, claim, text, certificate, counterexample, proofs, confirmed, hints, judgment, notes, obstacle
    )


def _obstacle(data: Any) -> Obstacle:
    given = field(data, "obstacle", dict, {})
    part, reason, assumption = (field(given, key, str, "") for key in ("part", "reason", "assumption"))
    searched, suspicions = (tuple(items(given, key, str)) for key in ("searched", "suspicions"))
    return Obstacle(part, reason, assumption, searched, suspicions)
