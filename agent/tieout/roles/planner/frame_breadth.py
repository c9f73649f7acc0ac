"""Whether a question is of a subject at large, though its wording is also that of a narrow one.

"Did hospitals bill outliers correctly?" names no audit, and the side requests of a long question are not its parts.
"""

import re
from itertools import pairwise

from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.roles.planner.frame_core import core_of
from tieout.roles.planner.frame_topic import ASKING
from tieout.roles.planner.wording import name_places, shapes, spans_of
from tieout.text.stems import STOP_WORDS

SURE = 0.8
_ASIDES = 9
"""Words outside the core that make a question a long one."""
_CODE = re.compile(r"\b([A-Za-z]+)-(\d{2,3})\b(?!-)")


def is_broad(text: str, domain: Domain, *, is_of_topic: bool) -> bool:
    """Whether it asks for a survey. A short question that was read as a count or a list (`is_of_topic`) does not."""
    features = breadth_features(text, domain)
    if is_of_topic and "long" not in features:
        return False
    return domain.weights("scope_breadth", Classifier).probabilities(features)["survey"] > SURE


def breadth_features(text: str, domain: Domain) -> set[str]:
    """How it leads up to its core, and whom it names there."""
    text = _CODE.sub(r"\1\2", text)  # K-12 and SF-425 are no reports' numbers
    (start, end), spans, known = core_of(text, domain), spans_of(text), thesaurus(domain)
    typed, words = [text[a:b] for a, b in spans], shapes(text, domain)
    subjects = {
        at for a, b, name in known.find(typed, asked=True) if name in known.terms.subjects for at in range(a, b)
    }
    named = set(name_places(text)) - subjects
    words = ["NAME" if at in named and word.islower() else word for at, word in enumerate(words)]
    opening = max((found.end() for found in re.finditer(r"[.?!;:] ", text[:start])), default=0)
    opens, first, last = (sum(span[0] < at for span in spans) for at in (opening, start, end))

    def seen(word: str) -> str:
        is_form = word.isupper() or word in STOP_WORDS or word in ASKING
        return word if is_form else "_s" if word.endswith("s") else "_ed" if word.endswith("ed") else "_"

    lead, core = ["^", *words[opens:first]], list(map(seen, words[first:last]))
    main = [*lead, *core, *[*words[last : last + 2], "$"][:2]]
    return {
        *(f"lead {word}" for word in lead),
        *(f"core {word}" for word in (*core, *filter(known.is_generic, words[first:last]))),
        *(f"rest {word}" for word in words[last:]),
        *(f"{one} {other}" for one, other in pairwise(main)),
        *(f"{' '.join(lead[-n:])} …" for n in (1, 2, 3)),
        " ".join(main[:3]),
        " ".join(main[:4]),
        "long" if len(words) - len(core) >= _ASIDES else "short",
    }
