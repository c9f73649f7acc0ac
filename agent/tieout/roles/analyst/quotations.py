"""Statements as quotations: which can be pasted into a memo alone, and which bear on what."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tieout.contracts.analysis import Excerpt
from tieout.contracts.outline import Outline
from tieout.contracts.question import Frame
from tieout.corpus.search.topic import topic_of
from tieout.domain.folder import Domain
from tieout.evidence.neighbors import neighbors
from tieout.register.groups import LOSSES, RESULTS
from tieout.roles.analyst.standing import BY_ITSELF, UNDER_A_HEADING, standing
from tieout.roles.analyst.statements import Statement, StudiedReport
from tieout.roles.analyst.wording import leans, opening, signs
from tieout.roles.desk import Desk
from tieout.text.figures import figures
from tieout.text.stems import STOP_WORDS

AWKWARD = 3.0
_EASY_WORDS = 40
_FEWEST_WORDS = 7
_TELLING_LEAD_IN = 4
_DEBRIS = re.compile(
    r"\.{4}|[|_•]|\s{4}|https?:|\(pg\.|(?:\b\d[\d,.]*\s+){3}|\d\s+\d{4}-\d{3}\b"
    r"|\w ,|[a-z] [b-hj-z](?:[ .,]|$)|^[B-HJ-Z] [a-z]|[.;] [a-h]\. [A-Z]|[a-z]\.\d{1,3} [A-Z]"
    r"|\d \.\d|: [a-z]\.?$|[=@\\\u01c4-\u01cc\ue000-\uf8ff]"
)
"""What a table, a footer, a footnote, a contents page, a split word, a list or a bad font leaves in running text."""
_FIELD = re.compile(r"[A-Z][A-Za-z ]{3,30} ?[:–-]\s+(?:\$|\d{4}-|(?:[A-Z][\w-]* ){1,4}\$)")
"""A line of a form: "Questioned Costs: $5"."""
_CAPITALIZED = re.compile(r"[a-z] ([A-Z][a-z]+) [a-z]")
_VERB_FIRST = re.compile(r"(?:did|does|do|was|were|could|had|has|have|\w+ed) ", re.IGNORECASE)
_OWN_SUBJECT = re.compile(r"(?:\S+ ){1,3}(?:is|are|will|has|was|were) ")
_NUMBER = re.compile(r"^(?:Finding )?\d{4}-\d{3}\W+(?=[A-Z])")
_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{3,}")
_PAGE_NOTE = re.compile(r"\s*\(\s*(?:pgs?|pp?)\.[\d\s,-]+\)\W*$|(?<=[a-z]{2}\.)\d{1,3}$")
_INFLECTED = re.compile(r"(?:[^su]s|[^e]ed|ing)\W*$")
_CAPITALS = 0.8
_NAMES_IT = 0.8
_SUBJECT_WORDS = 12
SURE, _PLAIN = 0.8, 0.85
_MOST = 12


def excerpt(statement: Statement, domain: Domain) -> Excerpt:
    lead_in = _introduction(statement, domain)
    return Excerpt(
        evidence=statement.evidence.id,
        report_id=statement.report_id,
        quote=_bare(statement.text, domain),
        lead_in=excerpt(lead_in, domain).model_copy(update={"lead_in": None}) if lead_in else None,
        awkward=awkwardness(statement, domain) >= AWKWARD,
    )


def _introduction(statement: Statement, domain: Domain) -> Statement | None:
    """The lead-in of its list. Or the sentence before, where this one leans on it and it stands alone."""
    if _needs_lead_in(statement, domain):
        return statement.lead_in
    before = statement.before
    if not before or statement.is_item or not statement.adverse or not leans(_bare(statement.text, domain), domain):
        return None
    is_whole = before.adverse and not before.is_item and before.finding == statement.finding
    is_main = before.depth == 0 or before.sample is not None  # after a side remark, "these" reaches further back
    is_whole = is_whole and is_main and not leans(_bare(before.text, domain), domain)
    return before if is_whole and awkwardness(before, domain) < AWKWARD else None


def best(statements: Iterable[Statement], domain: Domain) -> list[Statement]:
    return sorted(statements, key=lambda one: awkwardness(one, domain))


def foremost(statements: Iterable[Statement]) -> list[Statement]:
    """Those that the report puts forward, in its summary, findings or recommendations. Failing any, its full text's."""
    found = list(statements)
    return [one for one in found if not one.in_full_text] or found


