"""A whole result as a document."""

from __future__ import annotations

from contextlib import suppress

from kernelalgebra.algebra.budget import OutOfTime, time_limit
from kernelalgebra.checker.findings import Findings, Obstacle
from kernelalgebra.checker.witness import Confirmed
from kernelalgebra.explain.derivation import Derivation
from kernelalgebra.explain.document import (
    Block,
    Bullets,
    Callout,
    Code,
    Document,
    Fields,
    Heading,
    Inline,
    Paragraph,
    Text,
)
from kernelalgebra.explain.hints import hint_text
from kernelalgebra.explain.reading import reading
from kernelalgebra.explain.refutation import parameter_values, refutation
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ONE

_UNIVERSAL_SECONDS = 5


def report(findings: Findings, level: int = 2) -> Document:
    """`level` is that of its headings."""
    claim = findings.claim
    verdict = Callout(findings.verdict, f"Verdict: {findings.verdict}.", _verdict(findings))
    blocks: list[Block] = [*reading(findings), verdict]
    if findings.verdict == "unknown":
        blocks += _obstacle(findings.obstacle or Obstacle())
    if claim is None:
        return Document("A function: unknown", blocks)
    vectors = {d.name for d in claim.assumptions.declarations if d.kind == "vector" or d.size is not None}
    for place, proof in enumerate(findings.proofs):
        several = len(findings.proofs) > 1
        blocks.append(Heading(f"Proof, case {place + 1}" if several else "Proof", level))
        if proof.when is not ONE:
            blocks.append(Paragraph(["Suppose that ", proof.when, "."]))
        derivation = Derivation(claim, proof)
        blocks += derivation.steps
        vectors |= derivation.vectors
    if findings.confirmed:
        blocks.append(Heading("Counterexample outside the condition" if findings.proofs else "Counterexample", level))
        blocks += refutation(findings.confirmed)
    if hints := [text for advice, hint in findings.hints if (text := hint_text(advice, hint, claim))]:
        blocks += [Heading("Also checked", level), Bullets(hints)]
    return Document(f"{str(claim.formula)[:80]}: {findings.verdict}", blocks, frozenset(vectors))


def _verdict(findings: Findings) -> Text:
    claim = findings.claim
    if claim is None or findings.verdict == "unknown":
        return ["Neither a proof nor a counterexample was found, so it may be valid or not."]
    if findings.confirmed and findings.verdict == "invalid":
        return _failure(claim, findings.confirmed)
    if findings.condition:
        return [
            "It is valid whenever ",
            parse(findings.condition),
            ". This condition is sufficient; it may not be necessary.",
        ]
    scope = ["in every dimension"] * (claim.domain.dimension is None)
    scope += ["for every admitted value of the parameters"] * bool(claim.parameters)
    kind = (
        "Every Gram matrix is positive semidefinite"
        if findings.judgment == "psd"
        else "It is conditionally negative definite"
    )
    return [kind, ", " * bool(scope), " and ".join(scope), "."]


def _failure(claim: Claim, confirmed: Confirmed) -> Text:
    fault = {
        "indefinite": "It has a Gram matrix that is not positive semidefinite",
        "asymmetric": "It is not symmetric",
        "undefined": "It is not defined on the whole domain",
    }[confirmed.counterexample.kind]
    if not claim.parameters:
        return [fault, "."]
    with suppress(OutOfTime), time_limit(_UNIVERSAL_SECONDS):
        if confirmed.for_all_parameters:
            return [fault, ". The same points fail for every admitted value of the parameters."]
    others = ". Other values are undecided: none was proved valid."
    return [fault, " when ", *parameter_values(confirmed), others]


def _obstacle(obstacle: Obstacle) -> list[Block]:
    blocks: list[Block] = [Callout("invalid", "Suspect, though not proved:", [seen]) for seen in obstacle.suspicions]
    found: list[tuple[str, Inline, str]] = [
        ("Stuck at", Code(obstacle.part), obstacle.part),
        ("Because", obstacle.reason, obstacle.reason),
        ("Try assuming", Code(obstacle.assumption), obstacle.assumption),
        ("Searched", "; ".join(obstacle.searched), "".join(obstacle.searched)),
    ]
    rows = [(label, [shown]) for label, shown, text in found if text.strip()]
    return [*blocks, *([Fields(rows)] if rows else [])]
