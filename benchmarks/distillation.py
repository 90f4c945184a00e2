"""Students on the model-labelled CISS answers: agreement, speed and triage.

    python -m benchmarks.distillation DATA [--rows N]

The peer is what one would write first: scikit-learn's TF-IDF, with ridge for each field.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import KFold

from benchmarks.real_rows import answered_ciss
from extractor.reading import Reading
from extractor.students import Student, builtin, weights
from extractor.triage import choose_threshold, risk_field
from featurestore.fields import Field, Kind
from modeling.agreement import GRADES, agreements
from modeling.scores import Statistic, estimate, paired
from modeling.severity.metrics import statistics
from roadrisk.cli.display import table

HEADLINE = [(GRADES, "mean quadratic kappa"), ("mechanism", "same answer")]
HEADLINE += [("severe_percent", "rank correlation")]
SHARES = (0, 0.25, 0.5, 0.75)
RISK = "severe_percent"


class RidgeReader:
    """The scores and the mechanism. It gives no factors or keywords, and never declines."""

    def __init__(self, rows: pd.DataFrame, fields: Sequence[Field]) -> None:
        self.fields = [field for field in fields if field.kind in (Kind.SCORE, Kind.CHOICE)]
        self._scores = [field.name for field in fields if field.kind is Kind.SCORE]
        self._words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        matrix = self._words.fit_transform(rows["text"])
        scores = rows[self._scores].assign(**{RISK: np.log1p(rows[RISK])})
        self._ridge = Ridge().fit(matrix, scores)
        self._mechanism = RidgeClassifier().fit(matrix, rows["mechanism"])

    def read(self, texts: Sequence[str]) -> dict[str, object]:
        matrix = self._words.transform(texts)
        scores = dict(zip(self._scores, self._ridge.predict(matrix).T, strict=True))
        scores[RISK] = np.expm1(scores[RISK])
        rounded = {name: values.round() for name, values in scores.items()}
        return rounded | {"mechanism": self._mechanism.predict(matrix), "is_crash": True}


def read_all(student: Student, rows: pd.DataFrame) -> pd.DataFrame:
    """A declined text has no row."""
    results = zip(rows.index, student.read_texts(rows["text"]), strict=True)
    read = {
        row: each.values | {"is_crash": each.is_crash, "seen": each.seen}
        for row, each in results
        if isinstance(each, Reading)
    }
    return pd.DataFrame.from_dict(read, orient="index")


def headline(ours: pd.DataFrame, rows: pd.DataFrame, fields: Sequence[Field]) -> list[object]:
    found = agreements(ours, rows.loc[ours.index], fields)
    scores = {(each.field, each.measure): each.score for each in found}
    return [len(ours), *(scores[key] for key in HEADLINE)]


def cross_fitted(rows: pd.DataFrame, fields: tuple[Field, ...]) -> pd.DataFrame:
    """Each row as read by a student that learned from other rows, with each share's threshold.

    A threshold comes from the student's own scores, as in `roadrisk triage`, and from no label.
    """
    parts = []
    for learn, test in KFold(5, shuffle=True, random_state=0).split(rows):
        taught = rows.iloc[learn][[field.name for field in fields]].to_dict("records")
        texts = rows["text"].iloc[learn].tolist()
        student = Student.learn(fields, texts, [Reading(values) for values in taught])
        part = read_all(student, rows.iloc[test]).reindex(rows.index[test])
        readings = [Reading({RISK: score}, pd.notna(score)) for score in part[RISK]]
        for share in SHARES:
            threshold = choose_threshold(readings, risk_field(fields, RISK), share)
            part[f"kept {share}"] = part[RISK] < threshold
        parts.append(part)
    return pd.concat(parts).loc[rows.index]


def severe_ap(rows: pd.DataFrame, percent: pd.Series) -> dict[str, Statistic]:
    actual = np.where(rows["label"] == "severe", "severe", "other")
    chances = {"p_severe": percent / 100, "p_other": 1 - percent / 100}
    frame = pd.DataFrame({"actual": actual, "predicted": "other", **chances})
    return {"ap": statistics(frame, ["other", "severe"])["severe_ap"]}


def print_triage(rows: pd.DataFrame, student: pd.DataFrame) -> None:
    groups, teacher = np.arange(len(rows)), severe_ap(rows, rows[RISK])
    lines = [["100%", estimate(teacher, groups, 0)["ap"], ""]]
    for share in reversed(SHARES):
        kept = student[f"kept {share}"]
        mixed = severe_ap(rows, student[RISK].where(kept, rows[RISK]))
        gain = paired(mixed, teacher, groups, 0)["ap"]
        lines.append([f"{1 - kept.mean():.0%}", estimate(mixed, groups, 0)["ap"], gain])
    print(f"\nTriage on {len(rows):,} crashes, ranked by {RISK}")
    print(table(["sent to the LLM", "severe AP", "minus the LLM for all, paired"], lines))


def milliseconds(read: Callable[[str], object], texts: Sequence[str]) -> list[str]:
    times = []
    for text in texts:
        start = time.perf_counter()
        read(text)
        times.append(1000 * (time.perf_counter() - start))
    return [f"{value:.2f}" for value in (np.mean(times), *np.quantile(times, [0.5, 0.99]))]


def in_bulk(read: Callable[[list[str]], object], texts: list[str]) -> list[str]:
    start = time.perf_counter()
    read(texts)
    return [f"{1000 * (time.perf_counter() - start) / len(texts):.3f}", "", ""]


def print_speed(student: Student, peer: RidgeReader, texts: list[str], loading: float) -> None:
    lines = [
        ["builtin", *milliseconds(student.read_text, texts)],
        ["builtin, all in one call", *in_bulk(student.read_texts, texts)],
        ["ridge on TF-IDF", *milliseconds(lambda text: peer.read([text]), texts)],
        ["ridge on TF-IDF, all in one call", *in_bulk(peer.read, texts)],
    ]
    print(f"\nMilliseconds a narrative. builtin loads in {1000 * loading:.0f} ms.")
    print(table(["reader", "mean", "median", "p99"], lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with ciss/")
    parser.add_argument("--rows", type=int, help="use only this many crashes")
    options = parser.parse_args()
    rows, layout = answered_ciss(options.data, options.rows)
    rows, fields = rows.assign(is_crash=True), layout.answers

    start = time.perf_counter()
    student = weights.loads(builtin()[1], fields)
    loading = time.perf_counter() - start
    read = read_all(student, rows)
    held_out = read[~read["seen"]]
    peer = RidgeReader(rows.drop(held_out.index), fields)
    theirs = pd.DataFrame(peer.read(rows.loc[held_out.index, "text"].tolist()), held_out.index)
    folded = cross_fitted(rows, fields)
    unseen = folded[folded["seen"].eq(False)]
    lines = [
        ["builtin, held out", *headline(held_out, rows, fields)],
        ["ridge on TF-IDF, held out", *headline(theirs, rows, peer.fields)],
        ["students in five folds", *headline(unseen, rows, fields)],
    ]
    print(table(["agreement with the teacher", "rows", *map(" ".join, HEADLINE)], lines))
    fair = folded[folded["seen"].ne(True)]  # Declined texts stay: they go to the teacher.
    print_triage(rows.loc[fair.index], fair)
    print_speed(student, peer, rows["text"].tolist(), loading)


if __name__ == "__main__":
    main()
