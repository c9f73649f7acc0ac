"""Who audited, who was audited, and in which state."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout.domain.folder import Domain
from tieout.domain.names import states_in
from tieout.ingest.documents.blocks import Document, is_closed
from tieout.ingest.documents.contents import Contents
from tieout.ingest.documents.cues import Cues
from tieout.text.words import words_of

_WORD = r"(?:U\.S\.|[A-Z]\.|St\.|Inc\.|[A-Z][\w’'&-]*)"
_NAME = rf"{_WORD}(?:,? Inc\.?| (?:(?:of|on|and|for|&|\+)(?: the)? )?{_WORD}){{1,9}}"
_NAMED = re.compile(rf"({_NAME})(?: \((?:the )?[“\"]?([A-Za-z][\w+& -]{{1,24}})[”\"]?\))?")
_BEFORE_NAME = re.compile(
    r"^(?:(?:The|Both|In|At|For|Although|While|Our|An?|(?:Most|Some|All|Many|None) of(?: the)?) )+"
)
_GOVERNMENT = re.compile(
    r"(?i)(?:the )?((?:city|county|state|commonwealth|town) of(?: [a-z.]+){1,3}|(?:[a-z.]+ ){1,3}county)"
)
_DEPARTMENT = re.compile(r"(?i)(?:U\.S\. |United States )?(department of [a-z &]{4,50})")
_ADDRESSED = re.compile(r"(?i)(?:to|cc|copies to|attn|attention):")
_MORE_NAMES = re.compile(r", [A-Z][^:]{1,60} and [A-Z]")
_EARLIER = re.compile(r"(?i)\b(?:(?:19|20)\d\d|previous(?:ly)?|prior|earlier)\b[^.]*$")
_MINOR = frozenset(["of", "the", "and", "for"])
_ENDS = 6000


class Auditor(NamedTuple):
    name: str
    jurisdiction: str | None = None
    state: str | None = None


def auditor(document: Document, title: str, number: str | None, cues: Cues, domain: Domain) -> Auditor | None:
    """A page saved without its site's banner may not say whose it is, and then only the form of its number does."""
    named = _named_office(document, title, cues, domain)
    if number and not (named and named.jurisdiction):
        for pattern, name in cues.series.items():
            if re.fullmatch(pattern, number):
                return placed_by_name(name, cues, domain)
    return named


def _named_office(document: Document, title: str, cues: Cues, domain: Domain) -> Auditor | None:
    """An office named on the cover or in a running header; failing that, at the start or the end of the text."""
    cover = [block.text for block in document.cover if len(block.text) < 110]
    first = [text for text in cover[:30] if text not in title and len(text.split()) < 11]
    opening = " ".join(block.text for block in document.blocks[:60])[:_ENDS]
    closing = " ".join(block.text for block in document.blocks[-40:])[-_ENDS:]
    displayed = [*cover, *(block.text for block in document.blocks[-40:] if len(block.text) < 110)]
    for lines in ([*first, *document.furniture, document.author], displayed, [opening], [closing]):
        for pattern in cues.offices:
            for found in (found for line in lines for found in pattern.finditer(line)):
                if found[0][0].isupper() and _is_own(found, cues):
                    around = [*cover[:30], *document.furniture, document.author, document.title]
                    return _placed(found, around, f"{opening} {closing}", cues, domain)
    return None


def _is_own(office: re.Match[str], cues: Cues) -> bool:
    """A name that is displayed is the auditor's. One in a sentence is only mentioned, unless it is doing the audit."""
    line = office.string
    before, after = line[max(office.start() - 80, 0) : office.start()], line[office.end() : office.end() + 80]
    if _ADDRESSED.match(line):
        return False
    if (
        len(line) < 200
        and sum(word.isalpha() and word.islower() and word not in _MINOR for word in f"{before} {after}".split()) < 2
    ):
        return True
    return (
        not cues.officer.fullmatch(office[0]) and cues.auditing.match(after) is not None and not _EARLIER.search(before)
    )


