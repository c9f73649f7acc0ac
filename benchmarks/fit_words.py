"""Fits weights/scope_words.json: how likely each English word is to name a thing, and not just to ask about one.

python -m benchmarks.fit_words

The labelled words are spread to the rest of a language model's vocabulary by its word vectors, which are downloaded.
Only the resulting table ships.
"""

import json
import textwrap
import tomllib
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score

from benchmarks.labels import DATA
from tieout.domain.folder import load_domain
from tieout.text.stems import stem

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LABELS = DATA / "scope_words.toml"


def word_vectors() -> dict[str, np.ndarray]:
    words = Path(hf_hub_download(MODEL, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    with safe_open(hf_hub_download(MODEL, "model.safetensors"), "np") as file:
        vectors = file.get_tensor("embeddings.word_embeddings.weight")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {word: vectors[n] for n, word in enumerate(words) if word.isascii() and word.isalpha() and len(word) > 3}


def main() -> None:
    lists, vectors = tomllib.loads(LABELS.read_text(encoding="utf-8")), word_vectors()
    labels = {word: kind == "things" for kind, words in lists.items() for word in words.split()}
    known = [word for word in labels if word in vectors]
    rows, wanted = [vectors[word] for word in known], [labels[word] for word in known]
    model = LogisticRegression(C=5, class_weight="balanced")
    unseen = cross_val_score(
        model, rows, wanted, groups=list(map(stem, known)), cv=GroupKFold(), scoring="balanced_accuracy"
    )
    print(f"Balanced accuracy on words left out: {unseen.mean():.2f}")

    chances = defaultdict(list)
    for word, chance in zip(vectors, model.fit(rows, wanted).predict_proba(list(vectors.values()))[:, 1], strict=True):
        chances[stem(word)].append(chance)
    for word, is_thing in sorted(
        labels.items(), key=lambda pair: pair[1]
    ):  # of two words with one stem, the thing wins
        chances[stem(word)] = [(mean(chances[stem(word)] or [is_thing]) + 4 * is_thing) / 5]
    tenths = [
        sorted(one for one, own in chances.items() if min(int(mean(own) * 10), 9) == tenth) for tenth in range(10)
    ]
    table = {"tenths": [textwrap.wrap(" ".join(stems), 110) for stems in tenths]}
    load_domain().weights_path("scope_words").write_text(json.dumps(table, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
