"""The three sources of a model's inputs, and which rows have each."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from featurestore.fields import Layout
from modeling.arrays import Mask

SOURCES = ("structured", "answers", "text")


def sources_of(layout: Layout) -> tuple[str, ...]:
    offered = (layout.structured, layout.answers, layout.has_text)
    return tuple(source for source, inputs in zip(SOURCES, offered, strict=True) if inputs)


def has_source(frame: pd.DataFrame, source: str) -> Mask:
    if source == "answers":
        return frame["answered"].to_numpy(dtype=bool)
    if source == "text":
        return np.asarray(pd.notna(frame["text"].array))
    return np.ones(len(frame), dtype=bool)


def only_sources(layout: Layout, sources: Collection[str]) -> Layout:
    return replace(
        layout,
        structured=layout.structured if "structured" in sources else (),
        coordinates=layout.coordinates if "structured" in sources else None,
        answers=layout.answers if "answers" in sources else (),
        has_text=layout.has_text and ("text" in sources or "embeddings" in sources),
    )
