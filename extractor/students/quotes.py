"""Choosing the phrases that the teacher would quote, by scoring every short span of the text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from extractor.students.arrays import Floats, Ints, combine
from extractor.students.columns import cut_above
from extractor.students.tokens import Role, Tokens, tokenise

_SLOT_BITS = 16
_MAX_TOKENS = 16
_HINTS = 48
_HINT_SPREAD = 0.5
_WRONG_SPANS = 40  # Sampled from each text, to set against the teacher's.


@dataclass(frozen=True)
class Quoter:
    weights: Floats
    longest: Ints
    """The most tokens in a quote."""

    cuts: Floats
    """For a text's first quote, its second and so on, the score that it needs. With these the
    student gives that many quotes as often as its teacher did."""

    @classmethod
    def learn(
        cls, texts: Sequence[str], tokens: Sequence[Tokens], quotes: Sequence[list[str]]
    ) -> Self:
        right = [_locate(*row) for row in zip(texts, tokens, quotes, strict=True)]
        lengths = [last - first + 1 for spans in right for first, last in spans]
        if not lengths:
            return cls(np.zeros(2**_SLOT_BITS, np.float32), np.array(1), np.empty(0))
        longest = min(int(np.quantile(lengths, 0.95, method="higher")), _MAX_TOKENS)
        counts = np.array([len(spans) for spans in right])
        eager = cls(_fit(tokens, right, longest), np.array(longest), np.full(counts.max(), -np.inf))
        chosen = [eager._best(text) for text in tokens]
        cuts = []
        for rank in range(counts.max()):
            scores = np.array([spans[rank][0] for spans in chosen if len(spans) > rank])
            cuts.append(cut_above(scores, max(0, len(scores) - int((counts > rank).sum()))))
        return cls(eager.weights, eager.longest, np.array(cuts))

    def quote(self, text: str, tokens: Tokens) -> list[str]:
        spans = tokens.spans
        found = (text[spans[first][0] : spans[last][1]] for _, first, last in self._best(tokens))
        return list(dict.fromkeys(found))

    def _best(self, tokens: Tokens) -> list[tuple[float, int, int]]:
        """The score, first token and last token of the best spans that do not overlap."""
        firsts, lasts = _spans(tokens, int(self.longest))
        scores = self.weights[_slots(tokens, firsts, lasts)].sum(axis=0)
        chosen = []
        for cut in self.cuts:
            if scores.max(initial=-np.inf) <= cut:
                break
            best = scores.argmax()
            chosen.append((float(scores[best]), firsts[best], lasts[best]))
            scores[(firsts <= lasts[best]) & (lasts >= firsts[best])] = -np.inf
        return chosen


def quoted_words(quotes: Sequence[list[str]]) -> Floats:
    """For each text, which of the most quoted words its quotes hold: what the teacher went by."""
    tokens = [tokenise(" ".join(phrases)) for phrases in quotes]
    words = [set(text.codes[text.roles < Role.FILLER].tolist()) for text in tokens]
    common = Counter(word for text in words for word in sorted(text)).most_common(_HINTS)
    return np.array([[_HINT_SPREAD * (word in text) for word, _ in common] for text in words])


def _spans(tokens: Tokens, longest: int) -> tuple[Ints, Ints]:
    """The first and last token of every span that stays inside a sentence."""
    stops = np.append(np.flatnonzero(tokens.roles == Role.STOP), len(tokens.roles))
    places = np.arange(len(tokens.roles))
    room = stops[stops.searchsorted(places)] - places
    firsts, extra = np.nonzero(np.arange(longest) < room[:, None])
    return firsts, firsts + extra


def _slots(tokens: Tokens, firsts: Ints, lasts: Ints) -> Ints:
    """The weights that each span (a column) adds up: its edges, surroundings and length."""
    codes = np.concatenate([np.zeros(1, np.uint32), tokens.codes, np.zeros(1, np.uint32)])
    pairs = combine(codes[:-1], codes[1:])
    first, last, length = codes[firsts + 1], codes[lasts + 1], (lasts - firsts).astype(np.uint32)
    inner = np.minimum(firsts + 1, lasts)
    features = [
        *(codes[firsts], first, last, codes[lasts + 2], codes[inner + 1]),
        *(pairs[firsts], pairs[inner], pairs[lasts], pairs[lasts + 1]),
        *(length, first + length, last + length, combine(first, last) + length),
    ]
    kinds = np.arange(len(features), dtype=np.uint32)[:, None]
    return (combine(np.array(features), kinds) >> (32 - _SLOT_BITS)).astype(np.intp)


def _locate(text: str, tokens: Tokens, quotes: list[str]) -> list[tuple[int, int]]:
    """The first and last token of each quote. Masking may have removed some."""
    starts, ends = np.array(tokens.spans).reshape(-1, 2).T
    found = [(start, start + len(quote)) for quote in quotes if (start := text.find(quote)) >= 0]
    spans = [
        (ends.searchsorted(start, "right"), starts.searchsorted(end) - 1) for start, end in found
    ]
    return [(int(first), int(last)) for first, last in spans if first <= last]


def _fit(tokens: Sequence[Tokens], right: list[list[tuple[int, int]]], longest: int) -> Floats:
    """Logistic regression that tells the teacher's spans from a sample of the others."""
    from scipy.sparse import csr_array
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(0)
    slots, labels = [], []
    for text, quoted in zip(tokens, right, strict=True):
        spans = np.column_stack(_spans(text, longest))
        drawn = spans[random.permutation(len(spans))[:_WRONG_SPANS]].tolist()
        wrong = [(first, last) for first, last in drawn if (first, last) not in quoted]
        slots.append(_slots(text, *np.array(quoted + wrong, np.intp).reshape(-1, 2).T).T)
        labels += [True] * len(quoted) + [False] * len(wrong)
    if all(labels):
        return np.zeros(2**_SLOT_BITS, np.float32)
    table = np.concatenate(slots)
    starts = np.arange(0, table.size + 1, table.shape[1])
    matrix = csr_array(
        (np.ones(table.size), table.ravel(), starts), shape=(len(table), 2**_SLOT_BITS)
    )
    model = LogisticRegression(C=0.5, max_iter=1_000).fit(matrix, labels)
    return np.asarray(model.coef_[0], np.float32)
