"""What is left of a question once its asking words are taken away: the topic, as a noun phrase.

These lists are the English of asking an auditor's question, whatever the domain, so they work with no vocabulary.
"""

import re
from itertools import groupby

from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.text.stems import STOP_WORDS
from tieout.text.words import word_spans, words_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ASKING = _set(
    """audit audits audited auditor auditors auditing report reports reported review reviews reviewed reviewers
    find finds finding findings found identify identified uncover uncovered reveal revealed discover discovered flag
    flagged show shows showed shown say says said tell told conclude concluded learn learned learnt know known see seen
    note noted cite cited raise raised examine examined examining look looked looking cover covered covering address
    addressed addressing deal dealt dealing discuss discussed mention mentioned mentioning involve involved involving
    concern concerns concerned concerning regarding related relating relate focus focused publish published issued
    released conducted performed done carried problem problems issue issues weakness weaknesses deficiency deficiencies
    shortcoming shortcomings risks theme themes lesson lessons pattern patterns trend trends trouble pitfalls flaws
    results conclusions insights evidence cause causes caused reasons recurring recur recurrent common commonly
    frequent frequently typical typically usual usually main major key top biggest largest worst important significant
    systemic repeated repeatedly often recent recently lately latest past previous prior earlier ever far kind kinds
    sort sorts type types summarise summarize summary overview list give describe explain write prepare draft compare
    compared comparison versus vs differ differs difference differences different count number many much total overall
    recommend recommends recommended recommendation recommendations suggest suggested please want need needs like
    interested anything everything something things information go goes going went gone wrong happen happens happened
    come comes came turned turn get gets well good bad badly really actually generally across around throughout
    nationwide states corpus database collection's available exist exists s ve re ll d m don doesn didn isn aren
    getting got doing make makes made questioned expect watch least fewest every"""
)
_LINKS = _set("about on in into of for with to at by from among within over under and or the a an its their our s")
_RELATIVES = _set("who whom whose that which")
_HELPERS = _set("is are was were be been being do does did has have had can could should would will may might must")
_ABOUT = _set("about on in into with regarding concerning")
_AFTER = _set("review needs number list information")
_BEFORE = _set("information prior type")
_BEING = _set("is are was were been being")
_ASIDES = _set(
    "properly correctly adequately appropriately effectively too enough always still sufficiently accurately"
)
_DOERS = _set("state agency agencies government governments they we it anyone")
_NOUNS = {
    ("pay", "pays", "paid", "paying"): "payments for",
    ("overpay", "overpays", "overpaid", "overpaying", "overbill", "overbilled"): "overpayments for",
    ("collect", "collects", "collected", "collecting"): "collection of",
    ("recover", "recovers", "recovered", "recovering"): "recovery of",
    ("oversee", "oversees", "oversaw", "overseen", "overseeing"): "oversight of",
    ("monitor", "monitors", "monitored"): "monitoring of",
    ("manage", "manages", "managing"): "management of",
    ("protect", "protects", "protected", "protecting"): "protection of",
    ("secure", "secures", "secured", "securing"): "security of",
    ("verify", "verifies", "verified", "verifying"): "verification of",
    ("inspect", "inspects", "inspected", "inspecting"): "inspection of",
    ("screen", "screens", "screened"): "screening of",
    ("handle", "handles", "handled"): "handling of",
    ("claim", "claimed", "claiming", "overclaim", "overclaimed", "overclaiming"): "claims for",
    ("charge", "charged", "overcharge", "overcharged", "overcharging"): "charges for",
    ("return", "returned", "returning", "refund", "refunded", "repay", "repaid", "repaying"): "return of",
    ("use", "used", "using", "misuse", "misused", "misusing"): "use of",
    ("prevent", "prevented", "preventing", "stop", "stopped", "stopping"): "prevention of",
    ("detect", "detected", "detecting", "catch", "caught", "catching"): "detection of",
    ("investigate", "investigated", "investigating"): "investigation of",
    ("enforce", "enforced", "enforcing"): "enforcement of",
    ("determine", "determined", "determining"): "determination of",
    ("calculate", "calculated", "calculating"): "calculation of",
    ("report", "reported", "reporting"): "reporting of",
    ("track", "tracked"): "tracking of",
    ("check", "checked", "checking"): "checks of",
    ("follow", "followed", "following", "meet", "met", "meeting"): "compliance with",
    ("bill", "billed"): "billing for",
    ("spend", "spends", "spent"): "spending of",
    ("comply", "complies", "complied", "complying"): "compliance with",
}
_NOUN = {verb: noun for verbs, noun in _NOUNS.items() for verb in verbs}

