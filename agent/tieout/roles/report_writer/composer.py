"""Making claims: code copies the quotations and figures, numbers the citations and states the counts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from tieout.contracts.analysis import Audit, Excerpt, Strength, Theme
from tieout.contracts.evaluation import Registered
from tieout.contracts.report import Amount, Claim, ClaimKind
from tieout.domain.folder import Domain
from tieout.domain.names import programmes_in, states_in
from tieout.domain.report import ReportWording, report_wording
from tieout.evidence.amounts import as_reported
from tieout.evidence.checks import check_claim
from tieout.evidence.checks.claim import local_states
from tieout.evidence.citations import cite, cited
from tieout.evidence.grounds import Place
from tieout.evidence.titles import auditee, is_of_its_states, short_title
from tieout.roles.report_writer.material import Material
from tieout.roles.subjects import subjects_of
from tieout.text.templates import capitalized, quoted

_SUM = r"\$\d(?:[\d,.]*\d)?(?: [mb]illion)?"
_RANGE = re.compile(rf"(?<=between ){_SUM} and {_SUM}|(?<!from ){_SUM} to {_SUM}")
_EACH_PERIOD = re.compile(r"(?:\s+\([^)]*\))?\s+((?:a|per|each)\s+(?:year|month)|annually)\b")


def evidence_of(*excerpts: Excerpt) -> list[str]:
    """Each one's own first, and then its lead-in's."""
    return [one.evidence for excerpt in excerpts for one in (excerpt, excerpt.lead_in) if one]


@dataclass(frozen=True)
class Composer:
    material: Material
    domain: Domain

    @cached_property
    def say(self) -> ReportWording:
        return report_wording(self.domain)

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
        material, place = self.material, Place(self.material.run.question)
        faults, _ = check_claim(
            claim,
            material.evidence,
            material.metrics,
            material.sources,
            self.domain,
            place=place,
            states=self._states,
            registered=self._registered,
        )
        return not faults

    @cached_property
    def _states(self) -> frozenset[str]:
        return local_states(self.material.sources.values(), self.domain)

    @cached_property
    def _registered(self) -> dict[str, Registered]:
        responses = {
            audit.response_evidence: Registered.model_validate({"response": audit.response.replace(" ", "_")})
            for audit in self.material.analysis.readings
            if audit.response and audit.response_evidence
        }
        return as_reported(responses, self.material.analysis.amounts)

    def first_that_ties(self, *wordings: Claim) -> Claim:
        """The fullest wording that the checks accept. The last is left to the evaluator."""
        return next(filter(self.ties, wordings[:-1]), wordings[-1])

    def who(self, report_id: int, *, on_subject: bool = True) -> str:
        """Such as "Texas (2014)". Where the question has no topic, the audit's subject is named too."""
        source = self.material.sources[report_id]
        name, heading = auditee(source), source.title.partition(": ")[0]
        if name == " and ".join(source.states) != "" and name != source.auditee and not is_of_its_states(source):
            name = self.say("somewhere", states=name)  # the state is where it was, and need not be who
        is_mixed = not (self.material.outline.topic or self.material.analysis.subjects)
        subjects = subjects_of(source.title, self.domain) if name and is_mixed and on_subject else ()
        subject = max(sorted(subjects), key=len, default="")
        return self.say(
            "who",
            name=name or short_title(heading if " " in heading else source.title) or self.say("unnamed"),
            year=source.year,
            subject=source.year and subject,
        )

    def example(self, excerpt: Excerpt, **layout: Any) -> Claim:
        """Who was audited, when, and the source's words."""
        parts = [one for one in (excerpt.lead_in, excerpt) if one]
        if excerpt.report_id in self.material.doubtful and not layout.get("label"):
            layout["label"] = self.say("doubtful")
        parts.sort(key=lambda one: self.material.evidence[one.evidence].statement_id or 0)
        words = " … ".join(quoted(one.quote) for one in parts)
        names = dict.fromkeys(self.who(excerpt.report_id, on_subject=wanted) for wanted in (True, False))
        return self.first_that_ties(
            *(self.claim(f"{who}: {words}.", "fact", evidence_of(excerpt), **layout) for who in names)
        )

    def figure(self, amount: Amount) -> str:
        """With its hedge and its period: "at least $2 million a year". That it is an estimate is its kind's to say."""
        hedge = "" if "estimat" in (amount.hedge or "") and amount.kind == "estimated" else amount.hedge or ""
        quote = self.material.evidence[amount.evidence].quote
        spans = (found for found in _RANGE.finditer(quote) if found.start() <= amount.start < found.end())
        text = next((found[0] for found in spans), amount.text)
        period = _EACH_PERIOD.match(quote, quote.find(text, max(amount.start - len(text), 0)) + len(text))
        words = (text, hedge) if hedge.startswith("or ") else (hedge, text)
        return " ".join(" ".join([*words, period[1] if period else ""]).split())

    def amount(self, amount: Amount) -> str:
        """As a clause: "auditors questioned at least $30.3 million (estimated, Federal share)"."""
        basis = self.say("basis_federal_share") if amount.basis == "federal_share" else ""
        figure = self.figure(amount)
        wording = "an_estimate" if amount.kind == "estimated" and figure.startswith(amount.text) else amount.kind
        if figure.startswith("estimated "):
            figure = self.say("an_estimated", amount=figure.removeprefix("estimated "))
        audit = self.material.audits.get(amount.report_id)
        is_part = amount.report_id in self.material.partly_studied or bool(
            audit and audit.several and audit.amounts[1:]
        )
        return self.say(f"amount_{wording}", amount=figure, basis=basis, part=is_part and self.say("of_a_finding"))

    def stated(self, amount: Amount, *, quote: bool, **layout: Any) -> Claim:
        """The source's own words say best what a sum is. Ours stand in where those are awkward, or used up."""
        excerpt = self.material.priced(amount)
        quotation = self.example(excerpt, **layout)
        if (quote and not excerpt.awkward) or amount.doubt:
            return quotation
        text = f"{self.who(amount.report_id)}: {self.amount(amount)}."
        return self.first_that_ties(self.claim(text, "fact", [amount.evidence], **layout), quotation)

    def sample(self, audit: Audit) -> str:
        assert audit.tested
        size, failed, unit = audit.tested.size, audit.tested.failed, audit.tested.unit
        percent = f"{failed / size:.0%}" if 0 < failed < size != 100 and size >= 20 and failed / size >= 0.01 else ""
        return self.say(
            "sample", failed=f"{failed:,}", size=f"{size:,}", unit=unit or self.say("items"), percent=percent
        )

    def details(self, excerpt: Excerpt) -> list[Claim]:
        """The sample result and main amount of an example's audit, where its own words do not give them."""
        audit = self.material.audits.get(excerpt.report_id)
        if audit is None or audit.several:
            return []
        said, parts = evidence_of(excerpt), []
        if audit.sample and audit.tested and audit.sample.evidence not in said and not audit.sample.awkward:
            parts.append((self.sample(audit), evidence_of(audit.sample)))
        for amount in (one for one in audit.amounts[:1] if not one.doubt and one.text not in excerpt.quote):
            parts.append((self.amount(amount), [amount.evidence]))
        choices = [parts, *([[one] for one in reversed(parts)] if len(parts) > 1 else [])] if parts else []
        wordings = (
            self.claim(self.say("details", details=", and ".join(texts)), "fact", chain(*names), layout="continue")
            for texts, names in (zip(*choice, strict=True) for choice in choices)
        )
        return [claim] if (claim := next(filter(self.ties, wordings), None)) else []

    def citations(self, excerpts: Iterable[Excerpt], label: str, **layout: Any) -> list[Claim]:
        """A bare list of reports, each tied to a quotation of its own."""
        by_report = {excerpt.report_id: excerpt.evidence for excerpt in excerpts}
        names = [by_report[report_id] for report_id in sorted(by_report)]
        return [self.claim("", "fact", names, label=label, **layout)] if names else []

    def spread(self, theme: Theme) -> tuple[dict[str, object], list[str | None]]:
        """The slots `count`, `floor` and `states`, and their metrics.

        Another report may say the same in words that were not recognized, so a count is a floor unless it has every
        report that is not clean. States are left out where counting them would mislead.
        """
        material, strength = self.material, theme.strength
        count, states = material.number(strength.reports), material.number(strength.states)
        is_all = count >= sum(audit.outcome != "clean" for audit in material.counted)
        slots: dict[str, object] = {"count": count, "floor": "" if is_all else self.say("floor"), "states": ""}
        placed = sum(bool(material.sources[one.report_id].states) for one in theme.excerpts)
        varies = material.number(material.analysis.totals.studied.states) > 1 and not material.question.frame.states
        if count < 2 or not varies or 2 * placed <= count or (states == 1 and placed < count):
            return slots, [strength.reports]
        wording = "one_state" if states == 1 else "some_states" if placed < count and is_all else "states"
        return slots | {"states": self.say(wording, count=states)}, [strength.reports, strength.states]

    def years(self, strength: Strength) -> tuple[str, list[str | None]]:
        first, last = (self.material.number(name) for name in (strength.first_year, strength.last_year))
        years = self.say("one_year" if first == last else "years", first=first, last=last) if first else ""
        return years, [strength.first_year, strength.last_year]

    def lowered(self, heading: str) -> str:
        """A heading as it reads within a sentence."""
        word = heading.split(" ", 1)[0].removesuffix("'s").removesuffix("’s")
        opening = " ".join(heading.split()[:3])
        names = [*programmes_in(opening, self.domain), *states_in(opening, self.domain), *self._states, "Federal"]
        names += [self.material.outline.topic or "_"]
        proper = word[1:] != word[1:].lower() or any(name.split()[0] == word for name in names)
        return (heading if proper else heading[:1].lower() + heading[1:]).rstrip(".")

    def sentence(self, wording: str, **values: object) -> str:
        return capitalized(self.say(wording, **values))
