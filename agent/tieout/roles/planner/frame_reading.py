"""The frame of a question: each filter is found and taken out, and what is left is the topic."""

import re
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from tieout.contracts.question import Frame
from tieout.corpus.search.terms import thesaurus
from tieout.domain.frame import frame_file
from tieout.domain.names import mentions, state_name
from tieout.roles.planner.facets import with_facets
from tieout.roles.planner.frame_core import core_of
from tieout.roles.planner.frame_labels import Labels
from tieout.roles.planner.frame_period import read_period
from tieout.roles.planner.frame_topic import ASKING, GAP, read_topic
from tieout.text.stems import STOP_WORDS
from tieout.text.words import Phrases, word_spans, words_of

_REPORTS = r"(?:audits?|reports?|reviews?|evaluations?)"
_PURPOSE = re.compile(
    r"\b(?:(?:i|we)(?:['’]m|['’]re|\s+am|\s+are)\s+(?P<doing>(?:planning|preparing|scoping|starting|writing|drafting)\b[^.?!;:,]*)"
    r"|(?:so\s+(?:that\s+)?(?:i|we)\s+can|in\s+order\s+to|to\s+help\s+(?:me|us))\s+(?P<aim>[^.?!;:,]*)"
    r"|for\s+(?P<use>(?:an?|my|our|next\s+year['’]s)\s+(?:[\w'’-]+\s+){0,3}?"
    r"(?:audit\s+plan|work\s+plan|risk\s+assessment|briefing|memo|hearing|testimony)))",
    re.IGNORECASE,
)
_BY_THE_WAY = re.compile(
    r"\b(?:especially|particularly|in\s+particular|(?<!not\s)including|such\s+as|whether|e\.g\."
    r"|how\s+(?:\w+\s+){1,3}(?:compares?|stacks?))\b[^.?!;]*",
    re.IGNORECASE,
)
_EXCLUSION = re.compile(
    r"\b(?:(?:in|of|for)\s+)?(?:(?:programs?|programmes?|states?|anything|areas)\s+)?"
    r"(?:other\s+than|excluding|except(?:\s+(?:for|in))?|apart\s+from|aside\s+from|besides|not\s+including|but\s+not"
    r"|not\s+counting|leav(?:e|ing)\s+(?:out|aside)|(?:setting|putting)\s+aside|with\s+the\s+exception\s+of|omitting"
    r"|(?:(?:did|do|does)\s+not|(?:didn|don|doesn)['’]t)\s+(?:mention|concern|cover)|(?:are|were)\s+not\s+(?:about|on)"
    r"|disregarding|ignor(?:e|ing)|exclude(?=\s)(?<![a-z]\sexclude)"
    r"|(?P<place>outside(?:\s+of)?|not\s+in|beyond|rather\s+than|as\s+opposed\s+to|without|(?<=[,(]\s)not|(?<=\()not))\s+"
    r"(?P<what>(?:(?!\s(?:have|has|had|did|do|does|were|was|are|is|found|show|say|about|on|regarding)\b)[^.?!;:()])+)",
    re.IGNORECASE,
)
_AUDITS = (
    r"(?:['’]s)?\s+(?:\w+\s+)?(?:found|find|sa(?:y|id)|recommend|report|audit|review|publish|issue|identif|look|work\b)"
)
_THEIR_WORK = re.compile(r"^(?:['’]s)?\s+work\b", re.IGNORECASE)
_BEFORE_A_CODE = ("in", "and", "or", "from", "versus", "vs", "with", "did", "for", "about")
_PLAIN_CODES = frozenset(("NY", "NJ", "NC", "NH", "NM", "NV", "TX", "FL", "AZ", "KY", "TN", "WV", "WY", "VT", "CA"))
"""Postal codes that are no word and no common acronym, and so name their state in any case and place."""
_ACRONYMS = ("VA", "MA", "ID", "OR", "CT", "MS")
_STATE_OF = re.compile(r"\b(?:(?:state|commonwealth)\s+of|state)\s+$", re.IGNORECASE)
_ITS_PROGRAMME = re.compile(
    r"^(?:\s+state\b)?(?:['’]s\b|-\w+ed\b)?(?:\s+(?:program(?:me)?s?\b(?!\s+integrity)|agenc(?:y|ies)\b))?",
    re.IGNORECASE,
)


def read_frame(
    text: str, labels: Labels, today: date, asking: Collection[str] | None = None
) -> tuple[Frame, list[str]]:
    """The frame, and what was assumed on the way.

    `asking` are the words, in lower case, that are no part of the topic. Without them, a fitted model finds them.
    """
    whole = text = text.replace(GAP, " ")
    if asking is None:
        text, asking = _with_asides(text, labels)
    frame, remarks = _read(text, labels, today, {*asking, *frame_file(labels.domain).asking})
    purpose = (found := _PURPOSE.search(whole)) and (found["doing"] or found["aim"] or found["use"]).strip()
    return with_facets(frame.model_copy(update={"purpose": purpose or None}), whole, labels.domain), remarks


