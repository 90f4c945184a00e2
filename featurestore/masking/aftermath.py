"""Find the English outcomes that no list of phrases names, by what their clauses are about.

Once the crash has happened, what is said of a person is how they fared, unless it has a word that
describes the crash. The same holds anywhere for what is said of a body, a remedy or a responder.
"""

from collections.abc import Callable

from featurestore.masking.clauses import Clause, split_clauses, split_sentences
from featurestore.masking.english_outcomes import HINT
from featurestore.masking.english_words import CIRCUMSTANCES, COLLISION, PERSON, PHYSICS, VERB
from featurestore.masking.phrases import Phrases, either, words
from featurestore.masking.seams import GAP

_WHO = either(rf"""
    {PERSON}|(?:every|no|any|some)[ -]?(?:one|body)|none|neither|famil(?:y|ies)|relatives?|friends?
    avts?|specialists?|attendants?|bystanders?|passers?-?by|\d+-year-old|baby|infant|toddler|kids?
    teenagers?|pensioners?|students?|pupils?|bikers?|claimants?|(?:grand)?(?:mother|father)|wife
    husband|son|daughter|pair|couple|lady|gentleman|youths?|juveniles?|adults?|cas|ip|him|his|her
""")
_NOT_A_PERSON = Phrases(
    words(r"""
    (?:driver|passenger)'?s?[ -](?:side|door|car|vehicle|van|front|rear)s?|(?:the|each) other
    (?-i:(?:Waymo|Aurora) Driver)|(?:to|a) pass
    """)
)
_SOMEONE = Phrases(words(_WHO), unless=_NOT_A_PERSON)
_DOES = either(rf"""
    {VERB}|said|says|felt|got|took|saw|sat|lay|stood|told|could|will|would|may|have|underwent|spent
    (?:remain|state|report|claim|need|intend|plan|feel|allege|continue|face|want)s?|\w+n't
""")
_PERSON_AS_SUBJECT = Phrases(
    rf"(?i)^(?:\S+ ){{0,4}}{_WHO}(?:'s(?: \w+){{1,2}}|\(s\)| #?\d)?"
    rf"(?: (?:of|in|from|on)(?: \S+){{1,4}})?"
    rf"(?: (?:later|also|then|both|all|involved|\w+ly))* {_DOES}\b",
    unless=_NOT_A_PERSON,
)
# Most sentences have nothing that the rules could act on, and one search spares them the rest.
_WORTH_A_LOOK = Phrases(rf"{words(_WHO + '|who|whose')}|{HINT.pattern}")
_MISHAP = Phrases(words(r"drift\w+|veer\w+|swerv\w+|crossed|departed|accelerated|ran|fell|fall"))
_LOOKS_BACK = ("when", "after", "as", "while", "because", "due to", "as a result of")


def mark_aftermath(text: str) -> str:
    """The text with a GAP in each clause that tells how someone fared."""
    if not _WORTH_A_LOOK.occur_in(text):
        return text
    sentences = list(split_sentences(text))
    crash = next((number for number, s in enumerate(sentences) if COLLISION.occur_in(s)), 0)
    ambulance_crashed = "ambulance" in "".join(sentences[: crash + 1]).lower()
    for number, sentence in enumerate(sentences):
        if not (_WORTH_A_LOOK if number >= crash else HINT).occur_in(sentence):
            continue
        body = sentence.rstrip(".!?。！？ \n")
        if number <= crash or not body[:13].lower().startswith(("an ambulance", "the ambulance")):
            marked = _mark(body, crashed=number > crash)
        else:
            # An ambulance that first appears after the crash came for someone, however it drove.
            marked = body if ambulance_crashed or COLLISION.occur_in(body) else GAP
        sentences[number] = marked + sentence[len(body) :]
    return "".join(sentences)


def _mark(sentence: str, crashed: bool) -> str:
    clauses = list(split_clauses(sentence))
    # Counted back from the end, because "the driver said" is worth what follows it.
    last_told = _last(clauses, _describes_the_crash)
    if crashed and last_told < 0 and _SOMEONE.occur_in(sentence):
        return GAP
    if last_told == len(clauses) - 1 and not HINT.occur_in(sentence):
        return sentence
    last_event = _last(clauses, _is_an_event)
    parts = []
    for number, clause in enumerate(clauses):
        is_after = crashed or 0 <= last_event < number
        if not HINT.occur_in(clause.text):
            goes = is_after and number > last_told and _is_about_someone(clause)
        elif number < last_event and clauses[number + 1].word.lower() not in _LOOKS_BACK:
            goes = False  # "Blacked out and hit a pole" gives a cause.
        else:
            goes = not (PHYSICS.occur_in if is_after else _describes_the_crash)(clause.text)
        parts.append(f"{clause}{GAP * goes}")
    return "".join(parts)


def _last(clauses: list[Clause], test: Callable[[str], bool]) -> int:
    return next((n for n in reversed(range(len(clauses))) if test(clauses[n].text)), -1)


def _describes_the_crash(text: str) -> bool:
    return PHYSICS.occur_in(text) or CIRCUMSTANCES.occur_in(text)


def _is_an_event(text: str) -> bool:
    return COLLISION.occur_in(text) or _MISHAP.occur_in(text)


def _is_about_someone(clause: Clause) -> bool:
    return clause.word.lower() in ("who", "whose") or _PERSON_AS_SUBJECT.occur_in(clause.text)
