"""The built-in reading of a question: its parts, the kind of each, and what each is about."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from tieout.contracts.question import Dimension, Earlier, Frame, Question, QuestionPart
from tieout.corpus.search.index import SearchFilter
from tieout.corpus.search.spelling import remarks_on, respelt
from tieout.corpus.search.terms import thesaurus
from tieout.domain.answers import FACT, SAME, SURVEY, answer_kinds, class_cues, question_cues
from tieout.domain.folder import Domain
from tieout.domain.frame import frame_file
from tieout.roles.planner.facets import with_facets
from tieout.roles.planner.frame_breadth import is_broad
from tieout.roles.planner.frame_labels import Labels
from tieout.roles.planner.frame_reading import read_frame, with_states_spelt
from tieout.roles.planner.wording import (
    REPORT_NUMBER,
    asking_places,
    kinds_of,
    name_places,
    shapes,
    signs_of,
    spans_of,
    word_classes,
)
from tieout.text import cues
from tieout.text.figures import Figure, figures
from tieout.text.stems import STOP_WORDS, stems, tokens

_SURE = 0.3
"""A kind that is less likely than this gives way to the best passages."""
_BROAD = 0.42
"""A question that names somebody is not given a survey on less."""
_SURELY_BROAD = 0.97
_STANDS_OUT = 1.5
"""The best report's score in a search, beside the third's."""
_MOST_PARTS = 6
_MANY = 4
_TERSE = 8
PICKS = {"latest", "first", "largest"}
_IN_CAPITALS = re.compile(r"\b[A-Z]{2,3}\b")
_VERSUS = re.compile(r"\b(?:vs|versus|compared (?:to|with))\b", re.IGNORECASE)
_OF_AMOUNTS = ("largest", "total", "typical")
_NO_NAMES = ("PROGRAM", "fy", "ffy", "sfy", "cy", "us", "u", "federal", "state")
_ENDINGS = ("d", "re", "ve", "ll", "didn", "wasn", "weren", "doesn", "hasn", "couldn", "isn", "don")
_ASKS = r"(?:how|what|why|when|who|which|where|whether)\b"
_HELPER = r"(?:did|does|do|was|were|is|are|has|have|had)"
_OPENS = rf"(?:{_ASKS}|{_HELPER}\s+(?:it|its|they|the|that|this|those|there|any\w*|management|(?-i:[A-Z])\w*)\b)"
_BREAK = re.compile(
    rf"(?<=[?;])\s+|(?<=[a-z]{{3}}\.)\s+(?={_OPENS})|,?\s+(?:and|plus|also|but)\s+(?:if\s+so,?\s+)?(?={_OPENS}|by\s+how)"
    rf"|,\s+(?={_OPENS})",
    re.IGNORECASE,
)
_PLAIN_QUESTION = re.compile(rf"\W*(?:(?P<helper>{_HELPER}|can|could)|how|who)\b", re.IGNORECASE)
_ONLY_CHANGES = re.compile(r"\W*(?:and|(?:what|how) about)\b", re.IGNORECASE)
_IS_QUESTION = re.compile(rf"\b(?:{_ASKS}|^\W*(?:{_HELPER}|list|show|give|tell|summari[sz]e|compare)\b)|\?", re.I)
_OPEN_PERIOD = re.compile(r"\b(?:since|after|before|until|between|prior to|onwards?|past|last \w+ years)\b", re.I)
_PREDICATE = re.compile(
    r"\b(?:were|was|are|is|have|has|had|do|did|found|find|came|come|cover\w*|concern\w*|involv\w+|look\w*|deal\w*"
    r"|focus\w*|took|relat\w+|(?:dis)?agreed?|reported)\b",
    re.IGNORECASE,
)


def read_question(text: str, labels: Labels, today: date, earlier: Earlier | None) -> Question:
    mended, corrections = respelt(text, labels.index, labels.domain)
    question = _read(with_states_spelt(mended, labels), labels, today, is_follow_up=earlier is not None)
    return question.model_copy(update={"text": text, "assumptions": [*question.assumptions, *remarks_on(corrections)]})


def _read(text: str, labels: Labels, today: date, *, is_follow_up: bool) -> Question:
    domain = labels.domain
    if whole := _by_facets(text, domain):
        return whole
    text = _IN_CAPITALS.sub(lambda word: _spelt_out(word[0], domain), text) if not text.isupper() else text
    pieces = _pieces(re.sub(r"\b(S?FF?Y|CY)(?=\d{4})", r"\1 ", text))
    kinds = _kinds(pieces, labels, is_follow_up=is_follow_up)
    is_survey = SURVEY in kinds[:1] or (SURVEY in kinds and not _is_specific(text, domain))
    if is_survey or (not is_follow_up and _is_broad(text, kinds[0], domain)):
        frame, assumptions = read_frame(text, labels, today)
        if pieces[1:] or not _sets_side_by_side(text, frame, domain):
            return Question(text=text, frame=frame, assumptions=assumptions)
        kinds = ["comparison"]
    return _in_parts(text, zip(pieces, kinds, strict=True), labels, today, is_follow_up=is_follow_up)


def _sets_side_by_side(text: str, frame: Frame, domain: Domain) -> bool:
    """Whether it is a terse "A vs B" of states, programs or auditors. Other sides cannot be counted apart."""
    has_sides = any(names[1:] for names in (frame.states, frame.programmes, frame.auditors))
    is_terse = len(spans_of(text)) <= 2 * _TERSE
    return has_sides and is_terse and bool(_VERSUS.search(text)) and "comparison" in answer_kinds(domain).kinds


def _kinds(pieces: list[str], labels: Labels, *, is_follow_up: bool) -> list[str]:
    """The kind of each piece. A first that is worded like a survey may yet be about one report."""
    domain = labels.domain
    kinds = [_kind(piece, domain, can_follow=bool(place) or is_follow_up) for place, piece in enumerate(pieces)]
    if kinds[0] == SURVEY and (kind := _if_one_report_answers(pieces[0], labels)):
        kinds[0] = kind
    if kinds[0] == SURVEY and _asks_of_one_audit(pieces[0], kinds[1:], domain):
        kinds[0] = "digest"
    return kinds


def _in_parts(
    text: str, pieces: Iterable[tuple[str, str]], labels: Labels, today: date, *, is_follow_up: bool
) -> Question:
    """`pieces` are the words and the kind of each part."""
    domain, parts = labels.domain, list[QuestionPart]()
    frames, assumptions = [], []
    for piece, kind in pieces:
        kind = parts[-1].kind if parts and kind == SAME else FACT if kind == SURVEY else kind
        part, frame, remarks = _part(piece, kind, labels, today)
        if not (parts or is_follow_up) and _asks_of_them_all(part, frame, labels):
            part, frame, remarks = _part(piece, "total", labels, today)
        elif kind == "total" and not is_follow_up and _asks_of_one_year(piece, domain):
            part, frame, remarks = _part(piece, "amount", labels, today)
        if parts and kind == parts[-1].kind == "details" and not (part.subject or part.numbers or frame.states):
            continue  # "who audited it, and when" has one answer
        frames.append(frame)
        assumptions += remarks
        parts.append(_after(parts[-1], part, frames[0], frame, domain) if parts else part)
    return completed(Question(text=text, frame=frames[0], parts=parts, assumptions=assumptions), domain)


def _is_broad(text: str, kind: str, domain: Domain) -> bool:
    """A request for the largest or the latest is narrow however long its preamble, and so is a terse one for a sum."""
    declared = answer_kinds(domain)
    if declared.kind(kind).lookup in ("largest", "dated") and set(declared.kind(kind).asked_by[:1]) & word_classes(
        text, domain
    ):
        return False
    if declared.kind(kind).lookup == "amount" and text.endswith("?") and len(spans_of(text)) <= _TERSE:
        return False
    return not declared.otherwise and is_broad(text, domain, is_of_topic=declared.kind(kind).reports == "topic")


def _by_facets(text: str, domain: Domain) -> Question | None:
    """A question that names an intervention and an outcome is one part, and none of its words is a filter."""
    frame = with_facets(Frame(), text, domain)
    if not {"intervention", "outcome"} <= frame.facets.keys() or "?" in text.rstrip("? "):
        return None
    kind = _kind(text, domain, can_follow=False)
    if kind in (SURVEY, SAME) or answer_kinds(domain).kind(kind).lookup != "result":
        return None
    words = " ".join(frame.facets[name] for name in frame_file(domain).facets if name in frame.facets)
    topic = f"{frame.facets['intervention']} and {frame.facets['outcome']}"
    part = QuestionPart(kind=kind, text=text.strip(), subject=words, wanted=words)
    return Question(text=text, frame=frame.model_copy(update={"topic": topic}), parts=[part])


def completed(question: Question, domain: Domain) -> Question:
    """With the qualifiers and the breakdown that follow from each part's kind."""
    declared, frame, parts = answer_kinds(domain), question.frame, list[QuestionPart]()
    for part in question.parts:
        if kind := declared.kinds.get(part.kind):
            heeded = [name for name in part.qualifiers if kind.lookup in declared.qualifiers[name].lookups]
            own = part.frame or question.frame
            by = next((by for name in heeded if (by := declared.qualifiers[name].by)), kind.by)
            by = _implied_breakdown(kind.lookup, own, is_asked=by is not None) or by
            changes: dict[str, object] = {"qualifiers": list(dict.fromkeys([*kind.qualifiers, *heeded]))}
            changes["signs"] = part.signs or signs_of(part.text, domain)
            if not parts:
                frame = frame.model_copy(update={"by": by})
            elif by != frame.by and kind.reports == "topic":
                changes["frame"] = own.model_copy(update={"by": by})
            part = part.model_copy(update=changes)
        parts.append(part)
    return question.model_copy(update={"frame": frame, "parts": parts})


