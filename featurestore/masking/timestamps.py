"""Dates and times of day, with the words that introduce them."""

from featurestore.masking.phrases import Phrases, either, replace_spans
from featurestore.masking.scripts import both_scripts
from featurestore.masking.seams import CUT

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?:[0-3]?\d(?:st|nd|rd|th)?\b|\[x+\])"  # Publishers redact a day as [XXX].
_YEAR = r"(?:(?:19|20)\d\d\b|\[x+\])"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,? )?"
_ZONE = r"(?: ?\(?(?-i:[PMCE][SD]?T|UTC|GMT|BST|HST)\b\)?| local time| (?:pacific|eastern) time)?"
_HALF = r" ?(?:[ap]\.m\b\.?|[ap]m\b)"
_CLOCK = r"[0-2]?\d[:：][0-5]\d(?:[:：][0-5]\d)?"
_ENGLISH = either(rf"""
    \b(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d(?:T{_CLOCK}(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?
    \b{_WEEKDAY}[0-3]?\d(?:/[0-3]?\d/(?:19|20)?|-[0-3]?\d-(?:19|20)|\.[0-3]?\d\.(?:19|20))\d\d\b
    \b[01]?\d/\[x+\]/(?:20)?\d\d\b
    \[x+\], (?:19|20)\d\d\b
    \b[01]\d-[0-3]\d-\d\d\b
    \b{_WEEKDAY}(?:the )?{_DAY}(?: of |[ -]){_MONTH}\b(?:,? {_YEAR}|-\d\d(?:\d\d)?\b)?
    \b{_WEEKDAY}{_MONTH}\.?,?(?: of | |\b)(?:{_DAY}(?:,? ?{_YEAR})?|{_YEAR})
    (?:\b[01]?\d/[0-3]?\d(?: at |[, ]{{0,2}}))?{_CLOCK}
        (?:{_HALF}| ?(?:hours|hrs?|h)\b)?{_ZONE}
    \b[01]?\d(?:\.?[0-5]\d)?{_HALF}{_ZONE}
    \b[0-2]\d[0-5]\d ?(?:hours|hrs?)\b{_ZONE}
""")
_LEAD = (
    r"(?:\b(?:on or about|on|at|in|by|dated|from|until|since|between|(?:shortly|just) "
    r"(?:before|after)|before|after) |@ ?|\b(?:date|time): ?)?"
    r"(?:\b(?:about|around|approximately|approx\.?|roughly) )?"
)
_N = r"[\d〇零一二两三四五六七八九十]"
_PERIOD = "(?:凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|夜间|深夜|晚)?"
_CHINESE = either(rf"""
    (?:民国)?(?:{_N}{{2,4}} ?年 ?)?{_N}{{1,2}} ?月 ?{_N}{{1,3}} ?[日号]
    (?:民国)?{_N}{{3,4}}年{_N}{{1,2}}月份?
    (?:\d{{1,2}}日|当日|当天|次日)?{_PERIOD}{_N}{{1,3}} ?[时点] ?{_N}{{1,3}} ?分(?:\d{{1,2}}秒)?
    (?:\d{{1,2}}日|当日|当天|次日)?{_PERIOD}(?:{_CLOCK}分?|[0-2]?\d[时点][半整钟]?(?:\d\d\b)?)
    {_PERIOD[:-1]}{_N}{{1,3}}[时点][半整钟]?
    \b(?:1\d\d/)?[01]\d/[0-3]\d,(?:\d{{3,4}}\b)?
    \b[0-2]\d[;:][;:]?[0-5]?\d\b
""")

_TIMESTAMPS = Phrases(
    both_scripts(rf"(?i)(?:已?于|截至)?约?(?:{_LEAD}{_ENGLISH}|{_CHINESE})(?:许|左右)?"),
    unless=Phrases(
        both_scripts(
            r"(?i)\b\d\d?:\d\d (?:o'clock|position|slope|grade|ratio)|\d\d?点钟?方向|\d时速"
        )
    ),
)


def cut_timestamps(text: str) -> str:
    spans = [
        # The full stop of "p.m." may also end the sentence.
        (start, end - 1 if text[end - 1] == "." and _ends_sentence(text, end) else end)
        for start, end in _TIMESTAMPS.spans(text)
    ]
    return replace_spans(text, spans, CUT)


def _ends_sentence(text: str, position: int) -> bool:
    following = text[position : position + 3].lstrip()
    return not following or following[0].isupper()
