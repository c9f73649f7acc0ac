"""Citations, quotations, and words that belong to the machinery."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tieout.evidence.checks.hedges import is_cautious
from tieout.evidence.citations import cite, cited
from tieout.evidence.grounds import Grounds
from tieout.evidence.quotations import Quotation, comparable, locate
from tieout.evidence.wording import CLAUSE_BREAK, senses, words_in
from tieout.register.mentions import amount_words
from tieout.text.sentences import split_sentences

_LOOSE_CITATION = re.compile(r"[\[(]\s*Reports?\b[^\])]{0,30}[\])]|\bReport #?\d+\b(?![-.]\w)\]?", re.I)
_BEFORE_A_VERB = re.compile(r"(?:\b(?:not|never|(?<!according )to|must|should|they)|n't) (?:\w+ly )?$", re.I)
_AFTER_A_COUNT = re.compile(r",\d{3}|\s?%| percent| (?:out )?of (?:the |its |their )?\d")


def citations(grounds: Grounds) -> Iterator[str]:
    written = list(dict.fromkeys(n for _, _, reports in grounds.citations for n in sorted(reports)))
    behind = list(dict.fromkeys(item.report_id for item in grounds.evidence))
    for report_id in written:
        if report_id not in grounds.in_scope:
            yield f"[Report {report_id}] is not one of the reports studied." + _instead(behind)
        elif report_id not in behind:
            yield f"It cites [Report {report_id}], but none of its evidence is from that report." + _instead(behind)
    elsewhere = cited(grounds.place.row or "")
    for report_id in behind:
        ids = ", ".join(item.id for item in grounds.evidence if item.report_id == report_id)
        if report_id not in grounds.in_scope:
            yield f"Its evidence {ids} is from a report that is not among those studied."
        elif (
            report_id not in written
            and report_id not in elsewhere
            and not (grounds.place.heading or grounds.place.cited)
        ):
            yield f"It rests on {ids} from [Report {report_id}], which it does not cite. Cite it, or drop {ids}."
    yield from _loose_citation(grounds)


def _loose_citation(grounds: Grounds) -> Iterator[str]:
    loose = next((one for one in _LOOSE_CITATION.finditer(grounds.own) if not _is_verb(one)), None)
    if loose and any(character.isdigit() for character in loose[0]) and loose[0] not in grounds.quoted:
        yield f"“{loose[0]}” is not a citation. Write each as [Report N]."


def _is_verb(found: re.Match[str]) -> bool:
    """As in "did not report 5 claims" and "hospitals report 5 of 25"."""
    text, (start, end) = found.string, found.span()
    is_marked = not re.fullmatch(r"[Rr]eport \d+", found[0]) or text.endswith("to Report", 0, start + len("Report"))
    return not is_marked and bool(_BEFORE_A_VERB.search(text, 0, start) or _AFTER_A_COUNT.match(text, end))


def _instead(behind: list[int]) -> str:
    return f" Its evidence is from {cite(behind[:8])}." if behind else ""


def sourced(grounds: Grounds) -> Iterator[str]:
    claim = grounds.claim
    if not claim.text.strip():
        yield "It is empty."
    elif claim.kind == "computed" and not claim.metrics:
        yield "It is a computed statement and cites no metric."
    elif not claim.evidence and not claim.metrics:
        yield "It cites nothing. Give the evidence that it rests on, or withdraw it."
    elif claim.kind == "fact" and not claim.metrics and grounds.citations:
        end = grounds.citations[-1][1]
        for start, stop in split_sentences(grounds.unquoted)[1:]:
            if start >= end and len(senses(words_in(grounds.own[start:stop], grounds.lexicon))) > 2:
                yield f"The sentence “{claim.text[start:stop]}” has no citation. Make it a claim of its own."


def quotations(grounds: Grounds) -> Iterator[str]:
    for quotation in grounds.quotations:
        near = grounds.quotable(grounds.evidence_at(quotation.start))
        places = [(source, spans) for source in near if (spans := locate(quotation.text, source))]
        if places:
            cuts = [_cut(grounds, quotation, comparable(source), spans) for source, spans in places]
            if all(cuts):
                yield f"The quotation “{_short(quotation.text)}” is cut so as to lose “{cuts[0]}”. Quote that too."
        elif other := next((item for item in grounds.evidence if locate(quotation.text, item.quote)), None):
            yield f"“{_short(quotation.text)}” is from [Report {other.report_id}], not the report cited beside it."
        elif grounds.claim.kind == "fact" or not locate(quotation.text, grounds.place.question):
            yield (
                f"“{_short(quotation.text)}” is not word for word in the cited evidence. "
                "Copy the words exactly, or drop the quotation marks."
            )


def _cut(grounds: Grounds, quotation: Quotation, source: str, spans: list[tuple[int, int]]) -> str | None:
    """The negation, hedge or exception that governs the quoted words and was left out, unless the claim restates it."""
    start, end = spans[0][0], spans[-1][1]
    if len(spans) == 1 and start == 0 and end >= len(source) - 1:
        return None
    before = _clause_before(source, start)
    skipped = " ".join(source[one[1] : other[0]] for one, other in pairwise(spans))
    return (
        _lost_negation(grounds, quotation, before, skipped)
        or _lost_hedge(grounds, quotation, before, skipped)
        or _lost_exception(grounds, quotation, source[end:])
    )


def _clause_before(source: str, start: int) -> str:
    opening = max((first for first, _ in split_sentences(source) if first <= start), default=0)
    # The quotation's first word is included so that a clause which begins with it is seen to begin.
    breaks = CLAUSE_BREAK.finditer(source, opening, start + 12)
    return source[max((each.end() for each in breaks if each.start() <= start), default=opening) : start]


def _is_statement(grounds: Grounds, quotation: Quotation) -> bool:
    """It says that something happened, and is more than a term."""
    words = words_in(quotation.text, grounds.lexicon)
    return len(words) > 4 or any(word.tone or word.text.endswith("ed") for word in words)


def _lost_negation(grounds: Grounds, quotation: Quotation, before: str, skipped: str) -> str | None:
    lexicon = grounds.lexicon
    if lost := next((word for word in words_in(skipped, lexicon) if word.negator), None):
        return lost.text
    negators = [word for word in words_in(before, lexicon) if word.negator]
    restated = any(
        word.negator or (word.tone == "adverse" and grounds.quotations[0].start <= word.end + 12)
        for word in words_in(grounds.own[: quotation.start], lexicon)
    )
    if not negators or restated:
        return None
    adjacent = len(before[negators[-1].end :].split()) <= 1
    affirms = _is_statement(grounds, quotation) and not any(word.negator for word in words_in(quotation.text, lexicon))
    return before[negators[-1].start :].strip()[:60] if adjacent or affirms else None


def _lost_hedge(grounds: Grounds, quotation: Quotation, before: str, skipped: str) -> str | None:
    said, estimated = f"{grounds.beside} {quotation.text}", amount_words(grounds.domain)["estimated"]
    if not (is_cautious(grounds, said) or estimated.search(said)):
        if (doubt := grounds.lexicon.cue("doubts").search(f"{before} {skipped}")) and _is_statement(grounds, quotation):
            return doubt[0]
        if (estimate := estimated.search(f"{before} {skipped}")) and re.search(r"\d", quotation.text):
            return estimate[0]
    bound = re.search(r"\b(at least|up to|as much as|approximately) $", before)
    return bound[1] if bound and bound[1] not in said else None


def _lost_exception(grounds: Grounds, quotation: Quotation, after: str) -> str | None:
    rest = after.lstrip(", ")
    exception = grounds.lexicon.cue("exceptions").match(rest)
    if not exception or exception[0] in grounds.own or (exception[0] == "not" and after[0] != " "):
        return None
    return " ".join(rest.split()[:6]) if _is_statement(grounds, quotation) else None


def machinery(grounds: Grounds) -> Iterator[str]:
    found = grounds.lexicon.cue("machinery").search(grounds.brief) or re.search(r"\{\{?\w*\}\}?|⟨\w*⟩", grounds.brief)
    if found and found[0].lower() not in f"{grounds.quoted} {grounds.place.question}".lower():
        yield f"“{found[0]}” speaks of how the report was made. Say what the reports found."


def _short(text: str) -> str:
    return text if len(text) <= 120 else f"{text[:70]} … {text[-45:]}"
