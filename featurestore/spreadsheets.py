"""Which text a spreadsheet would run as a formula. An apostrophe before it keeps it text."""

import re

FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"

_formula, _number = re.compile(FORMULA).match, re.compile(NUMBER).match


def inert(value: object) -> object:
    return (
        f"'{value}" if isinstance(value, str) and _formula(value) and not _number(value) else value
    )
