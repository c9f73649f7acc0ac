"""The parts of a frame that a report meets or fails outright: programme, state, auditor, type, period, exclusions."""

from collections.abc import Sequence

from tieout.contracts.question import Frame
from tieout.corpus.quoting import literal
from tieout.corpus.search.index import Card, SearchFilter
from tieout.corpus.search.topic import topic_of
from tieout.corpus.search.writer import days
from tieout.domain.names import programmes_in, state_name
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope.wording import listed, period
from tieout.text.dates import long_date


class FrameFilter:
    def __init__(self, frame: Frame, desk: Desk) -> None:
        self.frame = frame
        self._domain = domain = desk.domain
        index = desk.corpus.index
        own = {state.casefold(): state for state in index.labels("state")} if frame.exclusions else {}
        programmes = {
            name.casefold(): programme.name
            for programme in domain.names.programmes
            for name in (programme.name, *programme.aliases)
        }
        self._not_states: list[str] = []
        self._not_programmes: list[str] = []
        self._not_subjects: dict[int, str] = {}
        for exclusion in frame.exclusions:
            if state := own.get(exclusion.casefold()) or state_name(exclusion, domain):
                self._not_states.append(state)
            elif programme := programmes.get(exclusion.casefold()):
                self._not_programmes.append(programme)
            elif every := [one.wordings for one in topic_of(exclusion, index, domain).subject]:
                about = index.ids(every, SearchFilter(), ["title", "aim"], index.size)
                self._not_subjects |= dict.fromkeys(about, exclusion)

    def subject_left_out(self, report_id: int) -> str | None:
        subject = self._not_subjects.get(report_id)
        return f"it is about {subject}, which the question leaves out" if subject else None

    def other_programme(self, card: Card) -> str | None:
        """The ranking decides on a report that names no programme, and on a full text, which may take up any."""
        wanted = self.frame.programmes
        if wanted and card.programmes and not card.text_length and not set(wanted) & set(card.programmes):
            return f"it is about {listed(card.programmes[:2])}, not {listed(wanted, 'or')}"
        if self._not_programmes:
            chief = [*card.programmes[:1], *programmes_in(card.title, self._domain)]
            if barred := [name for name in self._not_programmes if name in chief]:
                return f"it is about {barred[0]}, which the question leaves out"
        return None

    def bars(self, card: Card) -> str | None:
        """Why the report is out, whatever its subject."""
        frame = self.frame
        if why := self.other_programme(card) or self.subject_left_out(card.report_id):
            return why
        if frame.states and not set(frame.states) & set(card.states):
            audited = f"it covers {listed(card.states[:3])}" if card.states else "it names no state"
            return f"{audited}, and the question is about {listed(frame.states, 'or')}"
        if card.states and set(card.states) <= set(self._not_states):
            return f"it covers {listed(card.states)}, which the question leaves out"
        if frame.auditors and card.auditor not in frame.auditors:
            return f"it is by {card.auditor or 'a publisher that is not recorded'}"
        if frame.report_types and card.report_type not in frame.report_types:
            return f"its type is {card.report_type or 'not recorded'}"
        since, until, published = days(frame.since), days(frame.until), days(card.published)
        if not published:
            return "it has no date of publication" if since or until else None
        if (since and published[1] < since[0]) or (until and published[0] > until[1]):
            return f"it was published in {long_date((card.published or '')[:7])}, not {period(frame)}"
        return None

    def sql(self) -> str:
        """Every report that meets the filters. An excluded subject is left to `subject_left_out`."""
        frame = self.frame
        terms = []
        for kind, values in (("programme", frame.programmes), ("state", frame.states)):
            if values:
                terms.append(f"id IN ({_tagged(kind, values)})")
        if self._not_programmes:
            terms.append(f"id NOT IN ({_tagged('programme', self._not_programmes)})")
        if self._not_states:
            others = _tagged("state", self._not_states, "NOT IN")
            terms.append(f"(id NOT IN ({_tagged('state', self._not_states)}) OR id IN ({others}))")
        for column, values in (("auditor", frame.auditors), ("report_type", frame.report_types)):
            if values:
                terms.append(f"{column} IN ({', '.join(map(literal, values))})")
        # A report dated only by its year may be of any day in it.
        if frame.since:
            starts = ", ".join(literal(frame.since[:length]) for length in (4, 7) if length < len(frame.since))
            later = f"published >= {literal(frame.since)}"
            terms.append(f"({later} OR published IN ({starts}))" if starts else later)
        if frame.until:
            terms.append(f"substr(published, 1, {len(frame.until)}) <= {literal(frame.until)}")
        where = f" WHERE {' AND '.join(terms)}" if terms else ""
        return f"SELECT id, external_id, title FROM reports{where} ORDER BY published DESC NULLS LAST, id"


def _tagged(kind: str, values: Sequence[str], test: str = "IN") -> str:
    among = ", ".join(map(literal, values))
    return f"SELECT report_id FROM report_tags WHERE kind = '{kind}' AND value {test} ({among})"
