"""Fits the scope's ranker, writes it to the audit domain's weights, and scores it on topics left out of each fit.

python -m benchmarks.fit_scope [--corpora FOLDER]
"""

import argparse
import math
import random
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import mean
from zlib import crc32

import lightgbm
import numpy as np
import tomli_w

from benchmarks import fit_core, fitting
from benchmarks.scope_cases import HEALTH, Case, ingested, labelled_topics, training_cases
from tieout.contracts.question import Frame
from tieout.corpus.reader import open_corpus
from tieout.corpus.search.index import SearchFilter
from tieout.corpus.search.terms import thesaurus
from tieout.corpus.search.topic import Term, Topic, term_features, unweighed, weighed
from tieout.corpus.search.writer import SHORT_FIELDS, TEXT_FIELDS
from tieout.domain.folder import load_domain
from tieout.domain.network import Network
from tieout.domain.trees import Trees
from tieout.roles.desk import Desk
from tieout.roles.planner.frame_labels import Labels
from tieout.roles.planner.parts import read_question
from tieout.roles.sql_agent.scope.candidates import Candidates, read, search
from tieout.roles.sql_agent.scope.features import match_features, neighbor_features
from tieout.roles.sql_agent.scope.filters import FrameFilter
from tieout.roles.sql_agent.scope.meanings import meanings
from tieout.roles.sql_agent.scope.presence import presence_features, settled
from tieout.roles.sql_agent.scope.ranking import PRESENT, cut
from tieout.roles.sql_agent.scope.shortlist import narrows
from tieout.text.stems import stems, stop_stems
from tieout.text.words import words_of

FOLDS = 4
DEPTH = 5
BOOSTING = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "learning_rate": 0.08,
    "feature_fraction": 0.35,
    "lambda_l2": 10,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
RISING = (
    *("best", "title", "aim", "keywords", "body", "text", "any", "passage", "either", "evenly", "own_words", "pairs_"),
    *("main_title", "main_aim", "main_body", "main_text", "main_best", "main_mentions", "second_best", "third_best"),
    *("product", "first", "near", "typical_", "neediest", "weightiest", "rarely", "findings", "meaning_"),
    *("concrete", "subject", "in_best", "least_", "together", "with_other", "mentions", "headed"),
)
FALLING = ("lacks", "weakest", "main_start", "plain", "generic")
"""How the names of the features start that may only raise the trees' probability, and those that may only lower it."""
RARE = 2
"""A subject that no more topics than this name is one that a vocabulary might have lacked."""
WORTH = {"described": 0.3, "angle": 0.7}
"""What a request counts for whose words often give too little to go on."""
EASY = 6
"""Of the reports that are plainly off the topic, one in this many is fitted on, and counts for them all."""


@dataclass
class Example:
    case: Case
    desk: Desk
    frame: Frame
    topic: Topic
    relevant: set[str]
    """Those that its corpus has."""
    alike: list[Case]
    """The cases that were read the same, itself among them."""
    found: Candidates | None = None
    columns: dict | None = None
    open: np.ndarray | None = None
    """Which candidates meet the filters and are not borderline."""

    @property
    def fold(self) -> int:
        return fold_of(self.case)

    @property
    def labels(self) -> np.ndarray:
        return np.array([card.external_id in self.relevant for card in self.found.cards], dtype=float)


def fold_of(case: Case) -> int:
    return crc32(case.topic.encode()) % FOLDS


def forgets(case: Case) -> bool:
    """The vocabulary knows most labelled topics, and few of a user's. So some are asked with their subjects unknown."""
    return crc32(case.question.encode()) % 3 == 0


