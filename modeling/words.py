"""Splitting English and Chinese narratives into the words that text models count."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.resources import files

HAN = re.compile(r"[\u3400-\u9fff\U00020000-\U0003134f]")
_WORD = r"[^\W_]+"
# Chinese has no spaces, so "22k2小客车" runs a kilometre post into the count that follows it.
_KILOMETRES = re.compile(r"(?<=\d)km?(?![a-z])")

# Short on purpose. General lists drop "not", "over", "off", "front" and "fire".
_STOP_WORDS = frozenset(
    """a an and are as at be been being by for from had has have he her his in is it its of on or
    s she that the their then there these they this to was were when which while who with
    的 了 在 是 于 於 与 與 和 及 或 之 其 该 該 此 这 這 那 等 为 為 以 由 至 将 將 对 對 从 從
    也 都 就 而 并 並 且 着 著 把 个 個 已 请 請""".split()  # noqa: SIM905
)


def split_words(text: str, dictionary: Sequence[str] = ()) -> list[str]:
    """The lower-case words of a text, in order, without punctuation or stop words.

    `dictionary` lists words and phrases to keep whole, besides the built-in transport terms.
    Chinese words come back in the script that they were written in.
    """
    text = _fold(text)
    terms = tuple(dictionary)
    pattern = _word_pattern(terms)
    words: Iterable[str]
    if HAN.search(text):
        words = _segmenter(terms).split(pattern.findall(_KILOMETRES.sub(r" \g<0> ", text)))
    else:
        words = pattern.findall(text)
    return [word for word in words if word not in _STOP_WORDS]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


@lru_cache(maxsize=8)
def _word_pattern(dictionary: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a run of letters and digits, or a term such as "hit-and-run" that spans several."""
    phrases = [term for term in map(_fold, dictionary) if len(re.findall(_WORD, term)) > 1]
    phrases.sort(key=len, reverse=True)
    return re.compile("|".join([*(rf"{re.escape(phrase)}(?!\w)" for phrase in phrases), _WORD]))


class _Segmenter:
    """A jieba instance of its own, so that one model's dictionary never reaches another."""

    def __init__(self, dictionary: tuple[str, ...]) -> None:
        import opencc
        import rjieba

        self._converter = opencc.OpenCC("t2s")
        self._jieba = rjieba.Jieba()
        lines = files("modeling").joinpath("transport_terms.txt").read_text("utf-8").splitlines()
        transport = [term for line in lines if not line.startswith("#") for term in line.split()]
        # Shortest first, because each term is given just enough weight to beat its own parts.
        for term in sorted(transport, key=len) + sorted(dictionary, key=len):
            if HAN.search(term):
                self._jieba.add_word(self._simplified(_fold(term)), None, None)

    def split(self, runs: Iterable[str]) -> Iterator[str]:
        for run in runs:
            if not HAN.search(run):
                yield run
                continue
            start = 0
            # Without the HMM, which invents words that differ from one context to the next.
            for word in self._jieba.cut(self._simplified(run), False):
                yield run[start : start + len(word)]
                start += len(word)

    def _simplified(self, text: str) -> str:
        """jieba knows Simplified words. Cuts map back only if the length is unchanged."""
        simplified: str = self._converter.convert(text)
        return simplified if len(simplified) == len(text) else text


# Each takes 0.2 s and 25 MB to build, and never changes afterwards.
_segmenter = lru_cache(maxsize=4)(_Segmenter)
