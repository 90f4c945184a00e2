"""The duration study's inputs, side by side in one matrix."""

import pandas as pd
from sklearn.pipeline import FeatureUnion

from featurestore.errors import RoadriskError
from featurestore.fields import Field, Kind, Layout
from modeling.duration.keywords import KEYWORDS, KeywordFeatures
from modeling.duration.text import text_lengths
from modeling.methods.answers import AnswerFeatures
from modeling.methods.structured import StructuredFeatures
from modeling.methods.tabular import Derived, TabularFeatures
from modeling.settings import Settings
from modeling.sources import inputs_of


class TextLength(TabularFeatures):
    def _derive(self, frame: pd.DataFrame) -> list[Derived]:
        return [Derived(Field("(text length)", Kind.NUMBER), "text", text_lengths(frame))]


def study_features(layout: Layout, settings: Settings) -> FeatureUnion:
    """Structured fields and answers as for severity, then the text's length and its keywords."""
    if not inputs_of(layout):
        raise RoadriskError(
            "No input is left to learn from. Name other --sources, or keep a column that "
            "screening leaves out by loading it with --features."
        )
    encoding, keywords = settings.encoding or "label", settings.keywords or KEYWORDS
    parts = [
        ("structured", StructuredFeatures(layout.structured, layout.coordinates, encoding)),
        ("answers", AnswerFeatures(layout.answers, encoding)),
        ("length", TextLength()),
        ("keywords", KeywordFeatures(keywords, settings.dictionary, settings.seed)),
    ]
    return FeatureUnion(parts if layout.has_text else parts[:2])


def column_origins(fitted: FeatureUnion) -> tuple[list[str], list[str]]:
    """The field behind each column but the keywords', and the keywords, which come last."""
    parts = dict(fitted.transformer_list)
    keywords = parts.pop("keywords").get_feature_names_out() if "keywords" in parts else []
    return [origin for part in parts.values() for origin in part.origins_], list(keywords)