def write_vocabularies(folder: Path) -> None:
    """For each fold, a reader of questions that has not seen its topics, with all subjects and with common ones."""
    topics, known, chance = labelled_topics(), thesaurus(load_domain()), random.Random(0)
    asked = Counter(name for cases in topics for name in set(known.subjects_in(words_of(cases[0].name))))
    terms = known.terms.model_dump()
    for table in ("subjects", "narrower", "lay"):
        terms[table] = {name: own for name, own in terms[table].items() if not 0 < asked[name] <= RARE}
    terms["narrower"] = {name: [n for n in own if not 0 < asked[n] <= RARE] for name, own in terms["narrower"].items()}
    made = fit_core.word_rows(fit_core.examples(chance), chance)
    for fold in range(FOLDS):
        whole, less = (folder / f"vocabulary-{fold}-{is_less}" for is_less in (False, True))
        (whole / "weights").mkdir(parents=True, exist_ok=True)
        others = [case for cases in topics for case in cases if fold_of(case) != fold]
        fit_core.write_core(made, others, whole / "weights" / "scope_core.json")
        shutil.copytree(whole, less, dirs_exist_ok=True)
        (less / "terms.toml").write_text(tomli_w.dumps(terms), encoding="utf-8")
        (less / "paraphrases.toml").write_text(tomli_w.dumps({"everyday": known.paraphrases.everyday}), "utf-8")


def examples_of(cases: list[Case], desks: dict[str, Desk], ids: dict[str, dict], folder: Path) -> list[Example]:
    examples: dict[tuple, Example] = {}
    for case in cases:
        desk, held = desks[case.sample or case.corpus], ids[case.sample or case.corpus]
        if case.corpus not in HEALTH:
            desk = replace(desk, domain=load_domain(folder / f"vocabulary-{fold_of(case)}-{forgets(case)}"))
        frame = read_question(case.question, Labels(desk), desk.today, None).frame
        key = (
            case.sample or case.corpus,
            case.relevant,
            forgets(case),
            frame.topic.lower(),
            frame.context,
            SearchFilter.of(frame),
            *frame.exclusions,
        )
        if key in examples:
            examples[key].alike.append(case)
        elif topic := unweighed(frame.topic, desk.corpus.index, desk.domain):
            cards = desk.corpus.index.cards_of([held[name] for name in case.relevant if name in held])
            relevant = {card.external_id for card in cards if not case.state or case.state in card.states}
            examples[key] = Example(case, desk, frame, topic, relevant, [case])
    return list(examples.values())


def need_of(term: Term, example: Example, whole: Desk, ids: dict[str, int]) -> float:
    """The term's recall or its precision in the whole corpus, whichever is further above chance. NaN: not known."""
    case, index = example.case, whole.corpus.index
    parts = [example.topic.terms[place] for place in term.parts] or [term]

    def is_in(text: str) -> bool:
        return all(any(set(wording) & set(stems(text)) - stop_stems() for wording in one.wordings) for one in parts)

    if not (case.ranks and (case.relevant or case.subject)):
        return math.nan
    if case.style == "plain" and not is_in(case.name):
        return 0.0
    if case.subject:
        return 1.0 if is_in(" ".join(case.subject)) else math.nan
    relevant, every = (
        SearchFilter(within=[ids[name] for name in case.relevant if name in ids]),
        SearchFilter.of(example.frame.model_copy(update={"states": []}) if case.state else example.frame),
    )
    measures = [0.0]
    for fields in (SHORT_FIELDS, TEXT_FIELDS)[: 1 + bool(index.texts)]:
        own, usual = (index.count([term.wordings], one, fields) for one in (relevant, every))
        sizes = [max(index.count([], one), 1) for one in (relevant, every)]
        measures += [own / sizes[0] - usual / sizes[1], own / (usual + 1) - sizes[0] / sizes[1]]
    # One or two reports have many a word by chance.
    return min(max(measures), 1.0) * (1 if is_in(case.name) else sizes[0] / (sizes[0] + 2))


def fit_trees(names: list[str], values: np.ndarray, labels: np.ndarray, weights: np.ndarray, **options) -> Trees:
    signs = [(name.startswith(RISING) and "length" not in name) - name.startswith(FALLING) for name in names]
    options = BOOSTING | options | {"monotone_constraints": signs}
    rows = lightgbm.Dataset(values, labels, weight=weights, params=options)
    dumped = lightgbm.train(options, rows).dump_model()["tree_info"]
    return Trees(features=names, trees=[fitting.complete(tree["tree_structure"], DEPTH) for tree in dumped])


