"""Making claims: code copies the quotations, numbers the citations and states the counts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tieout.contracts.analysis import Excerpt, Strength, Theme
from tieout.contracts.corpus import Source
from tieout.contracts.report import Amount, Claim, ClaimKind
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.domain.names import programmes_in, states_in
from tieout.evidence.checks import check_claim
from tieout.evidence.citations import cite, cited
from tieout.evidence.grounds import Place
from tieout.evidence.titles import auditee, short_title
from tieout.register import builtin
from tieout.register.documents import passage
from tieout.roles.report_writer.material import Material
from tieout.text.words import words_of

_INNER_QUOTES = str.maketrans({"“": "‘", "”": "’"})
_EACH_PERIOD = re.compile(r"(?:\s+\([^)]*\))?\s+((?:a|per|each)\s+(?:year|month)|annually)\b")
_OUTCOMES = {"set_aside": "set aside", "savings": "saw possible savings of"}


def quoted(text: str) -> str:
    return f"“{' '.join(text.translate(_INNER_QUOTES).split()).rstrip('.;,: ')}”"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], joint: str = "and") -> str:
    if len(items) < 3:
        return f" {joint} ".join(items)
    comma = "; " if any("," in item for item in items) else ", "
    return f"{comma.join(items[:-1])}{comma}{joint} {items[-1]}"


def amount_phrase(amount: Amount, sentence: str) -> str:
    """What the audit did: "questioned an estimated $26.7 million in Federal funds"."""
    estimated = amount.kind == "estimated" or "estimat" in sentence[: amount.start].lower()
    hedge = amount.hedge or ("an estimated" if estimated else "")
    funds = " in Federal funds" if amount.basis == "federal_share" else ""
    period = _EACH_PERIOD.match(sentence, amount.start + len(amount.text))
    funds += f" {period[1]}" if period else ""
    estimate = ", by estimate" if estimated and "estimat" not in hedge else ""
    return " ".join(f"{_OUTCOMES.get(amount.kind, 'questioned')} {hedge} {amount.text}{funds}{estimate}".split())


def _unnamed(source: Source) -> str:
    return f"A {source.year} report" if source.year else "An undated report"


@dataclass(frozen=True)
class Pen:
    material: Material
    domain: Domain

    def claim(
        self,
        text: str,
        kind: ClaimKind,
        evidence: Iterable[str] = (),
        metrics: Iterable[str | None] = (),
        **layout: Any,
    ) -> Claim:
        """The sentence, closed by a citation of each report behind it that it does not cite already."""
        names = list(dict.fromkeys(evidence))
        known = self.material.evidence
        reports = [known[name].report_id for name in names if name in known]
        text = " ".join(text.split())
        if missing := cite(report_id for report_id in reports if report_id not in cited(text)):
            body, stop = (text[:-1], text[-1]) if text.endswith((".", "?")) else (text, "")
            text = f"{text} {missing}" if stop == "?" else f"{body} {missing}{stop}".strip()
        used = list(dict.fromkeys(name for name in metrics if name))
        return Claim(id="", text=text, kind=kind, evidence=names, metrics=used, **layout)

    def ties(self, claim: Claim) -> bool:
        material = self.material
        place = Place(material.run.question)
        return not check_claim(claim, material.evidence, material.metrics, material.sources, self.domain, place=place)[
            0
        ]

    def first_that_ties(self, *wordings: Claim) -> Claim:
        """The fullest wording that the checks accept. The last is left to the evaluator."""
        return next(filter(self.ties, wordings[:-1]), wordings[-1])

    def example(self, excerpt: Excerpt, *, detailed: bool = False, **layout: Any) -> Claim:
        """Who was audited, when, and the auditors' words; with `detailed`, also the sample result and the amount."""
        details = self._details(excerpt) if detailed else []
        choices = [details, *([[one] for one in reversed(details)] if len(details) > 1 else []), []]
        wordings = [self.attributed(excerpt, choice, **layout) for choice in choices[not details :]]
        if self._subject(excerpt):
            wordings.append(self.attributed(excerpt, [], bare=True, **layout))
        return self.first_that_ties(*wordings, self.plainest(excerpt.evidence, **layout))

    def attributed(
        self, excerpt: Excerpt, details: Sequence[tuple[str, list[str]]], *, bare: bool = False, **layout: Any
    ) -> Claim:
        """`details` are phrases for the bracket, each with the evidence behind it. `bare` names no subject."""
        source = self.material.sources[excerpt.report_id]
        who, year = auditee(source) or short_title(source.title), str(source.year or "")
        audit = f"{year}, on {subject}" if year and not bare and (subject := self._subject(excerpt)) else year
        bracket = "; ".join([audit] * bool(who and audit) + [phrase for phrase, _ in details])
        words = f"the deficiencies included {quoted(excerpt.item)}" if excerpt.item else quoted(excerpt.quote)
        text = f"{who or _unnamed(source)}{f' ({bracket})' if bracket else ''}: {words}."
        return self.claim(text, "fact", [excerpt.evidence, *(name for _, names in details for name in names)], **layout)

    def _subject(self, excerpt: Excerpt) -> str:
        """A question with no topic brings unlike audits together. The title then says what a quotation is about."""
        source = self.material.sources[excerpt.report_id]
        if self.material.question.frame.topic.strip() or not auditee(source):
            return ""
        known, title = thesaurus(self.domain), words_of(source.title)
        # A title's first words, or one word alone, are too often the auditee.
        found = {
            name: end - start
            for start, end, name in known.find(title)
            if start and end - start > 1 and name in known.terms.subjects and name not in known.terms.incidental
        }
        said = {name for _, _, name in known.find(words_of(excerpt.item or excerpt.quote))}
        subject = max(found, key=found.__getitem__, default="")
        return "" if subject in said else subject

    def plainest(self, evidence_id: str, **layout: Any) -> Claim:
        """The source's whole sentence, and its year."""
        piece = self.material.evidence[evidence_id]
        text = f"{_unnamed(self.material.sources[piece.report_id])}: {quoted(piece.quote)}."
        return self.claim(text, "fact", [evidence_id], **layout)

    def _details(self, excerpt: Excerpt) -> list[tuple[str, list[str]]]:
        details = []
        reading = self.material.readings.get(excerpt.report_id)
        sample = reading.sample if reading else None
        if (
            sample
            and (
                result := next(
                    (
                        (f"{s.failed:,}", f"{s.size:,}")
                        for s in builtin.read(passage(sample.quote), self.domain).samples
                    ),
                    None,
                )
            )
            and not re.search(rf"\b{result[1]}\b|^[Oo]f (?:the )?\d", excerpt.item or excerpt.quote)
        ):
            details.append((f"{result[0]} of {result[1]} sampled items failed", [sample.evidence]))
        amount = self.material.main_amount(excerpt.report_id)
        if amount and amount.text not in (excerpt.item or excerpt.quote):
            phrase = amount_phrase(amount, self.material.evidence[amount.evidence].quote)
            details.append((f"the audit as a whole {phrase}", [amount.evidence, *amount.settled_by]))
        return details

    def citations(self, excerpts: Iterable[Excerpt], label: str, **layout: Any) -> list[Claim]:
        """A bare list of reports, each tied to a quotation of its own."""
        by_report = {excerpt.report_id: excerpt.evidence for excerpt in excerpts}
        names = [by_report[report_id] for report_id in sorted(by_report)]
        return [self.claim("", "fact", names, label=label, **layout)] if names else []

    def reach(self, theme: Theme) -> tuple[str, list[str | None]]:
        """Such as "14 reports in 7 states", with its metrics."""
        text, strength = counted(self.material.number(theme.strength.reports), "report"), theme.strength
        if states := self.states(theme):
            return f"{text} in {states}", [strength.reports, strength.states]
        return text, [strength.reports]

    def states(self, theme: Theme) -> str:
        """How many states a theme spans. Empty where that would mislead, as when a national report is among them."""
        material = self.material
        count = material.number(theme.strength.states)
        if len(theme.excerpts) < 2 or not count or material.number(material.analysis.totals.studied.states) < 2:
            return ""
        placed = sum(1 for excerpt in theme.excerpts if material.sources[excerpt.report_id].states)
        if material.question.frame.states or 2 * placed <= len(theme.excerpts):
            return ""
        if placed < len(theme.excerpts):
            return f"at least {count} states" if count > 1 else ""
        return f"{count} states" if count > 1 else "only 1 state"

    def years(self, strength: Strength) -> str:
        first, last = (self.material.number(name) for name in (strength.first_year, strength.last_year))
        return "" if not first else f"in {first}" if first == last else f"from {first} to {last}"

    def lowered(self, heading: str) -> str:
        """A heading as it reads within a sentence."""
        word = heading.split(" ", 1)[0].removesuffix("'s").removesuffix("’s")
        opening = " ".join(heading.split()[:3])
        names = [*programmes_in(opening, self.domain), *states_in(opening, self.domain), "Federal"]
        names += [state for source in self.material.sources.values() for state in source.states]
        proper = word[1:] != word[1:].lower() or any(name.split()[0] == word for name in names)
        return (heading if proper else heading[:1].lower() + heading[1:]).rstrip(".")