def _placed(found: re.Match[str], lines: list[str], text: str, cues: Cues, domain: Domain) -> Auditor:
    """The office with its government, since "Office of the Comptroller" alone says little."""
    if cues.national.search(office := _cased(found[0])):
        return Auditor(f"U.S. {re.sub(r'^(?:United States|U.S.) ', '', office)}", "US")
    office = _full_name(found, domain)
    if re.search(r"LLP|PLLC|CPA|P\.C\.", office):
        return Auditor(office)
    governments = [_cased(match[1]) for entry in lines if (match := _GOVERNMENT.fullmatch(entry))]
    states = states_in(office, domain)
    if cues.departmental.search(office) and not governments and not states:
        if department := _department([found.string, *lines], text, cues):
            return Auditor(f"U.S. {department}, {_cased(found[0])}", "US")
        named = next((match[1] for entry in lines if (match := _DEPARTMENT.fullmatch(entry))), None)
        return Auditor(f"{_cased(named)}, {office}" if named else office)
    if not states and governments and governments[0].split()[-1] not in office:
        office = f"{governments[0]}, {office}"
        states = states_in(office, domain)
    elif not states and re.search(r"(?i)\b(?:state|legislative|audits|general)\b", office):
        states = _home(lines, text, domain)
        office = f"{states[0]} {office}" if states else office
    return _of_state(office, states[0], domain) if states else Auditor(office)


def _full_name(found: re.Match[str], domain: Domain) -> str:
    """With the words before or after it on its line that say whose office it is."""
    line, office = found.string, _cased(found[0])
    if own := re.search(rf"((?:{_WORD} (?:of )?){{1,4}})$", line[: found.start()][-60:]):
        is_government = len(line) < 80 and own[1].endswith(("County ", "City ", "State ", "COUNTY ", "STATE "))
        if is_government or states_in(own[1], domain):
            return re.sub("(?i)^(?:about )?the ", "", _cased(own[1])) + office
    after = line[found.end() :]
    whose = re.match(rf"(?: of| for|,(?= (?:City|County|State) of)) (?:the )?{_NAME}$| of {_WORD}$", after)
    return office + _cased(whose[0]) if whose else office


def _of_state(office: str, name: str, domain: Domain) -> Auditor:
    return Auditor(office, next((state.code for state in domain.names.states if state.name == name), None), name)


def _department(lines: list[str], text: str, cues: Cues) -> str | None:
    for source in (*lines, text):
        for letters, name in cues.departments.items():
            beside = rf"\b{letters}(?:[-/ ]+(?:OIG|Office of Inspector)|\.gov/oig|oig\.gov)|oig\.{letters}\.gov"
            lowered = source.lower().replace("&", "and")
            if letters.lower() in lowered and re.search(beside, source, re.I):
                return name
            if source is not text and lowered.removeprefix("u.s. ").removeprefix("united states ").startswith(
                name.lower()
            ):
                return name
    return None


def _home(lines: list[str], text: str, domain: Domain) -> list[str]:
    """The state of a state office that does not give it: by its web address, else the only one on its pages."""
    hosts = re.findall(r"(\w+)\.gov\b", " ".join(lines) + text)
    for source in (" ; ".join(host.title() for host in hosts), " ; ".join(lines), text):
        if len(states := states_in(source, domain)) == 1:
            return states
    return []


def _cased(name: str) -> str:
    if not name.isupper():
        return name
    words = (
        word.lower() if word.lower() in _MINOR else word if word in ("LLP", "U.S.", "CPA") else word.capitalize()
        for word in name.split(" ")
    )
    return " ".join(words)