def cross_fit(examples: list[Example], tables: list[dict], labels: list, weights: list, fit: Callable) -> tuple:
    """The model of all the examples, and each one's probabilities from a model that saw nothing of its topic.

    Each list has an entry for each example. A row of no weight is left out.
    """
    folds = np.repeat([one.fold for one in examples], list(map(len, labels)))
    names, weighed = sorted(tables[0]), np.concatenate(weights) > 0
    values = np.stack([np.concatenate([table[name] for table in tables])[weighed] for name in names], axis=1)
    rows = values, np.concatenate(labels)[weighed], np.concatenate(weights)[weighed]
    unseen = [fit(names, *(part[folds[weighed] != fold] for part in rows)) for fold in range(FOLDS)]
    probabilities = [unseen[one.fold].probabilities(table) for one, table in zip(examples, tables, strict=True)]
    return fit(names, *rows), probabilities


def term_rows(examples: list[Example], desks: dict[str, Desk], ids: dict[str, dict[str, int]]) -> tuple[list, list]:
    tables, needs = [], []
    for one in examples:
        rows, whole = term_features(one.topic, one.desk.corpus.index, one.desk.domain), one.case.corpus
        tables.append({name: np.array([row[name] for row in rows], dtype=float) for name in rows[0]})
        needs.append(np.array([need_of(term, one, desks[whole], ids[whole]) for term in one.topic.terms]))
    return tables, needs


def fit_terms(examples: list[Example], tables: list[dict], needs: list) -> Trees:
    labels, weights = [np.nan_to_num(one) for one in needs], [np.isfinite(one) * 1.0 for one in needs]
    fit = partial(fit_trees, num_iterations=80, min_data_in_leaf=25, num_leaves=24)
    trees, unseen = cross_fit(examples, tables, labels, weights, fit)
    for one, probabilities in zip(examples, unseen, strict=True):
        one.topic = weighed(one.topic, probabilities.tolist())
    return trees


def find_candidates(one: Example) -> None:
    index, known = one.desk.corpus.index, meanings(one.desk.domain)
    if narrows(one.topic, one.frame, one.desk) and (cards := search(one.topic, one.frame, index, known)):
        filters = FrameFilter(one.frame, one.desk)
        one.found = read(cards, one.topic, one.frame, index, known)
        one.open = np.array([not filters.bars(card) for card in cards])


def row_weights(one: Example) -> np.ndarray:
    """A large topic is weighted down, so that every question counts about the same. One with no answer is left out."""
    counted = one.open & [card.external_id not in one.case.borderline for card in one.found.cards]
    is_easy = (one.labels == 0) & (one.columns["best_to_top"] < 0.55)
    drawn = np.arange(len(is_easy)) % EASY == 0
    counted &= bool(one.relevant) and one.case.ranks
    worth = len(one.alike) ** 0.5 * WORTH.get(one.case.style, 1) * (2 if one.case.sample else 1)
    return worth * counted * np.where(is_easy, drawn * EASY, 1) / (len(one.relevant) + 5) ** 0.55


def fit_reports(examples: list[Example]) -> tuple[Network, Network, Trees, list]:
    for one in examples:
        one.columns = match_features(one.found, one.topic, one.frame)
    labels, weights = [one.labels for one in examples], [row_weights(one) for one in examples]
    match, first = cross_fit(examples, [one.columns for one in examples], labels, weights, fitting.fit_network)
    tables = [
        neighbor_features(one.found, one.topic, one.columns, own) for one, own in zip(examples, first, strict=True)
    ]
    fit = partial(fit_trees, num_iterations=120, min_data_in_leaf=100, num_leaves=24, learning_rate=0.1)
    (network, one), (trees, other) = (
        cross_fit(examples, tables, labels, weights, f) for f in (fitting.fit_network, fit)
    )
    return match, network, trees, [np.mean(pair, axis=0) for pair in zip(one, other, strict=True)]


