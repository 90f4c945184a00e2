"""Made-up frames in the shape that `featurestore.fields.Layout` describes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from featurestore.fields import Field, Kind, Layout

CLASSES = ("minor", "moderate", "severe")
MECHANISMS = ("rear_end", "angle", "rollover")
LAYOUT = Layout(
    structured=(
        Field("speed", Kind.NUMBER),
        Field("road", Kind.CATEGORY),
        Field("lat", Kind.NUMBER),
        Field("lon", Kind.NUMBER),
        Field("hour", Kind.NUMBER),
        Field("weekday", Kind.NUMBER),
    ),
    answers=(
        Field("risk", Kind.SCORE, low=0, high=5),
        Field("percent", Kind.SCORE, low=0, high=100),
        Field("mechanism", Kind.CHOICE, MECHANISMS),
        Field("factors", Kind.CHOICES, ("speeding", "distraction")),
        Field("night", Kind.FLAG),
        Field("keywords", Kind.QUOTES),
    ),
    classes=CLASSES,
    has_text=True,
    coordinates=("lat", "lon"),
)
_VERBS = np.array(["nudged", "bumped", "struck", "crushed", "overturned"])
_FILLER = [f"{first}{second}" for first in "bdfgklmnprst" for second in ("an", "el", "ik", "or")]


def make_frame(rows=400, *, seed=0, shares=(0.6, 0.25, 0.15), timed=False, answered=1.0):
    """A frame and its layout, in which each source knows a different part of the outcome.

    The label and the duration rise with `speed` and a rural `road`, with the answers' `risk` and
    `percent`, and with the text's verb. Nothing else matters. `timed` spreads the rows over 2023,
    in order. `answered` is the share of rows with an answer.
    """
    random = np.random.default_rng(seed)
    pace, energy, violence, luck = random.normal(size=(4, rows))
    road = random.choice(["urban", "rural", "motorway"], rows)
    harm = pace + 0.7 * (road == "rural") + energy + 0.8 * violence + luck
    grade = np.searchsorted(np.quantile(harm, np.cumsum(shares)[:-1]), harm)
    verbs = _VERBS[np.digitize(violence, [-1, -0.3, 0.3, 1])]
    minutes = np.sort(random.integers(0, 365 * 24 * 60, rows))
    clock = pd.Series(pd.Timestamp("2023-01-01", tz="UTC") + pd.to_timedelta(minutes, "min"))
    times = clock.where(np.full(rows, timed))
    duration = np.exp(3.2 + 0.25 * harm + 0.2 * random.normal(size=rows)).round(1)
    frame = pd.DataFrame(
        {
            "incident_id": [f"c{seed}-{row}" for row in range(rows)],
            "text": [
                f"A car {verb} a van, {' '.join(random.choice(_FILLER, 5))}" for verb in verbs
            ],
            "group": pd.Series([None] * rows, dtype="str"),
            "occurred_at": times,
            "known_at": times.copy(),
            "answered": True,
            "seen": False,
            "label": np.array(CLASSES)[grade],
            "label_known_at": times.copy(),
            "duration": duration,
            "duration_known_at": times + pd.to_timedelta(duration, "min"),
            "speed": (70 + 20 * pace).round(),
            "road": road,
            "lat": random.choice([51.5, 53.4], rows) + random.normal(0, 0.01, rows),
            "lon": -1 + random.normal(0, 0.01, rows),
            "hour": clock.dt.hour.astype(float),
            "weekday": clock.dt.day_of_week.astype(float),
            "risk": (2.5 + energy).round().clip(0, 5),
            "percent": (100 / (1 + np.exp(1.5 - energy))).round(),
            "mechanism": np.array(MECHANISMS)[np.digitize(energy, [0, 1.2])],
            "factors": [["speeding"] if value > 1 else [] for value in energy],
            "night": random.integers(0, 2, rows).astype(float),
            "keywords": [[str(verb)] for verb in verbs],
        }
    )
    return without_answers(frame, random.random(rows) >= answered), LAYOUT


def without_answers(frame, rows):
    """The frame with no answer for the rows that a boolean array picks."""
    frame = frame.assign(answered=frame["answered"] & ~rows)
    frame.loc[rows, [field.name for field in LAYOUT.answers]] = None
    return frame


def with_columns(frame, layout, **columns):
    """The frame and layout with more structured fields: numbers, or else categories."""
    frame = pd.concat([frame, pd.DataFrame(columns, index=frame.index)], axis=1)
    added = tuple(
        Field(name, Kind.NUMBER if frame[name].dtype == float else Kind.CATEGORY)
        for name in columns
    )
    return frame, replace(layout, structured=layout.structured + added)
