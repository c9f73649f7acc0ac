"""Fits two models: which stretch of a question says what it is about, and whether it asks for a survey.

python -m benchmarks.fit_core
"""

import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from benchmarks import fit_questions, fitting, labels
from benchmarks.scope_askings import STATES, asking
from benchmarks.scope_cases import Case, is_name, labelled_topics
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import load_domain
from tieout.domain.weights import Classifier
from tieout.roles.planner.frame_breadth import SURE, breadth_features
from tieout.roles.planner.frame_core import telling_words
from tieout.text.stems import STOP_WORDS

QUESTIONS = {"long": 3000, "careless": 1500, "plain": 1200, "filtered": 400}
PENALTY = 4
FORGOTTEN = 0.25
"""The share of words whose own spelling is kept from the fit, so that it learns to go by their setting too."""
LIGHTEST = 0.08
FOLDS = 3
WRITTEN = {"survey": 2, "narrow": 6}
"""What a question that was written whole counts for, beside one that was put together."""
SECOND_PART = re.compile(r", (?:and )?(?:wh|how|did|does|were|along)")


def phrases_of_titles() -> list[str]:
    """Subjects that no vocabulary knows: the headings before a colon, and the publishers' keywords."""
    reports = labels.reports("gao_health_catalog").values()
    found = {report["title"].split(":")[0] for report in reports if ":" in report["title"]}
    found |= {keyword for report in reports for keyword in report.get("keywords", [])}
    plain = (
        one for one in found if re.fullmatch(r"[A-Za-z -]{4,45}", one) and one.split()[0].lower() not in STOP_WORDS
    )
    return sorted(re.sub(r"\b[A-Z][a-z]", lambda start: start[0].lower(), one) for one in plain)


def examples(chance: random.Random) -> list[tuple[str, int, int]]:
    wordings = [case.question for cases in labelled_topics() for case in cases if not case.core]
    names = [one for one in wordings if is_name(one)]
    questions = [one for one in wordings if re.fullmatch(r"[A-Z][^.?;]{,115}\?", one) and not SECOND_PART.search(one)]
    known, strange = list(thesaurus(load_domain()).terms.subjects), phrases_of_titles()
    acronyms = ["".join(word[0] for word in one.split()).upper() for one in strange if one.count(" ") > 1]
    things = known + chance.sample(strange, len(known))

    def subject() -> str:
        one, other = (chance.choice(chance.choice([names, names, known, strange, strange])) for _ in range(2))
        state, programme = chance.choice(STATES), chance.choice(["Medicaid", "Medicare", "Head Start"])
        wider = [f"{one} and {other}", f"{one} in {state}", f"{programme} {one}", f"{one} at {chance.choice(known)}"]
        wider += [f"{one}, {chance.choice(known)} and {other}", f"{one} ({chance.choice(acronyms)})"]
        wider += [f"{chance.choice(acronyms)} {one}", f"{one} / {chance.choice(acronyms)}"]
        return chance.choice([*[one] * 16, *wider, f"{programme} payments for {one}", f"{state} {programme}"])

    styles = [style for style, count in QUESTIONS.items() for _ in range(count)]
    made = [asking(style, subject(), chance.choice(questions), {"X": things}, chance) for style in styles]
    return made + [(one, 0, len(one)) for one in (*questions, *names) * 2]


def fit(rows: list[list[list[str]]], stretches: np.ndarray) -> dict[str, list[float]]:
    """A softmax over every stretch of each question. `rows` has the features of each of its words."""
    counts = Counter(name for row in rows for name in {name for word in row for name in word})
    columns = DictVectorizer()
    matrix = columns.fit_transform({name: 1 for name in word if counts[name] > 3} for row in rows for word in row)
    is_word = np.arange(max(map(len, rows))) < np.array([len(row) for row in rows])[:, None]
    places, first, last = np.arange(is_word.shape[1]), stretches[:, :1], stretches[:, 1:]
    right = np.stack([(first <= places) & (places <= last), places == first, places == last], axis=2)[is_word]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores, table = matrix @ flat.reshape(-1, 3), np.zeros((*is_word.shape, 3))
        table[is_word] = scores
        sums = table[..., 0].cumsum(axis=1)
        opening = np.where(is_word, table[..., 1] - sums + table[..., 0], -np.inf)
        closing = np.where(is_word, table[..., 2] + sums, -np.inf)
        ends = closing + np.logaddexp.accumulate(opening, axis=1)
        starts = opening + np.logaddexp.accumulate(closing[:, ::-1], axis=1)[:, ::-1]
        whole = np.logaddexp.reduce(ends, axis=1, keepdims=True)
        starts, ends = np.exp(starts - whole), np.exp(ends - whole)
        expected = np.stack([(starts - ends).cumsum(axis=1) + ends, starts, ends], axis=2)[is_word]
        value = whole.sum() - (scores * right).sum() + PENALTY * flat @ flat / 2
        return value, (matrix.T @ (expected - right)).ravel() + PENALTY * flat

    found = minimize(loss, np.zeros(matrix.shape[1] * 3), jac=True, method="L-BFGS-B", options={"maxiter": 70}).x
    named = zip(columns.feature_names_, found.reshape(-1, 3), strict=True)
    return {name: weights.round(2).tolist() for name, weights in named if abs(weights).max() >= LIGHTEST}


