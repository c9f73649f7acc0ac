"""States, programmes and other names: a claim may use only those of its evidence and its sources."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.domain.folder import Domain
from tieout.domain.names import mentions
from tieout.evidence.checks.stated import Stated
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import Word
from tieout.text.dates import MONTH_NAMES
from tieout.text.figures import Figure, figures
from tieout.text.stems import stem
from tieout.text.words import word_spans, words_of

_CLAUSE = re.compile(r"[;:]|, |\b(?:and|but|while|whereas|against|versus|compared)\b")


class Named(NamedTuple):
    start: int
    end: int
    kind: str
    name: str


@lru_cache(maxsize=8192)
def named_in(text: str, domain: Domain, local_states: frozenset[str]) -> tuple[Named, ...]:
    found = [
        Named(*match.span(), "state", match[0])
        for state in sorted(local_states, key=lambda name: (-len(name), name))
        if state in text
        for match in re.finditer(rf"(?<!\w){re.escape(state)}(?!\w)", text)
    ]
    if known := mentions(words_of(text), domain):
        spans, kinds = word_spans(text), ("state", "place", "programme", "sign")
        found += [Named(spans[m.start][0], spans[m.end - 1][1], m.kind, m.name) for m in known if m.kind in kinds]
    kept: list[Named] = []
    for each in found:
        if not any(other.start <= each.start and each.end <= other.end for other in kept):
            kept.append(each)
    return tuple(sorted(kept))


def _named(grounds: Grounds, text: str) -> tuple[Named, ...]:
    return named_in(text, grounds.domain, grounds.local_states)


def _details(source: Source) -> str:
    return " ; ".join(
        filter(None, [source.title, source.auditor, source.auditee, source.external_id, source.report_type])
    )


def _names_of(grounds: Grounds, evidence: list[Evidence]) -> Iterator[str]:
    """The likeliest first, so that a caller who finds its name early reads no more."""
    sources = grounds.sources_of(evidence)
    for source in sources:
        yield from (*source.states, *source.programmes)
    for text in (*(item.quote for item in evidence), *map(_details, sources)):
        yield from (each.name for each in _named(grounds, text))
    # A state that only the surrounding text names is not one of which the quotation speaks.
    for item in evidence:
        stateless = item.report_id in grounds.in_scope and not grounds.in_scope[item.report_id].states
        yield from (e.name for e in _named(grounds, item.context) if e.kind in ("programme", "sign") or stateless)


def _framing(grounds: Grounds) -> str:
    """What a statement about the corpus, or a step to take, may borrow its names from."""
    labels = [f"{metric.label} ; {metric.value}" for metric in grounds.metrics]
    return " ; ".join([*labels, grounds.place.question if grounds.claim.kind != "fact" else ""])


def states_and_programmes(grounds: Grounds) -> Iterator[str]:
    for each in _named(grounds, grounds.own):
        if each.kind == "sign":
            continue
        evidence = grounds.evidence_at(each.start)
        if each.name in _names_of(grounds, evidence) or each.name in _names_of(grounds, grounds.counted):
            continue
        framed = each.name in (other.name for other in _named(grounds, _framing(grounds)))
        if framed and (each.kind == "programme" or grounds.metrics or grounds.claim.kind == "suggestion"):
            continue
        if each.name in _names_of(grounds, grounds.evidence):
            # "Ohio and Iowa did so [Report 1], and again [Report 2]" names both before either citation.
            if each.kind == "programme" or _in_a_list(grounds, each):
                continue
            yield f"{each.name} is not the subject of the report cited beside it."
            continue
        sources = grounds.sources_of(evidence)
        given = dict.fromkeys(n for s in sources for n in (s.programmes if each.kind == "programme" else s.states))
        about = f", which is about {', '.join(list(given)[:6])}" if given else ""
        yield f"{grounds.own[each.start : each.end]} is not in the cited evidence{about}."


def listed_states(grounds: Grounds) -> Iterator[str]:
    """The source names three states together, and the claim puts a fourth in the place of one."""
    for mine in (each for each in _lists(grounds, grounds.own) if len(each) > 2):
        theirs = _lists(grounds, grounds.quoted)
        if any(mine <= each for each in theirs):
            continue
        for each in theirs:
            if len(each) == len(mine) and len(mine - each) == 1 and len(grounds.sources) == 1:
                yield f"The source says that of {', '.join(sorted(each))}, not of {min(mine - each)}."


def _lists(grounds: Grounds, text: str) -> list[set[str]]:
    lists: list[set[str]] = []
    end = None
    for state in (each for each in _named(grounds, text) if each.kind == "state"):
        if end is None or not re.fullmatch(r",? (?:and )?", text[end : state.start]):
            lists.append(set())
        lists[-1].add(state.name)
        end = state.end
    return lists


def _in_a_list(grounds: Grounds, state: Named) -> bool:
    return any(
        re.fullmatch(r",? (?:and |or )?", grounds.own[min(state.end, other.end) : max(state.start, other.start)])
        for other in _named(grounds, grounds.own)
        if other != state and other.kind == "state"
    )


def evidence_about(grounds: Grounds, position: int) -> list[Evidence]:
    """The evidence cited for this part of the sentence, narrowed to the state that its clause names."""
    evidence = grounds.evidence_at(position)
    if len({item.report_id for item in evidence}) < 2 or "respectively" in grounds.own:
        return evidence
    cuts = [0, *(cut.end() for cut in _CLAUSE.finditer(grounds.own)), len(grounds.own) + 1]
    start, end = max(cut for cut in cuts if cut <= position), min(cut for cut in cuts if cut > position)
    states = [each for each in _named(grounds, grounds.own) if each.kind == "state" and start <= each.start < end]
    if len(states) != 1 or _in_a_list(grounds, states[0]):
        return evidence
    return [item for item in evidence if states[0].name in _names_of(grounds, [item])] or evidence


def swapped_name(grounds: Grounds, claimed: Stated, source: Stated) -> Iterator[str]:
    """The evidence names two programmes or states, and the claim gives one's figure to the other."""
    figure = claimed.figure
    if figure.kind not in ("money", "count") or claimed.duration:
        return
    for kind in ("programme", "state"):
        theirs = {each.name for each in _named(grounds, source.sentence) if each.kind == kind}
        mine = [each for each in _named(grounds, grounds.own) if each.kind == kind]
        if theirs and mine and not theirs & {each.name for each in mine}:
            nearest = min(mine, key=lambda each: abs(each.start - figure.start))
            if nearest.name in (each.name for each in _named(grounds, grounds.quoted)):
                yield f"The source gives {figure.text} for {', '.join(sorted(theirs))}, not {nearest.name}."
    yield from _swapped_payer(grounds, figure, source)