def _implied_breakdown(lookup: str, frame: Frame, *, is_asked: bool) -> Dimension | None:
    """A question that names several states or programmes wants each apart."""
    if lookup == "count" and not is_asked:
        return "state" if frame.states[1:] else "programme" if frame.programmes[1:] else None
    if lookup == "comparison" and len(frame.states) < 2:
        return "programme" if frame.programmes[1:] else "auditor" if frame.auditors[1:] else None
    return None


def years_in(text: str) -> list[int]:
    return [int(year) for year in re.findall(r"(?<![\d-])(?:19|20)\d\d(?!\d)", REPORT_NUMBER.sub("", text))]


def _spelt_out(acronym: str, domain: Domain) -> str:
    """An acronym that is also a stop word, such as IT, is spelled out so that a search keeps it."""
    names = [name for _, _, name in thesaurus(domain).find([acronym])] if acronym.lower() in STOP_WORDS else []
    return names[0] if names else acronym


def _pieces(text: str) -> list[str]:
    """The text of each part. A sentence that asks nothing is joined to the question beside it."""
    pieces: list[str] = []
    start = 0
    for end, resumes in [*(found.span() for found in _BREAK.finditer(text)), (len(text), len(text))]:
        piece = text[start:end]
        if _IS_QUESTION.search(piece) or (end == len(text) and not pieces):
            pieces.append(piece)
            start = resumes
        elif end == len(text):
            pieces[-1] += f" {piece}"
    pieces = [piece for piece in pieces if spans_of(piece)] or [text]
    return [*pieces[: _MOST_PARTS - 1], " ".join(pieces[_MOST_PARTS - 1 :])] if pieces[_MOST_PARTS:] else pieces


