"""Choosing the phrases that the teacher would quote, by scoring every short span of the text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from extractor.students.arrays import Codes, Floats, Ints, Mask, combine, run_starts
from extractor.students.columns import cut_above
from extractor.students.tokens import Role, Tokens, tokenise

_SLOT_BITS = 16
_KINDS = np.arange(13, dtype=np.uint32)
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
    def learn(cls, texts: Sequence[str], quotes: Sequence[list[str]]) -> Self:
        tokens = [tokenise([text]) for text in texts]
        right = [_locate(*row) for row in zip(tokens, quotes, strict=True)]
        lengths = [last - first + 1 for spans in right for first, last in spans]
        if not lengths:
            return cls(np.zeros(2**_SLOT_BITS, np.float32), np.array(1), np.empty(0))
        longest = min(int(np.quantile(lengths, 0.95, method="higher")), _MAX_TOKENS)
        counts = np.array([len(spans) for spans in right])
        eager = cls(_fit(tokens, right, longest), np.array(longest), np.full(counts.max(), -np.inf))
        chosen = [eager._best(text)[0] for text in tokens]
        cuts = []
        for rank in range(counts.max()):
            scores = np.array([spans[rank][0] for spans in chosen if len(spans) > rank])
            cuts.append(cut_above(scores, max(0, len(scores) - int((counts > rank).sum()))))
        return cls(eager.weights, eager.longest, np.array(cuts))

    def quote(self, tokens: Tokens) -> list[list[str]]:
        """The quotes of each text."""
        return [
            list(dict.fromkeys([tokens.text[start:end] for _, start, end in spans]))
            for spans in self._best(tokens)
        ]

    def _best(self, tokens: Tokens) -> list[list[tuple[float, int, int]]]:
        """For each text, the score, start and end of its best spans that do not overlap."""
        firsts, lasts, whole = _spans(tokens, int(self.longest))
        scores = np.where(whole, np.float32(0), np.float32(-np.inf))
        for slots in _slots(tokens, firsts, lasts):
            scores += self.weights.take(slots)
        owners, openings = tokens.owners, np.flatnonzero(run_starts(tokens.owners))
        chosen: list[list[tuple[float, int, int]]] = [[] for _ in openings]
        going = np.ones(len(openings), bool)
        for cut in self.cuts:
            from_each = scores.max(axis=0)
            top = np.maximum.reduceat(from_each, openings)
            going &= top > cut
            if not going.any():
                break
            ties = np.flatnonzero(from_each == top[owners])
            first = ties[ties.searchsorted(openings)]
            last = first + scores[:, first].argmax(axis=0)
            spans = top.tolist(), tokens.starts[first].tolist(), tokens.ends[last].tolist()
            for taken, span in compress(zip(chosen, zip(*spans, strict=True), strict=True), going):
                taken.append(span)
            scores[(firsts <= last[owners]) & (lasts >= first[owners])] = -np.inf
        return chosen


def quoted_words(quotes: Sequence[list[str]]) -> Floats:
    """For each text, which of the most quoted words its quotes hold: what the teacher went by."""
    tokens = [tokenise([" ".join(phrases)]) for phrases in quotes]
    words = [set(text.codes[text.roles < Role.FILLER].tolist()) for text in tokens]
    common = Counter(word for text in words for word in sorted(text)).most_common(_HINTS)
    return np.array([[_HINT_SPREAD * (word in text) for word, _ in common] for text in words])


def _spans(tokens: Tokens, longest: int) -> tuple[Ints, Ints, Mask]:
    """Each token, the last of each span from it (a row a length), and which stay in a sentence."""
    firsts, stops = np.arange(len(tokens.roles)), tokens.roles >= Role.STOP
    next_stops = np.flatnonzero(stops)[stops.cumsum() - stops]
    lasts = np.minimum(firsts + np.arange(longest)[:, None], next_stops)
    return firsts, lasts, lasts < next_stops


def _slots(tokens: Tokens, firsts: Ints, lasts: Ints) -> Iterator[Ints]:
    """The weights that each span adds up: its edges, surroundings and length."""
    codes = tokens.codes
    padded = np.concatenate([np.zeros(1, np.uint32), codes, np.zeros(1, np.uint32)])
    pairs = combine(padded[:-1], padded[1:])
    before, after, entering, leaving = padded[:-2], padded[2:], pairs[:-1], pairs[1:]
    inner = np.minimum(firsts + 1, lasts)
    # These depend on one token, so they are hashed before they are spread over the spans.
    around = np.array([before, codes, codes, after, codes, entering, entering, entering, leaving])
    places = firsts, firsts, lasts, lasts, inner, firsts, inner, lasts, lasts
    yield from map(np.ndarray.take, _slot(around, _KINDS[: len(around), None]), places)
    first, last, length = codes[firsts], codes[lasts], (lasts - firsts).astype(np.uint32)
    with_length = length, first + length, last + length, combine(first, last) + length
    yield from map(_slot, with_length, _KINDS[len(around) :])


def _slot(codes: Codes, kind: Codes) -> Ints:
    return (combine(codes, kind) >> (32 - _SLOT_BITS)).astype(np.intp)


def _locate(tokens: Tokens, quotes: list[str]) -> list[tuple[int, int]]:
    """The first and last token of each quote of one text. Masking may have removed some."""
    text, starts, ends = tokens.text, tokens.starts[:-1], tokens.ends[:-1]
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
        _, lasts, whole = _spans(text, longest)
        spans = np.column_stack([whole.T.nonzero()[0], lasts.T[whole.T]])
        drawn = spans[random.permutation(len(spans))[:_WRONG_SPANS]].tolist()
        wrong = [(first, last) for first, last in drawn if (first, last) not in quoted]
        edges = np.array(quoted + wrong, np.intp).reshape(-1, 2).T
        slots.append(np.column_stack([*_slots(text, *edges)]))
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