def _swapped_payer(grounds: Grounds, figure: Figure, source: Stated) -> Iterator[str]:
    """Two states are in one sentence, and the claim makes the other the one that paid."""
    position = source.sentence.find(source.figure.text)
    states = [each for each in _named(grounds, source.sentence) if each.kind in ("state", "place")]
    payers = [each.name for each in states if each.start < position]
    said = [e.name for e in _named(grounds, grounds.own) if e.kind == "state" and e.start < figure.start]
    if len(set(payers)) == len(set(said)) == 1 and payers[0] != said[0] and said[0] in (e.name for e in states):
        yield f"The source gives {figure.text} for {payers[0]}, not {said[0]}."


def other_names(grounds: Grounds) -> Iterator[str]:
    if not (suspects := _capitalized(grounds)):
        return
    known = _Known(grounds)
    unknown = [word for word in suspects if not known.has(word, _run(grounds, word))]
    for name in dict.fromkeys(" ".join(each.text for each in _run(grounds, word)) for word in unknown):
        form = re.search(rf"{re.escape(name)}[- ]\d\w*", grounds.own)
        if not (form and grounds.claim.kind == "suggestion" and grounds.studied(form[0])):
            yield f"The name “{name}” is not in the cited evidence. Use the source's own name, or leave it out."


