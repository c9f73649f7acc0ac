"""A recommendation, or a remedy that no source mentions, told as something done."""

import re
from collections.abc import Iterator

from tieout.evidence.checks.rounding import rounds
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import CLAUSE_BREAK, UNSOUND, Word, tones, words_in
from tieout.text.figures import figures
from tieout.text.phrases import flat
from tieout.text.stems import stem

_NOT_A_VERB = re.compile(
    r"\b(?:the|an?|its|their|be|being|of|for|with|from|on|in|that|which|(?<=s )it|yet to have|never|when|once) $", re.I
)
_SUPPOSED = re.compile(r"\b(?:if|had (?:it|they|the)|whether|may|might|unless|until)\b", re.I)


def done(grounds: Grounds) -> Iterator[str]:
    if any(grounds.lexicon.cue("done_statuses").search(item.status or "") for item in grounds.evidence):
        return
    fact = grounds.claim.kind == "fact"
    if problem := _remedy(grounds) or (fact and (_recommended(grounds) or _supposed(grounds))):
        yield problem


def _remedy(grounds: Grounds) -> str | None:
    lexicon = grounds.lexicon
    later = lexicon.cue("afterwards").search(grounds.brief)
    if not later and grounds.claim.kind != "fact":
        return None
    for remedy in lexicon.remedies:
        told = _happened(grounds, grounds.brief, remedy)
        if told and (not _in_evidence(grounds, remedy) or _denied_of_the_sum(grounds, remedy)):
            return f"No cited source says that this was done (“{told}”). Say what was found or recommended."
    if not later or lexicon.cue("afterwards").search(grounds.quoted) or lexicon.cue("recommending").search(grounds.own):
        return None
    if any(_in_evidence(grounds, remedy) for remedy in lexicon.remedies):
        return None
    return f"No cited source says what happened afterward (“{later[0]}”)."


def _in_evidence(grounds: Grounds, remedy: re.Pattern[str]) -> bool:
    made = grounds.lexicon.cue("remedies_made")
    texts = [flat(item.quote) for item in grounds.evidence if item.table != "recommendations"]
    return any(_happened(grounds, text, remedy) or _happened(grounds, text, made, noun=True) for text in texts)


def _denied_of_the_sum(grounds: Grounds, remedy: re.Pattern[str]) -> bool:
    """The source has one sum refunded and another not, and the claim says "refunded" of the second."""
    for verb in remedy.finditer(grounds.own):
        for said in (
            each for each in figures(grounds.own) if each.kind == "money" and 0 < each.start - verb.end() < 20
        ):
            texts = [
                flat(item.quote)
                for item in grounds.evidence
                if any(each.kind == "money" and rounds(said, each) for each in figures(item.quote))
            ]
            if texts and all(remedy.search(text) and not _happened(grounds, text, remedy) for text in texts):
                return True
    return False


def _happened(grounds: Grounds, text: str, verbs: re.Pattern[str], *, noun: bool = False) -> str | None:
    """The first of the verbs that is not denied, asked for, supposed, or a mere adjective ("the revised rate")."""
    for verb in verbs.finditer(text):
        lead = CLAUSE_BREAK.split(text[max(text.rfind(". ", 0, verb.start()), 0) : verb.start()])[-1]
        if (not noun and _NOT_A_VERB.search(lead)) or re.match(
            r" (?:by (?:law|statute)|under|late|slowly|too)\b", text[verb.end() :]
        ):
            continue
        denied = any(word.negator for word in words_in(lead, grounds.lexicon)[-8:])
        if not (denied or _SUPPOSED.search(lead) or grounds.lexicon.cue("recommending").search(lead)):
            return verb[0]
    return None


def _told(grounds: Grounds) -> list[Word]:
    """The claim's verbs in the past tense, if it neither recommends nor supposes."""
    verbs = [
        word
        for word in grounds.words
        if word.sense and word.sense != UNSOUND and word.text.endswith("ed") and not word.denied
        if not _NOT_A_VERB.search(grounds.own[: word.start])
    ]
    if verbs and (grounds.lexicon.cue("recommending").search(grounds.beside) or _SUPPOSED.search(grounds.brief)):
        return []
    return verbs


def _recommended(grounds: Grounds) -> str | None:
    """A verb that the evidence has only as something to do."""
    for word in _told(grounds):
        if "adverse" in tones([other for other in grounds.words if other.clause == word.clause]):
            continue
        uses = [(item, each) for item in grounds.evidence for each in grounds.read(item) if each.sense == word.sense]
        asked = all(
            item.table == "recommendations" or "recommend" in item.quote[: each.start].lower() for item, each in uses
        )
        forms = {each.text.lower() for _, each in uses if stem(each.text) == stem(word.text)}
        if asked and forms and word.text.lower() not in forms:
            return f"The evidence is a recommendation, and the claim tells it as done (“{word.text}”)."
    return None


def _supposed(grounds: Grounds) -> str | None:
    """A verb that the source uses only in "if it redistributed" or "could have contributed"."""
    for word in _told(grounds):
        uses = [(item, each) for item in grounds.evidence for each in grounds.read(item) if each.sense == word.sense]
        markers = [
            grounds.lexicon.cue("supposing_before").search(flat(item.quote[: each.start])) for item, each in uses
        ]
        denied = any(other.negator and other.clause == word.clause for other in grounds.words)
        if uses and all(markers) and markers[0] and not denied:
            return f"The source says only “{markers[0][0]}{uses[0][1].text}”, and the claim tells it as done."
    return None
