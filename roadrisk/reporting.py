"""Where a report's figures came from, and where it is written."""

from pathlib import Path

import pandas as pd

from extractor.students import NOTICE
from featurestore.errors import RoadriskError
from featurestore.snapshots import Snapshot
from featurestore.training_rows import LATEST
from modeling.reports.context import Context
from roadrisk.extractors import BUILTIN
from roadrisk.sample import MADE_UP

MADE_UP_NOTICE = (
    "These crashes are made up, to show how roadrisk works. No figure from them says anything "
    "about its accuracy, or about real roads."
)
IMPORTED_NOTICE = (
    "The answers were imported, so a model trained on them cannot read new text. It can score "
    "stored incidents; `roadrisk distill` makes a reader for new ones."
)


def context_of(title: str, snapshot: Snapshot, rows: pd.DataFrame, **more: str) -> Context:
    lineage, counts = snapshot.lineage, snapshot.counts
    reports = {None: "each incident's first", LATEST: "each incident's latest"}
    facts = {
        "Dataset": lineage.dataset,
        "Snapshot": f"{snapshot.name}, taken {snapshot.created_at:%Y-%m-%d %H:%M} UTC",
        "Content hash": snapshot.content_hash,
        "Report used": reports.get(lineage.horizon, f"the latest within {lineage.horizon}"),
        "Cut-off": f"{lineage.as_of:%Y-%m-%d %H:%M} UTC" if lineage.as_of else "none",
    }
    if snapshot.layout.has_text:
        facts["Masker version"] = lineage.masker_version
    if lineage.extractor:
        reader = lineage.extractor_model or lineage.extractor_kind
        facts["Extractor"] = f"{lineage.extractor} ({reader}), version {lineage.extractor_version}"
        facts["Answers"] = f"{counts.answered:,} of {counts.rows:,} incidents"
    facts |= {name.capitalize(): value for name, value in more.items()}
    facts["roadrisk version"] = lineage.roadrisk_version

    made_up = "source" in rows and bool((rows["source"] == MADE_UP).any())
    notices = {
        MADE_UP_NOTICE: made_up,
        NOTICE: lineage.extractor_model == BUILTIN,
        IMPORTED_NOTICE: lineage.extractor_kind == "imported",
    }
    return Context(title, facts, tuple(text for text, holds in notices.items() if holds), made_up)


def report_path(out: str | Path | None) -> Path | None:
    """Make the folder first, so that a bad one is found before the work and not after it."""
    if out is None:
        return None
    if Path(out).is_file():
        raise RoadriskError(f"--out {out} is a file. Name a folder, which will get report.html.")
    Path(out).mkdir(parents=True, exist_ok=True)
    return Path(out, "report.html")
