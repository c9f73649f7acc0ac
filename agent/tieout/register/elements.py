"""Which element of an audit each sentence states. A label settles it, and a fitted model does where there is none."""

from collections import defaultdict
from itertools import combinations, pairwise
from typing import NamedTuple, cast

from tieout.contracts.register import Element
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.outline import FIELDS, OWN_VOICE, Opening, Sentence
from tieout.register.sections import sections_of
from tieout.register.wording import Wording, is_past, wording_of
from tieout.text.stems import STOP_WORDS, stem

FAULTS: tuple[Element, ...] = ("condition", "cause", "effect")

EARLIER = "earlier"
"""The chapter that retells earlier audits' findings."""

_LABELLED: dict[str, Element] = {"criteria": "criteria", "cause": "cause", "effect": "effect"}
_AROUND = 3
"""How many sentences on each side show whether this is a passage about faults."""
_LIKELY = 0.56
_LIKELY_IN = {"summary": 0.58, "findings": 0.62, "": 0.7}
_LIKELY_ELSEWHERE = 0.85
"""The chance at which a sentence is taken for a fault. Most of a full text's talk of trouble is no finding."""
_REPLIES = ("comments", "rebuttal")


class Judged(NamedTuple):
    element: Element
    confidence: float
    wording: Wording


def read_elements(sentences: list[Sentence], domain: Domain) -> list[Judged]:
    model = domain.weights("elements", Classifier)
    wordings = [wording_of(sentence.text, domain) for sentence in sentences]
    judged: dict[Sentence, Judged] = {}
    conditions: dict[Opening, dict[Sentence, float]] = defaultdict(dict)
    for place, (sentence, wording) in enumerate(zip(sentences, wordings, strict=True)):
        if element := labelled_element(sentence, wording, domain):
            judged[sentence] = Judged(element, 1.0, wording)
            continue
        chances = model.probabilities(features(sentences, wordings, place))
        if not _may_respond(sentence, wording):
            chances["response"] = 0
        own = Judged(*likeliest(chances, _bar(sentence)), wording)
        lead_in = judged.get(sentence.lead_in) if sentence.lead_in else None
        # An item is as a rule no sentence by itself, and says what its lead-in says.
        if lead_in and (own.element == "background" or lead_in.element == "recommendation"):
            own = lead_in._replace(wording=wording)
        judged[sentence] = own
        if sentence.finding and sentence.section == "condition" and not sentence.heading:
            conditions[sentence.finding][sentence] = chances["condition"]
    # However mildly it is put, something under the label "Condition" is one, unless all was found in order.
    for labelled in conditions.values():
        verdicts = [judged[sentence] for sentence in labelled]
        if not any(each.element in FAULTS or each.wording.has("no_fault") for each in verdicts):
            best = max(labelled, key=labelled.__getitem__)
            judged[best] = Judged("condition", max(labelled[best], _LIKELY), judged[best].wording)
    return [
        verdict._replace(element="background") if sentence.chapter == EARLIER and verdict.element in FAULTS else verdict
        for sentence, verdict in judged.items()
    ]


def _may_respond(sentence: Sentence, wording: Wording) -> bool:
    """In a finding or a full text, records agree too, and so do the parties to a contract."""
    if sentence.section in _REPLIES or sentence.cell == "auditee_response":
        return True
    if sentence.finding and sentence.section in ("criteria", "condition"):
        return False
    return (sentence.cell != "passages" and not sentence.ref) or wording.has("of_the_report")


def _bar(sentence: Sentence) -> float:
    return (
        _LIKELY if sentence.cell != "passages" or sentence.ref else _LIKELY_IN.get(sentence.chapter, _LIKELY_ELSEWHERE)
    )


def likeliest(chances: dict[str, float], bar: float = _LIKELY) -> tuple[Element, float]:
    """Condition, cause and effect shade into each other, so their chances count together against the rest."""
    fault = sum(chances.get(element, 0) for element in FAULTS)
    found = fault >= bar
    element = max((element for element in chances if (element in FAULTS) == found), key=chances.__getitem__)
    return cast(Element, element), fault if found else chances[element]


def labelled_element(sentence: Sentence, wording: Wording, domain: Domain) -> Element | None:
    """What the report's own layout makes of a sentence. "Condition:" settles nothing: it also tells what was tested."""
    section = sentence.section
    if section in OWN_VOICE:
        return "response"
    if section in FIELDS:
        value = sentence.text.partition(":")[2].strip()
        stated = any(map(str.isdigit, value)) and not sections_of(domain).nothing.match(value)
        return "effect" if stated and section == "costs" else "background"
    in_finding = sentence.cell != "passages" or sentence.ref
    if section == "recommendation" and sentence.labelled and in_finding and not wording.has("no_recommendations"):
        return "recommendation"
    if section == "criteria" and sentence.cell == "passages":
        return None  # the narrative often follows with no label of its own
    return _LABELLED.get(section) if in_finding and not wording.has("no_fault", "recommendation") else None


def features(sentences: list[Sentence], wordings: list[Wording], place: int) -> set[str]:
    sentence, wording = sentences[place], wordings[place]
    signs = _signs(wording)
    where = f"in {sentence.section}"
    found = wording_features(wording) | {where, f"cell {sentence.cell}", f"chapter {sentence.chapter}"}
    found |= {f"{where} {sentence.cell}", f"{where} first {sentence.labelled}", f"heading {sentence.heading}"}
    verdict = "fault" if "fault" in signs else "fault_word" if wording.faults else "none"
    found |= {f"{where} {verdict}", f"cell {sentence.cell} {verdict}", f"item {sentence.lead_in is not None}"}
    form = "full text" if sentence.cell == "passages" and not sentence.ref else "brief"
    found |= {f"{form} {sign}" for sign in (*signs, verdict, "past" if "past" in found else "present")}
    found |= {f"{form} opens {sentence.opens_paragraph}", f"capital {sentence.text[0].isupper()}"}
    if sentence.ref:
        found.add("numbered finding")
    if place:
        found |= {f"after {sign}" for sign in _signs(wordings[place - 1])}
    if place + 1 < len(wordings):
        found |= {f"before {sign}" for sign in _signs(wordings[place + 1])}
    near = wordings[max(place - _AROUND, 0) : place] + wordings[place + 1 : place + 1 + _AROUND]
    return found | {f"faults near {count}" for count in range(sum(bool(other.faults) for other in near))}


def wording_features(wording: Wording) -> set[str]:
    """Words, pairs that hold a small word, and cues: what a sentence shows wherever it stands."""
    words = wording.words.words
    signs = _signs(wording)
    tense = "past" if is_past(wording.words) else "present"
    found = {
        *map(stem, words),
        *words[1:],
        tense,
        f"length {min(len(words) // 4, 4)}",
        f"ends {wording.words.text[-1:] == '.'}",
    }
    found |= {f"{one} {two}" for one, two in pairwise(words) if one in STOP_WORDS or two in STOP_WORDS or one == "^"}
    found |= {f"cues {one} {two}" for one, two in combinations(sorted(signs), 2)}
    return found | {f"cue {sign}" for sign in signs} | {f"cue {sign} {tense}" for sign in signs}


def _signs(wording: Wording) -> set[str]:
    return {cue.name for cue in wording.cues if not cue.name.startswith("fault") or cue in wording.faults}