def presence_weight(one: Example, probabilities: np.ndarray) -> float:
    """Where the ranker would take the wrong reports, it is little loss to take none."""
    is_lost = one.relevant and one.labels[one.open & (probabilities >= cut(probabilities[one.open]))].mean() < 0.25
    return len(one.alike) ** 0.5 * (0.25 if is_lost else 1)


def fit_presence(examples: list[Example], probabilities: list) -> tuple[Trees, list]:
    tables = [
        presence_features(one.found, one.topic, one.columns, own, one.open, thesaurus(one.desk.domain))
        for one, own in zip(examples, probabilities, strict=True)
    ]
    labels = [np.array([float(bool(one.relevant))]) for one in examples]
    weights = [np.array([presence_weight(one, own)]) for one, own in zip(examples, probabilities, strict=True)]
    fit = partial(fit_trees, num_iterations=220, min_data_in_leaf=15, num_leaves=12)
    return cross_fit(examples, tables, labels, weights, fit)


def summarise(examples: list[Example], probabilities: list, presences: list) -> None:
    scores, scopes = defaultdict(list), defaultdict(list)
    for one, own, presence in zip(examples, probabilities, presences, strict=True):
        is_present = settled(presence[0], one.found, one.topic, one.open) >= PRESENT
        taken = one.open & (own >= cut(own[one.open])) & is_present
        scope = {card.external_id for card, is_in in zip(one.found.cards, taken, strict=True) if is_in}
        found, case, times = scope - one.case.borderline, one.case, len(one.alike)
        right, kind = len(found & one.relevant), "small corpora" if case.sample else case.corpus
        if not one.relevant:
            scores[f"rightly empty, {'small corpora' if case.sample else 'whole corpora'}"] += [not found] * times
            continue
        score = 2 * right / (len(found) + len(one.relevant))
        scores[f"F1, {kind}"] += [score] * times
        if not (case.sample or case.state):
            scores["F1, whole corpora"] += [score] * times
            scores["lost more than half"] += [right < len(one.relevant) / 2] * times
            scores[f"F1, {'rare subjects forgotten' if forgets(case) else 'whole vocabulary'}"] += [score] * times
            scopes[case.corpus, case.relevant] += [scope] * times
            for alike in one.alike:
                scores[f"F1, {alike.style} wordings"].append(score)
    pairs = (combinations(own, 2) for own in scopes.values() if own[1:])
    scores["overlap"] = [mean(len(a & b) / (len(a | b) or 1) for a, b in own) for own in pairs]
    for name, values in sorted(scores.items()):
        print(f"{name:32}{mean(values):6.3f} of {len(values)}")


def open_desks(cases: list[Case], folder: Path, stack: ExitStack) -> tuple[dict[str, Desk], dict[str, dict[str, int]]]:
    names = sorted({case.sample or case.corpus for case in cases})
    corpora = {name: stack.enter_context(open_corpus(ingested(name, folder))) for name in names}
    desks = {name: Desk(corpus, corpus.domain, date(2026, 1, 1)) for name, corpus in corpora.items()}
    return desks, {
        name: dict(one.query("SELECT external_id, id FROM reports", whole=True).rows) for name, one in corpora.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpora", type=Path, help="a folder that keeps the ingested corpora between fits")
    with ExitStack() as stack:
        folder = parser.parse_args().corpora or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cases, path = training_cases(folder), load_domain().weights_path
        desks, ids = open_desks(cases, folder, stack)
        write_vocabularies(folder)
        examples = examples_of(cases, desks, ids, folder)
        fitting.write_trees(fit_terms(examples, *term_rows(examples, desks, ids)), path("scope_terms"))
        for one in examples:
            find_candidates(one)
        examples = [one for one in examples if one.found and one.open.any()]
        match, neighbors, trees, probabilities = fit_reports(examples)
        fitting.write_trees(trees, path("scope_neighbor_trees"))
        fitting.write_network(match, path("scope_match"))
        fitting.write_network(neighbors, path("scope_neighbors"))
        presence, presences = fit_presence(examples, probabilities)
        fitting.write_trees(presence, path("scope_presence"))
        summarise(examples, probabilities, presences)


if __name__ == "__main__":
    main()
