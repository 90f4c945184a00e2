"""Noticing a model whose answers are valid but say nothing."""

from collections.abc import Mapping, Sequence

from featurestore.fields import Field, Kind

FEWEST_ANSWERS = 10


def same_scores(fields: Sequence[Field], answers: Sequence[Mapping[str, object]]) -> str | None:
    """A warning if the answers' scores never vary. An empty answer is one that saw no crash."""
    advice = "Unless the narratives really are alike, stop and try a stronger model."
    crashes = [answer for answer in answers if answer]
    if len(answers) >= FEWEST_ANSWERS and not crashes:
        return f"The model saw no crash in any of {len(answers)} narratives. {advice}"
    names = [field.name for field in fields if field.kind is Kind.SCORE]
    scores = {tuple(answer[name] for name in names) for answer in crashes}
    if len(crashes) < FEWEST_ANSWERS or not names or len(scores) > 1:
        return None
    shown = ", ".join(f"{name} {crashes[0][name]}" for name in names)
    return f"The model gave all {len(crashes)} narratives the same scores ({shown}). {advice}"
