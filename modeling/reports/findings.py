"""What the figures come to, in plain words. A claim is made only if its interval bears it out."""

import math

import pandas as pd

from featurestore.wording import counted
from modeling.agreement import GRADES
from modeling.coding import CodingCheck
from modeling.comparison import ExtractorComparison, Pair
from modeling.duration.metrics import LOWER_IS_BETTER as LOWER_DURATION
from modeling.evaluation import Evaluation
from modeling.methods.tables import DEFAULT, Ablation
from modeling.reports.metrics import METRICS
from modeling.scores import Score
from modeling.severity.metrics import LOWER_IS_BETTER as LOWER_SEVERITY

TOP_SHARE = 0.1


def verdict(metric: str, difference: Score) -> int:
    """1 if the first of two is clearly better, -1 if clearly worse, and else 0."""
    sign = (difference.low > 0) - (difference.high < 0)
    return -sign if metric in LOWER_SEVERITY | LOWER_DURATION else sign


def of_severity(evaluation: Evaluation) -> list[str]:
    worst, rows, scores = evaluation.classes[-1], evaluation.predictions, evaluation.scores
    severe = rows["actual"] == worst
    if not severe.any() or severe.all():
        return [f"The {len(rows):,} incidents scored cannot show how well “{worst}” is told apart."]
    # Shuffled first, so that the order of the rows cannot decide between equal chances.
    ranked = rows.sample(frac=1, random_state=0).sort_values(f"p_{worst}", ascending=False)
    top = ranked.head(math.ceil(TOP_SHARE * len(rows)))["actual"] == worst
    lines = [
        f"In the tenth of incidents that the model ranks riskiest, {top.mean():.0%} were “{worst}” "
        f"({top.sum():,} of {len(top):,}), against {_share(severe.mean())} of all."
    ]
    if scores["severe_roc_auc"].low <= 0.5:
        lines.insert(
            0, f"This model cannot be shown to find “{worst}” incidents better than chance."
        )
    caught, right = scores["severe_recall"], scores.get("severe_precision")
    lines.append(
        f"When it has to name a class, it catches {caught.counts} “{worst}” incidents"
        + (f", and {right.counts} such alarms are right." if right else ".")
    )
    return lines + _what_helps(evaluation, "severe_ap")


def of_duration(evaluation: Evaluation) -> list[str]:
    scores, typical = evaluation.scores, evaluation.predictions["actual"].median()
    lines = [
        f"Predictions are off by {scores['mae'].value:.1f} minutes on average, for incidents that "
        f"typically last {typical:.0f}."
    ]
    if covered := scores.get("coverage"):
        lines.append(
            f"Each comes with a range, {scores['width'].value:.0f} minutes wide on average, and "
            f"{covered.value:.0%} of incidents ended within theirs ({covered.counts})."
        )
    return lines + _what_helps(evaluation, "mae")


def of_ranking(ranked: pd.Series, unanswered: int) -> list[str]:
    top = ranked.head(math.ceil(TOP_SHARE * len(ranked)))
    unranked = counted(unanswered, "incident")
    return [
        f"Review these first: the riskiest {len(top):,} of {counted(len(ranked), 'incident')}, "
        f"with a {str(ranked.name).replace('_', ' ')} of {top.min():g} or more. "
        f"The median is {ranked.median():g}.",
        "The file has no outcomes, so this is the reader's judgement and could not be checked.",
        *([f"Not ranked, for lack of an answer: {unranked}."] if unanswered else []),
    ]


def of_ablation(ablation: Ablation) -> list[str]:
    lines = []
    for table in ablation.tables:
        metric = table.metrics[0]
        verdicts = {
            row.name: verdict(metric, row.differences[metric])
            for row in table.rows
            if row.name != DEFAULT and metric in row.differences
        }
        better = [name for name, sign in verdicts.items() if sign > 0]
        if verdicts:
            lines.append(
                f"{table.title}: on {METRICS[metric].name}, the default model is clearly ahead of "
                f"{sum(sign < 0 for sign in verdicts.values())} of {len(verdicts)} methods, and "
                f"clearly behind {'; '.join(better) or 'none'}."
            )
    return lines or ["None of the study's methods could be run on this snapshot."]


def of_comparison(result: ExtractorComparison) -> list[str]:
    first = result.pairs[0].first if result.pairs else None
    lines = [_how_alike(pair) for pair in result.pairs if pair.first == first]
    for other in result.severity[1:]:
        if gain := other.gains.get("severe_ap"):
            how = ("clearly worse", "neither clearly better nor worse", "clearly better")
            lines.append(
                f"The answers of {other.extractor} find severe incidents "
                f"{how[1 + verdict('severe_ap', gain)]} than those of "
                f"{result.severity[0].extractor}."
            )
    counts = (
        f"{each.name} {each.asked - each.failed:,} of {each.asked:,}" for each in result.contenders
    )
    lines.append(f"Narratives answered: {'; '.join(counts)}.")
    return lines + [_against_codes(check) for check in result.checks]


def _how_alike(pair: Pair) -> str:
    """By the first choice or flag, and by the grades together or else the first other measure."""
    rates = [each for each in pair.agreements if each.score.counts]
    rated = {each.field for each in rates}
    others = [each for each in pair.agreements if each.field not in rated]
    others.sort(key=lambda each: each.field != GRADES)
    facts = [f"{each.field} is the same in {each.score.counts}" for each in rates[:1]] + [
        f"{each.measure} on {each.field} is {each.score.value:.2f}, where 1 is full agreement"
        for each in others[:1]
    ]
    return f"Between {pair.first} and {pair.second}, {', and '.join(facts).replace('_', ' ')}."


def _against_codes(check: CodingCheck) -> str:
    if not check.rows:
        return f"No answer of {check.extractor} could be checked against {check.column}."
    checked = counted(check.rows, "incident")
    if not check.disagreements:
        return f"{check.extractor} never disagrees with {check.column}, on {checked}."
    return (
        f"Worth a second look: {check.extractor} disagrees with {check.column} on "
        f"{len(check.disagreements):,} of {checked}."
    )


def _what_helps(evaluation: Evaluation, metric: str) -> list[str]:
    for rival in evaluation.comparisons:
        if rival.name == "structured" and (gain := rival.gains.get(metric)):
            alone = rival.scores[metric].value
            how = "clearly help" if verdict(metric, gain) > 0 else "cannot be shown to help"
            return [
                f"The narratives {how}: {METRICS[metric].name} is {alone:.2f} from the other "
                f"columns alone, and {alone + gain.value:.2f} with them."
            ]
    return []


def _share(value: float) -> str:
    return f"{value:.0%}" if value >= 0.05 else f"{value:.1%}"
