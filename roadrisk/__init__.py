"""LLM risk features from crash narratives, and models on them. Each command is a function here.

The functions are imported when first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from featurestore.errors import RoadriskError as RoadriskError

if TYPE_CHECKING:
    from featurestore.store import connect as connect
    from roadrisk.batches import cancel as cancel
    from roadrisk.batches import retry as retry
    from roadrisk.batches import status as status
    from roadrisk.comparing import compare as compare
    from roadrisk.distilling import distill as distill
    from roadrisk.evaluating import evaluate as evaluate
    from roadrisk.extraction import enqueue as enqueue
    from roadrisk.extraction import estimate as estimate
    from roadrisk.extraction import extract as extract
    from roadrisk.importing import import_answers as import_answers
    from roadrisk.loading import load as load
    from roadrisk.main_job import run as run
    from roadrisk.masking import mask as mask
    from roadrisk.predicting import predict as predict
    from roadrisk.querying import join as join
    from roadrisk.querying import sql as sql
    from roadrisk.snapshots import snapshot as snapshot
    from roadrisk.snapshots import snapshot_rows as snapshot_rows
    from roadrisk.training import ablate as ablate
    from roadrisk.training import rebuild as rebuild
    from roadrisk.training import train as train
    from roadrisk.triaging import triage as triage
    from roadrisk.upkeep import erase as erase
    from roadrisk.upkeep import migrate as migrate

_MODULES = {
    "featurestore.store": ("connect",),
    "roadrisk.batches": ("cancel", "retry", "status"),
    "roadrisk.comparing": ("compare",),
    "roadrisk.distilling": ("distill",),
    "roadrisk.evaluating": ("evaluate",),
    "roadrisk.extraction": ("enqueue", "estimate", "extract"),
    "roadrisk.importing": ("import_answers",),
    "roadrisk.loading": ("load",),
    "roadrisk.main_job": ("run",),
    "roadrisk.masking": ("mask",),
    "roadrisk.predicting": ("predict",),
    "roadrisk.querying": ("join", "sql"),
    "roadrisk.snapshots": ("snapshot", "snapshot_rows"),
    "roadrisk.training": ("ablate", "rebuild", "train"),
    "roadrisk.triaging": ("triage",),
    "roadrisk.upkeep": ("erase", "migrate"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"roadrisk has no {name}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return ["RoadriskError", *_HOMES]
