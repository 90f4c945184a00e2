"""Made-up crashes for the demo and the benchmarks. No accuracy figure may come from them."""

import numpy as np
import pandas as pd

from featurestore.errors import RoadriskError
from roadrisk.sample.narratives import write_narratives
from roadrisk.sample.simulation import simulate

MADE_UP = "made up by roadrisk.sample"
"""The value of every row's `source` column."""

MAX_ROWS = 10_000_000

_SCENE = ["latitude", "longitude", "area", "speed_limit_mph", "lanes", "vehicles"]
_CONDITIONS = ["light", "weather", "surface"]


def made_up_crashes(rows: int, *, seed: int = 0) -> pd.DataFrame:
    """Two years of invented crashes, oldest first. The same arguments give the same table."""
    if not 1 <= rows <= MAX_ROWS:
        raise RoadriskError(f"Cannot make up {rows:,} crashes. Ask for 1 to {MAX_ROWS:,}.")
    random = np.random.default_rng(seed)
    crashes = simulate(rows, random)
    table = crashes[["occurred_at", *_SCENE, *_CONDITIONS]].assign(
        narrative=write_narratives(crashes, random),
        severity=crashes["severity"],
        duration_minutes=crashes["duration_minutes"],
        source=MADE_UP,
    )
    table.insert(0, "crash_id", "S" + pd.Series(np.arange(1, rows + 1)).astype(str).str.zfill(7))
    return table.astype(dict.fromkeys(table.select_dtypes("category").columns, "str"))
