"""A whole result as a document."""

from __future__ import annotations

from contextlib import suppress

from kernelalgebra.algebra.budget import OutOfTime, time_limit
from kernelalgebra.checker.findings import Findings, Obstacle
from kernelalgebra.checker.witness import Confirmed
from kernelalgebra.explain.conditions import in_words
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
from kernelalgebra.explain.sentences import MEANINGS
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ONE, subterms


def report(findings: Findings, seconds: float = 3) -> Document:
    """Finding the limits, and whether every parameter value fails, may each take `seconds` before it is left out."""
    claim = findings.claim
    verdict = Callout(findings.verdict, f"Verdict: {findings.verdict}.", _verdict(findings, seconds))
    blocks: list[Block] = [*reading(findings, seconds), verdict]
    if findings.verdict == "unknown":
        blocks += _obstacle(findings.obstacle or Obstacle(), claim)
    if claim is None:
        return Document("A function: unknown", blocks)
    vectors = {d.name for d in claim.assumptions.declarations if d.kind == "vector" or d.size is not None}
    judgments: set[str] = set()
    for place, proof in enumerate(findings.proofs):
        several = len(findings.proofs) > 1
        blocks.append(Heading(f"Proof, case {place + 1}" if several else "Proof"))
        if proof.when is not ONE:
            supposed = proof.when if several or not findings.condition else parse(findings.condition)
            blocks.append(Paragraph(["Suppose that ", *in_words([supposed]), "."]))
        derivation = Derivation(claim, proof)
        blocks += derivation.steps
        vectors |= derivation.vectors
        judgments |= {fact.judgment for fact in derivation.symbols}
    if findings.confirmed:
        blocks.append(Heading("Counterexample outside the condition" if findings.proofs else "Counterexample"))
        blocks += refutation(findings.confirmed)
    if hints := [text for advice, hint in findings.hints if (text := hint_text(advice, hint, claim))]:
        blocks += [Heading("Also checked"), Bullets(hints)]
    judgments |= {"cm"} if "bernstein" in judgments else set()  # the one is defined by the other
    if terms := [meaning for judgment, meaning in MEANINGS.items() if judgment in judgments]:
        blocks += [Heading("Terms used"), Bullets(terms)]
    return Document(f"{str(claim.formula)[:80]}: {findings.verdict}", blocks, frozenset(vectors))


def _verdict(findings: Findings, seconds: float) -> Text:
    claim = findings.claim
    if claim is None or findings.verdict == "unknown":
        return ["Neither a proof nor a counterexample was found, so it may be valid or not."]
    if findings.confirmed and findings.verdict == "invalid":
        return _failure(claim, findings.confirmed, seconds)
    if findings.condition:
        condition = in_words([parse(findings.condition)])
        return ["It is valid whenever ", *condition, ". This condition is sufficient; it may not be necessary."]
    scope = ["in every dimension"] * (claim.domain.dimension is None)
    scope += ["for every admitted value of the parameters"] * bool(claim.parameters)
    kind = (
        "Every Gram matrix is positive semidefinite"
        if findings.judgment == "psd"
        else "It is conditionally negative definite"
    )
    return [kind, ", " * bool(scope), " and ".join(scope), "."]


def _failure(claim: Claim, confirmed: Confirmed, seconds: float) -> Text:
    fault = {
        "indefinite": "It has a Gram matrix that is not positive semidefinite",
        "asymmetric": "It is not symmetric",
        "undefined": "It is not defined on the whole domain",
    }[confirmed.counterexample.kind]
    if not claim.parameters:
        return [fault, "."]
    with suppress(OutOfTime), time_limit(seconds):
        if confirmed.for_all_parameters:
            return [fault, ". The same points fail for every admitted value of the parameters."]
    others = ". Other values are undecided: none was proved valid."
    if claim.assumptions.declarations:
        others = ". So it is not valid in general. Other choices are undecided."
    return [fault, " when ", *parameter_values(confirmed), others]


def _obstacle(obstacle: Obstacle, claim: Claim | None) -> list[Block]:
    parts = (term for term in subterms(claim.formula) if str(term) == obstacle.part) if claim else iter(())
    blocks: list[Block] = [Callout("invalid", "Suspect, though not proved:", [seen]) for seen in obstacle.suspicions]
    found: list[tuple[str, Inline, str]] = [
        ("Stuck at", next(parts, Code(obstacle.part)), obstacle.part),
        ("Because", obstacle.reason, obstacle.reason),
        ("Try assuming", Code(obstacle.assumption), obstacle.assumption),
        ("Searched", "; ".join(obstacle.searched), "".join(obstacle.searched)),
    ]
    rows = [(label, [shown]) for label, shown, text in found if text.strip()]
    return [*blocks, *([Fields(rows)] if rows else [])]
