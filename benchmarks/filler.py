"""A larger corpus: the real reports, and seeded filler that is on none of the scope questions' subjects.

    python -m benchmarks.filler TIMES OUT.jsonl

Filler is new mixtures of the real corpus's own sentences, in reports of the real ones' shapes, so its words, phrases
and lengths are as common as theirs. It takes nothing from a report that is labelled relevant or borderline, and no
sentence with a question's rare words, pairs of words or states, or any name for its subjects, so that no mixture comes
to be on one of them.
"""

import json
import random
import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import load_domain
from tieout.domain.names import states_in
from tieout.text.stems import stems, tokens
from tieout.text.words import words_of

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MAIN = DATA / "corpora" / "hhs_oig.jsonl"
QUESTIONS = DATA / "checks" / "scope_questions.jsonl"

RARE = 0.05
"""A word in fewer of the reports than this says what a question is about."""
_SENTENCE = re.compile(r"(?<=[a-z0-9)]{2}\.)\s+(?=[A-Z])")


def _read(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


class Filler:
    def __init__(self, reports: list[dict], questions: list[dict], seed: int = 0) -> None:
        self._random = random.Random(seed)
        frequency = Counter(stem for report in reports for stem in set(stems(f"{report['title']} {report['summary']}")))
        asked = [stems(question["question"]) for question in questions]
        self._rare = {stem for words in asked for stem in words if frequency[stem] < RARE * len(reports)}
        self._pairs = {pair for words in asked for pair in pairwise(words)}
        self._states = {state for question in questions for state in states_in(question["question"], load_domain())}
        known = thesaurus(load_domain())
        subjects = {
            name
            for question in questions
            for _, _, name in known.find(words_of(question["question"]), asked=True)
            if name in known.terms.subjects
        }
        wordings = {" ".join(tokens(phrase)) for name in subjects for phrase in known.same(name) + known.narrower(name)}
        self._wordings = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(wordings)))})\b")
        labelled = {name for question in questions for name in (*question["relevant"], *question["borderline"])}
        self._shapes = [report for report in reports if report["external_id"] not in labelled]
        self._titles = [report["title"].split() for report in self._shapes if self.is_safe(report["title"])]
        self._pools = {
            part: [
                sentence
                for report in self._shapes
                for text in _texts(report, part)
                for sentence in _SENTENCE.split(text)
                if self.is_safe(sentence)
            ]
            for part in ("summary", "objectives", "findings", "recommendations", "auditee_response", "keywords")
        }

    def is_safe(self, text: str) -> bool:
        words = stems(text)
        if not (self._rare.isdisjoint(words) and self._pairs.isdisjoint(pairwise(words))):
            return False
        if self._wordings.search(" ".join(tokens(text))):
            return False
        return self._states.isdisjoint(states_in(text, load_domain()))

    def report(self, number: int) -> dict:
        shape = self._random.choice(self._shapes)
        report = {
            name: shape[name] for name in ("organization", "jurisdiction", "report_type", "published") if name in shape
        }
        report |= {
            "external_id": f"FILLER-{number:07d}",
            "title": self._title(),
            "url": f"https://example.org/{number}",
        }
        parts = {
            part: [self._like(text, part) for text in _texts(shape, part)] for part in self._pools if part != "summary"
        }
        # As in the real corpus, the summary holds the words of the other parts.
        said = " ".join(text for part, texts in parts.items() if part != "keywords" for text in texts)
        report["summary"] = f"{self._like(shape['summary'][len(said) :], 'summary')} {said}".strip()
        report["objectives"], report["keywords"] = parts["objectives"], parts["keywords"]
        report["findings"] = [
            real | {"text": text} for real, text in zip(shape.get("findings", ()), parts["findings"], strict=True)
        ]
        report["recommendations"] = [{"text": text} for text in parts["recommendations"]]
        report["auditee_response"] = " ".join(parts["auditee_response"])
        return {name: value for name, value in report.items() if value}

    def _title(self) -> str:
        while True:
            first, second = self._random.choices(self._titles, k=2)
            head, tail = first[: (len(first) + 1) // 2], second[len(second) // 2 :]
            if self.is_safe(title := " ".join(head + tail)):
                return title

    def _like(self, text: str, part: str) -> str:
        """About as long as `text`."""
        sentences, length = [], 0
        while length < len(text) - (70 if sentences else 0):
            sentences.append(self._random.choice(self._pools[part]))
            length += len(sentences[-1]) + 1
        return " ".join(sentences)


def _texts(report: dict, part: str) -> list[str]:
    value = report.get(part, [])
    return [value] if isinstance(value, str) else [item["text"] if isinstance(item, dict) else item for item in value]


def write_corpus(out: Path, times: int, seed: int = 0) -> Path:
    """`times` as many reports as the main corpus. The real ones are spread evenly, as they would be in a real one."""
    reports = _read(MAIN)
    filler = Filler(reports, _read(QUESTIONS), seed)
    with out.open("w", encoding="utf-8") as file:
        for place, real in enumerate(reports):
            made = (filler.report(place * times + number) for number in range(1, times))
            file.writelines(json.dumps(report, ensure_ascii=False) + "\n" for report in (real, *made))
    return out


if __name__ == "__main__":
    write_corpus(Path(sys.argv[2]), int(sys.argv[1]))
