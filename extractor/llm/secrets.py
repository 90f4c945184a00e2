"""Keeping keys out of whatever is stored or shown. Providers echo them, whole or in part."""

import os
import re
from urllib.parse import quote

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)(_|$)", re.IGNORECASE)
_KEY_SHAPE = re.compile(
    r"\b(?:sk-|gsk_|xai-|hf_|AIza)[\w*.-]{3,}|(?<=Bearer )[^\s\"']+|(?<=key=)[^\s&\"']+"
    r"|(?<=://)[^\s/@]+(?=@)"
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
HIDDEN = "[hidden]"


class Secrets:
    """The keys in this process's environment, which is where LiteLLM finds them."""

    def __init__(self) -> None:
        values = {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)}
        # A shorter value is a placeholder, and hiding it would garble ordinary words.
        keys = [value for value in values if len(value) >= 8]
        forms = {*keys, *(quote(key, safe="", errors="replace") for key in keys)}
        self._keys = sorted(forms, key=len, reverse=True)

    def clean_reply(self, reply: str) -> str:
        """The reply without keys, and without the characters that a database refuses."""
        for key in self._keys:
            reply = reply.replace(key, HIDDEN)
        return _UNSTORABLE.sub("\ufffd", reply)

    def clean_error(self, message: str) -> str:
        return _KEY_SHAPE.sub(HIDDEN, self.clean_reply(message))
