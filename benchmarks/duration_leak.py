"""Does a clearance time survive in what the duration models read from the Taiwan data?

    python -m benchmarks.duration_leak DATA

Each incident's true clearance time comes from the file's own column, not from masking's patterns.
"""

import argparse
import re
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.real_rows import EXAMPLES
from featurestore.fields import Kind, Layout
from featurestore.snapshots import read_snapshot
from featurestore.store import connect
from modeling.duration.text import text_lengths
from roadrisk.loading import load
from roadrisk.snapshots import snapshot

FILE = "taiwan/freeway_2023.xlsx"
SIGNS = {
    "any clock time": r"\d\s*[:;時]\s*\d\d|(?<![\d.])[0-2]\d[0-5]\d(?![\d.k])",
    "a word for clearing": r"排除|[疏紓]解|恢復|開放|撤離",
    "a queue or its length": r"回堵|壅塞|\dk.*[,約]\s*[\d.]+\s*(?:k|公里)(?!\d)",
}


def spellings(clock: object) -> str:
    """A pattern for a time of day, from a cell that holds 08:05:00, 8;05 or 805."""
    numbers = [int(digits) for digits in re.findall(r"\d+", str(clock))]
    hour, minute = numbers[-3:][:2] if len(numbers) > 1 else divmod(numbers[0], 100)
    return rf"(?<![\d.])0?{hour}\s*[:;時]?\s*{minute:02}(?![\d.k])"


def count_signs(texts: pd.Series, clearances: pd.Series) -> dict[str, int]:
    folded = [unicodedata.normalize("NFKC", text).lower() for text in texts.fillna("")]
    own = sum(bool(re.search(*pair)) for pair in zip(clearances, folded, strict=True))
    others = {name: sum(bool(re.search(sign, t)) for t in folded) for name, sign in SIGNS.items()}
    return {"texts": len(folded), "its own clearance time": own, **others}


def correlations(rows: pd.DataFrame, layout: Layout) -> pd.Series:
    """Of each input with the duration. A category stands for the mean duration of its rows."""
    inputs = {"text length": pd.Series(text_lengths(rows), rows.index)}
    for field in layout.structured:
        means = rows["duration"].groupby(rows[field.name], dropna=False).transform("mean")
        inputs[field.name] = rows[field.name].fillna(0) if field.kind == Kind.NUMBER else means
    table = pd.DataFrame({**inputs, "duration": rows["duration"]}).corr("spearman")
    return table["duration"].drop("duration").abs()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {FILE}")
    source = parser.parse_args().data / FILE
    with TemporaryDirectory() as folder:
        store = connect(Path(folder) / "roadrisk.db")
        load(source, "taiwan", roles_file=EXAMPLES / "taiwan.yaml", db=store)
        taken = snapshot("taiwan", db=store)
        rows = read_snapshot(store, taken)

    raw = pd.read_excel(source, engine="calamine")
    parts = raw[["年", "月", "日", "時", "分"]].set_axis(["year", "month", "day", "h", "m"], axis=1)
    starts = pd.to_datetime(parts).dt.tz_localize("Asia/Taipei")
    clearances = raw["事件排除"].map(spellings)
    # The file has no id, so a text is checked against every incident that began in its minute.
    by_start = clearances.groupby(starts.dt.tz_convert("UTC")).agg("|".join)
    counts = {
        "as written": count_signs(raw["簡訊內容"], clearances),
        "masked": count_signs(rows["text"], rows["occurred_at"].map(by_start)),
    }
    print(
        pd.DataFrame(counts), "\n\nEvery other input, and its rank correlation with the duration:"
    )
    print(correlations(rows, taken.layout).sort_values(ascending=False).round(2).to_string())


if __name__ == "__main__":
    main()
