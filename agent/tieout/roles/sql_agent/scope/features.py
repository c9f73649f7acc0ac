"""What the fitted ranker sees of each candidate. Nothing here decides: benchmarks/fit_scope.py learns what counts."""

import numpy as np

from tieout.contracts.question import Frame
from tieout.corpus.search.topic import Topic
from tieout.domain.trees import Column
from tieout.roles.sql_agent.scope.candidates import Candidates
from tieout.roles.sql_agent.scope.card_words import Table

_TINY = 1e-9
_BESIDE_THE_TOP = (
    *("best", "title", "any", "passage", "pairs_best", "either", "product", "rarely", "pairs_title", "mentions"),
    "title_whole",
)
_FEW = 3
_SUMMARY = 1_200
"""Characters of an ordinary summary. In anything longer, a mention counts for less."""


def strengths(found: Candidates) -> dict[str, Table]:
    """By report and term, from 0 to 1: how strongly each place has it, and the best of those."""
    counts = found.counts
    signs: dict[str, Table] = {place: np.minimum(counts[place], 1) for place in ("title", "aim", "keywords")}
    lengths = np.array([(card.body_length, card.text_length) for card in found.cards]) / _SUMMARY
    for column, place in enumerate(("body", "text")):
        signs[place] = counts[place] / (counts[place] + 1.2 * np.sqrt(np.maximum(lengths[:, column, None], 0.5)))
    signs["body"] = np.maximum(signs["body"], signs["text"] ** 3)  # a text that dwells on it says what a summary would
    stated = [signs["title"], 0.75 * signs["aim"], 0.6 * signs["keywords"], 0.75 * signs["body"], 0.75 * signs["text"]]
    signs["headed"] = found.headed
    signs["best"] = np.max([*stated, 0.6 * found.headed], axis=0)
    signs["any"] = np.ceil(signs["best"])
    return signs


def match_features(found: Candidates, topic: Topic, frame: Frame) -> dict[str, Column]:
    """How well each report has the topic's terms, alone and beside the reports that have them best."""
    signs = strengths(found)
    columns = _coverage(found, topic, signs) | _weightiest(found, topic, signs) | _report(found, frame)
    plain = columns["best"] + (columns["body"] + columns["pairs_best"]) / 2 - columns["other_programme"] / 2
    # The greatest of each, and not the mean of a few: that stays as it is when one good report is hidden.
    near_top = plain >= 0.7 * plain.max() - _TINY if plain.max() > 0 else plain == plain.max()
    columns |= {f"{name}_to_top": columns[name] / (columns[name][near_top].max() + 0.05) for name in _BESIDE_THE_TOP}
    columns |= _likeness(found, np.exp((plain - plain.max()) / 0.25), "many") | _meaning(found, topic)
    return columns | {name: np.full(len(plain), value) for name, value in _question(topic, signs).items()}


def neighbor_features(found: Candidates, topic: Topic, columns: dict[str, Column], first: Column) -> dict[str, Column]:
    """Given a first probability for each report: how like the probable ones it is, and whether it has their terms."""
    sure = first * (1 - columns["other_programme"])
    signs = strengths(found)
    more = _likeness(found, sure**2, "sure")
    for place, cosines in found.likeness.items():
        near = cosines**4
        mass = near.sum(axis=1)
        more[f"near_{place}"] = (near @ sure + 0.002 * first) / (mass + 0.002)
        more[f"nearest_{place}"] = (cosines * sure).max(axis=1)
    for place in ("title", "any"):
        typical = sure @ signs[place] / (sure.sum() + _TINY)
        weights = typical**2 * [term.rarity for term in topic.terms]
        more[f"typical_{place}"] = weighted_mean(signs[place], weights)
    return columns | more


