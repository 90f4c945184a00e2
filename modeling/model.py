"""A fitted model of either target, with all that it needs to score new incidents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from featurestore.wording import counted
from modeling.cleaning import without_seen_answers
from modeling.predictor import Predictor
from modeling.reasons import reasons
from modeling.settings import Settings
from modeling.targets import goal_of

CHUNK = 20_000


@dataclass(frozen=True)
class Model:
    settings: Settings
    layout: Layout
    """The inputs that it reads, and the classes that it predicts."""

    labels: tuple[str, ...]
    """The classes of the rows that it learned from, before a binary framing merged any."""

    predictor: Predictor

    def predict(self, frame: pd.DataFrame, *, explain: bool = True) -> pd.DataFrame:
        """`incident_id`, the outputs and, with `explain`, each incident's main `reasons`."""
        if len(frame) > CHUNK:
            chunks = (frame.iloc[start : start + CHUNK] for start in range(0, len(frame), CHUNK))
            return pd.concat(self.predict(chunk, explain=explain) for chunk in chunks)
        if frame.empty:
            raise RoadriskError(
                "There are no incidents to score. Give a file or dataset with some."
            )
        columns = {"incident_id": frame["incident_id"].array} | self.outputs(frame, explain=explain)
        return pd.DataFrame(columns, index=frame.index)

    def outputs(self, frame: pd.DataFrame, *, explain: bool = True) -> dict[str, Any]:
        """The columns after `incident_id`, for a caller who cannot wait for a DataFrame."""
        if not explain:
            return self.predictor.outputs(frame)
        why = self.predictor.explain(frame)
        outputs = why.outputs or self.predictor.outputs(frame)
        return {**outputs, "reasons": reasons(frame, why, goal_of(self.settings).directions)}

    def surprises(self, predictions: pd.DataFrame) -> str | None:
        """An explanation, if some predicted class is not the likeliest."""
        if not self.layout.classes:
            return None
        chances = predictions[[f"p_{name}" for name in self.layout.classes]].to_numpy()
        chosen = pd.Index(self.layout.classes).get_indexer(pd.Index(predictions["predicted"]))
        others = int((chances[np.arange(len(chosen)), chosen] < chances.max(axis=1)).sum())
        if not others:
            return None
        return (
            f"{self.settings.rule} Here they differ for {counted(others, 'incident')}. The p_ "
            f"columns are the chances; train with --costs {','.join('1' * chances.shape[1])} to "
            "name the likeliest."
        )


def fit_predictor(frame: pd.DataFrame, layout: Layout, settings: Settings) -> Predictor:
    return goal_of(settings).fit(without_seen_answers(frame, layout), layout, settings)