def auditee(document: Document, title: str, contents: Contents, office: str, cues: Cues) -> str | None:
    """Of the organizations that the opening names, the one that acts: it should, it did not, it agreed."""
    for block in document.cover:
        if (label := cues.auditee_label.match(block.text)) and 3 < len(block.text) - label.end() < 120:
            return block.text[label.end() :]
    deeds, titled = _Deeds(contents, cues), set(words_of(title))
    scores: dict[str, float] = {}
    for name, alias in _bodies(document, office, cues):
        one_of_several = _MORE_NAMES.match(title.partition(name.partition(" and ")[0])[2])
        if one_of_several or (scores.get(name) and not alias):
            continue
        forms = (name, alias) if alias else (name,)
        acted, words = deeds.count(forms), set(words_of(name))
        is_body = cues.body.search(name) and (acted or cues.entity.match(name.rstrip(".")))
        if is_body or (alias and acted > 2 and deeds.answers(forms)):
            in_title = len(words & titled) >= 0.7 * len(words)
            scores[name] = max(scores.get(name, 0), 4 * (acted + 1) if in_title else acted)
    return max(scores, key=scores.__getitem__) if any(scores.values()) else None


def _bodies(document: Document, office: str, cues: Cues) -> Iterator[tuple[str, str | None]]:
    """Each name in the opening that could be an audited organization's, with the short name that it is given."""
    prose = (block.text for block in document.blocks[:150] if block.kind == "body" and is_closed(block.text))
    for match in _NAMED.finditer(" ; ".join(text for text in prose if len(text) > 80)[:9000]):
        name = _BEFORE_NAME.sub("", match[1])
        if cues.not_body.match(name) and cues.body.search(name):
            name = name.partition(" of ")[2].removeprefix("the ")
        name = re.sub(r"[’']s?(?: .*)?$", "", name)
        # A longer name is a title that ran into the text.
        if not 0 < name.count(" ") <= 8 or (re.match(r"\w+ and ", name) and cues.body.match(name)):
            continue
        is_auditor = name.removeprefix("U.S. ") == office or any(pattern.search(name) for pattern in cues.offices)
        if not is_auditor and not cues.not_body.match(name):
            yield name, match[2]


class _Deeds:
    """Who acts, is advised or replies in a report's findings, recommendations and response."""

    def __init__(self, contents: Contents, cues: Cues) -> None:
        self._response = contents.response or ""
        advice, found = [item.text for item in contents.recommendations], [item.text for item in contents.findings]
        self._said = said = " ".join([*advice, self._response, *found])
        self._actors = [said[max(act.start() - 70, 0) : act.start()] for act in cues.acts.finditer(said[:20_000])]
        self._advised = re.findall(r"recommend\w* (?:that )?(?:the )?(.{60})", said[:20_000])

    def count(self, names: tuple[str, ...]) -> int:
        addressed = sum(words.startswith(names) for words in (*self._advised, self._response))
        return sum(words.endswith(names) for words in self._actors) + 3 * addressed

    def answers(self, names: tuple[str, ...]) -> bool:
        """A program or a rule may "not do" things too, but only a body is advised, or replies."""
        return any(words.startswith(names) for words in self._advised) or any(
            f"{name} should" in self._said or f"{name} must" in self._said or name in self._response[:100]
            for name in names
        )


def audited_state(title: str, audited: str | None, office: Auditor | None, domain: Domain) -> str | None:
    """A state's or a city's own auditor audits that state. Otherwise only the title or the auditee's name says."""
    if office and office.state:
        return office.state
    states = states_in(title, domain) or states_in(audited or "", domain)
    return states[0] if len(states) == 1 else None


def placed_by_name(name: str, cues: Cues, domain: Domain) -> Auditor:
    """An auditor whose name is settled, with the jurisdiction that the name shows."""
    if states := states_in(name, domain):
        return _of_state(_cased(name), states[0], domain)
    federal = any(department.lower() in name.lower() for department in cues.departments.values())
    return Auditor(_cased(name), "US" if federal or cues.national.search(name) else None)
