"""Mend English clauses whose subject, main verb or connective went with an outcome."""

import re

from featurestore.masking.clauses import Clause
from featurestore.masking.english_outcomes import HINT, OUTCOME
from featurestore.masking.english_words import (
    A_VEHICLE,
    COLLISION,
    FINITE_VERB,
    PERSON,
    PHYSICS,
    VERB,
)
from featurestore.masking.phrases import Phrases, words
from featurestore.masking.seams import GAP
from featurestore.masking.vocabulary import is_plain, names_a_thing

_STARTS_WITH_VERB = re.compile(rf"(?:(?:then|later|\w+ly) )?{FINITE_VERB.pattern}", re.I)
_SUBJECT = re.compile(
    r"(.{1,80}?) (?:(?:later|also|then) )?(?:(were|are)|was|is|had|has|died|sustained|suffered"
    r"|received|reported|complained|alleged|claimed|refused|declined|appeared|stated|said|did)\b",
    re.I,
)
_PASSIVE = re.compile(r"(?:ejected|thrown|trapped|pinned|\w+ by)\b", re.I)
GERUND = re.compile(r"(\w{2,})ing\b", re.I)
_IRREGULAR = "hitt:hit strik:struck los:lost runn:ran driv:drove fall:fell leav:left rid:rode \
spinn:spun slid:slid go:went"
_PAST = dict(pair.split(":") for pair in _IRREGULAR.split())
_CAUSES = re.compile(
    r"(?:causing|resulting in|(?:\S+ ){0,4}(?:caused|resulted in|reported|sustained|alleged)) ",
    re.I,
)
_NEGATED_ITEM = re.compile(r"(?:or )?(?:\w+ )?(?:damage|air ?bag|tow)\S*(?: \w+s)?$", re.I)
_SUBORDINATE = re.compile(r"(?:after|when|while|as|although|though|because) (?!\w+ing\b)", re.I)
_PREAMBLE = re.compile(r"(?:after|while|upon|before) \w+ing\b", re.I)
_DAMAGE = re.compile(r"(?!the |no |there )(?:\w+ ){0,2}damages?(?: to |$)", re.I)
_SOMEONE = Phrases(words(rf"{PERSON}|one|both|all"))
_LAST_NOUN = re.compile(r".*\b((?:an?|the) (?:\S+ ){0,4}\S+)$", re.I)
_REPORTS = re.compile("sa[yi]|told|state|report|claim|allege|writ|show")
_THAT = re.compile("^that ", re.I)


def stand_alone(clauses: list[Clause], following: Clause) -> list[Clause]:
    """Make a sentence of clauses that have lost their main verb.

    "After it rolled" becomes "it rolled", and "a man, who was struck" becomes "a man was struck".
    """
    opening = _SUBORDINATE.match(clauses[0].text)
    if opening and not any("," in clause.mark for clause in clauses):
        return [Clause("", "", clauses[0].text[opening.end() :]), *clauses[1:]]
    if len(clauses) == 1 and _PREAMBLE.match(first := clauses[0].text):
        return clauses if COLLISION.occur_in(first) else []  # "After stopping, ..."
    if not _STARTS_WITH_VERB.match(following.text):
        return clauses
    for number, clause in enumerate(clauses):
        if clause.word.lower() == "whose":
            return [*clauses[:number], Clause("'s ", "", clause.text), *clauses[number + 1 :]]
        if clause.is_relative and _STARTS_WITH_VERB.match(clause.text):
            return [*clauses[:number], Clause(" ", "", clause.text), *clauses[number + 1 :]]
        if PHYSICS.occur_in(clause.text):
            break
    return clauses


def end_list(clauses: list[Clause], following: Clause) -> list[Clause]:
    """Move up the "and" of a list that lost its last item: "stopped, turned[, and ...]"."""
    *rest, last = clauses
    is_item = last.mark == ", " and not last.word and re.match(VERB, last.text)
    if is_item and rest and not rest[-1].is_relative and following.word == "and":
        return [*rest, Clause(" ", "and", last.text)]
    return clauses


