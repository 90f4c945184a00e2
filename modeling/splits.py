"""Which rows a model learns from and which it is scored on."""

import heapq
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from featurestore.errors import RoadriskError
from modeling.arrays import Ints, Mask
from modeling.settings import Settings

FOLDS = 5
TEST_SHARE = 0.2
MIN_TRAINING_ROWS = 10
ROWS_FOR_ONE_FOLD = 200_000
THINNED_ROWS = 100_000


@dataclass(frozen=True)
class Fold:
    """Positions in a frame."""

    train: Ints
    test: Ints


@dataclass(frozen=True)
class Drop:
    """A line of the cleaning ledger."""

    reason: str
    rows: int = 0
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Split:
    kind: Literal["time", "folds", "new"]
    folds: tuple[Fold, ...]
    description: str
    test_from: datetime | None = None
    dropped: tuple[Drop, ...] = ()
    """Rows on neither side. The final model still learns from them."""

    notes: tuple[str, ...] = ()


class _NoTimeSplitError(Exception):
    """Says why these rows cannot be split at a time."""


def clusters(frame: pd.DataFrame, *, texts: bool = True) -> Ints:
    """A number for each row, shared by rows that an incident, a group or a text links."""
    size = len(frame)
    rows, firsts = [], []
    for column in ("incident_id", "group", "text") if texts else ("incident_id", "group"):
        if column in frame:
            codes, _ = pd.factorize(frame[column])
            filled = np.flatnonzero(codes >= 0)
            _, first = np.unique(codes[filled], return_index=True)
            rows.append(filled)
            firsts.append(filled[first][codes[filled]])
    if not rows:
        return np.arange(size)
    links = np.concatenate(rows), np.concatenate(firsts)
    graph = coo_array((np.ones(len(links[0])), links), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.intp)


def sample_rows(strata: NDArray[Any], most: int, seed: int) -> Ints:
    """At most about `most` rows, in which each stratum keeps its share and at least one row."""
    size = len(strata)
    if size <= most:
        return np.arange(size)
    shuffled = np.random.default_rng(seed).permutation(size)
    alike = (shuffled[strata[shuffled] == value] for value in np.unique(strata))
    return np.sort(np.concatenate([rows[: 1 + len(rows) * most // size] for rows in alike]))


def random_folds(groups: Ints, strata: Ints, count: int, seed: int) -> tuple[Fold, ...]:
    """Up to `count` folds that keep each group whole and spread each stratum evenly.

    scikit-learn's StratifiedGroupKFold takes many seconds once there are 100,000 groups.
    """
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # A group counts towards the rarest stratum in it.
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))[strata]
    stratum = np.full(len(sizes), rarity.max())
    np.minimum.at(stratum, member, rarity)
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, stratum))

    home, totals = np.empty(len(sizes), dtype=np.intp), [0] * count
    for value in np.unique(stratum):
        emptiest = sorted((0, total, fold) for fold, total in enumerate(totals))
        alike = order[stratum[order] == value]
        for group, size in zip(alike.tolist(), sizes[alike].tolist(), strict=True):
            held, total, fold = emptiest[0]
            heapq.heapreplace(emptiest, (held + size, total + size, fold))
            home[group], totals[fold] = fold, total + size
    homes = home[member]
    return tuple(
        Fold(np.flatnonzero(homes != fold), np.flatnonzero(homes == fold))
        for fold in np.unique(homes)
    )


def inner_folds(frame: pd.DataFrame, strata: Ints, count: int, seed: int) -> tuple[Fold, ...]:
    """Validation folds within training rows, for choices that must not see the test rows."""
    groups = clusters(frame)
    if groups.max() == 0:
        groups = np.arange(len(frame))
    return random_folds(groups, strata, count, seed)


def thinned_folds(frame: pd.DataFrame, strata: Ints, count: int, seed: int) -> list[Fold]:
    """Inner folds that still score every row, but learn from a sample if there are very many."""
    return [
        Fold(fold.train[sample_rows(strata[fold.train], THINNED_ROWS, seed)], fold.test)
        for fold in inner_folds(frame, strata, count, seed)
    ]


