"""Making claims: code copies the quotations, numbers the citations and states the counts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tieout.contracts.analysis import Excerpt, Strength
from tieout.contracts.corpus import Source
from tieout.contracts.names import programmes_in, states_in
from tieout.contracts.report import Amount, Claim, ClaimKind
from tieout.contracts.vocabulary import Vocabulary
from tieout.evidence.checks import check_claim
from tieout.evidence.citations import cite, cited
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.samples import failures

_INNER_QUOTES = str.maketrans({"“": "‘", "”": "’"})
_LONGEST_NAME = 60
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


def auditee(source: Source) -> str:
    """Who was audited, as briefly as the source allows. Empty where it does not say."""
    if source.auditee and len(source.auditee) <= _LONGEST_NAME:
        unsaid = [state for state in source.states[:1] if state.casefold() not in source.auditee.casefold()]
        return ", ".join([source.auditee, *unsaid]) if len(source.states) == 1 else source.auditee
    return listed(source.states) if len(source.states) <= 2 else ""


def amount_phrase(amount: Amount) -> str:
    """What the audit did: "questioned an estimated $26.7 million in Federal funds"."""
    hedge = amount.hedge or ("an estimated" if amount.kind == "estimated" else "")
    funds = " in Federal funds" if amount.basis == "federal_share" else ""
    estimate = ", by estimate" if amount.kind == "estimated" and "estimat" not in hedge else ""
    return " ".join(f"{_OUTCOMES.get(amount.kind, 'questioned')} {hedge} {amount.text}{funds}{estimate}".split())


@dataclass(frozen=True)
class Pen:
    material: Material
    vocabulary: Vocabulary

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

    def first_that_ties(self, *wordings: Claim) -> Claim:
        """The fullest wording that the checks accept. The last is left to the evaluator."""
        material = self.material
        for claim in wordings[:-1]:
            if not check_claim(claim, material.evidence, material.metrics, material.sources, self.vocabulary)[0]:
                return claim
        return wordings[-1]

    def example(self, excerpt: Excerpt, *, detailed: bool = False, **layout: Any) -> Claim:
        """Who was audited, when, and the auditors' words; with `detailed`, also the sample result and the amount."""
        details = self._details(excerpt) if detailed else []
        choices = [details, *([[one] for one in reversed(details)] if len(details) > 1 else []), []]
        wordings = [self.attributed(excerpt, choice, **layout) for choice in choices[not details :]]
        return self.first_that_ties(*wordings, self.attributed(self.material.whole(excerpt.evidence), [], **layout))

    def attributed(self, excerpt: Excerpt, details: Sequence[tuple[str, str]], **layout: Any) -> Claim:
        """`details` are phrases for the bracket, each with the evidence behind it."""
        source = self.material.sources[excerpt.report_id]
        who, year = auditee(source), str(source.year or "")
        bracket = [year] if who and year else []
        bracket += [phrase for phrase, _ in details]
        lead = who or (f"A {year} report" if year else "An undated report")
        text = (
            f"{lead} ({'; '.join(bracket)}): {quoted(excerpt.quote)}."
            if bracket
            else f"{lead}: {quoted(excerpt.quote)}."
        )
        return self.claim(text, "fact", [excerpt.evidence, *(name for _, name in details)], **layout)

    def _details(self, excerpt: Excerpt) -> list[tuple[str, str]]:
        details = []
        reading = self.material.readings.get(excerpt.report_id)
        sample = reading.sample if reading else None
        if sample and (result := failures(sample.quote)) and not re.search(rf"\b{result[1]}\b", excerpt.quote):
            details.append((f"{result[0]} of {result[1]} sampled items failed", sample.evidence))
        amount = self.material.main_amount(excerpt.report_id)
        if amount and amount.text not in excerpt.quote:
            details.append((f"the audit as a whole {amount_phrase(amount)}", amount.evidence))
        return details

    def citations(self, excerpts: Iterable[Excerpt], label: str, **layout: Any) -> list[Claim]:
        """A bare list of reports, each tied to a quotation of its own."""
        by_report = {excerpt.report_id: excerpt.evidence for excerpt in excerpts}
        names = [by_report[report_id] for report_id in sorted(by_report)]
        return [self.claim("", "fact", names, label=label, **layout)] if names else []

    def reach(self, strength: Strength) -> tuple[str, list[str | None]]:
        """ "14 reports in 7 states", with its metrics."""
        number = self.material.number
        text = counted(number(strength.reports), "report")
        if number(strength.reports) > 1 and number(strength.states) and self.several_states:
            return f"{text} in {counted(number(strength.states), 'state')}", [strength.reports, strength.states]
        return text, [strength.reports]

    def years(self, strength: Strength) -> str:
        first, last = (self.material.number(name) for name in (strength.first_year, strength.last_year))
        return "" if not first else f"in {first}" if first == last else f"from {first} to {last}"

    @property
    def several_states(self) -> bool:
        """Whether counts of states mean anything here: not where the audits are of one state, or mostly of none."""
        sources = self.material.sources.values()
        placed = sum(1 for source in sources if source.states)
        return (
            len(self.material.question.frame.states) != 1
            and 2 * placed > len(sources)
            and (self.material.number(self.material.analysis.totals.studied.states) > 1)
        )

    def lowered(self, heading: str) -> str:
        """A heading as it reads within a sentence."""
        word = heading.split(" ", 1)[0].removesuffix("'s").removesuffix("’s")
        opening = " ".join(heading.split()[:3])
        names = [*programmes_in(opening, self.vocabulary), *states_in(opening, self.vocabulary), "Federal"]
        names += [state for source in self.material.sources.values() for state in source.states]
        proper = word[1:] != word[1:].lower() or any(name.split()[0] == word for name in names)
        return (heading if proper else heading[:1].lower() + heading[1:]).rstrip(".")
