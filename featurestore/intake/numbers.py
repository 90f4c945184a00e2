"""Numbers as people write them, brought to one form."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

NUMBER = r"^-?[0-9]{1,30}(\.[0-9]+)?$"
"""Matches the values of a field that are numbers. Arrow and SQL can cast every one."""

is_plain = re.compile(
    r"0|-?[1-9][0-9]{0,29}|-?(0|[1-9][0-9]{0,4})\.([0-9]?|[0-9]{3,8})[1-9]"
).fullmatch
"""Whether a number is already in its one form, with a mark that cannot be one of thousands."""

EITHER_MARK = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
"""1.234 and 1,234: one and a bit, or over a thousand."""

WITH_POINT = r"^[-+]?([0-9]*\.[0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?)$"
WITH_COMMA = r"^[-+]?([0-9]*,[0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+)?)$"

_either, _point, _comma = (re.compile(p).match for p in (EITHER_MARK, WITH_POINT, WITH_COMMA))
_whole = re.compile(r"([-+]?[0-9]{1,30})(?:\.0)?").fullmatch
# "12E3" is more often a code than a number, so an exponent needs a sign or a fraction.
_exponent = re.compile(r"[-+]?[0-9]+([.,][0-9]+e[-+]?|e[-+])[0-9]{1,3}", re.IGNORECASE).fullmatch
_spaced = re.compile(r"[-+]?[1-9][0-9]{0,2}([ '’][0-9]{3})+([.,][0-9]+)?").fullmatch
_accounting = re.compile(r"\(([0-9][0-9.,]*)\)|([0-9][0-9.,]*)-").fullmatch


def narrowed(text: str) -> str:
    """Full-width letters and digits, and the typographic minus, as their ASCII twins."""
    if text.isascii():
        return text
    narrow = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    return narrow if narrow.isascii() else text


def read_number(text: str, decimal_comma: Callable[[str], bool]) -> str | None:
    """The number in its one form, or None. `decimal_comma` is asked only about 1.234 and 1,234.

    Whole numbers keep their digits, leading zeros included, since they may be codes.
    """
    if negative := _accounting(text):
        text = "-" + (negative[1] or negative[2])
    if _spaced(text):
        text = re.sub(r"[ '’]", "", text)
    if whole := _whole(text):
        return "0" if whole[1] == "-0" else whole[1].removeprefix("+")
    if _exponent(text):
        text = text.replace(",", ".")
    elif _comma(text) and (not _either(text) or decimal_comma(text)):
        text = text.replace(".", "").replace(",", ".")
    elif _point(text):
        text = text.replace(",", "")
    else:
        return None
    if abs(number := float(text)) >= 1e29:
        return None
    # Excel keeps 15 digits, and the rest are noise that differs from one program to the next.
    return format(Decimal(f"{number + 0.0:.15g}"), "f")
