"""People's names, where a title, a role, an age or a common given name marks them."""

import re

from featurestore.masking.english_outcomes import OUTCOME
from featurestore.masking.english_words import PHYSICS
from featurestore.masking.language import ENGLISH
from featurestore.masking.phrases import Match, Phrases, either
from featurestore.masking.scripts import both_scripts
from featurestore.masking.seams import CUT, capitalise

_GIVEN = """
Aaron Adam Ahmed Alan Albert Alex Alice Amanda Amy Ana Andrew Angela Ann Anna Anthony Ashley
Barbara Ben Benjamin Betty Bob Brandon Brenda Brian Bruce Carl Carlos Carol Catherine Charles Chris
Christine Christopher Cynthia Daniel David Deborah Debra Dennis Diane Donald Donna Dorothy Douglas
Edward Elizabeth Emily Emma Eric Ethan Frank Gary George Gregory Hannah Heather Helen Henry Jacob
James Jane Janet Jason Jeffrey Jennifer Jeremy Jerry Jessica Jim Joe John Jonathan Jose Joseph
Joshua Juan Julie Justin Karen Katherine Kathleen Keith Kenneth Kevin Kimberly Kyle Larry Laura
Lauren Linda Lisa Luis Margaret Maria Mark Mary Matthew Megan Melissa Michael Michelle Miguel Mike
Mohammed Nancy Nathan Nicholas Nicole Olivia Pamela Patricia Patrick Paul Peter Priya Rachel
Raymond Rebecca Richard Robert Roger Ronald Ruth Ryan Samantha Samuel Sandra Sara Sarah Scott Sean
Sharon Stephanie Stephen Steve Steven Susan Thomas Timothy Tom Tyler Walter Wei William Zachary
"""
# Capitalised words that make a phrase a place, a company, a make or a piece of equipment.
_THINGS = """
street st road rd avenue ave boulevard blvd drive dr lane ln way highway hwy freeway fwy parkway
pkwy expressway turnpike bridge tunnel park school airport county city center centre hospital
memorial trail court plaza square circle university college department police patrol office mobility
motors inc llc deere toyota honda chevrolet nissan subaru tesla system assist assistance monitoring
warning crossing detection alert attention control male female adult juvenile
"""
_NOT_NAMES = frozenset(_THINGS.split())
_WORD = r"(?:Mc|Mac|O'|De)?\p{Lu}\p{Ll}+(?:-\p{Lu}\p{Ll}+)?"
_ANY_CASE = r"[A-Z][A-Za-z'-]+"
_MORE = rf"(?: (?:[A-Z]\.? )?{_WORD})"
_TITLE = (
    r"(?:Mrs?|Ms|Miss|Mx|Dr|Officer|Ofc|Trooper|Tpr|Deputy|Sgt|Sergeant|Constable|Detective"
    r"|PC|PCSO|Insp|Inspector|Cpl|Corporal|Lt|Lieutenant|Capt|Supt)\.?"
)
_ROLE = (
    r"\b(?i:driver|drvr|operator|passenger|pedestrian|(?:bi|motor)?cyclist|rider|witness|owner"
    r"|victim|occupant|d\d)(?: #?\d)?"
)
_NAMED = r"(?i:,? \b(?:(?:later |was )?identified as|named|name:))"
_AGE = r"(?:, (?:aged? )?\d\d,| \(\d\d\))"
_ANY_GIVEN = "|".join(_GIVEN.split())
_CAPITALS = rf"(?:{_ANY_GIVEN.upper()})"
_NAME = either(rf"""
    {_TITLE}(?: [A-Z]\.)?{_MORE}{{1,4}}
    (?:{_ANY_GIVEN}){_MORE}{{1,4}}
    {_WORD}{_MORE}{{1,2}}{_AGE}
    MRS?\.? (?:{_CAPITALS} )?[A-Z]{{2,}}
    {_CAPITALS} (?:[A-Z]\.? )?[A-Z]{{2,}}(?: (?:{"|".join(_THINGS.split()).upper()})\b)?
    [A-Z]{{2,}}, {_CAPITALS}\b
""")
# A name after a role can simply go. Any other is some clause's subject or object.
_ENGLISH = Phrases(
    rf"(?P<role>{_ROLE}(?:[,:]? | \()|{_NAMED} |\b(?i:driven|ridden) by )"
    rf"(?P<name>{_NAME}|{_WORD}{_MORE}{{1,3}})(?:{_AGE}|,)?|\b(?P<alone>{_NAME}){_AGE}?"
    # Forms put the surname first: "D1 (DOE, JO)" and "DRIVER 1, DOE, JO, FAILED TO YIELD".
    rf"|(?P<listed_as>{_ROLE})(?:, | \()(?P<listed>{_ANY_CASE}, {_ANY_CASE}(?: [A-Z]\.?)?)[,)]",
    unless=Phrases(
        rf"\b(?:San|Santa|St\.?|Saint|Fort|Port|Lake|Mount|(?i:on|onto|along)) (?:{_ANY_GIVEN})\b"
        rf"|\b(?:SAN|SANTA|ST|ON|ONTO|SKID|TIRE|YAW|MILE) {_CAPITALS}\b|\b(?:{_WORD}|\d\w+) Dr\b"
    ),
)
_CAPITALISED = re.compile(r"\b[A-Z][\w-]+\b(?! [A-Z][a-z])")

_SURNAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖萧田董潘袁蔡蒋余于杜叶程"
    "魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾"
    "龚邵万覃武钱戴严欧莫孔汤洪赖庄游詹施简柯翁颜温纪尤康易乔文]"
)
_CHINESE_ROLE = "(?:驾驶[人员]|司机|乘客|乘车人|乘坐人|行人|当事人|车主|骑士|报警人|姓名)[:：]?"
_CHINESE = Phrases(
    both_scripts(
        rf"(?P<role>{_CHINESE_ROLE})?{_SURNAME}"
        r"(?:某某|某[明华军伟强平国东林海龙生英芳兵]?|[○〇Ｏ*×]{1,2}[明华军伟强平国]?|姓(?:男子|女子)?"
        r"|\p{Han}?(?:先生|女士|小姐))"
        rf"|(?P<before>{_CHINESE_ROLE}|^|[，。,\x01]){_SURNAME}\p{{Han}}{{1,2}}?"
        r"(?P<after>驾驶|驾车|骑乘|未[保按注确]|承担|负[全主次同]|无证|醉酒|[(（，,][男女])"
    ),
    unless=Phrases(
        both_scripts(
            "[于万方]某[处路地段一]|[高陆]速|[白黄金]色|[于高]\\p{Han}{0,2}(?:路|道|线)|(?:车|货|客)驾驶"
            "|疲劳|危险|严重|方向"
        )
    ),
)


def replace_names(text: str) -> str:
    text = _replace_english(text)
    return text if text.isascii() else _CHINESE.rewrite(text, _chinese_stand_in)


def _replace_english(text: str) -> str:
    surnames = set()

    def stand_in(match: Match) -> str:
        whole, role = text[match.start() : match.end()], match["role"]
        name = match["name"] or match["alone"] or match["listed"]
        parts = re.findall(r"\b(?!aged?\b)[^\W\d][\w'-]+", name)
        if any(part.lower() in _NOT_NAMES or part.lower() in ENGLISH for part in parts):
            return whole
        if match["listed"]:
            if PHYSICS.occur_in(name) or OUTCOME.occur_in(name):
                return whole
            surnames.add(parts[0])
            return str(match["listed_as"])
        surnames.add(parts[-1])
        age = found[0] if (found := re.search(_AGE + "$", whole)) else ""
        if role is None:
            return _someone(text, match.start()) + age
        if role.lower().endswith(" by "):
            return f"{role}a person{age or ',' * whole.endswith(',')}"
        if role.endswith("("):
            return f"{role}{CUT}"
        return f"{role.rstrip(',: ') if re.match(_ROLE, role) else CUT}{age}"

    masked = _ENGLISH.rewrite(text, stand_in)
    if not surnames:
        return masked
    # Reports give a name in full once, and the surname alone from then on.
    return _CAPITALISED.sub(
        lambda word: _someone(masked, word.start()) if word[0] in surnames else word[0], masked
    )


def _someone(text: str, position: int) -> str:
    before = text[max(0, position - 2) : position].strip(" ")
    return capitalise("a person") if not before or before[-1] in ".!?\n" else "a person"


def _chinese_stand_in(match: Match) -> str:
    if match["after"]:
        before = match["before"]
        return str((before if len(before) > 1 else before + "某人") + match["after"])
    return str(match["role"] or "某人")
