"""Cutting a sentence down to a whole thought, and telling how well it reads alone."""

import re
from functools import cache

from tieout.contracts.analysis import Excerpt
from tieout.domain.folder import Domain
from tieout.register.deficiencies import lead_ins
from tieout.register.wording import label_pattern, listed
from tieout.roles.analyst.audits import Statement
from tieout.text.cues import ITEM, Cue

_BECAUSE = re.compile(
    r"(?:(?:This|These|Those|The|Such)\b[^.;:]{0,90}?|\w+ )\b(?:occurred|happened|arose|resulted|existed|made|was|were)"
    r"(?:,? (?:primarily|mainly|largely|in part|generally),?)? because(?! of\b)[,:]?\s+"
    r"|(?:The|\w+)\b[^.;:]{0,60}? (?:made|claimed|paid|received) (?:these|this) [^.;:]{0,40}? because(?! of\b)[,:]?\s+"
)
_HEDGE = re.compile(
    r"\b(?:may|might|could|estimat\w+|believe\w*|appear\w*|potential\w*|possibl\w+|according|stated|said)\b"
)
_NEGATION = re.compile(r"\b(?:not|no|neither|none|never|without|failed|unable|lack\w*)\b")
_VERB_FIRST = re.compile(
    r"(?:did|do|does|was|were|had|has|have|is|are|not|could|made|paid|for|to|in|\w+(?:ed|ly|ing))\b"
)
_FINITE = re.compile(r"\b(?:did|do|does|was|were|had|has|have|is|are|could|lacked)\b")
_LOOSE_END = re.compile(r"(?:[\s,;:.]|\b(?:and|or)\b)+$")
_LOOSE_START = re.compile(r"(?:[\s,;:•▪●»\uf0b7\uf0a7*]|-+\s|(?:and|or|however,)\s|\(\w\)\s(?!.*\(\w\)\s))+", re.DOTALL)
_LEANS = re.compile(
    r"(?i:this|these|those|that|it|its|they|their|such|both|another|other|had it|instead|(?:please )?see)\b"
    r"|(?i:the (?:other|remaining|rest|latter|same))\b"
    r"|(?i:of|for|in) (?i:these|those|this|the (?:other|remaining))\b"
)
_POINTS_BACK = re.compile(r"\b(?:the remaining|the other|these|those|this amount|also|such|above|the following)\b")
_PAGE_NOTE = re.compile(r"\s*\(\s?(?:pg|pp?|page)s?\b[^()]{0,16}\)?\.?\s*$")
_FINDING_NUMBER = re.compile(r"(?:[A-Za-z ]{1,30} #?)?(?:19|20)\d\d-\d{3}(?:: *| +(?=The |A ))")
_AFTER_HEADING = re.compile(r"[^\n,.]{20,100}[a-z]\n[A-Z][a-z]+ [a-z]")
"""A heading in sentence case runs into the sentence below it, and only the line break hints at that."""
_LONG = 38


def excerpt(statement: Statement, domain: Domain, cue: Cue | None = None) -> Excerpt:
    """The sentence without its lead-in. With a cue, only as much of a list as it takes to say that."""
    start, end = _opening(statement.text, domain), len(statement.text)
    if cue is not None:
        words = statement.parsed.words
        if words.starts[max(cue.start, 1)] < start:
            start = 0
        start, end = _item(statement, cue, start)
    quote = _PAGE_NOTE.sub("", statement.text[start:end])
    quote = quote[: loose.start()] if (loose := _LOOSE_END.search(quote, max(len(quote) - 12, 0))) else quote
    if re.search(r"(?:\b[A-Z]\.[A-Z]|\bInc|\betc)$", quote) and statement.text[start + len(quote) :].startswith("."):
        quote += "."
    item = _listed_item(statement, cue) if cue else None
    return Excerpt(
        evidence=statement.evidence.id,
        report_id=statement.evidence.report_id,
        quote=quote or statement.text,
        item=item if item and item in quote else None,
    )


def _listed_item(statement: Statement, cue: Cue) -> str | None:
    """Of "deficiencies included no plan, no nurse, and...", the one meant, if it states the failure by itself."""
    items, words = listed(statement.parsed, "faults_listed"), statement.parsed.words
    item = next((item for item in items if item.start <= cue.start and cue.end <= item.end), None)
    if item is None or len(items) < 3 or _HEDGE.search(statement.text):
        return None
    text = statement.text[words.starts[item.start] : words.ends[item.end - 1]]
    fails = _NEGATION.search(text) or any(map(item.overlaps, statement.parsed.faults))
    return text if fails and len(text.split()) > 1 and text.count("(") == text.count(")") else None