def _with_asides(text: str, labels: Labels) -> tuple[str, set[str]]:
    """The text less what it adds by the way, which sets no filter, and the words that stand outside its core."""
    start, end = core_of(text, labels.domain)
    head, core, tail = text[:start], text[start:end], _BY_THE_WAY.sub("", text[end:])
    beside = [*words_of(head)[-1:], *words_of(tail)[:1]]
    kept = {word.lower() for word in (*words_of(core), *(one for one in beside if one.lower() in ASKING))}
    return head + core + tail, set(words_of(f"{head} {tail}".lower())) - kept - STOP_WORDS


def _read(text: str, labels: Labels, today: date, asking: Collection[str]) -> tuple[Frame, list[str]]:
    since, until, text, remarks = read_period(text, today)
    text, exclusions = _exclusions(text, labels)
    text, auditors = _auditors(text, labels)
    text, report_types = _report_types(text, labels)
    text, states, programmes = _names(text, labels)
    text = re.sub(
        r"\b(?:should|do|can|could)\s+(?:i|we|auditors|an\s+auditor)\s+(?:test|check|ask)\b|\bin\s+recent\s+years\b"
        r"|\b(?:in|across)\s+the\s+(?:country|nation|united\s+states|u\.?s\.?a?)\b|\b(?:financial|dollar)\s+impact\b"
        r"|\bhow\s+much\s+money\b|\broot\s+causes?\b|\baudit\s+(?:procedures|steps|work)\b|\bwhich\s+(?:state|program(?:me)?s?)\b",
        " ",
        text,
        flags=re.IGNORECASE,
    )
    core = re.sub(r"[^\W_]+", lambda word: "" if word[0].lower() in asking else word[0], text)
    topic = read_topic(core, labels.domain)
    says_more = topic and not thesaurus(labels.domain).is_ordinary(" ".join({*words_of(text)} - {*words_of(core)}))
    frame = Frame(
        topic=topic,
        context=" ".join(text.replace(GAP, " ").split()) if says_more else "",
        programmes=programmes,
        states=states,
        auditors=auditors,
        report_types=report_types,
        since=since,
        until=until,
        exclusions=exclusions,
    )
    return frame, remarks


def with_states_spelt(text: str, labels: Labels) -> str:
    def spelt(word: re.Match[str]) -> str:
        return (labels.state(word[0]) or [word[0]])[0] if word[0].upper() in _PLAIN_CODES else word[0]

    return re.sub(r"(?<![\w-])[A-Za-z]{2}(?![\w-])", spelt, text)


def _exclusions(text: str, labels: Labels) -> tuple[str, list[str]]:
    found: list[str] = []
    for match in reversed(list(_EXCLUSION.finditer(text))):
        items, end = [], match.start("what")
        for item in re.finditer(r"\s*(?:(?:and|or|nor)\s+)?(.+?)(?:,|\s+(?=(?:and|or|nor)\s)|$)", match["what"]):
            if re.match(r"(?:what|which|how|where|why)\b", item[1], re.IGNORECASE):
                break
            # After a name, the question goes on: "other than Medicaid in Texas".
            head = re.split(r"\s+(?:in|for|at|with)\s+", item[1])[0]
            phrase = _leading_name(head, labels) if match["place"] else head if labels.is_name(head) else item[1]
            if not phrase:
                break  # "care outside the hospital" is a topic
            items.append(phrase)
            end = match.start("what") + item.start(1) + len(phrase)
            if phrase != item[1]:
                break
        if items:
            found[:0] = [name for item in items for name in _excluded(item, labels)]
            text = _without(text, match.start(), end)
    for match in reversed(list(re.finditer(r"\bnon-?\s?(\w+)", text, re.IGNORECASE))):
        if programmes := labels.programme(match[1]):
            found += programmes
            text = _without(text, *match.span())
    return text, list(dict.fromkeys(found))


def _leading_name(phrase: str, labels: Labels) -> str:
    """The state or programme that it opens with, if any: "outside suppliers bill Medicare" leaves nothing out."""
    openings = (phrase[:end] for _, end in reversed(word_spans(phrase)[:8]))
    names = (one for one in openings if labels.is_name(one))
    return next((one for one in names if not read_topic(_names(one, labels)[0], labels.domain)), "")


def _excluded(phrase: str, labels: Labels) -> list[str]:
    rest, states, programmes = _names(phrase, labels)
    if not read_topic(rest, labels.domain):
        return states + programmes
    return [read_topic(phrase, labels.domain)]


