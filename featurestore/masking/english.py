"""Remove outcomes from English, clause by clause, and mend the sentence around what stays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby

from featurestore.masking import aftermath
from featurestore.masking.clauses import Clause, split_clauses, split_sentences
from featurestore.masking.english_outcomes import OUTCOME, PAPERWORK
from featurestore.masking.english_people import SOMEONE
from featurestore.masking.english_words import (
    COLLISION,
    FINITE_VERB,
    PERSON,
    PHYSICS,
    VEHICLE,
    VERB,
)
from featurestore.masking.grammar import GERUND, end_list, is_complement, reattach, stand_alone
from featurestore.masking.phrases import Match, Phrases, words
from featurestore.masking.seams import CUT, GAP, capitalise, close_cuts
from featurestore.masking.vocabulary import names_a_thing

_BADLY = r"(?:\w+ly )?"
_CRASH = r"(?:crash|collision|accident|wreck|rollover|pile-?up|incident|mv[ac])"
# Outcomes that are one word inside a statement of the collision. Each keeps its groups.
_INSIDE_A_COLLISION = Phrases(
    rf"(?i)\b(?:(struck|hit|run over|ejected|crushed|thrown|trapped) and {_BADLY}(?:killed|injured)"
    r"|fatally (struck|hit|crashed|collided|rear-ended)"
    rf"|(?:(an? )|(the )|, )?(?:(?:non|no|minor|serious|double)[ -]?)?(?:fatal|deadly|injury|pdo"
    rf"|(?:property[ -])?damage[ -]only),? ((?:\S+[ -](?:vehicle|car|on|end|run) )?{_CRASH})"
    rf"|(?:(an? )|(the )){_BADLY}(?:(?:un)?injured|deceased|dead) ({PERSON}))\b"
)
# To be killed by a truck, or to kill a pedestrian, is also to be struck or to strike.
_HARMS = Phrases(
    rf"(?i)\b(?:(?:struck|hit) and )?{_BADLY}(?:"
    rf"(?:killed|injured|hurt)( by (?:\w+ ){{0,3}}{VEHICLE})"
    r"|(?:kill|injur)(?:ed|(?P<ing>ing))( an? (?:\S+ )?(?:pedestrian|(?:bi)?cyclist)))\b"
)
_THE_DEAD = Phrases(r"(?i)\b(the) (?:deceased|decedent|victim)\b")
# Whatever comes before one of these is the crash, however it is worded.
_CONSEQUENCE = Phrases(words("killing|injuring|resulting in|causing"))
_REPORT_FOLLOWS = re.compile(": (?=An? |The )")
_ASIDE = re.compile(r" ?\(([^()]{0,300})\)")
_LEADS_TO_AN_OUTCOME = Phrases(
    words(rf"{PERSON}|one|both|all|neither|police|however|later|result|unfortunately")
)
# The subject and the small words before an outcome: "V1 HIT V2[ DRVR OF V2 HAD MINOR] INJ".
_LEAD_UP = re.compile(
    r"(?:(?: (?:the|both|all|\d|one|two))?[ /](?:drivers?|drvr?|occupants?|pass|psgr|d\d|pt"
    rf"|(?<!struck )(?<!hit )(?<!\ba )(?<!the )ped)(?: of)?(?: {VEHICLE})?(?: \d)?)?"
    r"(?: (?:with|w/o?|without|no|not|n?or|an?|the|any|of|in|to|for|was|were|is|had|has|been|\d+"
    r"|one|two|three|minor|serious|severe|major|moderate|slight|poss\w*|susp\w*|apparent|visible"
    r"|reported|multiple|later|\w+ly|sustain\w+|suffer\w+|receiv\w+|taken|there|neck|back|head"
    r"|refused|declined|est\w*\.?|about|approx\w*|over|at|worth"
    r"|remains?|hard|enough|give|gave|giving|cause|leave)(?![^ /-]))*+[ /-]*$",
    re.I,
)
_IN_A_CRASH = re.compile(
    rf"\b(?:in|from|following|during|of) (?:(an?|the) )?((?:\S+ ){{0,3}}{_CRASH}\b.*)", re.I
)
# A crash as a subject, and what is left of its verb: "a crash involving a bus left[ two dead]".
_BARE_CRASH = re.compile(
    rf"(?:[Tt]he|[Aa]n?) ((?:\S+ ){{0,2}}{_CRASH} (?:with|between|involving|on|at|near|in)"
    rf"(?: (?:that|which) .*| (?:an?|the) \S+| (?!{FINITE_VERB.pattern})\S+)++)((?: \w+){{0,4}})"
)
_AN_ITEM = re.compile(r"(?:an?|the|two|\w+ing) ", re.I)
_RESTART = re.compile(rf"\b(?:(?:a|the|his|her) )?{VEHICLE}(?: ?\d)? {VERB}", re.I)


@dataclass(frozen=True, slots=True)
class _Run:
    """Neighbouring clauses that all go, or that all may stay."""

    clauses: list[Clause]
    goes: bool


def remove_outcomes(text: str, covered: bool) -> tuple[str, bool]:
    """The text without its outcomes, its paperwork and each GAP, and whether it had an outcome.

    In a language that is not `covered`, unknown words prove nothing, and only named outcomes go.
    """
    if not aftermath.worth_a_look(text):
        return text, False
    sentences = list(split_sentences(text))
    results = map(_mask_sentence, sentences, aftermath.settings(sentences, covered))
    masked, stated = zip(*results, strict=True)
    return "".join(masked).strip(), any(stated)


def _names_an_outcome(text: str) -> bool:
    return GAP in text or OUTCOME.occur_in(text)


@lru_cache(maxsize=4096)  # Reports from one source share many of their sentences.
def _mask_sentence(sentence: str, setting: aftermath.Setting) -> tuple[str, bool]:
    if not aftermath.worth_a_look(sentence):
        return sentence, False
    named, paperwork = _names_an_outcome(sentence), PAPERWORK.occur_in(sentence)
    if paperwork and (colon := _REPORT_FOLLOWS.search(sentence, PAPERWORK.spans(sentence)[-1][1])):
        masked, stated = _mask_sentence(sentence[colon.end() :], setting)
        return masked, stated or named
    if not (named or paperwork or aftermath.may_tell_aftermath(sentence, setting)):
        return sentence, False
    body = sentence.rstrip('.!?。！？ \n"”')
    ending = sentence[len(body) :]
    if named or paperwork:
        body = _HARMS.rewrite(body, _as_a_blow)
        if paperwork and not COLLISION.occur_in(body):
            return "", named
        if not (PHYSICS.occur_in(body) or _CONSEQUENCE.occur_in(body)):
            return "", named
        body = _INSIDE_A_COLLISION.rewrite(body, _without_the_outcome)
        body = _THE_DEAD.rewrite(body, lambda match: match[1] + " person")
    if "(" in body:
        # Where nobody is mentioned, brackets hold a label, a model or a measure.
        within = setting if SOMEONE.occur_in(body) else _as_a_label(setting)
        body = _ASIDE.sub(lambda aside: _mask_aside(aside, within), body)
    clauses = list(aftermath.split_statements(body))
    verdicts = aftermath.tell_aftermath(clauses, setting, wary=named)
    if not (named or paperwork or any(verdicts)):
        return body + ending, body + ending != sentence
    kept = _mask_clauses(clauses, verdicts)
    crash = _BARE_CRASH.fullmatch(kept)
    if crash and not (PHYSICS.occur_in(crash[2]) or names_a_thing(crash[2])):
        kept = _there_was(crash[1])
    if kept.count('"') % 2 == 0 and "“" not in kept:
        ending = ending.replace('"', "").replace("”", "")  # The quotation has gone.
    masked = (capitalise(kept) if body[:1].isupper() else kept) + ending if kept else ""
    return masked, named or any(verdicts)


def _as_a_blow(match: Match) -> str:
    return ("striking" if match["ing"] else "struck") + str(match[1] or match[3])


def _without_the_outcome(match: Match) -> str:
    *article, rest = filter(None, match.groups())
    if match[0].startswith(","):
        return f" {rest}"
    if article and article[0].lower() != "the ":
        return f"{article[0][0]}{_article(rest)[1:]} {rest}"
    return "".join([*article, rest])


def _article(noun: str) -> str:
    return "an" if noun[0].lower() in "aeiou" else "a"


def _there_was(crash: str) -> str:
    return f"there was {_article(crash)} {crash}"


def _as_a_label(setting: aftermath.Setting) -> aftermath.Setting:
    return setting._replace(has_a_crash=False, crashed=False)


def _mask_aside(aside: re.Match[str], setting: aftermath.Setting) -> str:
    clauses = list(split_clauses(aside[1]))
    named = _names_an_outcome(aside[1])
    if aside[1].count(" ") < 2:
        setting = _as_a_label(setting)
    verdicts = aftermath.tell_aftermath(clauses, setting, wary=named)
    if not (any(verdicts) or named or PAPERWORK.occur_in(aside[1])):
        return aside[0]
    kept = _mask_clauses(clauses, verdicts)
    return f" ({kept})" if kept else ""


def _mask_clauses(clauses: list[Clause], verdicts: list[bool]) -> str:
    judged = chain.from_iterable(map(_judge, clauses, verdicts))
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
            if after := run.clauses[end] if end < len(run.clauses) else following:
                staying = end_list(staying, after)
            if gone:
                staying = reattach(staying, gone, is_first=not kept)
            elif following and not following.word:
                staying = stand_alone(staying, following)
            kept += staying
            gone = []
        gone += run.clauses[end:]
    return close_cuts("".join(map(str, kept)).replace(GAP, CUT))


def _judge(clause: Clause, is_aftermath: bool) -> Iterator[tuple[Clause, bool]]:
    """Each part of a clause, and whether it goes. Shorthand runs a collision into its outcome."""
    text = clause.text
    spans = OUTCOME.spans(text)
    if not (spans or is_aftermath):
        paperwork = PAPERWORK.occur_in(text) and not COLLISION.occur_in(text)
        yield clause, paperwork or (GAP in text and not PHYSICS.occur_in(text))
        return
    head, tail = (text[: spans[0][0]], text[spans[-1][1] :]) if spans else ("", text)
    if COLLISION.occur_in(_ASIDE.sub("", head)):
        head = head[:-120] + _LEAD_UP.sub("", head[-120:], count=1)
        yield clause._replace(text=head), False
        clause = Clause(" ", "", text[len(head) :].lstrip())
    yield clause, True
    if restart := _RESTART.search(tail):
        if COLLISION.occur_in(rest := tail[restart.start() :]):
            yield Clause(", ", "", rest), False
    elif crash := _IN_A_CRASH.search(tail):
        # "Hurt in a two-car crash" tells of the crash, and "hurt in the crash" does not.
        is_new = crash[1] and crash[1].lower() != "the" and " " in crash[2]
        if COLLISION.occur_in(crash[2]) or (is_new and crash[0][:2].lower() != "of"):
            yield Clause(" ", "and", _there_was(crash[2])), False


def _shares_its_verb(first: Clause, second: Clause) -> bool:
    """Whether a joint only splits a subject: "when a bus | and a lorry collided"."""
    opens = first.word.lower() in ("when", "after", "as", "because")
    return opens and second.word.lower() == "and" and not re.search(rf"(?i)\b{VERB}", first.text)


def _says_something(text: str) -> bool:
    """False of "and to our knowledge", which only opens the next clause."""
    return FINITE_VERB.occur_in(text) or names_a_thing(text) or bool(_AN_ITEM.match(text))


def _worth_keeping(
    clauses: list[Clause], after_outcome: bool, following: Clause | None
) -> tuple[int, int]:
    """The slice of clauses that is about the crash, and no mere approach to an outcome."""
    if following and is_complement(following) and not COLLISION.occur_in(clauses[-1].text):
        # "The logs show" is nothing without what they show.
        clauses, following = clauses[:-1], clauses[-1]
        if not clauses:
            return 0, 0
    physical = [number for number, clause in enumerate(clauses) if PHYSICS.occur_in(clause.text)]
    if after_outcome and clauses[0].word.lower() in ("due to", "as a result of"):
        # "Hurt due to the air bag" explains the injury, and not the crash.
        physical = [number for number in physical if COLLISION.occur_in(clauses[number].text)]
    if not physical:
        is_cause = following is None or _CONSEQUENCE.occur_in(following.text[:12])
        return (0, len(clauses)) if is_cause and not after_outcome else (0, 0)
    start, end = physical[0] if after_outcome else 0, len(clauses)
    has_antecedent = clauses[start].is_relative and not is_complement(clauses[start])
    if start and (has_antecedent or _shares_its_verb(*clauses[start - 1 : start + 1])):
        start -= 1
    # "struck a cyclist and a pedestrian, killing both" has a finished list. In "struck a pole and
    # the driver and a child were hurt", the driver is part of the outcome.
    if following and not (GERUND.match(following.text) or following.word.lower() == "who"):
        for number in range(physical[-1] + 1, end):
            text = clauses[number].text
            if _LEADS_TO_AN_OUTCOME.occur_in(text) or not _says_something(text):
                return start, number
    return start, end
