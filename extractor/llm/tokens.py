"""Token counts, estimated without a tokenizer: providers' differ, and most need a download."""

from featurestore.fields import Field, Kind

_VALUE_TOKENS = {Kind.SCORE: 2, Kind.FLAG: 2, Kind.CHOICE: 5, Kind.CHOICES: 12, Kind.QUOTES: 30}


def count_tokens(text: str) -> int:
    """About four characters a token in English, and one in Chinese."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    return (ascii_characters + 3) // 4 + len(text) - ascii_characters


def answer_tokens(fields: tuple[Field, ...]) -> int:
    """The length of a usual answer, without any reasoning."""
    return 10 + sum(count_tokens(field.name) + 2 + _VALUE_TOKENS[field.kind] for field in fields)
