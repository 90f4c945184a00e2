"""Finding the columns that a model should not learn from. It is given training rows only."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from featurestore.fields import Field, Kind, Layout
from modeling.arrays import Floats, Ints, Mask

MOSTLY_MISSING = 0.75
IMPLAUSIBLE_AUC = 0.92
"""A model of every input scores about 0.8 on real crashes."""

BINS = 32
MIN_EVIDENCE = 10

_OUTCOME = re.compile(
    r"""\b(casualt\w*|\w*injur\w*|inj|fatal\w*|deaths?|dead|died|deceased|killed|wounded|hurt
    |victims?|severity|severe|serious\w*|slight\w*|m?ais|kabco|ksi|outcomes?|hospital\w*|ambulance
    |ems|transported|damages?|loss|losses|costs?|tow|towed|towing|air\ ?bags?|attend\w*|arriv\w*
    |clear(ed|ance|\ time)|reopen\w*|duration|delay|queue|response|end\ (time|date)|report\ type)\b
    |[伤傷亡]|[损損]失|排除|清除|[处處]理|[到抵][达達]|回堵|持[续續]|[结結]束|恢[复復]|[严嚴]重
    |送[医醫]|救[护護]|事故等[级級]""",
    re.VERBOSE,
)
_INNOCENT = re.compile(r"weather|dead end|loss of control|control loss|vertical|distance")
_IDENTIFIER = re.compile(
    r"\b(id|uuid|index|key|ref|reference|serial|no|num|number)$|[编編序案][号號]"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


def screen(frame: pd.DataFrame, layout: Layout, strata: Ints) -> dict[str, str]:
    """Why to leave out each structured field that should go. `strata` grade the outcome."""
    exempt = {*layout.requested, *(layout.coordinates or ())}
    faults = {
        field.name: _fault(field, frame[field.name], strata)
        for field in layout.structured
        if field.name not in exempt
    }
    return {name: fault for name, fault in faults.items() if fault}


def without(layout: Layout, names: Collection[str]) -> Layout:
    return replace(layout, structured=tuple(f for f in layout.structured if f.name not in names))


def _fault(field: Field, column: pd.Series, strata: Ints) -> str | None:
    words = _WORD_BREAK.sub(" ", field.name).strip().lower()
    distinct, filled = column.nunique(), column.count()
    if field.kind is Kind.TEXT:
        return "free text, which is not masked"
    if _OUTCOME.search(words) and not _INNOCENT.search(words):
        return "its name suggests an outcome"
    if distinct == 0 or (distinct == 1 and filled == len(column)):
        return "the same in every training row"
    # A column with one value is a tick box, in which blank means no.
    if distinct > 1 and filled < (1 - MOSTLY_MISSING) * len(column):
        return f"over {MOSTLY_MISSING:.0%} missing"
    if distinct > max(2 * MIN_EVIDENCE, filled / 2) and _is_identifier(field, words, column):
        return "it looks like an identifier"
    if _gives_away(_bins(field, column), strata):
        return "it predicts the outcome implausibly well"
    return None


def _is_identifier(field: Field, words: str, column: pd.Series) -> bool:
    """Of a column whose values are mostly distinct. A measurement can be that too."""
    if field.kind is Kind.CATEGORY:
        return True
    values = column.dropna()
    if (values % 1).any():
        return False
    counts_rows = values.is_unique and (
        values.is_monotonic_increasing or np.ptp(values) < 2 * len(values) or values.min() > 1e7
    )
    return bool(counts_rows or _IDENTIFIER.search(words))


def _bins(field: Field, column: pd.Series) -> Ints:
    """A small number for each row. Missing is a value too, as a blank can give the outcome away."""
    if field.kind is Kind.NUMBER and column.nunique() > BINS:
        count = min(BINS, max(2, len(column) // MIN_EVIDENCE))
        column = column.rank(pct=True, method="min").mul(count).floordiv(1)
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def _gives_away(bins: Ints, strata: Ints) -> bool:
    """Whether the column nearly settles which side of some grade a row is on."""
    halves = np.random.default_rng(0).random(len(bins)) < 0.5
    for grade in np.unique(strata)[1:]:
        above = strata >= grade
        rarer = above if above.mean() < 0.5 else ~above
        hits, sizes = np.bincount(bins, rarer), np.bincount(bins)
        if hits.sum() < MIN_EVIDENCE:
            continue
        # A count of deaths marks its rows with certainty, though it misses the badly injured.
        certain = (sizes >= MIN_EVIDENCE) & (hits >= 0.98 * sizes)
        if rarer.mean() < 0.25 and hits[certain].sum() >= 0.25 * hits.sum():
            return True
        auc = np.mean([_held_out_auc(bins, rarer, half) for half in (halves, ~halves)])
        if auc - np.sqrt(auc * (1 - auc) / hits.sum()) >= IMPLAUSIBLE_AUC:
            return True
    return False


def _held_out_auc(bins: Ints, positive: Mask, learn: Mask) -> float:
    """How well the bins' rates among some rows rank the other rows."""

    def counts(rows: Mask) -> Floats:
        return np.bincount(bins, rows, bins.max() + 1).astype(float)

    rates = (counts(positive & learn) + positive.mean()) / (counts(learn) + 1)
    _, rank = np.unique(rates, return_inverse=True)
    hits = np.bincount(rank, counts(positive & ~learn))
    misses = np.bincount(rank, counts(~positive & ~learn))
    pairs = hits.sum() * misses.sum()
    return float(hits @ (np.cumsum(misses) - misses / 2) / pairs) if pairs else 0.5
