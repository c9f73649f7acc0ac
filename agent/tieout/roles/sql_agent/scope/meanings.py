"""Vectors for stems, by which a question and a report are alike though they share no word."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tieout.corpus.search.topic import Term, Topic
from tieout.domain.folder import Domain
from tieout.text.stems import stems

Vectors = NDArray[np.float32]


class Meanings:
    """weights/scope_meanings.npz, which benchmarks/fit_meanings.py writes."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as arrays:
            self._stems: list[str] = arrays["stems"].tobytes().decode().split()
            self._directions, self._weights = arrays["directions"], arrays["weights"].astype(np.float32)
            self._in_questions = arrays["in_questions"].astype(np.float32)
        self._rows = {one: row for row, one in enumerate(self._stems)}

    def of_stems(self, some: Iterable[str]) -> Vectors:
        """A row for each, which is longer the more the stem tells, and nought for one that is unknown."""
        rows = np.array([self._rows.get(one, -1) for one in some], dtype=np.int64)
        return np.asarray(self._directions[rows] * (self._weights[rows] * (rows >= 0) / 100)[:, None], np.float32)

    def of_term(self, term: Term) -> Vectors:
        """Its own words, and for a lay word or an acronym, its name too."""
        other = term.name or (term.phrases[-1].text if term.asked.isalpha() else "")
        return np.asarray(self.of_stems(sorted({*term.phrases[0].stems, *stems(other)})).sum(axis=0))

    def of_topic(self, topic: Topic) -> Vectors:
        return unit(np.sum([term.need * self.of_term(term) for term in topic.words], axis=0))

    def asked_words(self, text: str) -> dict[str, float]:
        """How far each stem counts. One that is in many questions, whatever their subject, counts for little."""
        counts = Counter(one for one in stems(text) if one in self._rows)
        return {one: count**0.5 * float(self._in_questions[self._rows[one]]) for one, count in counts.items()}

    def of_words(self, words: Mapping[str, float]) -> Vectors:
        return unit(np.array([*words.values()], np.float32) @ self.of_stems(words))

    def nearest(self, vector: Vectors, most: int) -> dict[str, float]:
        """The stems that would bring a report nearest to it, each with its cosine."""
        cosines = self._directions @ vector / 100
        rows = np.argsort(-cosines * np.sqrt(self._weights), kind="stable")[:most].tolist()
        return {self._stems[row]: float(cosines[row]) for row in rows if cosines[row] > 0}


@cache
def meanings(domain: Domain) -> Meanings:
    return Meanings(domain.weights_path("scope_meanings", "npz"))


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6), np.float32)