@lru_cache(maxsize=20_000)
def awkwardness(statement: Statement, domain: Domain) -> float:
    """0 for a whole thought of modest length. From AWKWARD up, it would puzzle or mislead a reader."""
    text = _bare(statement.text, domain)
    introduction = _introduction(statement, domain)
    lead_in = introduction.text if introduction else ""
    words = len(f"{lead_in} {text}".split())
    return (
        max(0, words - _EASY_WORDS) / 12
        + 2 * (words < _FEWEST_WORDS)
        + AWKWARD * (not _is_sentence(statement, text))
        + AWKWARD * leans(_bare(lead_in, domain) or text, domain)
        + AWKWARD * (statement.adverse and "takes_back" in signs(neighbors(statement.evidence)[1], domain))
        + (0.5 if statement.is_item else 1) * bool(lead_in)
        + 0.5 * statement.in_full_text
        + 3 * (max(0, _PLAIN - standing(statement, domain)) if statement.adverse else 1 - statement.confidence)
        + (statement.confidence < SURE) * (1 if _is_borne_out(statement) else AWKWARD)
        + AWKWARD * (not _is_what_it_was_read_as(statement, domain))
    )


def is_field(statement: Statement) -> bool:
    return bool(_FIELD.match(statement.text))


def _is_sentence(statement: Statement, text: str) -> bool:
    """It is no fragment, heading, line of a form or lead-in without its list."""
    is_fragment = not statement.is_item and statement.element != "recommendation" and statement.text[:1].islower()
    initials = [word[0].isupper() for word in _LONG_WORD.findall(text)]
    is_heading = not statement.is_item and sum(initials) >= _CAPITALS * len(initials)
    follows_heading = any(word.lower() in STOP_WORDS for word in _CAPITALIZED.findall(text))
    is_debris = is_heading or follows_heading or is_field(statement) or _DEBRIS.search(text)
    return not (is_fragment or statement.introduces or is_debris)


def _is_what_it_was_read_as(statement: Statement, domain: Domain) -> bool:
    """Its own words show it, so that a reader need not take the register's word."""
    if statement.adverse:
        is_hearsay = statement.element != "cause" and "hearsay" in signs(statement.text, domain)
        stands = _gives_result(statement) or standing(statement, domain) >= UNDER_A_HEADING
        return stands and tells_failure(statement, domain) and not is_hearsay
    if statement.element == "recommendation":
        return _asks(statement, domain)
    return statement.element != "clean" or "approves" in _signs(statement, domain)


def _asks(statement: Statement, domain: Domain) -> bool:
    """It says that it recommends, or opens with a bare verb. After another, "should" only goes on with that one."""
    found = signs(statement.text, domain)
    is_led = _needs_lead_in(statement, domain) and "advises" in _signs(statement, domain)
    goes_on = bool(statement.before and statement.before.is_advice and statement.in_full_text and not statement.is_item)
    says_it = "recommends" in found or ("advises" in found and not goes_on)
    return "answers" not in found and (says_it or is_led or _is_command(_bare(statement.text, domain)))


def _is_command(text: str) -> bool:
    first = text.partition(" ")[0]
    has_subject = _OWN_SUBJECT.match(text) and not first.lower().endswith("sure")
    return first[1:].islower() and first.lower() not in STOP_WORDS and not (_INFLECTED.search(first) or has_subject)


def is_result(statement: Statement, domain: Domain) -> bool:
    """It can be quoted as a finding with no heading above it to say what is wrong."""
    is_counted = not statement.in_full_text and any(one.kind in ("count", "percent") for one in figures(statement.text))
    stands = _gives_result(statement) or standing(statement, domain) >= (UNDER_A_HEADING if is_counted else BY_ITSELF)
    return stands and "hearsay" not in signs(statement.text, domain)


def _gives_result(statement: Statement) -> bool:
    return any(one.kind in RESULTS for one in statement.amounts)


def tells_failure(statement: Statement, domain: Domain) -> bool:
    """It does not only fear or deny one. A full text also tells of much that is in order, so there it must say so."""
    is_plain = not statement.in_full_text or says_so(statement, domain)
    return is_plain and not _signs(statement, domain) & {"supposes", "clears"}


def says_so(statement: Statement, domain: Domain) -> bool:
    """It has a word for something amiss, or a loss."""
    return "fails" in _signs(statement, domain) or any(one.kind in LOSSES for one in statement.amounts)


