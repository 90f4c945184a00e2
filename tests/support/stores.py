"""Small datasets and answers, put straight into a store."""

import pandas as pd

import roadrisk
from featurestore.answers import Answer, save_answers
from featurestore.datasets import get_dataset
from featurestore.extractors import Definition, register
from featurestore.fields import Field, Kind
from featurestore.queue.selection import Selection

FIELDS = (
    Field("risk", Kind.SCORE, low=0, high=100),
    Field("night", Kind.FLAG),
    Field("mechanism", Kind.CHOICE, ("angle", "rollover")),
    Field("factors", Kind.CHOICES, ("speeding", "distraction")),
)
ROLES = {
    "id": "id",
    "text": "narrative",
    "time": "occurred",
    "label": "severity",
    "classes": "minor,severe",
}


def crash(id="a", narrative="The car struck a tree.", occurred="2024-03-01 10:00", **more):
    return {"id": id, "narrative": narrative, "occurred": occurred, "severity": "minor"} | more


def load(*rows, dataset="d", **options):
    """Gives (new, revised, unchanged)."""
    loaded = roadrisk.load(pd.DataFrame(rows), dataset, **ROLES | options)
    assert not loaded.rejections
    return loaded.new, loaded.revised, loaded.unchanged


def by_length(text):
    factors = ["speeding", "distraction"] if "tree" in text else []
    return {"risk": len(text), "night": "night" in text, "mechanism": "angle", "factors": factors}


def answer_all(store, name="e", dataset="d", read=by_length, reads="masked"):
    """Answer every stored text. `read` gives None for no answer, and {} for no crash."""
    extractor = register(
        store, name, Definition("llm", f"v-{name}", {"model": name}, FIELDS, reads)
    )
    with store.write() as db:
        texts = db.execute(Selection(get_dataset(store, dataset), extractor).unanswered().select())
        found = [(row.key, read(row.text)) for row in texts]
        save_answers(db, extractor.id, (Answer(k, v, bool(v)) for k, v in found if v is not None))
    return extractor


def query(sql):
    frame = roadrisk.sql(sql)
    return [tuple(row) for row in frame.astype(object).where(frame.notna(), None).to_numpy()]


def snapshot_of(*columns, dataset="d", **options):
    frame = roadrisk.snapshot_rows(roadrisk.snapshot(dataset, **options).name)[list(columns)]
    return [tuple(row) for row in frame.astype(object).where(frame.notna(), None).to_numpy()]