def by_breadth(generated: list[str], chance: random.Random) -> list[tuple[str, str, bool]]:
    """Each question, its label, and whether it was written whole. Narrow ones get the same small talk as surveys."""
    narrow = [one for kind, one in fit_questions.wordings() if kind not in ("survey", "same", "list")]
    filled = [fit_questions.filled(one, chance)[0] for one in narrow * 2 if re.match(r"[^=~].*\{[TWASN]\}", one)]
    filled += [asking("narrow", "", one, {"X": ["grants"]}, chance)[0] for one in filled]
    direct = [row["question"] for row in labels.rows(labels.DATA / "tuned_direct.jsonl") if row.get("question")]
    broad = [case.question for cases in labelled_topics() for case in cases if not case.question.startswith("Which")]
    parts = [(filled, "narrow", False), (generated, "survey", False), (direct, "narrow", True), (broad, "survey", True)]
    return [(text, label, is_written) for texts, label, is_written in parts for text in texts]


def fit_breadth(questions: list[tuple[str, str, bool]]) -> None:
    domain = load_domain()
    rows = [(breadth_features(text, domain), *rest) for text, *rest in questions]

    def fitted(some: list[tuple]) -> Classifier:
        features, wanted, written = zip(*some, strict=True)
        weights = [WRITTEN[label] if is_written else 1 for label, is_written in zip(wanted, written, strict=True)]
        return fitting.fit(features, wanted, range(len(some)), fewest_groups=4, strength=0.3, row_weights=weights)

    taken = Counter()
    for fold in range(FOLDS):
        model = fitted([row for n, row in enumerate(rows) if n // 8 % FOLDS != fold])
        for features, label, _ in (row for n, row in enumerate(rows) if n // 8 % FOLDS == fold and row[2]):
            taken[label, model.probabilities(features)["survey"] > SURE] += 1
    for label in WRITTEN:
        labels.share(f"{label}, unseen, taken as broad", taken[label, True], taken[label, True] + taken[label, False])
    fitting.write(fitted(rows), domain.weights_path("scope_core").with_name("scope_breadth.json"))


def word_rows(asked: list[tuple[str, int, int]], chance: random.Random) -> list[tuple[list, tuple[int, int]]]:
    """For each question: the features of its words, and the first and last word of its stretch."""
    rows = []
    for text, start, end in asked:
        words = telling_words(text, load_domain())
        if inside := [place for place, word in enumerate(words) if start <= word.start < end]:
            pairs = zip(words, [chance.random() < FORGOTTEN for _ in words], strict=True)
            features = [[name for name in word.features if not (is_lost and "=" in name)] for word, is_lost in pairs]
            rows.append((features, (inside[0], inside[-1])))
    return rows


def write_core(made: list, cases: list[Case], path: Path) -> None:
    """Fitted on the `word_rows` of questions that were put together, and on those cases whose stretch is labelled."""
    marked = [(case.question, *case.core) for case in cases if case.core]
    rows, stretches = zip(*made, *word_rows(marked, random.Random(0)), strict=True)
    weights = fit(rows, np.array(stretches))
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(each)}" for name, each in weights.items())
    path.write_text(f'{{"weights": {{\n{lines}\n}}}}\n', encoding="utf-8")


def main() -> None:
    chance, cases = random.Random(0), [case for wordings in labelled_topics() for case in wordings]
    asked = examples(chance)
    write_core(word_rows(asked, chance), cases, load_domain().weights_path("scope_core"))
    fit_breadth(by_breadth([text for text, _, _ in asked[: sum(QUESTIONS.values()) : 2]], chance))


if __name__ == "__main__":
    main()