def is_complement(clause: Clause) -> bool:
    """True of "said | that it rolled", and not of "a van | that rolled"."""
    return clause.word.lower() == "that" and not _STARTS_WITH_VERB.match(clause.text)


def reattach(clauses: list[Clause], gone: list[Clause], is_first: bool) -> list[Clause]:
    """Give clauses the subject and the connective that went with those before them."""
    first, *rest = clauses
    cause = _CAUSES.match(gone[0].text) if _DAMAGE.match(first.text) else None
    text = cause[0] + first.text if cause else _completed(first, gone)
    if not is_first:
        return [_joined(first, text, gone[0], bool(cause)), *rest]
    if any(map(is_complement, [*gone, first])):  # "[He said that] it hit us and that it fled"
        rest = [clause._replace(text=_THAT.sub("", clause.text)) for clause in rest]
    verb = None if text.isupper() else _STARTS_WITH_VERB.match(text)  # Shorthand needs no subject.
    if (verb or text.startswith("of ")) and not COLLISION.occur_in("".join(map(str, clauses))):
        return []
    if verb:
        text = ("a report " if _REPORTS.search(verb[0]) else "a vehicle ") + text
    return [Clause("", "", _THAT.sub("", text)), *rest]


def _joined(clause: Clause, text: str, first: Clause, cause: bool) -> Clause:
    """The clause with its new text, joined as the `first` of those that went was."""
    both_participles = GERUND.match(clause.text) and GERUND.match(first.text)
    if cause or both_participles or (first.word and not first.is_relative):
        return first._replace(text=text)
    if first.is_relative and not clause.word and _STARTS_WITH_VERB.match(text):
        return Clause(" ", "", text)  # Both commas go with ", who was hurt,".
    if clause.is_relative and text != clause.text:
        return Clause(clause.mark, "and", text)
    return clause._replace(text=text)


def _completed(clause: Clause, gone: list[Clause]) -> str:
    text = clause.text
    if not clause.word and _NEGATED_ITEM.match(text) and re.search(r"(?i)\bno ", gone[-1].text):
        return "there were no " + text.removeprefix("or ")  # "no injuries, damage or tows"
    if clause.word.lower() == "whose":
        return "a person's " + text
    subject, was = _subject(gone)
    if clause.word.lower() in ("which", "that") and (noun := _LAST_NOUN.match(gone[-1].text[-80:])):
        subject = noun[1] if _is_a_thing(noun[1]) else subject
    if _STARTS_WITH_VERB.match(text) and (subject or clause.is_relative):
        auxiliary = f" {was}" if _PASSIVE.match(text) else ""
        return f"{subject or 'a person'}{auxiliary} {text}"
    if not (subject and (gerund := GERUND.match(text))):
        return text
    if clause.word.lower() == "while":
        return f"{subject} {was} {text}"
    stem = gerund[1].lower()
    return (
        f"{subject} {was if stem == 'be' else _PAST.get(stem, stem + 'ed')}{text[gerund.end() :]}"
    )


def _is_a_thing(noun: str) -> bool:
    tells_an_outcome = GAP in noun or OUTCOME.occur_in(noun) or HINT.occur_in(noun)
    return names_a_thing(noun) and not tells_an_outcome


def _subject(gone: list[Clause]) -> tuple[str, str]:
    """Who the removed clauses were about, and the form of "was" that goes with them."""
    for clause in gone:
        is_an_aside = clause.is_relative and not is_complement(clause)
        if is_an_aside or _STARTS_WITH_VERB.match(clause.text):
            continue
        found = _SUBJECT.match(clause.text)
        subject = found[1] if found else clause.text
        if len(subject) > 80 or GAP in subject or OUTCOME.occur_in(subject):
            continue
        if A_VEHICLE.occur_in(subject) and is_plain(subject) and not FINITE_VERB.occur_in(subject):
            return subject, "was"
        if _SOMEONE.occur_in(subject):
            subject = subject if found or is_plain(subject) else "a person"
            return subject, "were" if found and found[2] else "was"
    return "", "was"
