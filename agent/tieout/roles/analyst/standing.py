"""How likely a finding is to stand alone: a reader who knows only the auditee sees in it what was wrong."""

from functools import lru_cache

from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.wording import is_past
from tieout.roles.analyst.statements import Statement
from tieout.roles.analyst.wording import opening, signs
from tieout.text.cues import words_of
from tieout.text.stems import STOP_WORDS

UNDER_A_HEADING, BY_ITSELF = 0.45, 0.7
"""The least chance at which it is quoted. A theme's heading says part of what is wrong."""
_DEEP = 6


@lru_cache(maxsize=20_000)
def standing(statement: Statement, domain: Domain) -> float:
    return domain.weights("standing", Classifier).probabilities(features(statement, domain))["alone"]


def features(statement: Statement, domain: Domain) -> dict[str, float]:
    text = opening(domain).sub("", statement.with_lead_in)
    read = words_of(text)
    words, form = read.words[1:], "full text" if statement.in_full_text else "summary"
    cues = signs(text, domain)
    names = {f"word {word}" for word in words if word in STOP_WORDS or word in "$#"}
    names |= {f"cue {name}" for name in cues} | {f"opens {word}" for word in words[:1]}
    names |= {form, statement.element, f"{form} {statement.element}", f"past {is_past(read)}"}
    names |= {f"length {min(len(words) // 5, 8)}", f"ends {text.endswith('.')}", f"item {statement.is_item}"}
    return dict.fromkeys(names, 1.0) | {
        "confidence": 10 * (statement.confidence - 1),
        "kind": 2 * max(statement.kinds.values(), default=0),
        "depth": min(statement.depth, _DEEP) / 3,
        "fails": 2 * ("fails" in cues),
        "fears": 2 * ("fears" in cues),
    }
