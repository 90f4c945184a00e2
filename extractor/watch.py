"""Noticing that a batch is going badly as a whole, though no single call says so."""

from collections.abc import Mapping, Sequence

from extractor.reading import Call, Cause, Failure, PauseError, Reading, Status
from featurestore.fields import Field, Kind

FIRST_PATIENCE = 15.0
"""Seconds to wait for a provider that has never answered. Its address is probably wrong."""

PATIENCE = 1800.0
OUTAGE_TEXTS = 4
FEWEST_ANSWERS = 10
FAILURES_TO_PAUSE = 500


class Watch:
    def __init__(self, fields: Sequence[Field], reached_provider: bool) -> None:
        self.pause: PauseError | None = None
        self.rest_until = 0.0
        """No text is started before then, so that an outage does not run through the queue."""

        self._fields = fields
        self._reached = reached_provider
        self._first_answers: list[Mapping[str, object]] = []
        self._sameness: str | None = None
        self._silence: str | None = None
        self._silent_since: float | None = None
        self._unavailable = 0
        self._failures = 0

    @property
    def warning(self) -> str | None:
        return self._silence or self._sameness

    def saw_call(self, call: Call, now: float) -> None:
        if call.status is Status.OK:
            self._reached, self._silence, self._silent_since = True, None, None
            self._unavailable, self.rest_until = 0, 0.0
        elif call.status in (Status.RATE_LIMITED, Status.TIMED_OUT, Status.UNAVAILABLE):
            self._silent_since = self._silent_since or now - call.latency
            silence, said = now - self._silent_since, call.reply[:300].rstrip(".")
            hopeless = not self._reached and self._unavailable >= OUTAGE_TEXTS
            if silence > (FIRST_PATIENCE if hopeless else PATIENCE):
                self.pause = PauseError(
                    f"The provider is not answering ({said}).",
                    "Check that it is up, and --api-base and --timeout.",
                )
            elif silence + (call.retry_after or 0) > FIRST_PATIENCE:
                self._silence = self._silence or f"Waiting for the provider ({said})."

    def saw_result(self, result: Reading | Failure, first_turn: bool, now: float) -> None:
        if isinstance(result, Reading):
            self._failures = 0
            self._check_sameness(result)
        elif result.cause is Cause.UNAVAILABLE:
            self._unavailable += 1
            if self._unavailable >= OUTAGE_TEXTS and self._silent_since:
                # Texts that were put back may well be at fault themselves.
                longest = 60 if first_turn else 5
                self.rest_until = now + min((now - self._silent_since) / 2, longest)
        elif result.cause is not Cause.DECLINED:
            self._failures += 1
            if self._failures >= FAILURES_TO_PAUSE:
                self.pause = PauseError(
                    f"{FAILURES_TO_PAUSE} texts in a row have failed, the last as {result.cause}.",
                    "Try another model or other settings before paying for more.",
                )

    def _check_sameness(self, reading: Reading) -> None:
        seen = len(self._first_answers)
        if seen < 3 * FEWEST_ANSWERS:
            self._first_answers.append(reading.values)
            self._sameness = same_scores(self._fields, self._first_answers)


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
