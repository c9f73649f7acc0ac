"""A report's statements: who says each, and what it is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tieout.contracts.register import Document, Speaker, Statement
from tieout.domain.folder import Domain
from tieout.register.elements import EARLIER, FAULTS, Judged, read_elements
from tieout.register.kinds import Fault, read_kinds
from tieout.register.outline import OWN_VOICE, Sentence, read_outline
from tieout.register.pieces import Piece, distinct_pieces
from tieout.register.sections import sections_of
from tieout.register.wording import Wording

_QUOTED = re.compile(r"[“\"][^“”\"]{40,}(?:[”\"]|$)|^[^“”\"]{40,}”")


@dataclass(frozen=True, slots=True, eq=False)
class Said:
    """A statement, with what the rest of the reader needs to know of it."""

    statement: Statement
    text: str
    sentence: Sentence
    wording: Wording
    """Of the whole sentence, where the statement is part of one."""

    @property
    def section(self) -> str:
        """Whatever is retold of earlier audits is "earlier", under any label."""
        return EARLIER if self.sentence.chapter == EARLIER else self.sentence.section

    @property
    def is_fault(self) -> bool:
        return self.statement.speaker == "auditor" and self.statement.element in FAULTS


def read_statements(document: Document, domain: Domain) -> list[Said]:
    sections = sections_of(domain)
    pieces = distinct_pieces(read_outline(document, sections), document, sections.opens_list)
    sentences = list(dict.fromkeys(piece.sentence for piece in pieces))
    judged = dict(zip(sentences, read_elements(sentences, domain), strict=True))
    replies = set(_replies(pieces, judged, document))
    places: dict[Sentence | None, int] = {}
    said: list[Said] = []
    for piece in pieces:
        sentence, verdict = piece.sentence, judged[piece.sentence]
        if sentence in replies:
            verdict = verdict._replace(element="response")
        lead_in = places.get(sentence if piece.item else sentence.lead_in)
        if not piece.item:
            places[sentence] = len(said)
        introduced = "" if lead_in is None else said[lead_in].text
        fault = Fault(piece.text, introduced, document.title, verdict.confidence, sentence.cell == "passages")
        kinds = read_kinds(fault, domain) if verdict.element in FAULTS else {}
        statement = Statement(
            source=piece.source,
            start=piece.start,
            end=piece.end,
            speaker="auditee" if sentence in replies else _speaker(sentence, verdict),
            element=verdict.element,
            lead_in=lead_in,
            deficiencies=list(kinds),
            chances=kinds,
            criteria=list(dict.fromkeys(found[0] for found in sections.citation.finditer(piece.text))),
            confidence=round(verdict.confidence, 2),
        )
        said.append(Said(statement, piece.text, sentence, verdict.wording))
    return said


def _replies(pieces: list[Piece], judged: Mapping[Sentence, Judged], document: Document) -> Iterator[Sentence]:
    """The auditee's side of the stored response, where its words were read in a summary or a full text.

    A response that opens "We agree" is the auditee's own throughout. In any other, "we" begins the auditors' rebuttal.
    """
    uncited = (each for each in pieces if document.texts[each.source].table in ("reports", "passages"))
    stored = list(dict.fromkeys(each.sentence for each in uncited if each.sentence.cell == "auditee_response"))
    own = bool(stored) and judged[stored[0]].wording.has("own_position")
    for sentence in stored:
        verdict = judged[sentence]
        if sentence.section == "rebuttal" or (
            not own and (verdict.wording.has("rebuttal") or verdict.element == "recommendation")
        ):
            return
        yield sentence


def _speaker(sentence: Sentence, verdict: Judged) -> Speaker:
    """The auditee's position is the auditee's, even where the auditors report it."""
    if sentence.section in OWN_VOICE:
        return "auditee"
    if verdict.element == "response":
        rebuts = verdict.wording.has("rebuttal") and not verdict.wording.has("own_position")
        return "auditor" if sentence.section == "rebuttal" or rebuts else "auditee"
    if verdict.element == "recommendation" and sentence.chapter == EARLIER:
        return "other"
    return "other" if verdict.element == "criteria" and _QUOTED.search(sentence.text) else "auditor"
