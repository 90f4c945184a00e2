"""Find the English outcomes that no list of phrases names, by what their clauses are about.

From the crash onwards the burden of proof is reversed. What is said of a person stays only if it
describes the crash, and in plain words. What is said of anything else needs one or the other.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from featurestore.masking.clauses import Clause, split_clauses
from featurestore.masking.english_outcomes import HINT, OUTCOME, PAPERWORK, RESPONDER
from featurestore.masking.english_people import BEFALLS, DRIVING, NOT_A_PERSON, SOMEONE, WHO
from featurestore.masking.english_words import (
    A_VEHICLE,
    CIRCUMSTANCES,
    EVENT,
    FINITE_VERB,
    PERSON,
    PHYSICS,
)
from featurestore.masking.grammar import GERUND
from featurestore.masking.phrases import Phrases, words
from featurestore.masking.scripts import HAN
from featurestore.masking.seams import GAP
from featurestore.masking.vocabulary import is_known, is_plain, names_a_thing

_WORTH_A_LOOK = Phrases(f"{words(WHO)}|{HINT.pattern}|{PAPERWORK.pattern}", unless=NOT_A_PERSON)
_IN_A_CRASH = Phrases(words(r"(?:was|were|been|involved) in an? (?:\S+ ){0,3}(?:collision|crash)"))
_CRASH = Phrases(rf"{EVENT.pattern}|{words('crash|collision|accident|wreck|smash')}")
_A_CRASH_WITH = re.compile(r"\ban? (?:\S+ )?(?:collision|crash|accident) (?:with|between) ", re.I)
_NO_SUBJECT = re.compile(
    rf"(?:(?:then|later|now|also|\w+ly) )?(?:{FINITE_VERB.pattern}|\w+ing\b)", re.I
)
_SUBJECT = re.compile(rf"(?:\S+ ){{1,20}}?(?={FINITE_VERB.pattern})")
_QUALIFIER = re.compile(r"(?<=\w{3}) (?:\(|(?:in|on|with|from|carrying|operating) ).*", re.I)
_CONTINUES = re.compile(
    r"(?:an?|the|two|some|several|its|in|into|onto|on|at|through|across|over|\w+ it|\S+$)\b", re.I
)
_DAMAGED = re.compile(r"\b(?:damaged|sustained damage|towed|a tow)\b", re.I)
_UNDER_WAY = re.compile(r"(?:^|\b(?:was|were|been) )\w+ing\b", re.I)
_SECOND_STATEMENT = re.compile(
    r" (?=(?:is|are|was|were|has|remains?|will|never|could|needs) )"
    rf"|(?<!contact)(?<!ed|ng|on) (?=with (?:the|an?|both|one|two) (?:\w+ )?{PERSON} \w+ing )"
    r"|(?<=[vu]\d) (?=(?:d\d|(?:\d )?pts?|drvr|driver) (?!side|door))",
    re.I,
)
_EMERGENCY_VEHICLE = re.compile("ambulance|fire (?:truck|engine)", re.I)
_LONGEST_SUBJECT = 100  # Each clause that shares it reads it again.
_ADDS = ("and", "but", "although", "though", "however")
_WHO_WORDS = ("who", "whom")
_BECAUSE = ("because", "since", "due to", "as a result of", "resulting from")
_LOOKS_BACK = ("when", "after", "as", "while", *_BECAUSE)
_HANGS_ON = ("that", "which", "in which", "where", *_LOOKS_BACK)


class Setting(NamedTuple):
    """What the rest of a narrative says about one of its sentences."""

    is_english: bool
    has_a_crash: bool
    crashed: bool
    by_ambulance: bool


def worth_a_look(text: str) -> bool:
    """Most text has nothing to judge, and this spares it the rest."""
    if GAP in text or not is_known(text):
        return True
    return _WORTH_A_LOOK.occur_in(text) or OUTCOME.occur_in(text)


def settings(sentences: list[str], covered: bool) -> Iterator[Setting]:
    named = (n for n, sentence in enumerate(sentences) if _CRASH.occur_in(sentence))
    # A crash told in unknown words is in the first sentence that names a vehicle or a road.
    unnamed = (n + 1 for n, sentence in enumerate(sentences) if names_a_thing(sentence))
    crash = next(chain(named, unnamed), None)
    by_ambulance = _ambulance_crashed(sentences)
    for n, sentence in enumerate(sentences):
        is_english = covered and (sentence.isascii() or not HAN.occur_in(sentence))
        yield Setting(is_english, crash is not None, crash is not None and n >= crash, by_ambulance)


def _ambulance_crashed(sentences: list[str]) -> bool:
    """One that first appears after the crash came for someone, however it drove."""
    if not RESPONDER.occur_in("".join(sentences)):
        return False
    earlier = False
    for _, word, text in chain.from_iterable(map(split_clauses, sentences)):
        named = bool(_EMERGENCY_VEHICLE.search(text))
        if EVENT.occur_in(text):
            return named or (earlier and word.lower() != "after")
        earlier |= named
    return earlier


def may_tell_aftermath(sentence: str, setting: Setting) -> bool:
    if SOMEONE.occur_in(sentence) or HINT.occur_in(sentence):
        return True
    if setting.crashed:
        return not is_plain(sentence)
    return setting.has_a_crash and not names_a_thing(sentence)


def split_statements(sentence: str) -> Iterator[Clause]:
    """Its clauses, split again where one runs on: "the cyclist who was hit | is on the mend"."""
    for clause in split_clauses(sentence):
        events = _SECOND_STATEMENT.search(clause.text) and EVENT.spans(clause.text)
        second = events and _SECOND_STATEMENT.search(clause.text, events[-1][1])
        if second and not OUTCOME.occur_in(clause.text):
            yield clause._replace(text=clause.text[: second.start()])
            yield Clause(" ", "", clause.text[second.end() :])
        else:
            yield clause


def tell_aftermath(clauses: list[Clause], setting: Setting, wary: bool) -> list[bool]:
    """For each clause of a sentence, whether it may tell how someone fared.

    Be `wary` of a sentence that names an outcome: all its clauses are then held to plain words.
    """
    if setting.by_ambulance:  # Then it is a vehicle like any other.
        clauses = [c._replace(text=_EMERGENCY_VEHICLE.sub("van", c.text)) for c in clauses]
    of_the_crash, verdicts = _tell_the_crash(clauses), [False] * len(clauses)
    if all(of_the_crash) or not setting.is_english:
        return verdicts
    subjects, scene = _subjects(clauses), _set_the_scene(clauses, of_the_crash)
    told = False  # Read backwards, because "the driver said" is worth what follows it.
    for n, clause in reversed(list(enumerate(clauses))):
        is_later = n + 1 < len(clauses) and clauses[n + 1].word.lower() == "after"
        if of_the_crash[n] or (n in scene and not _is_personal(clause.text, subjects[n])):
            pass
        elif setting.crashed or is_later:
            verdicts[n] = _doubt_after(clause, subjects[n], told, wary)
        else:
            verdicts[n] = _doubt_before(clause.text, subjects[n], told, setting.has_a_crash)
        told = told or of_the_crash[n] or (not verdicts[n] and _describes(clause.text))
        if n and clause.word.lower() in _ADDS and FINITE_VERB.occur_in(clauses[n - 1].text):
            told = told and _shares_its_subject(clause.text)
    for n in range(1, len(clauses)):
        # Around a named outcome the sentence is mended. Here there is too little to go by.
        if verdicts[n - 1] and not (of_the_crash[n] or OUTCOME.occur_in(clauses[n - 1].text)):
            _, word, text = clauses[n]
            verdicts[n] |= _shares_its_subject(text) or word.lower() in _WHO_WORDS
    return verdicts


def _set_the_scene(clauses: list[Clause], of_the_crash: list[bool]) -> set[int]:
    """The clauses on things that come before an event or hang on it: "hit it | as it crept out"."""
    last = max((n for n, is_event in enumerate(of_the_crash) if is_event), default=-1)
    scene = {n for n in range(last) if names_a_thing(clauses[n].text)}
    for n, (mark, word, text) in enumerate(clauses[1:], 1):
        joint = word.lower()
        hangs_on = joint in ("while", "as") or (joint in _HANGS_ON and names_a_thing(text))
        if hangs_on and mark == " " and (of_the_crash[n - 1] or n - 1 in scene):
            scene.add(n)
    return scene


def _is_personal(text: str, subject: str) -> bool:
    return any(words.occur_in(subject + " " + text) for words in (SOMEONE, HINT, BEFALLS))


def _doubt_before(text: str, subject: str, told: bool, has_a_crash: bool) -> bool:
    """A news report may tell how someone is before it tells what happened."""
    if _describes(text):
        return False
    if HINT.occur_in(text):
        return True
    is_a_lead = has_a_crash and FINITE_VERB.occur_in(text) and not names_a_thing(subject + text)
    return (is_a_lead or SOMEONE.occur_in(subject)) and not (told or is_plain(text))


def _doubt_after(clause: Clause, subject: str, told: bool, wary: bool) -> bool:
    text = clause.text
    by_a_person, names_one = SOMEONE.occur_in(subject), SOMEONE.occur_in(text)
    has_verb = FINITE_VERB.occur_in(text)
    if RESPONDER.occur_in(subject):
        return True
    # A participle may tell what the vehicle did to someone: "triggering a panic attack".
    by_a_thing = has_verb and not (by_a_person or GERUND.match(text)) and _is_a_thing(subject)
    by_a_vehicle = by_a_thing and A_VEHICLE.occur_in(subject)
    if by_a_vehicle and not names_one:
        return False
    if not by_a_person and _IN_A_CRASH.occur_in(text):
        return names_one and HINT.occur_in(text)
    personal = by_a_person or names_one
    if HINT.occur_in(text) or (personal and not by_a_vehicle and BEFALLS.occur_in(text)):
        return True
    # Anything may be run into: "the owner reports a collision with a wild hog".
    if (crash := _A_CRASH_WITH.search(text)) and crash.start() and is_plain(text[: crash.start()]):
        return False
    if is_plain(" " + text if clause.mark else text):
        is_statement = personal and not by_a_thing and (has_verb or not clause.mark)
        return is_statement and not (told or _describes(text) or DRIVING.occur_in(text))
    # How someone fared comes last: "the driver of the southbound car could not be roused".
    if (driving := DRIVING.spans(text)) and (by_a_thing or is_plain(text[driving[-1][1] :])):
        return False
    if personal or (wary and has_verb):
        return True
    if has_verb:
        is_a_part = "'s " in subject and names_a_thing(subject) and not BEFALLS.occur_in(text)
        is_physical = (is_plain(subject) or is_a_part) and _describes(text.removeprefix(subject))
        return not (by_a_thing or is_physical or told or _DAMAGED.search(text))
    # What has no verb opens a sentence or adds to a list, unless it is a note in shorthand.
    belongs = clause.word or _CONTINUES.match(text) if clause.mark else told
    return not (belongs or _describes(text) or (clause.mark and names_a_thing(text)))


def _is_a_thing(subject: str) -> bool:
    """An unknown noun may well be a person, as in "the bus conductor"."""
    noun = subject.partition(" of ")[0].rstrip().rpartition(" ")[2]
    is_concrete = names_a_thing(subject) or A_VEHICLE.occur_in(subject)
    return is_concrete and (names_a_thing(noun) or is_plain(subject))


def _describes(text: str) -> bool:
    return PHYSICS.occur_in(text) or CIRCUMSTANCES.occur_in(text)


def _subjects(clauses: list[Clause]) -> list[str]:
    """What comes before each clause's verb. A clause without both shares the last subject."""
    subjects, subject = [], ""
    for _, word, text in clauses:
        if word.lower() in _WHO_WORDS:
            subject = "a person"
        elif not (_NO_SUBJECT.match(text) or _is_the_same_vehicle(text, subject)):
            found = _SUBJECT.match(text) if FINITE_VERB.occur_in(text) else None
            subject = (found[0] if found else subject or text)[:_LONGEST_SUBJECT]
            subject = _QUALIFIER.sub("", subject)
        subjects.append(subject)
    return subjects


def _shares_its_subject(text: str) -> bool:
    return bool(_NO_SUBJECT.match(text)) or not FINITE_VERB.occur_in(text)


def _is_the_same_vehicle(text: str, subject: str) -> bool:
    return text[:3].lower() == "it " and A_VEHICLE.occur_in(subject)


def _tell_the_crash(clauses: list[Clause]) -> list[bool]:
    """Which clauses are events of the crash, or lead on to one: "blacked out and hit a pole"."""
    verdicts = []
    leads_on, joint = False, ""
    for clause in reversed(clauses):
        is_event = EVENT.occur_in(clause.text)
        if joint in _LOOKS_BACK:
            leads_on = leads_on and bool(_UNDER_WAY.search(clause.text))
        is_an_aside = clause.is_relative and not (joint == "and" and clause.word.lower() == "that")
        verdicts.append(is_event or (leads_on and not is_an_aside))
        joint = clause.word.lower()
        is_sequel = is_event and joint in (*_LOOKS_BACK, "and", "then", "before")
        follows = is_sequel or _shares_its_subject(clause.text)
        leads_on = (is_event or leads_on) and follows and joint != "but"
    return verdicts[::-1]
