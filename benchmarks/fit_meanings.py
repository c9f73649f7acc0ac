"""Fits weights/scope_meanings.npz: a vector for each stem, so that words and reports of like meaning lie together.

python -m benchmarks.fit_meanings

Each word starts from a small sentence encoder, which is downloaded. The vectors are then moved until a report is picked
out from others by its title, and by a glossary's other words for what the title names. No label of relevance is used:
with them, a question on a new subject is drawn to the nearest labelled one.
"""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy import sparse
from scipy.special import softmax

from benchmarks import labels
from benchmarks.fit_near_words import MODEL, encoded
from benchmarks.scope_cases import HEALTH, labelled_topics
from tieout.domain.folder import load_domain
from tieout.text.stems import stem, stems, stop_stems

SIZE = 256
STEPS = 400
TITLES, GLOSSES = 192, 256
"""How many of each are drawn for a step."""
RATE, WEIGHT_RATE, TEMPERATURE = 0.025, 0.1, 0.1
COMMON = 22_000
"""Of the encoder's words, which are in order of frequency. So many are kept though no report has them."""
FEWEST_REPORTS = 3
OPENING = 3_000


def every_report():
    """Titles and bodies, by corpus and id."""
    files = [*(labels.SHARED / "corpora").glob("*.jsonl"), *(labels.SHARED / "health" / f"{n}.jsonl" for n in HEALTH)]
    found = {}
    for corpus, report in ((file.stem, row) for file in sorted(files) for row in labels.rows(file)):
        findings = [one if isinstance(one, str) else one["text"] for one in report.get("findings") or []]
        body = " ".join([report.get("summary") or "", *findings, report.get("text") or ""])[:OPENING]
        found[corpus, report["external_id"]] = report["title"], " ".join([body, *(report.get("keywords") or [])])
    return found


def glossary():
    lines = (labels.DATA / "scope_glossary.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split(" | ") for line in lines if " | " in line)
    return [(other, term) for term, *others in entries for other in others]


def vocabulary(texts, reports, pieces):
    """Each stem's commonest word."""
    used = Counter(re.findall("[a-z]{2,}", " ".join(texts).lower()))
    words = [word for word, _ in used.most_common() if reports[stem(word)] >= FEWEST_REPORTS]
    words += [word for word in list(pieces)[:COMMON] if word.isascii() and word.isalpha() and len(word) > 2]
    words += re.findall("[a-z]{2,}", " ".join(map(" ".join, glossary())))
    return dict(sorted({stem(word): word for word in reversed(words) if stem(word) not in stop_stems()}.items()))


def word_pieces(word, pieces, mark=""):
    end = max(end for end in range(1, len(word) + 1) if mark + word[:end] in pieces)
    return [pieces[mark + word[:end]], *(word_pieces(word[end:], pieces, "##") if word[end:] else [])]


def first_vectors(words, pieces):
    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    ids = [[pieces["[CLS]"], *word_pieces(word, pieces), pieces["[SEP]"]] for word in words]
    vectors = np.zeros((len(ids), weights["embeddings.LayerNorm.bias"].size), dtype=np.float32)
    for length in set(map(len, ids)):
        rows = [row for row, one in enumerate(ids) if len(one) == length]
        for some in np.array_split(rows, len(rows) // 500 + 1):
            vectors[some] = encoded(np.array([ids[row] for row in some]), weights)
    vectors = unit(vectors) - unit(vectors).mean(axis=0)
    return unit(vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:SIZE].T)


def unit(vectors):
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)


def bags(texts, rows):
    counts = [Counter(rows[one] for one in stems(text) if one in rows) for text in texts]
    cells = [(1 + np.log(count), text, row) for text, own in enumerate(counts) for row, count in own.items()]
    values, *places = zip(*cells, strict=True)
    return sparse.csr_matrix((values, places), shape=(len(texts), len(rows)), dtype=np.float32)


