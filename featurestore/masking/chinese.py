"""Remove outcomes from Chinese, which often runs a collision and its outcome together."""

import re
from functools import lru_cache

from featurestore.masking.chinese_words import (
    CIRCUMSTANCES,
    COUNT,
    OUTCOME,
    PARTS,
    PEOPLE,
    PHYSICS,
    THINGS,
    UNUSUAL,
)
from featurestore.masking.phrases import Phrases
from featurestore.masking.scripts import HAN, both_scripts
from featurestore.masking.seams import GAP

# Outcomes that are one word inside a statement of the collision. Each keeps its group.
_INSIDE_A_COLLISION = Phrases(
    both_scripts(
        r"(撞|[碾辗]压?)[死伤](?:了)?([一二两三\d]|行人|骑|路人)"
        r"|(?:特别重大|特大|重大|较大|一般|轻微|亡人|伤人|(?i:a[123])类?)((?:道路)?(?:交通)?事故)"
        r"|(发生|一起)(?:死亡|伤亡|致命|财产?损失?)((?:道路)?(?:交通)?(?:事故|车祸))"
    )
)
_ASIDE = re.compile(r"[(（]([^()（）]{0,100})[)）]")
_SENTENCE = re.compile(r"(?<=[。！？\n])")
_CLAUSE = re.compile(
    r"((?:[(（][^()（）]{0,100}[)）]|\d[,.]\d{3}\b|\d\.\d|[^,;，；. ])+)([,;，；. ]*)"
)
_PAUSE = re.compile(
    both_scripts(r"([,;，；。！？\n ](?<!来源 )(?![^()（）]{0,100}[)）])|(?=造成|导致|(?<!导)致))")
)
_BLOW = re.compile(both_scripts("[撞碰碾辗砸坠]|追尾|[刮剐][擦倒蹭]|冲[下出入]|卷入"))
_FALL = re.compile(
    both_scripts(
        "倒地|[摔跌][倒车]|[甩抛]出|[被受]困(?![人者的司乘]|驾驶[人员])|被卡|[被遭].{0,15}撞[倒飞]"
    )
)
_CRASH = re.compile(_BLOW.pattern + both_scripts("|[翻摔栽]|失控|起火|落水|事故|车祸"))
_AFTERWARDS = Phrases(UNUSUAL.pattern + both_scripts("|^.{0,2}后[^车方座排]"))
_MARKS = ",;，；. "
_VEHICLE = re.compile(both_scripts("车(?![上内])|[大小][客货]"))
_CAUSE = "造成|导致|致使|致"
# After the last physical word, any of these begins the approach to an outcome.
_LEAD_UP = re.compile(
    both_scripts(
        rf"{_CAUSE}|[、及并且和但无未没已均经于约共计有现幸被由]|其中|当场|驾驶|司机|乘[客车坐员]|人员|某人"
        rf"|车[上内]|伤|直接|[回通]报|后?(?:表示|[称说感觉])|确认|交通$|道路$|[得成]$|后?再也|后.?$|"
        rf"{COUNT}+[余多]?(?:[人名位]|$)|[\d:;./]+$"
    )
)
_RESUME = re.compile(both_scripts("[、及并且和后]|系因|因"))
_OPENS_WITH_CAUSE = re.compile(both_scripts(rf"(?:事故)?共?(?:{_CAUSE})"))
_FINISHES_AN_INJURY = re.compile(both_scripts("(?:严重)?(?:受?损.?|.?碎.?|变形)?"))  # 腰椎|受损
_DAMAGE = re.compile(both_scripts("损|毁|报废"))


def remove_outcomes(text: str, covered: bool) -> str:
    """The text without its Chinese outcomes, and without each GAP in a Chinese sentence."""
    text = _INSIDE_A_COLLISION.rewrite(text, lambda match: "".join(filter(None, match.groups())))
    text = OUTCOME.replace(text, GAP)
    if covered:  # Or Japanese would go for its unusual characters.
        text = _mark_aftermath(text)
    if GAP not in text:
        return text
    return "".join(map(_mask_sentence, _SENTENCE.split(text))).strip()


def _mark_aftermath(text: str) -> str:
    """From the crash onwards, put a GAP for whatever is not plainly about the crash."""
    start = crash.start() if (crash := _CRASH.search(text)) else len(text)
    *opening, rest = _SENTENCE.split(text[:start])
    parts = _PAUSE.split(text[start:])
    return "".join([*map(_mark_opening, opening), rest, *map(_mark_clause, parts)])


def _mark_opening(sentence: str) -> str:
    """A news report may tell how someone is before it tells what happened."""
    goes = PEOPLE.occur_in(sentence) and UNUSUAL.occur_in(sentence)
    return GAP + sentence[-1] if goes and not _is_about_the_crash(sentence) else sentence


