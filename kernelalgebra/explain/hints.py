"""What does hold. Each sentence states a hint's own checked claim, so it is true whatever the hint's advice says."""

from __future__ import annotations

from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import admitted
from kernelalgebra.checker.findings import Findings
from kernelalgebra.explain.conditions import in_words
from kernelalgebra.explain.document import Inline
from kernelalgebra.explain.reading import assuming
from kernelalgebra.explain.refutation import parameter_values
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse

# These only suggest, and claim nothing.
ADVICE = {
    "product": "Try the product over the coordinates: ",
    "chord": "Try the chord in place of the great-circle distance: ",
    "euclidean": "Try the Euclidean distance: ",
    "gibbs": "Try adding Gibbs' factor for the varying lengthscale: ",
}


def hint_text(advice: str, hint: Findings, original: Claim) -> list[Inline]:
    claim = hint.claim
    if claim is None or hint.verdict == "unknown":
        return []
    scope: list[Inline] = [" on ", claim.domain]
    if claim.assumptions != original.assumptions:
        scope += assuming(claim)
    if hint.judgment == "cnd":
        if not _is_negative_of(claim, original):
            return ["The formula ", claim.formula, " is conditionally negative definite", *scope, "."]
        return ["It is conditionally positive definite", *scope, ", so it is fine there for an SVM with a bias term."]
    subject: list[Inline] = (
        ["The same formula"] if claim.formula is original.formula else ["The formula ", claim.formula]
    )
    if hint.verdict == "invalid":
        values = parameter_values(hint.confirmed) if hint.confirmed else []
        return [*subject, " fails", *scope, *([", at ", *values] if values else []), "."]
    if advice in ADVICE and claim.formula is not original.formula:
        subject = [ADVICE[advice], claim.formula]
    condition = [", whenever ", *in_words([parse(hint.condition)])] if hint.condition else []
    return [*subject, " is valid", *scope, *condition, "."]


def _is_negative_of(claim: Claim, original: Claim) -> bool:
    if claim.assumptions.declarations != original.assumptions.declarations:
        return False
    if claim.formula is -original.formula:
        return True
    with suppress(Undecided):
        context = Context.of(claim)
        return claim.domain == original.domain and context.equal(
            admitted(context, claim.formula), -admitted(context, original.formula)
        )
    return False
