"""What a theorem may require of a problem, beyond conditions on its symbols."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trait:
    """`lacking` says why a theorem does not apply without it. With none, that theorem is of another kind altogether."""

    name: str
    lacking: str | None = None


POINTWISE = Trait("pointwise")
PAIRWISE = Trait("pairwise")
NO_INTERCEPT = Trait("no intercept", "it needs a problem without a free intercept, whose movement no penalty limits")
INTERCEPT = Trait("intercept", "it needs a free intercept")
ROW_DROPPED = Trait("row dropped", "it needs P₁ ≥ (1 − 1/n)·P₂, as when one of n rows of equal weight is dropped")
LOCALIZED = Trait("localized")
SAME_REGIONS = Trait("same regions", "it needs the same regions in both predictors")
PARTITIONS = Trait("partitions", "it needs regions that do not overlap")
