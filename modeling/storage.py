"""A model as bytes, in a form that runs no code on loading."""

import zipfile

import skops.io

from featurestore.errors import RoadriskError
from modeling.duration.trusted import TRUSTED as DURATION_TYPES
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
    "modeling.encoding.FieldEncoder",
    "modeling.severity.decision.Rule",
    "modeling.severity.fitting.SeverityModel",
    "modeling.severity.fitting.StackModel",
    "modeling.severity.linear.FieldMember",
    "modeling.severity.linear.TextMember",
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
        return Model(Settings.model_validate_json(parts["settings"]), *parts["model"])
    except Exception as error:  # Each library fails in its own way on state that it has outgrown.
        raise UnloadableModelError(f"The stored model cannot be loaded: {error}") from error
