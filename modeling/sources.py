"""The three sources of a model's inputs, and which rows have each."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.fields import Kind, Layout
from modeling.arrays import Mask
from modeling.settings import Settings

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


def usable_inputs(layout: Layout, settings: Settings) -> Layout:
    """The layout cut to what the settings' model reads. The sources that they name must exist."""
    for source in settings.sources:
        if ("text" if source == "embeddings" else source) not in sources_of(layout):
            raise RoadriskError(
                f"--sources asks for {source}, but this snapshot has only "
                f"{' and '.join(sources_of(layout)) or 'outcomes'}. Leave it out of --sources."
            )
    if settings.is_published and settings.target == "severity":
        return only_sources(layout, settings.published_sources)
    # Quotes repeat the text, which the other models read whole.
    answers = tuple(field for field in layout.answers if field.kind is not Kind.QUOTES)
    return only_sources(replace(layout, answers=answers), settings.sources or SOURCES)


def inputs_of(layout: Layout) -> dict[str, tuple[str, ...]]:
    """The names of the inputs, by source."""
    names = (
        tuple(field.name for field in layout.structured),
        tuple(field.name for field in layout.answers),
        ("text",) if layout.has_text else (),
    )
    return {source: inputs for source, inputs in zip(SOURCES, names, strict=True) if inputs}
