"""Where and how each made-up crash happens, and the injury and delay that follow from it.

The numbers are invented to be plausible. They are not estimates of anything.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray


class _Kind(NamedTuple):
    urban: float
    rural: float
    """Relative frequencies."""
    violence: float
    """The change of speed in the impact, as a share of the speed limit."""
    rollover: float
    """The chance of one at 55 mph."""


_KINDS = {
    "rear_end": _Kind(22, 10, 0.26, 0.02),
    "crossing": _Kind(26, 9, 0.46, 0.12),
    "left_turn": _Kind(22, 6, 0.43, 0.06),
    "sideswipe": _Kind(8, 8, 0.15, 0.08),
    "head_on": _Kind(4, 11, 0.66, 0.10),
    "parked": _Kind(5, 1, 0.36, 0.10),
    "run_off": _Kind(12, 49, 0.42, 0.32),
    "animal": _Kind(1, 6, 0.11, 0.02),
}
# How much of the kind's violence is left, by what the first vehicle meets.
_OBSTACLES = {"rigid": 1.3, "barrier": 0.75, "ground": 0.7, "yielding": 0.4}
_PARTNERS = {"car": 0.95, "light_truck": 1.1, "heavy_truck": 1.5}
_TRAFFIC_BY_HOUR = [3, 2, 2, 2, 2, 3, 5, 8, 8, 6, 6, 6, 7, 7, 8, 10, 11, 11, 8, 6, 5, 5, 4, 3]


def simulate(rows: int, random: Generator) -> pd.DataFrame:
    crashes = _scenes(rows, random)
    _add_collisions(crashes, random)
    _add_outcomes(crashes, random)
    return crashes


def _scenes(rows: int, random: Generator) -> pd.DataFrame:
    hours = random.choice(24, rows, p=np.divide(_TRAFFIC_BY_HOUR, sum(_TRAFFIC_BY_HOUR)))
    minutes = random.integers(731, size=rows) * 1440 + hours * 60 + random.integers(60, size=rows)
    times = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.sort(minutes), unit="min")
    urban = random.random(rows) < 0.6
    towns = np.array([[38.9, -98.6], [39.3, -97.9], [38.4, -97.7], [38.6, -99.3], [39.4, -99.1]])
    spread = np.where(urban, 0.025, 0.25)[:, None]
    places = towns[random.integers(5, size=rows)] + spread * random.normal(size=(rows, 2))
    limit = np.where(
        urban, random.choice([25, 30, 35, 40, 45], rows), random.choice([45, 55, 55, 65, 70], rows)
    )
    weather = _draw({"clear": 68, "cloudy": 16, "rain": 14, "fog": 2}, rows, random)
    weather = weather.add_categories("snow")
    weather[(weather == "rain") & times.month.isin([12, 1, 2])] = "snow"
    daylight = (times.hour >= 7) & (times.hour < 19)
    return pd.DataFrame(
        {
            "occurred_at": times,
            "latitude": places[:, 0].round(5),
            "longitude": places[:, 1].round(5),
            "area": _first_true(urban=urban, rural=True),
            "speed_limit_mph": limit,
            "lanes": np.where(random.random(rows) < 0.5, 2, random.integers(3, 7, rows)),
            "light": _first_true(daylight=daylight, dark_lit=urban, dark=True),
            "weather": weather,
            "surface": _first_true(wet=weather == "rain", icy=weather == "snow", dry=True),
        }
    )


def _add_collisions(crashes: pd.DataFrame, random: Generator) -> None:
    rows, limit = len(crashes), crashes["speed_limit_mph"].to_numpy()
    kind = _draw({name: k.urban for name, k in _KINDS.items()}, rows, random)
    rural = (crashes["area"] == "rural").to_numpy()
    kind[rural] = _draw({name: k.rural for name, k in _KINDS.items()}, rural.sum(), random)
    kind[(crashes["surface"] != "dry").to_numpy() & (random.random(rows) < 0.2)] = "run_off"
    alone = kind.isin(["run_off", "animal"])
    obstacle = _draw({"rigid": 42, "barrier": 22, "ground": 20, "yielding": 16}, rows, random)
    partner = _draw({"car": 62, "light_truck": 31, "heavy_truck": 7}, rows, random)
    haste = random.lognormal(0, 0.25, rows)
    delta_v = (
        limit
        * haste
        * _look_up(kind, {name: k.violence for name, k in _KINDS.items()})
        * np.where(kind == "run_off", _look_up(obstacle, _OBSTACLES), 1)
        * np.where(alone, 1, _look_up(partner, _PARTNERS))
    )
    rollover = _look_up(kind, {name: k.rollover for name, k in _KINDS.items()})
    rolled = random.random(rows) < rollover * (limit * haste / 55) ** 1.5
    third = ~alone & (random.random(rows) < delta_v / 130)
    crashes["kind"], crashes["obstacle"], crashes["partner"] = kind, obstacle, partner
    crashes["delta_v"] = delta_v
    crashes["quarter_turns"] = rolled * (1 + random.poisson(limit * haste / 22))
    crashes["vehicles"] = 2 - alone + third
    crashes["heavy"] = ~alone & (partner == "heavy_truck")
    crashes["speeding"] = haste > 1.35
    crashes["fire"] = random.random(rows) < (delta_v / 170) ** 2
    crashes["force"] = _first_true(light=delta_v < 11, firm=delta_v < 24, violent=True)


def _add_outcomes(crashes: pd.DataFrame, random: Generator) -> None:
    rows = len(crashes)
    # The noise stands for what no narrative tells: belts, age, the exact angle.
    harm = (
        0.1 * crashes["delta_v"]
        + 0.22 * crashes["quarter_turns"]
        + 0.8 * crashes["fire"]
        + 0.3 * (crashes["light"] == "dark")
        + random.logistic(0, 0.9, rows)
    )
    crashes["severity"] = _first_true(severe=harm > 4.2, moderate=harm > 3.2, minor=True)
    log_minutes = (
        2.6
        + 0.014 * crashes["delta_v"]
        + 0.12 * crashes["vehicles"]
        + 0.35 * (crashes["quarter_turns"] > 0)
        + 0.55 * crashes["heavy"]
        + 0.45 * crashes["fire"]
        + 0.25 * (crashes["area"] == "rural")
        + 0.3 * (crashes["severity"] == "severe")
        + random.normal(0, 0.35, rows)
    )
    crashes["duration_minutes"] = np.ceil(np.exp(log_minutes)).astype(int)


def _draw(weights: Mapping[str, float], rows: int, random: Generator) -> Any:
    shares = np.array(list(weights.values())) / sum(weights.values())
    return pd.Categorical.from_codes(random.choice(len(weights), rows, p=shares), pd.Index(weights))


def _first_true(**conditions: Any) -> Any:
    """For each row, the name of the first condition that it meets."""
    codes = np.argmax(np.broadcast_arrays(*conditions.values()), axis=0)
    return pd.Categorical.from_codes(codes, pd.Index(conditions))


def _look_up(names: Any, values: Mapping[str, float]) -> NDArray[np.float64]:
    return np.asarray(np.take([values[name] for name in names.categories], names.codes))
