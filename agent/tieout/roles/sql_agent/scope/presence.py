"""What the fitted model sees of whether any report is on the topic at all. The best match may be a poor one."""

import numpy as np
from numpy.typing import NDArray

from tieout.corpus.search.terms import Thesaurus
from tieout.corpus.search.topic import Term, Topic
from tieout.domain.trees import Column
from tieout.roles.sql_agent.scope.candidates import Candidates
from tieout.roles.sql_agent.scope.features import strengths, weighted_mean

_NEEDED = 0.5
_THING = 0.1
"""A pair of which either word is less concrete than this is a turn of phrase: "hospice care"."""
_OF_THE_LIKELIEST = (
    *("best", "title", "title_whole", "title_share", "passage", "pairs_best", "pairs_title", "product", "findings"),
    *("neediest_in_title", "subjects_weakest", "mentions", "mentions_least", "main_mentions", "main_best", "rarely"),
    *("headed_whole", "pairs_headed", "pairs_text", "meaning_topic_title", "meaning_topic_both"),
    *("meaning_question_title", "meaning_question_both", "meaning_terms_title", "meaning_terms_both"),
    *("meaning_question_words_both", "meaning_like_nearest"),
)


def presence_features(
    found: Candidates,
    topic: Topic,
    columns: dict[str, Column],
    probabilities: Column,
    is_open: NDArray[np.bool_],
    known: Thesaurus,
) -> dict[str, Column]:
    """One row. `is_open` says which reports meet the filters."""
    chances = probabilities * is_open
    best = np.argsort(-chances, kind="stable")[:3]
    best = best[chances[best] >= chances.max() / 2]
    strength = strengths(found)["best"]
    for group in topic.choices:
        strength[:, group] = strength[:, group].max(axis=1, keepdims=True)
    words = topic.words
    things = np.array([_concreteness(term, known) * (not _trails(term, topic, known)) for term in words])
    needs = np.array([_need(term, topic) * (not _trails(term, topic, known)) for term in words])
    held, anywhere = strength[best][:, : len(words)], strength[is_open][:, : len(words)]
    row = {name: columns[name][best].max() for name in _OF_THE_LIKELIEST}
    row |= {"first": chances.max(), "first_three": np.sort(chances)[-3:].sum()}
    for name, weights in (("thing", things), ("need", needs), ("both", things * needs)):
        row[f"lacks_{name}"] = ((held == 0) * weights).max(axis=1).min()
        row[f"lacks_{name}_share"] = weighted_mean(held == 0, weights).min()
        row[f"lacks_{name}_in_all"] = ((anywhere == 0) * weights).max(axis=1).min()
        row[f"weakest_{name}"] = ((1 - held) * weights).max(axis=1).min()
    row["weakest_meaning"] = ((1 - found.near["both"][best][:, : len(words)]) * things * needs).max(axis=1).min()
    row |= {"headed_by": (headed_by(found, topic) & is_open).sum(), "together": _has_its_words(found, topic, is_open)}
    row["trailing"] = _trails(words[-1], topic, known)
    row |= {"long": all(found.cards[place].text_length for place in best), "reports": min(len(found.cards), 100)}
    row |= _never_found(topic, strength.max(axis=0), known)
    row |= _phrases(topic, strength[best].max(axis=0), found.own[best].max(axis=0), known)
    return {name: np.array([float(value)]) for name, value in row.items()}


def settled(chance: float, found: Candidates, topic: Topic, is_open: NDArray[np.bool_]) -> float:
    """The model's chance, unless a report states the whole of a short topic, or no report has a proper name."""
    others = topic.words[1:]
    is_short = not others or (len(topic.terms) == 3 and len(others) == 1 and others[0].link == " ")
    stated = (found.in_findings + found.counts["title"]) * (found.own if others else 1)
    # A long report is then read for its findings on the topic, and dropped if it has none.
    stated += found.headed + (found.counts["text"] >= 2)
    if is_short and not all(term.is_plain for term in topic.words) and stated[is_open, -1].any():
        return 1.0
    is_name = all(term.asked.istitle() and not term.is_subject for term in topic.words)
    is_name = is_name and len(others) == 2 and all(term.link == " " for term in others)
    return 0.0 if is_name and not all(term.reports for term in topic.terms) else chance


