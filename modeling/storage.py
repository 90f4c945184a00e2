"""A model as bytes, in a form that runs no code on loading."""

import math
import zipfile

import pandas as pd
import skops.io

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from modeling.duration.trusted import TRUSTED as DURATION_TYPES
from modeling.encoding import NUMERIC
from modeling.methods.trusted import TRUSTED as METHOD_TYPES
from modeling.model import Model
from modeling.settings import Settings

FORMAT = 1
"""Raise it when a fitted object changes in a way that would make an old one predict wrongly."""

TRUSTED = (
    "collections.OrderedDict",
    "collections.defaultdict",
    "featurestore.fields.Field",
    "featurestore.fields.Kind",
    "featurestore.fields.Layout",
    "lightgbm.basic.Booster",
    "modeling.boosting.BoostedTrees",
    "modeling.encoding.FieldEncoder",
    "modeling.severity.decision.Rule",
    "modeling.severity.density.CrashDensity",
    "modeling.severity.fitting.SeverityModel",
    "modeling.severity.fitting.StackModel",
    "modeling.severity.linear.FieldMember",
    "modeling.severity.linear.SparseMember",
    "modeling.severity.source.SourceModel",
    "modeling.severity.stack.SeverityStack",
    "modeling.severity.trees.TreeMember",
    "modeling.tfidf.TextEncoder",
    *DURATION_TYPES,
    *METHOD_TYPES,
)


class UnloadableModelError(RoadriskError):
    """The stored model does not work with the installed libraries. Training rebuilds it."""


def dumps(model: Model) -> bytes:
    parts = {
        "format": FORMAT,
        "settings": model.settings.model_dump_json(),
        "model": (model.layout, model.labels, model.predictor),
    }
    data: bytes = skops.io.dumps(parts, compression=zipfile.ZIP_DEFLATED)
    return data


def loads(data: bytes) -> Model:
    try:
        parts = skops.io.loads(data, trusted=list(TRUSTED))
        if parts["format"] != FORMAT:
            raise ValueError("another release of roadrisk stored it")
        model = Model(Settings.model_validate_json(parts["settings"]), *parts["model"])
        # Old state can load without complaint and fail only on use.
        model.predict(_blank_incident(model.layout))
    except Exception as error:  # Each library fails in its own way on state that it has outgrown.
        raise UnloadableModelError(f"The stored model cannot be loaded: {error}") from error
    return model


def _blank_incident(layout: Layout) -> pd.DataFrame:
    fields = layout.structured + layout.answers
    blanks = {field.name: math.nan if field.kind in NUMERIC else None for field in fields}
    return pd.DataFrame([{"incident_id": "", "text": None, "answered": False, **blanks}])