def _signs(statement: Statement, domain: Domain) -> set[str]:
    return signs(statement.text, domain) | (signs(statement.lead_in.text, domain) if statement.lead_in else set())


def _is_borne_out(statement: Statement) -> bool:
    """Something besides the reader's judgment shows what it is."""
    is_result = statement.adverse or statement.element == "recommendation"
    return (
        not is_result
        or bool(statement.kinds or statement.amounts or statement.sample)
        or statement.evidence.table == "recommendations"
    )


def _needs_lead_in(item: Statement, domain: Domain) -> bool:
    """An item stands alone only if it has a subject and a failure of its own, and nothing governs it."""
    if item.lead_in is None:
        return False
    lead_in = signs(item.lead_in.text, domain)
    if len(item.lead_in.text.split()) < _TELLING_LEAD_IN and "governs" not in lead_in and item.text[:1].isupper():
        return False
    if item.element == "recommendation":
        return "governs" in lead_in or not (_is_command(item.text) or "advises" in signs(item.text, domain))
    return "governs" in lead_in or "clause" not in signs(item.text, domain) or bool(_VERB_FIRST.match(item.text))


def _bare(text: str, domain: Domain) -> str:
    """Without the words that join it to the sentence before, or to the next item."""
    text = _NUMBER.sub("", _PAGE_NOTE.sub("", text.strip().lstrip("-–—* ")))
    return re.sub(r"[;,]?\s+(?:and|or)$", "", opening(domain).sub("", text)).rstrip(" ;,:")


def background(reports: Sequence[StudiedReport], frame: Frame, desk: Desk) -> list[Excerpt]:
    """What describes the subject itself, the newest first."""
    topic = topic_of(frame.topic or " ".join(frame.programmes), desk.corpus.index, desk.domain)
    found = [
        statement
        for report in sorted(reports, key=lambda one: -(one.source.year or 0))
        for statement in report.statements
        if topic
        and not report.doubtful
        and statement.element in ("background", "criteria")
        and statement.speaker == "auditor"
        if not statement.is_item
        and topic.share(" ".join(statement.text.split()[:_SUBJECT_WORDS])) > _NAMES_IT
        and awkwardness(statement, desk.domain) < AWKWARD - 1
        if signs(statement.text, desk.domain) & {"describes", "particular"} == {"describes"}
    ]
    return [excerpt(statement, desk.domain) for statement in found[:_MOST]]


def advice(reports: Sequence[StudiedReport], domain: Domain) -> list[Excerpt]:
    """Each report's first recommendation, then each one's second, and so on."""
    asked = [foremost(one for one in report.statements if one.is_advice) for report in reports if not report.doubtful]
    found = (excerpt(statements[turn], domain) for turn in range(3) for statements in asked if len(statements) > turn)
    return [one for one in found if not one.awkward][: 3 * _MOST]


def follow_ups(reports: Sequence[StudiedReport], domain: Domain) -> list[Excerpt]:
    said = (best((one.statement for one in report.follow_ups), domain)[:1] for report in reports if not report.doubtful)
    return [excerpt(statement, domain) for statements in said for statement in statements]


def relevant(outline: Outline, reports: Sequence[StudiedReport], desk: Desk) -> dict[str, list[Excerpt]]:
    """For each chapter and subsection that was added to the usual ones."""
    wanted = {}
    for chapter in (chapter for chapter in outline.chapters if chapter.part != "subjects"):
        if chapter.look_for or (chapter.part == "custom" and not chapter.subsections):
            wanted[chapter.id] = chapter.look_for or [chapter.title]
        for number, part in enumerate(chapter.subsections, 1):
            wanted[f"{chapter.id}.{number}"] = part.look_for or [part.title]
    statements = [statement for report in reports for statement in report.statements if statement.speaker == "auditor"]
    found = {}
    for name, phrases in wanted.items():
        topics = [topic for phrase in phrases if (topic := topic_of(phrase, desk.corpus.index, desk.domain))]
        on_it = [one for one in statements if any(topic.covers(one.text) for topic in topics)]
        ranked = sorted(on_it, key=lambda one: awkwardness(one, desk.domain) - 2 * one.adverse)
        found[name] = [excerpt(statement, desk.domain) for statement in ranked[: 3 * _MOST]]
    return found