def split_rows(frame: pd.DataFrame, strata: Ints, known_at: pd.Series, settings: Settings) -> Split:
    """The latest period if the rows have times, or else stratified folds.

    `known_at` is when each row's outcome became known. Rows marked `seen` are never scored.
    """
    if settings.folds or (settings.test_from is None and frame["occurred_at"].isna().all()):
        return _fold_split(frame, strata, settings)
    try:
        return _time_split(frame, strata, known_at, settings.test_from)
    except _NoTimeSplitError as cause:
        if settings.test_from:
            raise RoadriskError(
                f"Cannot test from {_shown(settings.test_from)}: {cause}. "
                "Give another date, or score on random folds with --folds 5."
            ) from None
        note = (
            f"The latest period could not be held out: {cause}. Random folds were used instead, "
            "which can flatter a model that is meant for the future."
        )
        return replace(_fold_split(frame, strata, settings), notes=(note,))


def _fold_split(frame: pd.DataFrame, strata: Ints, settings: Settings) -> Split:
    count, groups = settings.folds or FOLDS, clusters(frame)
    if groups.max() + 1 < count:
        raise RoadriskError(
            f"{count} folds need {count} unrelated incidents, but these rows hold only "
            f"{groups.max() + 1}, because rows that share a --group or a text stay together. "
            "Load more incidents, choose a finer --group, or ask for fewer --folds."
        )
    unseen = ~frame["seen"].to_numpy(dtype=bool)
    folds = [
        Fold(fold.train, fold.test[unseen[fold.test]])
        for fold in random_folds(groups, strata, count, settings.seed)
    ]
    scored = tuple(fold for fold in folds if len(fold.test))
    if not settings.folds and unseen.sum() > ROWS_FOR_ONE_FOLD:
        return Split(
            "folds", scored[:1], "a stratified fifth, scored by a model fitted on the rest"
        )
    description = f"{count} stratified folds, each scored by a model fitted on the others"
    return Split("folds", scored, description)


def _time_split(
    frame: pd.DataFrame, strata: Ints, known_at: pd.Series, test_from: datetime | None
) -> Split:
    times = frame["occurred_at"]
    if times.isna().all() or (test_from is None and times.isna().mean() > 0.5):
        raise _NoTimeSplitError(f"{times.isna().sum():,} of {len(times):,} incidents have no time")
    start = test_from or _latest_period(times)
    earlier, later = (times < start).to_numpy(), (times >= start).to_numpy()
    late = earlier & ((known_at > start) | (frame["known_at"] > start)).to_numpy()
    groups = clusters(frame, texts=False)
    straddling = earlier & ~late & np.isin(groups, groups[later])
    train, test = earlier & ~late & ~straddling, later & ~frame["seen"].to_numpy(dtype=bool)

    dropped = (
        Drop("no time, so on neither side of the split", int(times.isna().sum())),
        Drop("outcome not yet known when the test period starts", int(late.sum())),
        Drop("in a group that continues into the test period", int(straddling.sum())),
    )
    dropped_some = tuple(drop for drop in dropped if drop.rows)
    _check_sides(strata, train, test, dropped_some, chosen=test_from is not None)
    description = (
        f"fitted on {train.sum():,} incidents before {_shown(start)}, "
        f"scored on {test.sum():,} from then on"
    )
    fold = Fold(np.flatnonzero(train), np.flatnonzero(test))
    return Split("time", (fold,), description, start, dropped_some)


def _shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}" if time.hour or time.minute else f"{time:%Y-%m-%d}"


def _latest_period(times: pd.Series) -> datetime:
    """The start of the day on which the last fifth of the incidents begins."""
    known = times.dropna().sort_values()
    start: datetime = known.iloc[int(len(known) * (1 - TEST_SHARE))].floor("D").to_pydatetime()
    return start


def _check_sides(
    strata: Ints, train: Mask, test: Mask, dropped: tuple[Drop, ...], *, chosen: bool
) -> None:
    """A date that the user chose must be workable. One of ours must also be a good one."""
    if not test.any():
        raise _NoTimeSplitError("no incident from then on can be scored")
    if train.sum() < max(MIN_TRAINING_ROWS, 0 if chosen else len(strata) * TEST_SHARE):
        causes = "".join(f"; {drop.rows:,} left out: {drop.reason}" for drop in dropped)
        raise _NoTimeSplitError(f"only {train.sum():,} incidents are left to learn from{causes}")
    if np.ptp(strata[train]) == 0:
        raise _NoTimeSplitError("the earlier incidents all have the same outcome")
    if not chosen and np.ptp(strata[test]) == 0:
        raise _NoTimeSplitError("the latest incidents all have the same outcome")
