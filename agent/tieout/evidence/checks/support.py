"""A fact, or a cause, that the evidence does not speak of."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tieout.evidence.checks.names import named_in
from tieout.evidence.checks.outcome import tones_of
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import CLAUSE_BREAK, SOUND, UNSOUND, Word, senses, words_in
from tieout.text.figures import figures

_SPOKEN_OF = 0.4
"""The share of a fact's words that its evidence must hold."""
_ASIDE = re.compile(rf"{CLAUSE_BREAK.pattern}|, |\b(?:after|when|which)\b", re.I)


def support(grounds: Grounds) -> Iterator[str]:
    if problem := _new_allegation(grounds) or _new_words(grounds):
        yield problem


def _find(grounds: Grounds, cue: str) -> re.Match[str] | None:
    # A quoted example is mostly blanks, in which a search is as slow as in words.
    return grounds.lexicon.cue(cue).search(grounds.brief) and grounds.lexicon.cue(cue).search(grounds.own)


def _new_allegation(grounds: Grounds) -> str | None:
    """An accusation, or one of the usual causes, that the evidence does not make."""
    causes = grounds.lexicon.causes if _find(grounds, "because") or _find(grounds, "explains") else ()
    for cue in (*grounds.lexicon.accusations, *causes):
        if (said := cue.search(grounds.brief)) and not cue.search(grounds.about):
            return f"The cited evidence says nothing of “{said[0]}”. Say only what the source says."
    return None


def _new_words(grounds: Grounds) -> str | None:
    """A cause, an aside or a whole claim that is mostly in words which the evidence lacks."""
    own, tied = grounds.own, figures(grounds.own)
    # Figures and the names of states and programs have checks of their own.
    skipped = [(each.start, each.end) for each in tied]
    skipped += [(each.start, each.end) for each in named_in(own, grounds.domain, grounds.local_states)]
    words = [word for word in grounds.words if word.sense and not any(a <= word.start < b for a, b in skipped)]
    if not (absent := _absent(grounds, words)):
        return None
    if (cause := _new_cause(grounds, words, absent)) is not None:
        return f"The cited evidence does not give this cause: “{cause}”."
    cuts = [0, *(cut.end() for cut in _ASIDE.finditer(own)), len(own)]
    for start, end in pairwise(cuts):
        new, known = _split(words, absent, start, end)
        if new >= max(5, 2 * known + 4 * sum(start <= each.start < end for each in tied)) and len(cuts) > 2:
            return f"The cited evidence does not speak of “{own[start:end].strip(' .,;')}”. Leave that out."
    new, known = _split(words, absent, 0, len(own))
    known += sum(figure.kind != "year" for figure in tied) + sum(len(q.text.split()) for q in grounds.quotations) // 2
    if new >= (4 if grounds.place.row else 2) and known < _SPOKEN_OF * (new + known):
        named = ", ".join(list(dict.fromkeys(word.text for word in absent))[:6])
        return f"The cited evidence does not speak of this ({named}). Cite evidence that does, or withdraw it."
    return None


def _new_cause(grounds: Grounds, words: list[Word], absent: list[Word]) -> str | None:
    """What follows "because", or comes before "explains", if the evidence lacks too much of it."""
    lexicon, own = grounds.lexicon, grounds.own
    if because := _find(grounds, "because"):
        end = next((cut.start() for cut in CLAUSE_BREAK.finditer(own, because.end())), len(own))
        if because.start() == 0 and ", " in own:
            end = own.index(", ")
        new, known = _split(words, absent, because.end(), end)
        has_cause = any(lexicon.cue(name).search(grounds.quoted) for name in ("because", "therefore"))
        telling = [word for word in words if not lexicon.cue("commonplace").fullmatch(word.text)]
        shares_only_commonplaces = new >= 2 and known >= 2 and not _split(telling, absent, because.end(), end)[1]
        if shares_only_commonplaces or new >= (max(3, known + 1) if has_cause else max(2, known)):
            return own[because.start() : end].strip(" .")
    elif explains := _find(grounds, "explains"):
        new, known = _split(words, absent, 0, explains.start())
        if new >= max(2, known + bool(lexicon.cue("because").search(grounds.quoted))):
            return own[: explains.start()].strip()
    return None


def _absent(grounds: Grounds, words: list[Word]) -> list[Word]:
    """Words that begin alike count as one: the stemmer keeps "eligible" apart from "eligibility"."""
    known = {sense for item in grounds.evidence for sense in senses(grounds.read(item))}
    for source in grounds.sources:
        known |= senses(words_in(f"{source.title} ; {source.auditee or ''}", grounds.lexicon))
    if tones_of(grounds, grounds.evidence):
        known |= {SOUND, UNSOUND}
    beginnings = {sense[:5] for sense in known}
    return [word for word in words if word.sense and word.sense[:5] not in beginnings]


def _split(words: list[Word], absent: list[Word], start: int, end: int) -> tuple[int, int]:
    """How many of the senses in a stretch of the claim the evidence lacks, and how many it holds."""
    new = senses([word for word in absent if start <= word.start < end])
    return len(new), len(senses([word for word in words if start <= word.start < end]) - new)
