"""Remove outcomes from English, clause by clause, and mend the sentence around what stays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from featurestore.masking.clauses import Clause, split_clauses, split_sentences
from featurestore.masking.english_words import (
    COLLISION,
    OUTCOME,
    PAPERWORK,
    PERSON,
    PHYSICS,
    VEHICLE,
)
from featurestore.masking.phrases import Match, Phrases, words
from featurestore.masking.seams import CUT, GAP, capitalise, close_cuts

_BADLY = r"(?:\w+ly )?"
_CRASH = r"(?:crash|collision|accident|wreck|rollover|pile-?up|incident|mv[ac])"
# Outcomes that are one word inside a statement of the collision. Each keeps its groups.
_INSIDE_A_COLLISION = Phrases(
    rf"(?i)\b(?:(struck|hit|run over|ejected|crushed|thrown|trapped) and {_BADLY}(?:killed|injured)"
    r"|fatally (struck|hit|crashed|collided|rear-ended)"
    rf"|(?:(an? )|(the ))?(?:(?:non|no|minor|serious|double)[ -]?)?(?:fatal|deadly|injury|pdo"
    rf"|(?:property[ -])?damage[ -]only),? ((?:\S+[ -](?:vehicle|car|on|end|run) )?{_CRASH})"
    rf"|(?:(an? )|(the )){_BADLY}(?:(?:un)?injured|deceased|dead) ({PERSON}))\b"
)
_HARMED_BY = Phrases(rf"(?i)\b{_BADLY}(?:killed|injured|hurt)( by (?:\w+ ){{0,3}}{VEHICLE})\b")
_THE_DEAD = Phrases(r"(?i)\b(the) (?:deceased|decedent|victim)\b")
_ASIDE = re.compile(r" ?\(([^()]{0,300})\)")
_PERSON = Phrases(
    words(rf"{PERSON}|one|both|all|neither|police|however|later|result|unfortunately")
)
_RELATIVES = ("who", "which", "that", "whose", "whom")
_VERB = (
    r"(?:was|were|is|are|had|has|did|\w{2,}ed|struck|hit|ran|lost|fell|drove|rode|left|came|went"
    r"|spun|slid|thrown|fled|caught|made)\b"
)
_STARTS_WITH_VERB = re.compile(rf"(?:(?:then|later|\w+ly) )?{_VERB}", re.I)
_SUBJECT = re.compile(
    r"(.{1,80}?) (?:(?:later|also|then) )?(?:(were|are)|was|is|had|has|died|sustained|suffered"
    r"|received|reported|complained|alleged|claimed|refused|declined)\b",
    re.I,
)
_PASSIVE = re.compile(r"(?:ejected|thrown|trapped|pinned|\w+ by)\b", re.I)
_GERUND = re.compile(r"(\w{2,})ing\b", re.I)
_PAST = {"hitt": "hit", "strik": "struck", "los": "lost", "runn": "ran", "driv": "drove"} | {
    "fall": "fell", "leav": "left", "rid": "rode", "spinn": "spun", "slid": "slid", "go": "went"
}  # fmt: skip
_CAUSES = re.compile(r"(?:causing|resulting in|(?:\S+ ){0,4}(?:caused|resulted in)) ", re.I)
_LEAD_UP = re.compile(
    rf"(?:(?: (?:the|both|all|\d|one|two))?(?: (?:drivers?|drvr?|occupants?|pass|psgr|d\d|pt))"
    rf"(?: of)?(?: {VEHICLE})?(?: \d)?)?"
    r"(?: (?:with|w/o?|without|no|not|n?or|an?|the|any|of|in|to|for|was|were|is|had|has|been|\d+|one"
    r"|two|three|minor|serious|severe|major|moderate|slight|poss\w*|susp\w*|apparent|visible|only"
    r"|reported|multiple|later|\w+ly|sustain\w+|suffer\w+|receiv\w+|taken|there|neck|back|head"
    r"|refused|declined|est\w*\.?|about|approx\w*|over|at|worth))*[ -]*$",
    re.I,
)
_IN_A_CRASH = re.compile(
    rf"\b(?:in|from|following|during) ((?:an?|the) (?:\S+ ){{0,3}}{_CRASH}\b.*)", re.I
)
_RESTART = re.compile(rf"\b{VEHICLE}(?: ?\d)? {_VERB}", re.I)


@dataclass(frozen=True, slots=True)
class _Run:
    """Neighbouring clauses that all go, or that all may stay."""

    clauses: list[Clause]
    goes: bool


def remove_outcomes(text: str) -> str:
    """The text without its outcomes, its paperwork and each GAP."""
    if not _needs_work(text):
        return text
    return "".join(map(_mask_sentence, split_sentences(text))).strip()


def _needs_work(text: str) -> bool:
    return GAP in text or PAPERWORK.occur_in(text) or OUTCOME.occur_in(text)


def _mask_sentence(sentence: str) -> str:
    if not _needs_work(sentence):
        return sentence
    if not (COLLISION if PAPERWORK.occur_in(sentence) else PHYSICS).occur_in(
        sentence := _HARMED_BY.replace(sentence, lambda match: "struck" + match[1])
    ):
        return ""
    body = sentence.rstrip(".!?。！？ \n")
    ending = sentence[len(body) :]
    body = _INSIDE_A_COLLISION.replace(body, _without_the_outcome)
    body = _THE_DEAD.replace(body, lambda match: match[1] + " person")
    body = _ASIDE.sub(_mask_aside, body)
    kept = _mask_clauses(body)
    return (capitalise(kept) if body[:1].isupper() else kept) + ending if kept else ""


def _without_the_outcome(match: Match) -> str:
    *article, rest = filter(None, match.groups())
    if article and article[0].lower() != "the ":
        article = [article[0][0] + ("n " if rest[0].lower() in "aeiou" else " ")]
    return "".join([*article, rest])


def _mask_aside(aside: re.Match[str]) -> str:
    if not _needs_work(aside[1]):
        return aside[0]
    kept = _mask_clauses(aside[1])
    return f" ({kept})" if kept else ""


def _mask_clauses(sentence: str) -> str:
    judged = (pair for clause in split_clauses(sentence) for pair in _judge(clause))
    runs = [
        _Run([clause for clause, _ in group], goes)
        for goes, group in groupby(judged, key=lambda pair: pair[1])
    ]
    kept: list[Clause] = []
    gone: list[Clause] = []
    for number, run in enumerate(runs):
        following = runs[number + 1].clauses[0] if number + 1 < len(runs) else None
        start, end = (0, 0) if run.goes else _worth_keeping(run.clauses, bool(gone), following)
        gone += run.clauses[:start]
        if staying := run.clauses[start:end]:
            if gone:
                staying[0] = _reattach(staying[0], gone, is_first=not kept)
            elif following and not following.word and _STARTS_WITH_VERB.match(following.text):
                staying = _promote_relative(staying)
            kept += staying
            gone = []
        gone += run.clauses[end:]
    return close_cuts("".join(map(str, kept)).replace(GAP, CUT))


def _judge(clause: Clause) -> Iterator[tuple[Clause, bool]]:
    """Each part of a clause, and whether it goes. Shorthand runs a collision into its outcome."""
    text = clause.text
    spans = OUTCOME.spans(text)
    if not spans:
        paperwork = PAPERWORK.occur_in(text) and not COLLISION.occur_in(text)
        yield clause, paperwork or (GAP in text and not PHYSICS.occur_in(text))
        return
    head, tail = text[: spans[0][0]], text[spans[-1][1] :]
    if COLLISION.occur_in(head):
        head = head[:-120] + _LEAD_UP.sub("", head[-120:], count=1)
        yield clause._replace(text=head), False
        clause = Clause(" ", "", text[len(head) :].lstrip())
    yield clause, True
    if restart := _RESTART.search(tail):
        before = tail[: restart.start()].split()[-1:]
        article = (
            f"{before[0]} " if before and before[0].lower() in ("a", "the", "his", "her") else ""
        )
        if COLLISION.occur_in(rest := tail[restart.start() :]):
            yield Clause(", ", "", article + rest), False
    elif (crash := _IN_A_CRASH.search(tail)) and len(crash[1].split()) > 2:
        if crash[1].lower().startswith("a") or COLLISION.occur_in(crash[1]):
            yield Clause(" ", "and", "there was a" + re.sub(r"(?i)^(?:the|a)", "", crash[1])), False


def _worth_keeping(
    clauses: list[Clause], after_outcome: bool, following: Clause | None
) -> tuple[int, int]:
    """The slice of clauses that is about the crash, and no mere approach to an outcome."""
    physical = [number for number, clause in enumerate(clauses) if PHYSICS.occur_in(clause.text)]
    if not physical:
        return (0, 0) if following or after_outcome else (0, len(clauses))
    start, end = physical[0] if after_outcome else 0, len(clauses)
    # "struck a cyclist and a pedestrian, killing both" has a finished list. In "struck a pole and
    # the driver and a child were hurt", the driver is part of the outcome.
    if following and not (_GERUND.match(following.text) or following.word.lower() in _RELATIVES):
        for number in range(physical[-1] + 1, end):
            if _PERSON.occur_in(clauses[number].text) or not clauses[number].text:
                return start, number
    return start, end


def _promote_relative(clauses: list[Clause]) -> list[Clause]:
    """With its main verb gone, "the man, who was struck," becomes "the man was struck"."""
    for number, clause in enumerate(clauses):
        if clause.word.lower() in _RELATIVES[:3]:
            return [*clauses[:number], Clause(" ", "", clause.text), *clauses[number + 1 :]]
        if PHYSICS.occur_in(clause.text):
            break
    return clauses


def _reattach(clause: Clause, gone: list[Clause], is_first: bool) -> Clause:
    """Give a clause the subject and the connective that went with the clauses before it."""
    first, text = gone[0], clause.text
    subject, was = _subject(gone)
    gerund = _GERUND.match(text)
    if (cause := _CAUSES.match(first.text)) and not gerund and "damage" in text.lower()[:30]:
        if not _STARTS_WITH_VERB.match(text) and not _SUBJECT.match(text):
            text = cause[0] + text
            return Clause("", "", text) if is_first else first._replace(text=text)
    if subject and _STARTS_WITH_VERB.match(text):
        text = f"{subject} {was} {text}" if _PASSIVE.match(text) else f"{subject} {text}"
    elif subject and gerund and clause.word.lower() == "while":
        text = f"{subject} {was} {text}"
    elif subject and gerund:
        stem = gerund[1].lower()
        past = was if stem == "be" else _PAST.get(stem, stem + "ed")
        text = f"{subject} {past}{text[gerund.end() :]}"
    if is_first:
        return Clause("", "", text)
    takes_its_place = first.word and first.word.lower() not in _RELATIVES
    if takes_its_place or (gerund and _GERUND.match(first.text)):
        return first._replace(text=text)
    return clause._replace(text=text)


def _subject(gone: list[Clause]) -> tuple[str, str]:
    """Who the removed clauses were about, and the form of "was" that goes with them."""
    for clause in gone:
        if clause.word.lower() in _RELATIVES or _STARTS_WITH_VERB.match(clause.text):
            continue
        found = _SUBJECT.match(clause.text)
        subject = found[1] if found else clause.text
        if len(subject) <= 80 and _PERSON.occur_in(subject) and not _needs_work(subject):
            return subject, "were" if found and found[2] else "was"
    return "", ""
