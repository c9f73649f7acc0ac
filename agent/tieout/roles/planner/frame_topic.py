"""What is left of a question once its asking words are taken away: the topic, as a noun phrase.

These lists are the English of asking an auditor's question, whatever the domain, so they work with no vocabulary.
"""

import re
from itertools import groupby, pairwise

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
_PERSISTS = _set("keep keeps kept continue fail failed")
_SILENT = ASKING | STOP_WORDS | _ASIDES
_VAGUE = _set("program programs programme programmes state federal government agency agencies money and of the area")
_GIVES_BACK = re.compile(r"\b(?:giv(?:e|ing)|gave|pay(?:ing)?|paid|send(?:ing)?|sent)\s+back\b")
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


def _uncapitalised(topic: str, domain: Domain) -> str:
    """ "Personal Care Services" is no name, however it was typed."""
    spans = word_spans(topic)
    for start, end, name in thesaurus(domain).find([topic[a:b] for a, b in spans]):
        first, last = spans[start][0], spans[end - 1][1]
        if topic[first:last].lower() == name:
            topic = f"{topic[:first]}{name}{topic[last:]}"
    return topic


class _Sentence:
    """Its words. A place is the position of one of them."""

    def __init__(self, text: str, domain: Domain) -> None:
        self.text, self.spans = text, word_spans(text)
        self.words = [text[start:end] for start, end in self.spans]
        self.lower = [word.lower() for word in self.words]
        self.in_terms = {  # "cost reports" and "single audits" are subjects, whatever their words
            place
            for start, end, _ in thesaurus(domain).find(self.words, asked=True)
            if end - start > 1 or (self.words[start].isupper() and not text.isupper())
            for place in range(start, end)
        }
        hyphens = [place for place in range(len(self.words) - 1) if self.between(place, place + 1) == "-"]
        self.fixed = {*self.in_terms, *hyphens, *(place + 1 for place in hyphens)}
        """The places of terms and of words such as "follow-up", which are kept as they are."""

    def between(self, before: int, after: int) -> str:
        return self.text[self.spans[before][1] : self.spans[after][0]]


def _phrase(text: str, domain: Domain) -> str:
    sentence = _Sentence(_GIVES_BACK.sub("return", text), domain)
    content = [place for place, word in enumerate(sentence.lower) if place in sentence.fixed or word not in _SILENT]
    opening = set(sentence.lower[: content[0]]) if content else set()
    is_clause = bool(opening & {*_HELPERS, "how", "when", "whether", "if"}) and not opening & _ABOUT
    content = _with_subject_words(sentence.lower, content, is_clause=is_clause)
    if not (content := _without_doer(sentence, content, is_clause=is_clause)):
        return ""
    pieces = _pieces(sentence, content)
    if is_clause:
        pieces = _clause_as_noun(sentence, content, pieces)
    topic = re.sub(r"\s+", " ", "".join(_with_whole_ending(sentence, content[-1], pieces))).strip()
    return topic + ")" * (topic.count("(") - topic.count(")"))


def _with_subject_words(lower: list[str], content: list[int], *, is_clause: bool) -> list[int]:
    """With the asking words that here belong to the subject: "special needs", "states reported costs"."""
    places = set(content)
    places |= {
        place
        for place, word in enumerate(lower)
        if (word in _AFTER and place - 1 in places) or (word in _BEFORE and place + 1 in places)
    }
    for place in range(1, len(lower) - 1):
        follows_doer = place - 1 in places or (is_clause and lower[place - 1] == "states")
        is_verb = lower[place] == "reported" or (lower[place] == "report" and is_clause)
        if is_verb and follows_doer and lower[place + 1] not in _ABOUT:
            places.add(place)
    return sorted(places)


def _without_doer(sentence: _Sentence, content: list[int], *, is_clause: bool) -> list[int]:
    """Less an opening such as "state agencies keep", which any audit could have."""
    lower = sentence.lower
    while len(content) > 1 and lower[content[0]] in _DOERS and content[0] not in sentence.fixed:
        first, second = content[:2]
        if second == first + 1 and lower[second] not in _NOUN and lower[second] not in _DOERS:
            break  # "state hospitals"
        content = content[1:]
    return content[1:] if is_clause and len(content) > 2 and lower[content[0]] in _PERSISTS else content


def _pieces(sentence: _Sentence, content: list[int]) -> list[str]:
    """The words that matter, with a link between each two."""
    shown = [_cased(word, sentence.text, place == 0) for place, word in enumerate(sentence.words)]
    pieces = [shown[content[0]]]
    for before, place in pairwise(content):
        pieces += [_link(sentence.between(before, place), sentence.lower[before + 1 : place]), shown[place]]
    return pieces


def _clause_as_noun(sentence: _Sentence, content: list[int], pieces: list[str]) -> list[str]:
    """Unchanged unless a known verb comes early, outside a relative clause and not before "by"."""
    lower = sentence.lower
    verbs = [place for place in content[:4] if lower[place] in _NOUN and place not in sentence.fixed]
    if not verbs or len(content) == 1:
        return pieces
    verb, before = verbs[0], set(lower[: verbs[0]])
    if before & _RELATIVES - {lower[0]} or lower[verb + 1 : verb + 2] == ["by"]:
        return pieces
    is_passive = bool(before & _BEING) and not lower[verb].endswith("ing")
    return _as_noun(pieces, content.index(verb) * 2, is_passive)


def _with_whole_ending(sentence: _Sentence, last: int, pieces: list[str]) -> list[str]:
    """A clause at the end is dropped or completed, and not left cut short."""
    if len(pieces) > 2 and pieces[-1] in _NOUN and pieces[-1].endswith(("ed", "paid")):
        pieces = pieces if last in sentence.in_terms else pieces[:-2]  # "services billed to Medicare", less Medicare
    tail = sentence.lower[last + 1 :]
    if len(pieces) > 2 and _RELATIVES & set(pieces[-2].split()) and tail and set(tail) <= STOP_WORDS:
        return [*pieces, f" {' '.join(tail)}"]  # "that patients did not have"
    return pieces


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
    return _last_preposition(between, words)


def _last_preposition(between: str, words: list[str]) -> str:
    """As a link. One that only says what the audits are about becomes "in"."""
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
