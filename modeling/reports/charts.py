"""Plots, as SVG images. The browser draws their text, so any script shows."""

import base64
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.metrics import precision_recall_curve, roc_curve

from modeling.arrays import Floats, Mask

INK, ACCENT, FAINT = "#1f5f8b", "#c2452d", "#9aa5ad"
MOST_POINTS = 600

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "roadrisk",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    source: str


def precision_recall(severe: Mask, chance: Floats) -> Chart:
    precision, recall, _ = precision_recall_curve(severe, chance)

    def draw(axes: Axes) -> None:
        axes.plot(*_thinned(recall[:-1], precision[:-1]), color=INK)
        axes.axhline(float(severe.mean()), color=FAINT, linestyle="--")
        _shares(axes, "Severe incidents caught (recall)", "Alarms that are right (precision)")

    return _chart("Precision and recall", "Higher is better. The dashed line is chance.", draw)


def roc(severe: Mask, chance: Floats) -> Chart:
    false, true, _ = roc_curve(severe, chance)

    def draw(axes: Axes) -> None:
        axes.plot(*_thinned(false, true), color=INK)
        axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--")
        _shares(axes, "False alarms among other incidents", "Severe incidents caught")

    return _chart("ROC", "Nearer the top left is better. The dashed line is chance.", draw)


def calibration(severe: Mask, chance: Floats) -> Chart:
    groups = _by_quantile(pd.DataFrame({"said": chance, "seen": severe}), "said").mean()
    top = min(1.0, 1.15 * groups.to_numpy().max())

    def draw(axes: Axes) -> None:
        axes.plot([0, top], [0, top], color=FAINT, linestyle="--")
        axes.plot(groups["said"], groups["seen"], color=INK, marker="o")
        _shares(axes, "Predicted chance of severe", "Share that were severe", top)

    return _chart(
        "Calibration", "On the dashed line, a chance of 20% comes true one time in five.", draw
    )


def durations(predictions: pd.DataFrame) -> Chart:
    groups = _by_quantile(predictions, "minutes")
    said, actual = groups["minutes"].median(), groups["actual"]

    def draw(axes: Axes) -> None:
        middle = actual.quantile(0.1), actual.quantile(0.9)
        axes.fill_between(said, *middle, color=INK, alpha=0.15, linewidth=0, label="Middle 80%")
        axes.plot(said, actual.median(), color=INK, marker="o", label="Median")
        axes.plot(said, said, color=FAINT, linestyle="--")
        if "low" in predictions:
            axes.plot(said, groups["low"].median(), color=ACCENT, linewidth=1, label="Range given")
            axes.plot(said, groups["high"].median(), color=ACCENT, linewidth=1)
        axes.set(xlabel="Predicted minutes", ylabel="Actual minutes", ylim=(0, None))
        axes.legend()

    return _chart(
        "Predicted and actual", "On the dashed line, predictions are right on the whole.", draw
    )


def histogram(values: pd.Series, title: str, caption: str, label: str) -> Chart:
    def draw(axes: Axes) -> None:
        axes.hist(
            values.clip(*values.quantile([0.005, 0.995])), min(30, values.nunique()), color=INK
        )
        axes.set(xlabel=label, ylabel="Incidents")

    return _chart(title, caption, draw)


def by_hour(values: pd.Series, label: str, *, shares: bool) -> Chart:
    def draw(axes: Axes) -> None:
        axes.bar(values.index, values, color=INK)
        axes.set(xlabel="Local hour", ylabel=label, xticks=range(0, 24, 3), xlim=(-1, 24))
        if shares:
            axes.yaxis.set_major_formatter(PercentFormatter(1))

    return _chart("By hour", "Incidents with no time of day are left out.", draw)


def _by_quantile(frame: pd.DataFrame, column: str) -> "pd.api.typing.DataFrameGroupBy":  # type: ignore[type-arg]
    bins = int(np.clip(len(frame) // 30, 2, 10))
    return frame.groupby(np.ceil(frame[column].rank(pct=True).to_numpy() * bins))


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    kept = np.unique(np.linspace(0, len(x) - 1, MOST_POINTS).astype(int))
    return x[kept], y[kept]


def _shares(axes: Axes, x: str, y: str, top: float = 1) -> None:
    axes.set(xlabel=x, ylabel=y, xlim=(0, top), ylim=(0, top * 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter("{x:.0%}" if top > 0.05 else PercentFormatter(1))


def _chart(title: str, caption: str, draw: Callable[[Axes], None]) -> Chart:
    image = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(3.6, 3.0))
        draw(figure.add_axes((0.19, 0.16, 0.76, 0.8)))
        figure.savefig(
            image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
        )
    return Chart(
        title, caption, f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    )
