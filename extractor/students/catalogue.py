"""Students as extractors: their definitions, the one that ships, and opening a stored one."""

import hashlib
from importlib.resources import files

from extractor.recipes import Recipe, load_recipe
from extractor.students.student import Student
from extractor.students.weights import loads
from featurestore.extractors import Definition, Reads, StoredExtractor, read_weights
from featurestore.store import Store

NOTICE = (
    "builtin is not an LLM. It is a small offline reader of English that learned to imitate an "
    "LLM's answers on US crash narratives, and an LLM reads yours better."
)
_MOST_OPEN = 8
_open: dict[str, Student] = {}


def define_student(recipe: Recipe, weights: bytes, **lineage: object) -> Definition:
    """The version covers all that decides an answer: the weights, and the fields they fill."""
    reads: Reads = "audit" if recipe.keeps_outcomes else "masked"
    columns = [(field.name, field.kind.value, field.values) for field in recipe.fields]
    version = hashlib.sha256(weights + repr((reads, columns)).encode()).hexdigest()[:12]
    settings = {"recipe": recipe.to_settings(), "weights": version, **lineage}
    return Definition("student", version, settings, recipe.fields, reads)


def builtin() -> tuple[Definition, bytes]:
    """The student that ships with roadrisk, and its weights."""
    weights = files(__package__).joinpath("builtin.npz").read_bytes()
    return define_student(load_recipe("risk"), weights, model="builtin"), weights


def open_student(store: Store, extractor: StoredExtractor) -> Student:
    """Kept in memory by version, which names the same weights in any store."""
    definition = extractor.definition
    if (student := _open.get(definition.version)) is None:
        student = loads(read_weights(store, extractor.id) or b"", definition.fields)
        if len(_open) >= _MOST_OPEN:
            _open.clear()
        _open[definition.version] = student
    return student