def _capitalized(grounds: Grounds) -> list[Word]:
    """The words that look like names. States, programs and figures have checks of their own."""
    capitals = [word.text[0].isupper() for word in grounds.words if word.sense]
    title_case = grounds.place.heading and sum(capitals) > 0.7 * len(capitals)
    checked: list[Named | Figure] = [e for e in _named(grounds, grounds.own) if e.kind in ("state", "programme")]
    checked += figures(grounds.own)
    return [
        word
        for place, word in enumerate(grounds.words)
        if word.text[0].isupper()
        and len(word.text) > 1
        and stem(word.text) not in grounds.lexicon.common_names
        and not any(each.start <= word.start < each.end for each in checked)
        and not re.match(r"-?\d", grounds.own[word.end : word.end + 2])
        and (word.text[1].isupper() or (not title_case and _is_name(grounds, place)))
    ]


def _is_name(grounds: Grounds, place: int) -> bool:
    """A capital at the start of a sentence makes a name only if the word then behaves like one."""
    word = grounds.words[place]
    before = grounds.claim.text[: word.start].rstrip()
    if before and before[-1] not in ".:?!(;•—–-" and (place or not before.endswith("]")):
        return True
    if grounds.claim.kind != "fact" or word.sense is None or stem(word.text) in grounds.lexicon.senses:
        return False
    if word.tone or word.text.endswith(("s", "ing", "ed", "ly", "tion", "ment", "ight", "ble", "ial", "ive", "ous")):
        return False
    after = grounds.own[word.end :]
    acts = after.split()[:1] and after.split()[0] in grounds.lexicon.wording.acts.split()
    return bool(acts or re.match(r"'s\b| \(\d{4}| (?!State|Federal|Medic|Part )[A-Z][a-z]+ [A-Z]", after))


def _run(grounds: Grounds, word: Word) -> list[Word]:
    """The capitalised words around this one."""
    for found in re.finditer(r"[A-Z][\w']*(?:(?:[ -]| (?:of|for|and|&) )[A-Z][\w']*)*", grounds.own):
        if found.start() <= word.start < found.end():
            return [each for each in grounds.words if found.start() <= each.start < found.end() and each.text != "s"]
    return [word]


@lru_cache(maxsize=2048)
def _words_and_stems(text: str) -> tuple[list[str], set[str]]:
    words = words_of(text)
    return words, {stem(form) for word in words for form in (word, word.removesuffix("s"))}


class _Known:
    """The words of all that a claim may take a name from, and the acronyms that they spell."""

    def __init__(self, grounds: Grounds) -> None:
        evidence, sources = grounds.evidence, grounds.sources
        texts = [*(item.context for item in evidence), grounds.quoted, *map(_details, sources), _framing(grounds)]
        texts += [name for source in sources for name in (*source.states, *source.programmes)]
        texts += [item.status for item in evidence if item.status]
        read = [_words_and_stems(text) for text in dict.fromkeys(texts)]
        self.words = [word for words, _ in read for word in words]
        self.stems = set[str]().union(*(stems for _, stems in read))
        dates = (re.match(r"(\d{4})-(0[1-9]|1[0-2])", source.published or "") for source in sources)
        self.months = {MONTH_NAMES[int(date[2]) - 1] for date in dates if date and date[1] in grounds.own}

    def has(self, word: Word, run: list[Word]) -> bool:
        if stem(word.text) in self.stems or word.text in self.months:
            return True
        if len(word.text) > 6 and any(word.text.lower() in each.lower() for each in self.words):
            return True  # Congress and congressional; Compare and HospitalCompare
        if word.text[:2].isupper():
            letters = word.text.removesuffix("s").lower()
            every = "".join(each[0] for each in self.words).lower()
            main = "".join(each[0] for each in self.words if len(each) > 3 or each[0].isupper()).lower()
            return letters in self.stems or letters in every or letters in main
        initials = "".join(each.text[0] for each in run if each.text[0].isupper())
        acronyms = (each.removesuffix("s") for each in self.words if len(each) > 2 and each[:3].isupper())
        return any(acronym in initials or acronym == re.sub(r"(.)\1", r"\1", initials) for acronym in acronyms)
