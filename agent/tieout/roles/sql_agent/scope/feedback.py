"""What the reports that fit best have in common, and how like them the others are."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import median

from tieout.corpus.search.index import Index
from tieout.roles.sql_agent.scope.candidates import Candidate
from tieout.text.stems import stop_stems, tokens

_IN_TITLE = 3
_TERMS = 12
_ALIKE = 0.3
"""Seeds that are more alike than this are one series, and a report need not be of that series to be on its subject."""
_SERIES = 0.5
"""Two reports this alike were written to one pattern."""

Vector = dict[str, float]


class Profile:
    """The words that two or more of the seeds share, weighted by their rarity in the corpus."""

    def __init__(self, seeds: Sequence[Candidate], index: Index) -> None:
        self._index = index
        self._rarity: Vector = {}
        self._vectors: dict[int, Vector] = {}
        self._seeds = {seed.card.report_id: self._vector(seed) for seed in seeds}
        shared = Counter(stem for vector in self._seeds.values() for stem in vector)
        self._sum: Vector = {}
        for vector in self._seeds.values():
            for stem, weight in vector.items():
                if shared[stem] > 1:
                    self._sum[stem] = self._sum.get(stem, 0.0) + weight
        self._usual = min(_ALIKE, median(map(self._cosine, seeds))) if self._sum else 0.0

    def terms(self) -> list[str]:
        return sorted(self._sum, key=lambda stem: (-self._sum[stem], stem))[:_TERMS]

    def likeness(self, one: Candidate) -> float | None:
        """None where the seeds are too few, or too unlike, to show anything."""
        return self._cosine(one) / self._usual if self._usual and len(self._seeds) > 1 else None

    def in_series_with(self, one: Candidate, others: Sequence[Candidate]) -> bool:
        vector, title = self._vector(one), set(one.title.stems)
        return any(
            sum(weight * theirs.get(stem, 0.0) for stem, weight in vector.items()) >= _SERIES
            for theirs in (
                self._vector(other) for other in others if len(title & {*other.title.stems}) * 3 > len(title)
            )
        )

    def _cosine(self, one: Candidate) -> float:
        """A seed is compared with the other seeds alone."""
        own = self._seeds.get(one.card.report_id)
        vector = own or self._vector(one)
        shared = [(weight, self._sum[stem]) for stem, weight in vector.items() if stem in self._sum]
        product = sum(weight * (total - weight if own else total) for weight, total in shared)
        return product / max(1, len(self._seeds) - bool(own))

    def _vector(self, one: Candidate) -> Vector:
        if one.card.report_id not in self._vectors:
            self._vectors[one.card.report_id] = self._weighted(one)
        return self._vectors[one.card.report_id]

    def _weighted(self, one: Candidate) -> Vector:
        counts = Counter(one.body.stems + (one.title.stems + one.keywords.stems) * _IN_TITLE)
        # Two audits of one state are not on one subject for that.
        places = tokens(" ".join(one.card.states))
        rarity = self._rarity
        for stem in counts.keys() - rarity.keys():
            rarity[stem] = self._rare(stem)
        vector = {
            stem: rarity[stem] * (1 + math.log(count) if count > 1 else 1)
            for stem, count in counts.items()
            if rarity[stem] and stem not in places
        }
        length = math.hypot(*vector.values()) or 1.0
        return {stem: weight / length for stem, weight in vector.items()}

    def _rare(self, stem: str) -> float:
        if stem in stop_stems() or stem[0].isdigit():
            return 0.0
        reports = max(self._index.frequency(stem, field) for field in ("title", "body"))
        return math.log(1 + self._index.size / (1 + reports))