def _coverage(found: Candidates, topic: Topic, signs: dict[str, Table]) -> dict[str, Column]:
    needs, rarities, weights = np.array([(term.need, term.rarity, term.weight) for term in topic.terms]).T
    subjects = np.logical_and(signs["any"].max(axis=0), [term.is_subject for term in topic.terms])
    # A word that no report has tells none from another. Whether it is the subject is for `presence_features`.
    needs, weights = (values * np.maximum(signs["any"].max(axis=0), 0.01) for values in (needs, weights))
    is_word = np.array([not term.parts for term in topic.terms])
    words, pairs = weights * is_word, weights * ~is_word
    columns = {place: weighted_mean(table, words) for place, table in signs.items()}
    # Beside its words, a pair that the reports seldom have counts for little.
    columns |= {
        f"pairs_{place}": signs[place] @ pairs / (pairs.sum() + words.sum() / 4 + _TINY)
        for place in ("title", "body", "text", "best", "headed")
    }
    either = signs["best"].copy()
    for group in topic.choices:
        either[:, group] = either[:, group].max(axis=1, keepdims=True)
    counts = found.counts
    mentions = 3 * (counts["title"] + counts["aim"] + counts["keywords"]) + counts["body"] + counts["text"] / 3
    telling = is_word & (needs >= 0.7 * needs[is_word].max())
    columns |= {
        "title_whole": signs["title"][:, telling].min(axis=1),
        "headed_whole": found.headed[:, telling].min(axis=1),
        "mentions_least": mentions[:, telling].min(axis=1),
        "mentions": np.log1p(mentions) @ words / (words.sum() + _TINY),
        "either": weighted_mean(either, words),
        "evenly": weighted_mean(signs["best"], needs * is_word),
        "rarely": weighted_mean(either, needs * rarities**3 * is_word),
        "product": np.exp(weighted_mean(np.log(either + 0.05), needs**2 * is_word)),
        "subjects_weakest": either[:, subjects].min(axis=1, initial=1.0),
        "findings": weighted_mean(found.in_findings, words),
        "own_words": weighted_mean(found.own, words),
        "passage": (found.passages @ words).max(axis=1) / (words.sum() + _TINY),
        "title_share": np.minimum((found.title_share * is_word) @ np.minimum(2 * needs, 1), 1),
        "lacks": (needs * is_word * (either == 0)).max(axis=1),
        "lacks_in_all": (either == 0) @ (needs**2 * is_word),
        "lacks_pair": (needs * ~is_word * (either == 0)).max(axis=1),
        "weakest": (needs * is_word * (1 - either)).max(axis=1),
        "neediest_in_title": (needs * signs["title"]).max(axis=1),
        "weightiest_in_title": (weights * signs["title"]).max(axis=1) / (weights.max() + _TINY),
    }
    return columns


def _meaning(found: Candidates, topic: Topic) -> dict[str, Column]:
    """How near each is to what was asked, whatever its words, and beside the few that are nearest."""
    weights = np.array([term.weight * (not term.parts) for term in topic.terms])
    columns = {f"meaning_{name}": values for name, values in found.meaning.items()}
    columns |= {f"meaning_terms_{place}": weighted_mean(table, weights) for place, table in found.near.items()}
    whole = [name for name in columns if name.endswith("_both")]
    columns |= {f"{name}_to_top": columns[name] - np.sort(columns[name])[-_FEW:].mean() for name in whole}
    nearness = found.meaning["topic_both"] + found.meaning["question_both"]
    return columns | _likeness(found, np.exp((nearness - nearness.max()) / 0.12), "nearest")


def _weightiest(found: Candidates, topic: Topic, signs: dict[str, Table]) -> dict[str, Column]:
    order = _by_weight(topic, signs)
    main = order[0]
    columns = {f"main_{place}": signs[place][:, main] for place in ("title", "aim", "body", "text", "best")}
    columns["main_mentions"] = found.counts["body"][:, main] + found.counts["text"][:, main]
    columns["main_start"] = found.first[:, main]
    for name, place in (("second", order[1:2]), ("third", order[2:3])):
        columns[f"{name}_best"] = signs["best"][:, place[0]] if place else np.ones(len(found.cards))
    return columns


def _report(found: Candidates, frame: Frame) -> dict[str, Column]:
    wanted, cards = set(frame.programmes), found.cards
    rows = [(card.body_length, card.text_length, bool(card.findings)) for card in cards]
    columns = dict(zip(("body_length", "text_length", "has_findings"), np.array(rows, dtype=float).T, strict=True))
    own = np.array([len(wanted & set(card.programmes)) / max(len(card.programmes), 1) for card in cards])
    other = np.array([bool(wanted and card.programmes and not card.text_length) for card in cards]) & (own == 0)
    near = found.likeness["body"] ** 3
    # A filter bars a report on another programme. Its probability says whether it is on the topic all the same.
    counted = bool(wanted) & ~other
    return columns | {
        "other_programme": other * 1.0,
        "lacks_programme": counted * (1 - own),
        "lacks_near_programme": counted * (1 - (near @ own + 0.001) / (near @ (own + other) + 0.002)),
        "lacks_named_programme": counted * (own == 0) / (1 + found.programme),
    }


def _question(topic: Topic, signs: dict[str, Table]) -> dict[str, float]:
    order = _by_weight(topic, signs)
    main, *others = (topic.terms[place] for place in order)
    return {
        "main_need": main.need,
        "main_rarity": main.rarity,
        "second_need": others[0].need if others else 0.0,
        "needs": sum(term.need for term in (main, *others)),
    }


def _by_weight(topic: Topic, signs: dict[str, Table]) -> list[int]:
    """The places of the words that some report has."""
    order = sorted(range(len(topic.words)), key=lambda place: -topic.terms[place].weight)
    return [place for place in order if signs["any"][:, place].any()] or order


def _likeness(found: Candidates, seeds: Column, name: str) -> dict[str, Column]:
    """To the other reports, weighted by `seeds`."""
    others = seeds.sum() - seeds + 0.1
    return {f"{place}_like_{name}": cosines @ seeds / others for place, cosines in found.likeness.items()}


def weighted_mean(table: Table, weights: Column) -> Column:
    return table @ weights / float(weights.sum() + _TINY)