def headed_by(found: Candidates, topic: Topic) -> NDArray[np.bool_]:
    """For a topic that is little but needed terms: the reports whose title and objective have them all."""
    needed = [group for choice in topic.choices if (group := [at for at in choice if topic.words[at].need >= _NEEDED])]
    if len(needed) < min(2, len(topic.words)) or len(needed) < len(topic.words) - 1:
        return np.zeros(len(found.cards), dtype=bool)
    title = found.counts["title"]
    head = title + found.counts["aim"] + found.counts["keywords"]
    in_title = np.any([title[:, group].any(axis=1) for group in needed], axis=0)
    return np.asarray(in_title & np.all([head[:, group].any(axis=1) for group in needed], axis=0))


def _has_its_words(found: Candidates, topic: Topic, is_open: NDArray[np.bool_]) -> bool:
    """Whether some report has each word, and one report the two that weigh most."""
    weightiest = sorted(range(len(topic.words)), key=lambda place: -topic.words[place].weight)[:2]
    together = strengths(found)["best"][is_open][:, weightiest].all(axis=1).any()
    return bool(together) and all(term.reports for term in topic.words)


def _never_found(topic: Topic, strength: Column, known: Thesaurus) -> dict[str, float]:
    """Of the words that no candidate has."""
    words = topic.words
    places = [place for place, term in enumerate(words) if not (strength[place] or term.paraphrase)]
    places = [place for place in places if not _trails(words[place], topic, known)]
    lacking = [words[place] for place in places]
    odd = [term for term in lacking if not (term.name or known.is_known(term.asked))]
    before_thing = [at for at in places if words[at + 1 :] and words[at + 1].link == " " and not words[at].is_plain]
    return {
        "lacks_wholly": max((_need(term, topic) for term in lacking), default=0.0),
        "lacks_wholly_thing": max((_concreteness(term, known) for term in lacking if term not in odd), default=0.0),
        "lacks_subject": any(term.is_subject for term in lacking),
        "lacks_odd_word": max((len(term.asked) for term in odd), default=0),
        "lacks_qualifier": bool(before_thing),
        "lacks_object": any(term.link.strip() and not term.is_plain for term in lacking),
    }


def _phrases(topic: Topic, strength: Column, in_order: Column, known: Thesaurus) -> dict[str, float]:
    """A name is found whole or not at all. A question that describes its subject has words that no report need have."""
    words = topic.words
    compounds = [(place, term) for place, term in enumerate(topic.terms) if term.parts and not term.link.strip(" -")]
    compounds = [(place, term) for place, term in compounds if not _trails(words[term.parts[1]], topic, known)]

    def concreteness(pair: Term) -> float:
        return min(_concreteness(words[place], known) for place in pair.parts)

    unused = [term for _, term in compounds if not term.reports]
    unheld = [term for place, term in compounds if not strength[place] and concreteness(term) > _THING]
    return {
        "words": len(words),
        "things": sum(not term.is_plain for term in words),
        "links": sum(len(term.link.split()) for term in words[1:]),
        "choices": len(words) - len(topic.choices),
        "described": any(term.paraphrase for term in words),
        "subject": max(term.is_subject * term.need * bool(term.reports) for term in words),
        "lacks_name": any(term.asked.istitle() and not strength[place] for place, term in compounds),
        "lacks_plain_name": len(unused) == len(words) - 1 > 0 and not any(term.is_subject for term in words),
        "lacks_compound": max(map(concreteness, unused), default=-1),
        "lacks_compound_here": max(map(concreteness, unheld), default=-1),
        "lacks_compound_need": max((min(_need(words[n], topic) for n in term.parts) for term in unheld), default=-1),
        "lacks_compounds": len(unheld) / len(compounds) if compounds else 0,
        "lacks_order": any(not in_order[place] and concreteness(term) > _THING for place, term in compounds),
    }


def _trails(term: Term, topic: Topic, known: Thesaurus) -> bool:
    """No report has it, it is no known word, and it comes last: "snafus" after a subject."""
    is_odd = not (term.reports or term.name or known.is_known(term.asked))
    return is_odd and term is topic.words[-1] and term.link in (" ", ", ") and not topic.words[0].is_plain


def _need(term: Term, topic: Topic) -> float:
    """Beside a thing, a plain word that no report has is no sign that the subject is absent."""
    return 0.0 if term.is_plain and not all(one.is_plain for one in topic.words) else term.need


def _concreteness(term: Term, known: Thesaurus) -> float:
    chance = 1.0 if term.is_subject else known.concreteness(term.asked)
    return 0.5 if chance is None else chance
