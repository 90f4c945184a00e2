"""Remove outcomes, times and identifiers from a narrative, and keep the physics."""

from featurestore.masking.masker import Masked, Masker

__all__ = ["Masked", "Masker"]
