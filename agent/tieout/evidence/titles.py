"""How a source is named in short, and what a title of ours may say."""

import re
from functools import lru_cache

from tieout.contracts.corpus import Source

_NEEDS_A_SOURCE = re.compile(r"\[Report|[$£€]|\d+|\b(?:percent|[mb]illions?|thousands?)\b|[“\"]", re.IGNORECASE)
_LONGEST_NAME = 90
_SEVERAL = re.compile(r"(?:multi-agency|multiple|various)\b", re.IGNORECASE)
_AS_IN_AN_INDEX = re.compile(r"^([^,]+), ((?:\w+ )?(?:Department|Office|Bureau|Division|Board) of(?: [\w ]+)?)$")
_BODY_OF_STATE = re.compile(r"([^,]+ (?:Authority|Board|Commission|Department|Institute)), ([\w ]+)")
_AS_ITSELF = (
    r"(?<!, )(?<!\bA )(?<!\bAn )(?<!University of )(?<!Shield of ){state}"
    r"(?! (?!State|Medicaid|Department|Did|Does|Ha[sd]|Made|Paid|Met|\w+ould|Was|For|From|\w+(?:ed|ly|ing)\b)[A-Z])"
)
_LONGEST_TITLE = 18
_BREAKS = ("in", "for", "at", "by", "during", "under", "from", "with", "that", "to", "and", "on")
_TITLE_HEAD = re.compile(r"^(?:An? )?(?:Audit|Review) of (?:the )?", re.IGNORECASE)
_TITLE_TAIL = re.compile(
    r"\W+(?:for|from|during) (?:the )?(?:period|(?:calendar|fiscal) year|[CF]Y|\w+ \d|\d{4}).*", re.IGNORECASE
)


_BODY = (
    r"Hospital|(?:Medical|Health|Care|Rehabilitation) Center|Health(?:care| Care)? System|Clinic|University|College"
    r"|Institute|Corporation|Company|Association|Foundation|Council|Inc(?:\.|(?!\.))|Incorporated|LLC|Ltd\."
)
_OF_A_BODY = r"Review|Audit|Costs?|Payments?|Claims?|Use|Data|\w{4,}(?:ing|ility)|(?:Verific|Document|Evalu)ation"
_NAME_WORD = rf"(?!(?:An?|The|Of|At|By|For|To|In|On|With|From|Under|Between|{_OF_A_BODY}|\w{{5,}}ed)\b)[A-Z][\w.&'’-]*"
_ORGANIZATION = re.compile(
    rf"(?:^|\b(?:(?:{_OF_A_BODY}) [Oo]f|[Aa]t|[Bb]y) |[:–—] ?| - )(?:[Tt]he )?"
    rf"(?P<name>(?:{_NAME_WORD} (?:& |and |of )?){{0,6}}(?:{_NAME_WORD},? (?:{_BODY})|University of {_NAME_WORD})"
    rf"(?: of(?: {_NAME_WORD}){{1,3}}?|(?<=Hospital) (?!{_OF_A_BODY}|Program)[A-Z][a-z]+[^s ](?= for |$))?"
    r"(?:,? (?:Inc\.|LLC))?)"
    r"(?=$|[,.:;]|['’]s| \(| -| (?:[Ff]or|[Ii]n|[Ff]rom|During|Did|Does|Should|Has|Was|Made|Paid|Met|\w+ed|\w+ly)\b)"
)
_AGENCY = re.compile(
    r"(?:^|(?:Review|Audit) of )(?:[Tt]he )?"
    r"(?P<name>(?:Centers|National Institutes) (?:for|of)(?: (?:[A-Z]\w+|and|&)){1,5}"
    rf"|(?:(?:{_NAME_WORD}|and) ){{2,6}}Administration)['’]s? "
)


@lru_cache(maxsize=4096)
def _organization(title: str) -> str:
    """The one body that a title names as its subject, or after "at", "by" or "review of". Empty if there is none."""
    names = {found["name"] for found in _ORGANIZATION.finditer(title)}
    names = names or {found["name"] for found in _AGENCY.finditer(title)}
    return names.pop() if len(names) == 1 else ""


def named_auditee(source: Source) -> str:
    """As the source or its title gives it. Empty where at most a state is known."""
    of_state = any(re.match(rf"{re.escape(state)} (?:Did|\w+ed|\w+ly)\b", source.title) for state in source.states)
    return source.auditee or ("" if of_state else _organization(source.title))


def is_of_its_states(source: Source) -> bool:
    """Whether the title names them, and not in an address or another's name: "Hawaii Air Ambulance"."""
    return all(re.search(_AS_ITSELF.format(state=re.escape(state)), source.title) for state in source.states)


def auditee(source: Source) -> str:
    """Who was audited, as briefly as the source allows. Empty where it does not say."""
    name = named_auditee(source).strip()
    if _SEVERAL.match(name):
        return ""
    if name and len(name) <= _LONGEST_NAME:
        if not name.endswith(tuple(f"of {state}" for state in source.states)):  # "Police, Department of Oregon"
            name = _AS_IN_AN_INDEX.sub(r"\2 \1", name)
        if (body := _BODY_OF_STATE.fullmatch(name)) and body[2].removesuffix(" State") in (*source.states, "State"):
            name = f"{body[2]} {body[1]}"
        unsaid = [state for state in source.states[:1] if state.casefold() not in name.casefold()]
        return ", ".join([name, *unsaid]) if len(source.states) == 1 else name
    return " and ".join(source.states) if len(source.states) <= 2 else ""


@lru_cache(maxsize=4096)
def short_title(title: str) -> str:
    """What stands in for the auditee where none is known: a title most often names it. Cut if it is long."""
    title = _TITLE_TAIL.sub("", _TITLE_HEAD.sub("", " ".join(title.split()))).strip(" ,.")
    if len(words := title.split()) > _LONGEST_TITLE:
        cuts = [place for place in range(6, _LONGEST_TITLE - 1) if words[place].lower() in _BREAKS]
        title = f"{' '.join(words[: cuts[-1]]).rstrip(',:')} …" if cuts else title
    plain = not re.search(r"[][“”\"]", title) and 0 < len(title.split()) <= _LONGEST_TITLE
    return title[0].upper() + title[1:] if plain else ""


def require_no_result(title: str, question: str) -> None:
    """A title cites nothing. Raises ValueError for a figure, quotation or citation that the question does not hold."""
    for found in _NEEDS_A_SOURCE.findall(title):
        if found.lower() not in question.lower():
            raise ValueError(f"“{title}” must only name a subject, with no figure, quotation or citation.")
