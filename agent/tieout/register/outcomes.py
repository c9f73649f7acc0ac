"""Whether a report found fault, by a model fitted on what its statements are."""

from collections import Counter
from typing import cast

from tieout.contracts.register import Document, Outcome, Sum
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.groups import LOSSES
from tieout.register.statements import Said
from tieout.text.stems import stems

_STEPS = (1, 2, 4, 8, 16, 32)
_SURENESS = (0.6, 0.7, 0.8, 0.9, 0.95)
_SURE = 0.8
_RESULTS = ("clean", "condition", "recommendation")
_FIRST = 3
"""The words of this many statements of each kind of result are read."""


def read_outcome(said: list[Said], sums: list[Sum], document: Document, domain: Domain) -> tuple[Outcome, float]:
    outcome, confidence = domain.weights("outcomes", Classifier).best(features(said, document))
    # However many areas passed, the auditors have set this one down as a finding, or have found a loss.
    labelled = [each.statement.confidence for each in said if each.is_fault and each.sentence.section == "condition"]
    signs = [each for each in labelled if each >= _SURE]
    signs += [each.confidence for each in sums if each.headline and each.kind in LOSSES]
    if outcome != "adverse" and signs:
        return "adverse", max(signs)
    return cast(Outcome, outcome), round(confidence, 2)


def features(said: list[Said], document: Document) -> set[str]:
    whole = list({each.sentence: each for each in said}.values())
    form = "full text" if any(text.table == "passages" for text in document.texts) else "summary"
    faults = [each for each in whole if each.is_fault]
    counts: Counter[str] = Counter(each.statement.element for each in whole)
    counts["fault"] = len(faults)
    counts["fault in a finding"] = sum(each.sentence.chapter == "findings" for each in faults)
    counts["numbered finding"] = sum(bool(each.sentence.ref) for each in whole)
    counts["deficiency"] = sum(bool(each.statement.deficiencies) for each in said)
    counts["fault with a sum"] = sum("$" in each.wording.words.words for each in faults)
    found = {f"{form} {name} {step}" for name, count in counts.items() for step in _STEPS if count >= step}
    found |= {f"{form} lacks {name}" for name in ("fault", *_RESULTS) if not counts[name]}
    surest = max((each.statement.confidence for each in faults), default=0)
    found |= {f"{form} sure {step}" for step in _SURENESS if surest >= step}
    found |= {f"{form} share {step}" for step in _STEPS if 100 * len(faults) >= step * max(len(whole), 1)}
    found |= {f"title {stem}" for stem in stems(document.title)}
    found |= {f"{form} {each.statement.element} cue {cue.name}" for each in whole for cue in each.wording.cues}
    for element in _RESULTS:
        first = [each for each in whole if each.statement.element == element][:_FIRST]
        found |= {f"{element} {word}" for each in first for word in each.wording.words.words}
    return found