def _kind(text: str, domain: Domain, *, can_follow: bool) -> str:
    for cue in question_cues(domain).find(cues.words_of(text)):
        if cue.name.startswith("kind:"):
            return cue.name.removeprefix("kind:")
    if otherwise := answer_kinds(domain).otherwise:
        return SAME if can_follow and _ONLY_CHANGES.match(text) else otherwise
    likely = kinds_of(text, domain)
    if not can_follow:
        likely[SURVEY] += likely.pop(SAME, 0)
    declared, worded = answer_kinds(domain).kinds, word_classes(text, domain)
    for name in list(likely):
        is_unknown = name not in (SURVEY, SAME, *declared)
        if is_unknown or (name in declared and not can_follow and declared[name].requires not in (None, *worded)):
            likely[FACT] = likely.get(FACT, 0) + likely.pop(name)
    if likely[SURVEY] < _BROAD and _is_specific(text, domain):
        del likely[SURVEY]
    kind = max(likely, key=likely.__getitem__)
    return kind if likely[kind] >= _SURE else FACT


def _is_specific(text: str, domain: Domain) -> bool:
    words = shapes(text, domain)
    return bool({"STATE", "PLACE", "ID"} & set(words)) or any(words[place] != "PROGRAM" for place in name_places(text))


def _if_one_report_answers(text: str, labels: Labels) -> str | None:
    """ "Are parks being inspected?" is worded like a survey. It is none where one report stands out on its words."""
    declared, opening = answer_kinds(labels.domain), _PLAIN_QUESTION.match(text)
    if not opening or declared.otherwise or kinds_of(text, labels.domain)[SURVEY] > _SURELY_BROAD:
        return None
    hits = labels.index.search(text, limit=3)
    if not hits[2:] or hits[0].score < _STANDS_OUT * hits[2].score:
        return None
    return "whether" if opening["helper"] and "whether" in declared.kinds else FACT


def _asks_of_one_audit(opening: str, later: list[str], domain: Domain) -> bool:
    """Whether later parts show that the first is about one audit: "…on rebates in Ohio, and did the state agree?" """
    declared = answer_kinds(domain).kinds
    narrow = any(kind in declared and declared[kind].lookup in ("response", "follow_up", "amount") for kind in later)
    return narrow and "digest" in declared and _is_specific(opening, domain)