def gradient(asked, answers, vectors):
    """Of the cross-entropy of each asking's choice among the answers."""
    sums = [asked @ vectors, answers @ vectors]
    one, other = map(unit, sums)
    errors = softmax(one @ other.T / TEMPERATURE, axis=1) - np.eye(len(one), dtype=np.float32)
    total, pulls = 0, (errors @ other, errors.T @ one)
    for bag, whole, own, pull in zip((asked, answers), sums, (one, other), pulls, strict=True):
        across = pull - own * (pull * own).sum(axis=1, keepdims=True)
        total += bag.T @ (across / (np.linalg.norm(whole, axis=1, keepdims=True) + 1e-6))
    return total


def thinned(bag, share, chance):
    return sparse.csr_matrix((bag.data * (chance.random(bag.nnz) > share), bag.indices, bag.indptr), bag.shape)


def drawn(askings, answers, rights, size, chance):
    """Some of the askings, each beside one of its right answers."""
    rows = chance.choice(len(rights), size, replace=False)
    return askings[rows], answers[[chance.choice(rights[row]) for row in rows]]


def fitted(lessons, vectors, weights):
    """AdaGrad, on each stem's vector and on the logarithm of its weight. A lesson is the arguments of `drawn`."""
    chance, moved, weighed = np.random.default_rng(0), 0, 0
    for _ in range(STEPS):
        asked, answers = map(sparse.vstack, zip(*(drawn(*lesson, chance) for lesson in lessons), strict=True))
        step = gradient(thinned(asked, 0.15, chance), thinned(answers, 0.3, chance), vectors * weights) * weights
        along = (step * vectors).sum(axis=1, keepdims=True)
        moved, weighed = moved + (step**2).mean(axis=1, keepdims=True), weighed + along**2
        vectors = vectors - RATE * step / (np.sqrt(moved) + 0.003)
        weights = weights * np.exp(-WEIGHT_RATE * along / (np.sqrt(weighed) + 0.05))
    return vectors * weights


def lessons_of(reports, rows):
    titles, bodies = (bags(texts, rows) for texts in zip(*reports.values(), strict=True))
    whole, places = 2 * titles + bodies, {name: place for place, name in enumerate(reports)}
    stemmed = [f" {' '.join(stems(title))} " for title, _ in reports.values()]
    others, terms = zip(*glossary(), strict=True)
    phrases = {term: f" {' '.join(stems(term))} " for term in terms}
    titled = {term: [n for n, title in enumerate(stemmed) if own in title] for term, own in phrases.items()}
    answers = sparse.vstack([whole, bags(terms, rows)])
    rights = [titled[term] + [len(places) + n] * (len(titled[term]) // 2 + 1) for n, term in enumerate(terms)]
    yield titles, bodies + titles / 4, [[place] for place in places.values()], TITLES
    yield bags(others, rows), answers, rights, GLOSSES


def main():
    reports = every_report()
    texts = list(map(" ".join, reports.values()))
    having = Counter(one for text in texts for one in set(stems(text)))
    lines = Path(hf_hub_download(MODEL, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    pieces = {piece: number for number, piece in enumerate(lines)}
    words = vocabulary(texts, having, pieces)
    asked = Counter(one for own in labelled_topics() for one in {*stems(" ".join(case.question for case in own))})
    in_questions = np.array([(1 + asked[one] / 12) ** -0.7 for one in words], dtype=np.float32)
    lessons = list(lessons_of(reports, {one: row for row, one in enumerate(words)}))
    rarities = np.log(len(texts) / np.array([[having[one] + 20] for one in words], dtype=np.float32))
    vectors = fitted(lessons, first_vectors(words.values(), pieces), rarities)
    np.savez_compressed(
        load_domain().weights_path("scope_meanings", "npz"),
        stems=np.frombuffer(" ".join(words).encode(), dtype=np.uint8),
        directions=np.round(unit(vectors) * 100).astype(np.int8),
        weights=np.linalg.norm(vectors, axis=1).astype(np.float16),
        in_questions=in_questions.astype(np.float16),
    )


if __name__ == "__main__":
    main()
