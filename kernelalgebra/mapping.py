"""`feature_map`: prove a kernel, and read its features from the proof."""

from __future__ import annotations

from functools import partial

from kernelalgebra.checking import check
from kernelalgebra.features.errors import NotProvedError
from kernelalgebra.features.maps import FeatureMap
from kernelalgebra.interop.foreign import Untraceable
from kernelalgebra.interop.reading import kernel


def feature_map(source: object, domain: str | None = None, assume: str = "", timeout: float = 10) -> FeatureMap:
    """The explicit feature map of anything that `check` takes. Raises NotProvedError unless it is proved valid."""
    try:
        subject = kernel(source, domain, assume)
    except Untraceable:
        raise NotProvedError(check(source, domain, assume, timeout)) from None
    result = check(subject, timeout=timeout)
    if result.verdict != "valid" and subject.tunable:
        # It may still be valid at the values that it has now.
        subject = subject.bind(**subject.values)
        result = check(subject, timeout=timeout)
    if result.verdict != "valid" or result.claim is None:
        raise NotProvedError(result)
    return FeatureMap(subject, result, result.claim, partial(feature_map, timeout=timeout))