def awkwardness(quote: str) -> float:
    """Nothing for a sentence of fair length that a reader understands without the one before."""
    length = len(quote.split())
    return (
        3.0 * bool(_LEANS.match(quote))
        + 1.0 * bool(_POINTS_BACK.search(quote))
        + 2.0 * (length < 6)
        + max(length - _LONG, 0) / 12
        + 0.5 * bool(re.search(r"\(\d\)", quote))
        + 1.0 * bool(_AFTER_HEADING.match(quote))
        + 2.0 * bool(re.search(r"[•|]|\.{4}|\n\s*\n|https?:", quote))
    )


def keeps_sense(part: str, sentence: str) -> bool:
    """Whether a part of a sentence leaves behind no hedge, and no negation of its own clause."""
    before = sentence[: sentence.find(part)]
    clause = re.split(r"[;:]|\b(?:because|but|however)\b|, and\b", before)[-1]
    denied = _NEGATION.search(clause) and not (_NEGATION.search(part) or re.search(r"[,)]\s*(?:and |or )?$", before))
    bound = re.search(r"\b(?:at least|about|approximately|up to|nearly|almost)\s*$", before)
    return len(part.split()) >= 4 and not (denied or bound or _HEDGE.search(before))


def is_prose(statement: Statement) -> bool:
    """Not a label, nor any of the tables, contents pages and halves of sentences that full text also holds."""
    words = statement.text.split()
    lower = sum(word[0].islower() for word in words)
    if not statement.in_full_text:
        return len(words) >= 3 and (lower >= 0.3 * len(words) or statement.parsed.has("fault", "clean"))
    whole = not statement.text[0].islower() and _PAGE_NOTE.sub("", statement.text).rstrip("”\"')").endswith(".")
    return whole and 6 <= len(words) <= 70 and lower >= 0.6 * len(words) and "|" not in statement.text


def _opening(text: str, domain: Domain) -> int:
    label, names = label_pattern(domain)
    # Forms that lost their line breaks leave the end of one field before the label of the next.
    ahead = re.match(r"([^:]{0,70}?)(?: #?[\d-]+)?:\s*", text)
    start = ahead.end() if ahead and ahead[1].lower().endswith(tuple(f" {name}" for name in names)) else 0
    start = start if text[start : start + 1].isupper() else 0
    patterns = [label, _FINDING_NUMBER, _LOOSE_START, _lead_in(domain), _BECAUSE]
    for pattern in patterns * 2:
        if pattern and (found := pattern.match(text, start)) and not _HEDGE.search(found[0]):
            start = found.end()
    return start if len(text[start:].split()) >= 4 else 0


@cache
def _lead_in(domain: Domain) -> re.Pattern[str] | None:
    """An adverb counts only with its comma: "First Coast" and "Further review" are no lead-ins."""
    phrases = sorted(lead_ins(domain), key=len, reverse=True)
    choices = [
        re.escape(phrase).replace(r"\ ", r"\s+") + (",?" if phrase.endswith(" that") else ",") for phrase in phrases
    ]
    return re.compile(rf"(?:(?:{'|'.join(choices)}):?\s+)+", re.IGNORECASE) if choices else None


def _item(statement: Statement, cue: Cue, start: int) -> tuple[int, int]:
    """The range of text to quote: one item of a list if it is a clause, else everything up to that item's end."""
    text, words = statement.text, statement.parsed.words
    marks = [place for place, word in enumerate(words.words) if word in (ITEM, ";") and words.ends[place] > start]
    if not marks:
        return start, len(text)
    items = [place for place in marks if words.words[place] == ITEM]
    # The words that introduce a list are no whole thought without its first item.
    after = max(cue.end, items[0] + 1) if items and items[0] - marks[0] <= 1 else cue.end
    end = next((words.starts[place] for place in marks if place >= after), len(text))
    colons = [place for place in range(marks[0]) if words.words[place] == ":" and words.ends[place] > start]
    opened = next((place for place in reversed([*colons[-1:], *marks]) if place < cue.start), None)
    if opened is not None:
        begin = words.ends[opened]
        begin = loose.end() if (loose := _LOOSE_START.match(text, begin)) else begin
        stem, item = text[start : words.starts[min(marks[0], opened)]], text[begin:end]
        governed = _HEDGE.search(stem) or (_NEGATION.search(stem) and not _NEGATION.search(item))
        finite = _FINITE.search(item)
        relative = finite and re.search(r"\b(?:that|which|who|whose|when|where)\b", item[: finite.start()])
        clause = finite and not relative and not _VERB_FIRST.match(item)
        if not stem.strip() or (clause and not governed and len(item.split()) >= 5):
            return begin, end
    # A list that is short enough reads better whole than broken off.
    is_choice = re.search(r"\beither\b", text[start:end]) and not re.search(r"\bor\b", text[start:end])
    return start, (len(text) if len(text[start:].split()) <= _LONG or is_choice else end)
