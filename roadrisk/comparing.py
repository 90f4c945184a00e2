"""Setting extractors side by side on the same narratives."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from extractor.recipes import RecipeSource
from extractor.students import NOTICE
from featurestore.answers import read_answers
from featurestore.datasets import Dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.export import write_table
from featurestore.extractors import StoredExtractor
from featurestore.fields import Field, Kind
from featurestore.latest import latest_codes
from featurestore.queue.batches import Limits
from featurestore.remasking import refresh_masking
from featurestore.store import Db, Store, connect
from featurestore.training_rows import LATEST, Timing, read_rows
from modeling.coding import Coding, check_coding, line_up
from modeling.comparison import (
    Answers,
    ExtractorComparison,
    Severity,
    furthest_apart,
    pair_up,
    score_severity,
)
from modeling.reports.context import Context
from roadrisk.contenders import ask, describe, draw, enter
from roadrisk.extractors import BUILTIN
from roadrisk.reporting import MADE_UP_NOTICE, report_path
from roadrisk.sample import MADE_UP

DEFAULT_SAMPLE = 200
"""So that trying an LLM never sends it a whole dataset unasked."""

MOST_MEASURED = 20_000
"""Unless --sample asks for more. Agreement on so many is known to within a hundredth."""


def compare(
    dataset: str,
    names: Sequence[str] = (),
    *,
    models: Sequence[str] = (),
    sample: int | None = None,
    against: Sequence[str] = (),
    api_base: Sequence[str] = (),
    recipe: RecipeSource | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    db: Db = None,
    **limits: Any,
) -> ExtractorComparison:
    """Compare stored extractors, by `names`, and `models`, which first read a seeded sample.

    Only `models` can cost money, and `max_cost` holds for them together. Each of `against` is
    `FIELD=COLUMN` or `FIELD:OPTION=COLUMN`. `recipe` defaults to that of the first name.
    """
    if "model" in limits:
        raise RoadriskError("There is no option model. Did you mean models?")
    names, models, against, api_base = map(_listed, (names, models, against, api_base))
    if sample is not None and sample < 1:
        raise RoadriskError(f"--sample cannot be {sample}. Give a number of narratives.")
    if sample is None and set(models) - {BUILTIN}:
        sample = DEFAULT_SAMPLE
    budget, page, store = Limits.parse(**limits), report_path(out), connect(db)
    incidents = get_dataset(store, dataset)
    incidents.require_text()
    refresh_masking(store, incidents)
    entrants = enter(store, names, models, api_base, recipe)
    extractors = [entrant.extractor for entrant in entrants]
    codings = [pair for spec in against for pair in _codings(store, incidents, extractors, spec)]
    # A check of codes is there to list every disagreement.
    pool = draw(store, incidents, entrants, sample, None if against else MOST_MEASURED, seed)
    pauses = ask(store, incidents, entrants, pool, budget)

    given = {each.name: read_answers(store, each, incidents, pool.ids) for each in extractors}
    compared = [each for each in extractors if len(given[each.name])]
    sides, seen = _on_common_rows(
        [Answers(each.name, each.definition.fields, given[each.name]) for each in compared],
        pool.ids[: sample or MOST_MEASURED],
    )
    rows = sides[0].frame.index if sides else pd.Index([])
    severity, caveats = _severity(store, incidents, compared, rows, seed)
    result = ExtractorComparison(
        dataset=dataset,
        description=pool.description,
        contenders=tuple(
            describe(store, incidents, each, pool, given[each.name]) for each in extractors
        ),
        rows=len(rows),
        seen=seen,
        pairs=pair_up(sides, seed) if len(rows) else (),
        severity=severity,
        differences=furthest_apart(sides) if len(rows) else (),
        checks=tuple(check_coding(name, given[name], each, seed) for name, each in codings),
        notes=(*pauses, *_notes(extractors, compared), *caveats),
        paused=bool(pauses),
    )
    if page:
        _write(result, page, seed, _is_made_up(store, incidents, pool.ids[:MOST_MEASURED]))
    return result


def _listed(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _codings(
    store: Store, dataset: Dataset, extractors: Sequence[StoredExtractor], spec: str
) -> list[tuple[str, Coding]]:
    """For each extractor that has the field, its name and how the column lines up."""
    wanted, _, column = spec.partition("=")
    name, _, option = wanted.partition(":")
    fields = [(each.name, field) for each in extractors for field in each.definition.fields]
    if not column or all(field.name != name for _, field in fields):
        listed = ", ".join(dict.fromkeys(field.name for _, field in fields))
        raise RoadriskError(
            f"--against cannot be {spec}. Give FIELD=COLUMN, with one of: {listed}."
        )
    codes = pd.Series(latest_codes(store, dataset, column), dtype="str")
    return [
        (extractor, line_up(field, option or None, column, codes))
        for extractor, field in fields
        if field.name == name
    ]


def _on_common_rows(sides: Sequence[Answers], ids: list[str]) -> tuple[list[Answers], int]:
    """Each distinct text that all answered and no student had seen, and how many one had."""
    if not sides:
        return [], 0
    common = sides[0].frame[sides[0].frame.index.isin(ids)]
    for side in sides[1:]:
        common = common[common.index.isin(side.frame.index)]
    rows = common.drop_duplicates("text").index
    seen = pd.concat([side.frame.loc[rows, "seen"] for side in sides], axis=1).any(axis=1)
    return [replace(side, frame=side.frame.loc[rows[~seen]]) for side in sides], int(seen.sum())


def _severity(
    store: Store, dataset: Dataset, extractors: Sequence[StoredExtractor], rows: pd.Index, seed: int
) -> tuple[tuple[Severity, ...], list[str]]:
    """The scores, and the reasons for any that are missing."""
    if not dataset.roles.classes or rows.empty:
        return (), []
    audits = [each.name for each in extractors if each.definition.reads == "audit"]
    notes = [f"{name} reads the outcome, so it gets no severity scores." for name in audits]
    tables = {
        each.name: read_rows(store, dataset, each, Timing(horizon=LATEST), rows.tolist())
        for each in extractors
        if each.name not in audits
    }
    for frame, _ in tables.values():
        rows = rows.intersection(frame.loc[frame["answered"], "incident_id"].tolist())
    kept = {
        name: (frame[frame["incident_id"].isin(rows)], layout)
        for name, (frame, layout) in tables.items()
    }
    try:
        return score_severity(kept, seed), notes
    except RoadriskError:
        few = "Too few of these narratives have a label for severity scores. Compare on more."
        return (), [*notes, few]


def _notes(extractors: Sequence[StoredExtractor], compared: Sequence[StoredExtractor]) -> list[str]:
    silent = [each.name for each in extractors if each not in compared]
    models = [each.definition.settings.get("model") for each in extractors]
    notes = [f"{name} answered nothing, so the others are compared without it." for name in silent]
    notes += [
        f"{one.name} and {other.name} follow recipes with no field in common, so their agreement "
        "cannot be measured."
        for one, other in combinations(compared, 2)
        if not any(field in other.definition.fields for field in one.definition.fields)
    ]
    return notes + [NOTICE] * (BUILTIN in models)


def _is_made_up(store: Store, dataset: Dataset, ids: list[str]) -> bool:
    marked = Field("source", Kind.CATEGORY) in dataset.fields
    return marked and MADE_UP in latest_codes(store, dataset, "source", ids).values()


def _write(result: ExtractorComparison, page: Path, seed: int, made_up: bool) -> None:
    from modeling.reports.pages import comparison_report  # It imports matplotlib.

    lineage = {"Dataset": result.dataset, "Seed": str(seed)}
    for each in result.contenders:
        lineage[each.name] = f"{each.model or each.kind}, version {each.version}"
    notices = (MADE_UP_NOTICE,) if made_up else ()
    context = Context(f"Extractors compared on {result.dataset}", lineage, notices, made_up)
    page.write_text(comparison_report(result, context), "utf-8")
    if result.checks:
        rows = [
            {
                "extractor": check.extractor,
                "field": check.field,
                "column": check.column,
                **vars(row),
            }
            for check in result.checks
            for row in check.disagreements
        ]
        columns = ["extractor", "field", "column", "incident_id", "answered", "coded", "text"]
        write_table(pd.DataFrame(rows, columns=columns), page.with_name("disagreements.csv"))