def _auditors(text: str, labels: Labels) -> tuple[str, list[str]]:
    """An auditor is named where it does the finding: "What has GAO found", "audits by the Comptroller"."""
    spans, words = word_spans(text), words_of(text)
    names = [(alias, known.name) for known in labels.domain.names.auditors for alias in (known.name, *known.aliases)]
    names += [(auditor, auditor) for auditor in labels.auditors]
    phrases = [(words_of(form), name) for alias, name in names for form in (alias, alias.lower()) if len(alias) > 2]
    found: list[str] = []
    for start, end, name in reversed(list(Phrases(phrases).find(words))):
        matching = labels.auditor(name)
        while start > 0 and (narrower := [a for a in matching if words[start - 1].lower() in labels.words_for(a)]):
            if words[start - 1].lower() in STOP_WORDS - {"s", "of"} or labels.programme(words[start - 1]):
                break
            start, matching = start - 1, narrower
        before, after = text[: spans[start][0]], text[spans[end - 1][1] :]
        acts = re.match(_AUDITS, after, re.IGNORECASE)
        if acts or re.search(r"\b(?:by|from|according\s+to|has|did|does|and)\s+(?:the\s+)?$", before, re.IGNORECASE):
            found[:0] = matching or [name]
            text = f"{before} auditors {_THEIR_WORK.sub('', after)}"
    return text, list(dict.fromkeys(found))


def _report_types(text: str, labels: Labels) -> tuple[str, list[str]]:
    """Only a kind that the question spells out, as "performance audits" does and "audits" does not."""
    found = []
    for kind in labels.report_types:
        words = [word for word in words_of(kind) if not re.fullmatch(_REPORTS, word, re.IGNORECASE)]
        pattern = r"\b" + r"\W+".join(map(re.escape, words)) + r"\s+(?:audits|reports|reviews)\b"
        if words and re.search(pattern, text, re.IGNORECASE):
            found.append((kind, pattern))
    for _, pattern in found:
        text = re.sub(pattern, "audits", text, flags=re.IGNORECASE)
    return text, [kind for kind, _ in found]


class _Name(NamedTuple):
    start: int
    end: int
    kind: str
    name: str


def _names(text: str, labels: Labels) -> tuple[str, list[str], list[str]]:
    """The text without its states and programmes, and those. A city sets the state, and stays in the topic."""
    spans, words = word_spans(text), words_of(text)
    found = _mentioned(words, labels, is_shouted=text.isupper())
    held = _within_subjects(found, words, labels)
    found = sorted(one for one in found if one not in held or one.kind == "programme")
    for one in reversed(found):
        if one.kind in ("state", "programme") and one not in held:
            start, end = spans[one.start][0], spans[one.end - 1][1]
            text = f"{_STATE_OF.sub('', text[:start]).ljust(start)}{GAP}{_ITS_PROGRAMME.sub('', text[end:])}"
    states = [one.name for one in found if one.kind in ("state", "place")]
    programmes = [one.name for one in found if one.kind == "programme"]
    return text, list(dict.fromkeys(states)), list(dict.fromkeys(programmes))


def _mentioned(words: list[str], labels: Labels, *, is_shouted: bool) -> list[_Name]:
    found = [_Name(*mention) for mention in mentions(words, labels.domain)]
    taken = {place for one in found for place in range(one.start, one.end)}
    own = Phrases((words_of(s), s) for s in labels.states if not state_name(s, labels.domain))
    for start, end, name in own.find(words):  # a corpus's own "New Washington" is not Washington
        found = [one for one in found if one.end <= start or one.start >= end] + [_Name(start, end, "state", name)]
    if not is_shouted:
        found += [one for place in range(len(words)) if place not in taken for one in _short_form(words, place, labels)]
    return found


def _short_form(words: list[str], place: int, labels: Labels) -> list[_Name]:
    """What a word names as a postal code, or as a programme's acronym typed in lower case."""
    word = words[place]
    before, after = (" ".join(words[at : at + 1]).lower() for at in (place - 1, place + 1))
    is_linked = before in _BEFORE_A_CODE or after in ("and", "or", "versus", "vs")
    if word.isupper() and len(word) == 2 and is_linked and word not in _ACRONYMS:
        return [_Name(place, place + 1, "state", name) for name in labels.state(word)]
    if len(word) > 2 and word.islower():
        return [_Name(place, place + 1, "programme", name) for name in labels.programme(word) if name == word.upper()]
    return []


def _within_subjects(found: list[_Name], words: list[str], labels: Labels) -> set[_Name]:
    """A name that is part of a subject's stays there: "Medicare contractors". "Alaska Natives" names no state."""
    known = thesaurus(labels.domain)
    subjects = [(start, end) for start, end, name in known.find(words, asked=True) if name in known.terms.subjects]
    return {one for one in found for start, end in subjects if start <= one.start and one.end < end}


def _without(text: str, start: int, end: int) -> str:
    return f"{text[:start]} {text[end:]}"