def _asks_of_them_all(part: QuestionPart, frame: Frame, labels: Labels) -> bool:
    """ "How much was questioned on rebates?" picks out no audit, where many have its words in their titles."""
    declared = answer_kinds(labels.domain).kinds
    if "total" not in declared or declared[part.kind].lookup != "amount":
        return False
    picks = frame.states or part.numbers or part.years or PICKS & set(part.qualifiers)
    words = [[(one,)] for one in stems(part.subject)]
    is_known = bool(thesaurus(labels.domain).subjects_in(part.subject.split())) or not part.names
    if picks or not (words and is_known) or "report" in word_classes(part.text, labels.domain):
        return False
    return labels.index.count(words, SearchFilter(), ["title"]) >= _MANY


def _asks_of_one_year(text: str, domain: Domain) -> bool:
    """Whether a sum is asked of one named auditee and one year, which is one audit's amount and not a total."""
    is_one = len(years_in(text)) == 1 and not _OPEN_PERIOD.search(text) and _is_specific(text, domain)
    return is_one and "together" not in word_classes(text, domain) and "amount" in answer_kinds(domain).kinds


def _part(text: str, kind: str, labels: Labels, today: date) -> tuple[QuestionPart, Frame, list[str]]:
    domain = labels.domain
    declared = answer_kinds(domain).kinds.get(kind)
    lookup, is_one = (declared.lookup, declared.reports != "topic") if declared else (None, False)
    qualifiers, cued = _qualifiers(text, kind, domain)
    words, top = _words(text, kind, cued, labels), _top(text)
    silent = _only_asking(words) | ({top.text} if top else set())
    frame, remarks = read_frame(REPORT_NUMBER.sub(" ", text), labels, today, silent)
    frame = frame.model_copy(update={"context": ""})
    if is_one:
        frame = _of_one_report(frame, text, words)
    elif lookup in _OF_AMOUNTS and not thesaurus(domain).tells(frame.topic):
        frame = frame.model_copy(update={"topic": ""})
    own = _beside_filters(words, frame, labels)
    part = QuestionPart(
        kind=kind,
        text=text.strip(" ,;"),
        subject=" ".join(word.typed for word in own if not word.asks and word.typed not in silent),
        wanted=" ".join(word.typed for word in own),
        names=[word.typed for word in own if word.is_name and not word.asks and word.shape not in _NO_NAMES],
        numbers=REPORT_NUMBER.findall(text),
        years=years_in(text) if (is_one or kind == SAME) and not (frame.since or frame.until) else [],
        qualifiers=qualifiers,
        top=int(top.value) if top else None,
        among=_whole(text, frame, labels, today, silent) if lookup == "share" else None,
        follows=_points_back(text, domain),
    )
    return part, frame, [] if is_one else remarks


class _Word(NamedTuple):
    typed: str
    shape: str
    is_name: bool
    asks: bool
    """It says what is asked, and not what that is asked about."""
    is_idle: bool
    """It is no use in a search either."""


def _words(text: str, kind: str, cued: set[int], labels: Labels) -> list[_Word]:
    """All but the stop words. `cued` are the offsets of those that show the kind or a qualifier."""
    domain, spans, named = labels.domain, spans_of(text), name_places(text)
    typed, shaped = [text[start:end] for start, end in spans], shapes(text, domain)
    fillers = answer_kinds(domain).classes.get("filler", ())
    shown = {at for at, (start, _) in enumerate(spans) if start in cued and at not in named and shaped[at].islower()}
    idle = {at for at, shape in enumerate(shaped) if shape in fillers or typed[at] in _ENDINGS}
    asking = shown | idle | (set() if kind == FACT else asking_places(text, kind, domain))
    phrases = [set(range(a, b)) for a, b, _ in thesaurus(domain).find(typed, asked=True) if b - a > 1]
    held = {at for phrase in phrases if not phrase <= asking for at in phrase}
    held |= {at for at in asking - shown if _ends_a_term(at, typed, shaped, asking, labels)}
    return [
        _Word(typed[at], shape, at in named, at in asking - held, at in idle - held)
        for at, shape in enumerate(shaped)
        if shape not in STOP_WORDS
    ]


def _only_asking(words: list[_Word]) -> set[str]:
    return {word.shape for word in words if word.asks} - {word.shape for word in words if not word.asks}