@lru_cache(maxsize=4096)  # Control rooms use the same few phrases over and over.
def _mark_clause(clause: str) -> str:
    head, gap, rest = clause.partition(GAP)
    if _FALL.search(head):
        return _cut_unusual_end(head) + gap + rest
    if gap or _BLOW.search(clause) or not HAN.occur_in(clause):
        return clause  # Anything at all may be struck.
    personal = PEOPLE.occur_in(clause)
    if _CRASH.search(clause) or _describes_the_crash(clause):
        return _cut_unusual_end(clause) if personal else clause
    return GAP if personal or (UNUSUAL.occur_in(clause) and not THINGS.occur_in(clause)) else clause


def _cut_unusual_end(clause: str) -> str:
    physical = PHYSICS.spans(clause)
    end = physical[-1][1] if physical else 0
    if not _AFTERWARDS.occur_in(clause[end:]):
        return clause
    # What comes before the cut is a whole statement only if it ends in the crash itself.
    return clause[:end] + GAP if _CRASH.search(clause[:end]) or _FALL.search(clause[:end]) else GAP


def _mask_sentence(sentence: str) -> str:
    if GAP not in sentence or not HAN.occur_in(sentence):
        # Nothing is left of a Chinese sentence that was all outcome, bar its numbers.
        return sentence if GAP not in sentence or re.search("[A-Za-z]{3}", sentence) else ""
    body = sentence.rstrip("。！？\n")
    kept = _mask_clauses(_ASIDE.sub(_mask_aside, body))
    return kept + sentence[len(body) :] if kept else ""


def _mask_aside(aside: re.Match[str]) -> str:
    if GAP not in aside[1]:
        return aside[0]
    kept = _mask_clauses(aside[1])
    return aside[0][0] + kept + aside[0][-1] if kept else ""


def _mask_clauses(sentence: str) -> str:
    kept: list[tuple[str, str]] = []
    comma = "，" if "，" in sentence or "," not in sentence else ","
    cause, after_outcome = "", False
    clauses = _CLAUSE.findall(sentence)
    blow = next((n for n, (clause, _) in enumerate(clauses) if _BLOW.search(clause)), 0)
    for number, (clause, mark) in enumerate(clauses):
        if GAP in clause:
            head, *between, tail = clause.split(GAP)
            parts = [
                _before_outcome(head),
                *(_before_outcome(_after_outcome(part)) for part in between),
                _after_outcome(tail),
            ]
            if not parts[0]:
                cause = opening[0] if (opening := _OPENS_WITH_CAUSE.match(head)) else cause
                while not after_outcome and kept and not _is_about_the_crash(kept[-1][0]):
                    kept.pop()  # It only led up to the outcome: "after the accident, ...".
            clause, after_outcome = comma.join(filter(None, parts)), not parts[-1]
        elif after_outcome and not _resumes(clause, is_before_the_blow=number < blow):
            continue  # The outcome's details: who, where to, and how they are.
        else:
            after_outcome = False
        if clause:
            needs_cause = cause and _DAMAGE.search(clause) and not _OPENS_WITH_CAUSE.match(clause)
            kept.append(
                (cause + clause if needs_cause else clause, mark[:1] + " " * (" " in mark[1:]))
            )
            cause = ""
    return "".join(clause + mark for clause, mark in kept).rstrip(_MARKS)


def _resumes(clause: str, is_before_the_blow: bool) -> bool:
    """Whether a clause that follows an outcome turns from it to the crash."""
    if PHYSICS.occur_in(clause):
        return True
    is_concrete = PARTS.occur_in(clause) or (is_before_the_blow and _VEHICLE.search(clause))
    return bool(is_concrete) and not PEOPLE.occur_in(clause)


def _is_about_the_crash(clause: str) -> bool:
    return bool(_VEHICLE.search(clause)) or _describes_the_crash(clause)


def _describes_the_crash(clause: str) -> bool:
    return PHYSICS.occur_in(clause) or CIRCUMSTANCES.occur_in(clause)


@lru_cache(maxsize=4096)
def _before_outcome(text: str) -> str:
    """What comes before an outcome, without the words that only lead up to it."""
    if not text or not (physical := PHYSICS.spans(text)):
        return ""
    end = physical[-1][1]
    lead_up = _LEAD_UP.search(text[end:][:200])
    return text[: end + lead_up.start()].rstrip("(（:：") if lead_up else text


@lru_cache(maxsize=4096)
def _after_outcome(text: str) -> str:
    """What comes after an outcome, without the words that only finish it."""
    if _FINISHES_AN_INJURY.fullmatch(text) or not (physical := PHYSICS.spans(text)):
        return ""
    resume = _RESUME.search(text, 0, min(physical[0][0], 3))
    return (text[resume.end() :] if resume else text).lstrip("的为為)）:：")
