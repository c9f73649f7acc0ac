"""Writes weights/near_words.json: for each English word, those of audit reports that are nearest to it in meaning.

python -m benchmarks.fit_near_words

Each word is put through a small sentence encoder, which is downloaded. Only the resulting table ships.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from benchmarks.labels import SHARED
from tieout.domain.folder import load_domain
from tieout.text.stems import STOP_WORDS, stem, tokens

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, HEADS = 6, 12
NEAREST, LEAST = 14, 0.4
COMMON = 12_000
"""The vocabulary is in order of frequency. A later word is kept only if some report has it."""
FEWEST_REPORTS = 8


def encoded(ids, weights):
    """BERT's forward pass for rows of tokens of one length, averaged over the tokens."""

    def dense(values, name):
        flat = values.reshape(-1, values.shape[-1]) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        return flat.reshape(*ids.shape, -1)

    def normed(values, name):
        values = (values - values.mean(-1, keepdims=True)) / values.std(-1, keepdims=True)
        return values * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, place, kind = (weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type"))
    state = normed(word[ids] + place[: ids.shape[1]] + kind[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            dense(state, f"{layer}.attention.self.{name}").reshape(*ids.shape, HEADS, -1).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        attended = softmax(query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5, axis=-1) @ value
        attended = dense(attended.swapaxes(1, 2).reshape(state.shape), f"{layer}.attention.output.dense")
        state = normed(state + attended, f"{layer}.attention.output")
        inner = dense(state, f"{layer}.intermediate.dense")
        state = normed(state + dense(inner * (1 + erf(inner / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return state.mean(1)


def stem_vectors(used):
    """The stems, and for each the vector of its commonest word."""
    words = Path(hf_hub_download(MODEL, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    first = {}
    for number, word in enumerate(words):
        is_word = word.isascii() and word.isalpha() and len(word) > 2 and word not in STOP_WORDS
        if is_word and (number < COMMON or used[stem(word)]):
            first.setdefault(stem(word), number)
    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    ids = np.array([[words.index("[CLS]"), number, words.index("[SEP]")] for number in first.values()])
    vectors = np.concatenate([encoded(ids[start : start + 500], weights) for start in range(0, len(ids), 500)])
    vectors -= vectors.mean(0) / 2  # words taken alone are all somewhat alike
    return list(first), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main():
    used = Counter()
    for file in sorted((SHARED / "corpora").glob("*.jsonl")):
        for line in file.read_text(encoding="utf-8").splitlines():
            used.update(set(tokens(line[:100_000].replace("\\n", " "))))
    stems, vectors = stem_vectors(used)
    known = [place for place, one in enumerate(stems) if used[one] >= FEWEST_REPORTS]
    lines = []
    for one, likeness in sorted(zip(stems, vectors @ vectors[known].T, strict=True), key=lambda pair: pair[0]):
        nearest = [at for at in np.argsort(-likeness)[: NEAREST + 1] if likeness[at] >= LEAST]
        nearest = [at for at in nearest if stems[known[at]] != one]
        if near := [f"{stems[known[at]]} {min(int(likeness[at] * 10), 9)}" for at in nearest]:
            lines.append(f"{json.dumps(one)}: {json.dumps(' '.join(near))}")
    path = load_domain().path("answers").parent / "weights" / "near_words.json"
    path.write_text('{"near": {\n' + ",\n".join(lines) + "\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