def _beside_filters(words: list[_Word], frame: Frame, labels: Labels) -> list[_Word]:
    """Those to search for: what the frame's filters already say is left out."""
    framed = {word for auditor in frame.auditors for word in labels.words_for(auditor)}
    framed -= set(frame.topic.lower().split())  # "home health" keeps a word that the auditor's name has too
    framed |= {*" ".join(frame.states).lower().split(), "STATE", "ID", "YEAR"}
    return [word for word in words if word.shape not in framed and not word.is_idle]


def _top(text: str) -> Figure | None:
    """The number in "top 5" or "the three largest"."""
    found = re.search(r"\b(?:top\s+(\w+)|(\w+)\s+(?:larg|bigg|high|small|low)est)\b", text, re.IGNORECASE)
    counts = figures(found[1] or found[2]) if found else []
    return next((one for one in counts if one.kind == "count" and one.value >= 1), None)


def _of_one_report(frame: Frame, text: str, words: list[_Word]) -> Frame:
    """The frame without a bare year or a city's state. Both are too uncertain to filter by, and are searched for."""
    period = {} if _OPEN_PERIOD.search(text) else {"since": None, "until": None}
    has_state = any(word.shape == "STATE" for word in words)
    states = [state for state in frame.states if has_state or state.lower() in text.lower()]
    return frame.model_copy(update={**period, "states": states})


def _points_back(text: str, domain: Domain) -> bool:
    """Whether it refers to an earlier answer. "Did Ohio fix its problems?" does not: the pronoun is Ohio."""
    classes = word_classes(text, domain)
    return "those" in classes or ("pronoun" in classes and not _is_specific(text, domain))


def _ends_a_term(place: int, typed: list[str], words: list[str], asking: set[int], labels: Labels) -> bool:
    """Whether titles have it after the word before it: "laboratory tests"."""
    if not place or place - 1 in asking or words[place - 1].isupper() or STOP_WORDS & {*words[place - 1 : place + 1]}:
        return False
    if word_classes(typed[place], labels.domain) & {"loss", "problem", "filler"} or words[place] == "audits":
        return False
    return labels.index.phrase_frequency((tuple(tokens(" ".join(typed[place - 1 : place + 1]))),), "title") > 2


def _qualifiers(text: str, kind: str, domain: Domain) -> tuple[list[str], set[int]]:
    """Those that the kind heeds, and the offsets of the words that show them or the kind."""
    declared, sentence = answer_kinds(domain), cues.words_of(text)
    lookup = declared.kinds[kind].lookup if kind in declared.kinds else None
    found = [cue for cue in question_cues(domain).find(sentence) if cue.name in declared.qualifiers]
    found = [cue for cue in found if lookup is None or lookup in declared.qualifiers[cue.name].lookups]
    edges = {
        sentence.starts[place]
        for cue in found
        if lookup and not declared.qualifiers[cue.name].keeps_words
        for place in (cue.start, cue.end - 1)
        if place
    }
    asked_by = declared.kinds[kind].asked_by if kind in declared.kinds else []
    asking = (cue for cue in class_cues(domain).find(sentence) if cue.name in asked_by)
    edges |= {sentence.starts[place] for cue in asking for place in range(cue.start, cue.end)}
    return [name for name in declared.qualifiers if any(cue.name == name for cue in found)], edges


def _whole(text: str, frame: Frame, labels: Labels, today: date, asking: set[str]) -> Frame:
    """The frame of a share's denominator, which stands before the verb: "What share of [Medicaid audits] were…"."""
    start = found.end() if (found := re.search(r"\bof\b|\bhow\s+often\s+\w+", text, re.IGNORECASE)) else 0
    if found and found[0].lower() != "of":
        return frame
    verb = _PREDICATE.search(text, start) or re.compile(r"\b(?:in|with|about|on)\b").search(text, start)
    return read_frame(text[start : verb.start() if verb else None], labels, today, asking)[0]


def _after(before: QuestionPart, part: QuestionPart, first: Frame, own: Frame, domain: Domain) -> QuestionPart:
    """A later part is about the same audits, unless it names another state, auditee or report."""
    declared = answer_kinds(domain).kinds
    other_state = bool(own.states) and not set(own.states) <= set(first.states)
    other_name = bool(set(part.names) - set(before.names)) and declared[part.kind].lookup != "response"
    if not (other_state or part.numbers or (other_name and part.subject != " ".join(part.names))):
        is_same_topic = declared[part.kind].reports == "topic"
        return part.model_copy(update={"follows": not is_same_topic, "frame": before.frame})
    has_topic = thesaurus(domain).tells(own.topic)
    frame = own if has_topic else first.model_copy(update={"states": own.states})
    subject = part.subject if has_topic else before.subject
    return part.model_copy(update={"follows": False, "frame": frame, "subject": subject})