GAP = "\u2063"
"""Stands where a name was taken out of the question."""


def read_topic(text: str, domain: Domain) -> str:
    phrases = [_phrase(sentence, domain) for sentence in re.split(r"[?!;:]|\s[-–—]\s|(?<=[a-z]{3})\.\s|\n", text)]
    known = thesaurus(domain)
    telling = [phrase for phrase in phrases if known.tells(phrase)]
    things = [phrase for phrase in telling if not known.is_ordinary(phrase) or known.subjects_in(words_of(phrase))]
    if telling:  # a sentence that names nothing is small talk, unless there is no other
        return _uncapitalised(" in ".join(dict.fromkeys(things or [max(telling, key=len)])), domain)
    return next((phrase for phrase in phrases if phrase and not _set(phrase.lower()) <= _VAGUE), "")


_VAGUE = _set("program programs programme programmes state federal government agency agencies money and of the area")


def _uncapitalised(topic: str, domain: Domain) -> str:
    """ "Personal Care Services" is no name, however it was typed."""
    spans = word_spans(topic)
    for start, end, name in thesaurus(domain).find([topic[a:b] for a, b in spans]):
        first, last = spans[start][0], spans[end - 1][1]
        if topic[first:last].lower() == name:
            topic = f"{topic[:first]}{name}{topic[last:]}"
    return topic


def _phrase(sentence: str, domain: Domain) -> str:
    sentence = re.sub(r"\b(?:giv(?:e|ing)|gave|pay(?:ing)?|paid|send(?:ing)?|sent)\s+back\b", "return", sentence)
    spans = word_spans(sentence)
    words = [sentence[start:end] for start, end in spans]
    lower = [word.lower() for word in words]
    held = {  # "cost reports" and "single audits" are subjects, whatever their words
        place
        for start, end, _ in thesaurus(domain).find(words, asked=True)
        if end - start > 1 or (words[start].isupper() and not sentence.isupper())
        for place in range(start, end)
    }
    joined = {  # "follow-up", "out-of-state"
        place + side for place in range(len(spans) - 1) if sentence[spans[place][1] : spans[place + 1][0]] == "-"
        for side in (0, 1)
    }  # fmt: skip
    silent = ASKING | STOP_WORDS | _ASIDES
    content = [place for place, word in enumerate(lower) if place in held or place in joined or word not in silent]
    opening = set(lower[: content[0]]) if content else set()
    is_clause = bool(opening & {*_HELPERS, "how", "when", "whether", "if"}) and not opening & _ABOUT
    content += [  # "special needs", "information security"
        place
        for place, word in enumerate(lower)
        if place not in content
        and ((word in _AFTER and place - 1 in content) or (word in _BEFORE and place + 1 in content))
    ]
    content.sort()
    for place in range(1, len(lower) - 1):  # here it is what the auditee does, not the auditor
        follows_doer = place - 1 in content or (is_clause and lower[place - 1] == "states")
        is_verb = lower[place] == "reported" or (lower[place] == "report" and is_clause)
        if is_verb and follows_doer and lower[place + 1] not in _ABOUT and place not in content:
            content = sorted([*content, place])
    while len(content) > 1 and lower[content[0]] in _DOERS and content[0] not in held | joined and (
        content[1] > content[0] + 1 or lower[content[1]] in _NOUN or lower[content[1]] in _DOERS
    ):  # fmt: skip
        content.pop(0)
    if is_clause and len(content) > 2 and lower[content[0]] in ("keep", "keeps", "kept", "continue", "fail", "failed"):
        content.pop(0)
    if not content:
        return ""

    shown = [_cased(word, sentence, place == 0) for place, word in enumerate(words)]
    pieces = [shown[content[0]]]
    for before, place in zip(content, content[1:], strict=False):  # noqa: RUF007
        between = sentence[spans[before][1] : spans[place][0]]
        pieces += [_link(between, lower[before + 1 : place]), shown[place]]
    verbs = [n for n, place in enumerate(content[:4]) if lower[place] in _NOUN and place not in held | joined]
    if is_clause and verbs and len(content) > 1:
        helpers = set(lower[: content[verbs[0]]])
        is_passive = bool(helpers & _BEING) and not lower[content[verbs[0]]].endswith("ing")
        if not helpers & _RELATIVES - {lower[0]} and lower[content[verbs[0]] + 1 :][:1] != ["by"]:
            pieces = _as_noun(pieces, verbs[0] * 2, is_passive)
    if len(pieces) > 2 and pieces[-1] in _NOUN and pieces[-1].endswith(("ed", "paid")) and content[-1] not in held:
        pieces = pieces[:-2]  # "services billed to Medicare" has lost its Medicare
    tail = lower[content[-1] + 1 :]
    if len(pieces) > 2 and _RELATIVES & set(pieces[-2].split()) and tail and set(tail) <= STOP_WORDS:
        pieces.append(f" {' '.join(tail)}")  # "that patients did not have"
    topic = re.sub(r"\s+", " ", "".join(pieces)).strip()
    return topic + ")" * (topic.count("(") - topic.count(")"))


def _as_noun(pieces: list[str], verb: int, is_passive: bool) -> list[str]:
    """Makes "claims for costs by contractors" of "contractors claimed costs". Every other piece is a link."""
    noun, link = _NOUN[pieces[verb].lower()].split()
    subject, rest = pieces[: max(0, verb - 1)], pieces[verb + 1 :]
    if rest[1:] and rest[0].strip() == "and" and rest[1].lower() in _NOUN:
        second, link = _NOUN[rest[1].lower()].split()
        noun, rest = f"{noun} and {second}", rest[2:]
    if not (subject or rest):
        return [noun]
    if subject and (is_passive or not rest):
        link = "to" if noun.endswith("payments") and rest else link
        return [f"{noun} {link} ", *subject, *rest]
    has_link = bool(set(rest[0].split()[:1]) & _LINKS - {"the", "their", "its", "our", "a", "an"})
    return [noun if has_link else f"{noun} {link}", *rest, *([" by ", *subject] if subject else [])]


def _link(between: str, words: list[str]) -> str:
    """The words between two that matter, less those that only ask, and less a link to what has gone."""
    if GAP not in between and not any(word in ASKING - {"s", "states"} or word in _ASIDES for word in words):
        if not _HELPERS & set(words) or _RELATIVES & set(words) or {"they", "it", "when", "if"} & set(words):
            return re.sub(r"[\"“”]", "", between)
        return " " + "".join(f"{word} " for word in words if word in _LINKS)
    if any(word in ("versus", "vs", "compare", "compared") for word in words):
        return " and "
    if words == ["s"] and between[:2] in ("'s", "’s"):
        return f"{between[:2]} "
    parts = re.findall(rf"{GAP}|[^\W_]+", between.lower())
    runs = [list(run) for is_link, run in groupby(parts, _LINKS.__contains__) if is_link]
    links = [[word for word in run if word not in ("the", "a", "an", "its", "their", "our", "s")] for run in runs]
    link = next((run[-1] for run in reversed(links) if run), "")
    if link in ("about", "into", "on") or (not link and any(word in ASKING and word.endswith("s") for word in words)):
        link = "in"
    return f" {link} " if link else " "


def _cased(word: str, sentence: str, is_first: bool) -> str:
    """As it would stand in the middle of a sentence."""
    shouted = sentence.isupper() and len(word) > 4
    return word.lower() if shouted or ((is_first or sentence.istitle()) and word.istitle() and len(word) > 1) else word
