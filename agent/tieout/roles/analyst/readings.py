"""What each report comes to: its outcome, main result, sample result, main amounts and the auditee's response."""

from tieout.contracts.analysis import Excerpt, Reading, Response
from tieout.contracts.report import Amount
from tieout.corpus.search.index import stems
from tieout.domain.folder import Domain
from tieout.register.deficiencies import stated_kinds
from tieout.roles.analyst.audits import Audit, Statement
from tieout.roles.analyst.candidates import failures
from tieout.roles.analyst.excerpts import awkwardness, excerpt, is_prose
from tieout.roles.analyst.main_amounts import losses, main_amounts, results
from tieout.roles.analyst.relevance import Subject

_OTHERS = 6


def read(audit: Audit, domain: Domain) -> Reading:
    # A sum that auditors ask to have refunded is a result, however mildly the rest is put.
    if any(map(losses, results(audit))) or _found_fault(audit, domain):
        return reading_of(audit, "adverse", None, domain)
    clean = [statement for statement in audit.relevant if statement.element == "clean" and is_prose(statement)]
    # Praise beside a recommendation or a reservation hides a finding as often as not.
    if any(map(_approves, clean)) and not _asks(audit) and not any(s.parsed.has("reservation") for s in clean):
        return reading_of(audit, "clean", _main_clean(clean), domain)
    found = [s for s in audit.relevant if s.element == "background" and s.parsed.has("finding") and is_prose(s)]
    return reading_of(audit, "unclear", next(iter(found), None), domain)


def reading_of(audit: Audit, outcome: str, headline: Statement | None, domain: Domain) -> Reading:
    """The rest of a reading follows from the outcome, and from the headline if that is already settled."""
    amounts: list[Amount] = []
    sample = None
    if outcome == "adverse":
        amounts = main_amounts(audit, [headline] if headline and losses(headline) else results(audit), domain)
        headline = headline or _main_failure(audit, amounts)
        sample = _sample(audit, domain)
    response, stated = _response(audit)
    return Reading.model_validate(
        {
            "report_id": audit.id,
            "outcome": outcome,
            "headline": excerpt(headline, domain) if headline else None,
            "others": _others(audit, headline, domain) if outcome == "adverse" else [],
            "sample": sample,
            "amounts": amounts,
            "response": response,
            "response_evidence": stated,
        }
    )


def _others(audit: Audit, headline: Statement | None, domain: Domain) -> list[Excerpt]:
    """Only of a full report, which has several results. A summary has one, said in several ways."""
    if not any(statement.in_full_text for statement in audit.statements):
        return []
    quoted = (excerpt(s, domain) for s in failures(audit) if s is not headline and s.element == "condition")
    return [one for one in quoted if awkwardness(one.quote) < 1][:_OTHERS]


def _found_fault(audit: Audit, domain: Domain) -> bool:
    """Many a clean audit has a "did not" in it. Auditors who recommend nothing must name a deficiency to count."""
    adverse = failures(audit)
    if not _asks(audit) and any(statement.parsed.has("no_findings") for statement in audit.relevant):
        return False
    if not _asks(audit) and any(statement.parsed.has("no_recommendations") for statement in audit.relevant):
        return any(stated_kinds(statement.parsed, audit.source.title, domain) for statement in adverse)
    if any(statement.element == "clean" and _approves(statement) for statement in audit.relevant):
        # Good results have causes too.
        return any(statement.parsed.faults or statement.element != "cause" for statement in adverse)
    return bool(adverse)


def _asks(audit: Audit) -> bool:
    return any(s.element == "recommendation" and not s.parsed.has("no_recommendations") for s in audit.relevant)


def _approves(clean: Statement) -> bool:
    """A study that only describes recommends nothing either."""
    return not clean.parsed.has("no_recommendations") or clean.parsed.has("effect", "clean", "no_findings")


def _main_clean(clean: list[Statement]) -> Statement:
    return min(clean, key=lambda s: (not s.parsed.has("clean"), s.parsed.has("no_recommendations"), s.in_full_text))


def _main_failure(audit: Audit, amounts: list[Amount]) -> Statement | None:
    if amounts:
        own = next(statement for statement in audit.statements if statement.evidence.id == amounts[0].evidence)
        same = (s for s in failures(audit) if any(amount.value == amounts[0].value for amount in s.amounts))
        if stated := own if own.adverse else next(same, None if failures(audit) else own):
            return stated
    title = set(stems(audit.source.title))

    def cost(numbered: tuple[int, Statement]) -> float:
        place, statement = numbered
        on_title = min(len(title & set(stems(statement.text))), 3)
        late = min(place, 4) * 0.5 + 2 * statement.in_full_text + 2 * (statement.element == "cause")
        telling = 0.3 * on_title + 0.5 * statement.parsed.has("finding", "sample") + bool(statement.amounts)
        return awkwardness(statement.text) + late - telling

    return min(enumerate(failures(audit)), key=cost, default=(0, None))[1]


def _sample(audit: Audit, domain: Domain) -> Excerpt | None:
    counted = [
        s for s in failures(audit) if s.element != "cause" and s.parsed.has("sample") and s.parsed.has("sampled")
    ]
    return excerpt(min(counted, key=lambda s: awkwardness(s.text) >= 3), domain) if counted else None


def _response(audit: Audit) -> tuple[Response | None, str | None]:
    """From one sentence, so that it can be cited. Where two sentences differ, that of disagreement is cited."""
    said: dict[Response, str] = {}
    replies = [s for s in audit.statements if s.element == "response" and not s.parsed.has("no_position")]
    # The agency that oversees the auditee comments too. It is the auditee only where nobody else is.
    own = [statement for statement in replies if not statement.parsed.has("overseer")]
    for statement in own if any(s.parsed.has("agreed", "disagreed") for s in own) else replies:
        parsed = statement.parsed
        against = [cue for cue in parsed.cues if cue.name == "disagreed"]
        agreed = any(cue.name == "agreed" and not any(map(cue.overlaps, against)) for cue in parsed.cues)
        if parsed.words.words[1:2] == ["we"] and statement.evidence.column != "auditee_response":
            continue  # the auditors' own answer to the response
        if parsed.has("partly_agreed") or (agreed and against):
            said.setdefault("partly agreed", statement.evidence.id)
        elif agreed or against:
            said.setdefault("agreed" if agreed else "disagreed", statement.evidence.id)
    if "partly agreed" in said or len(said) > 1:
        return "partly agreed", said.get("partly agreed") or said["disagreed"]
    return next(iter(said.items()), (None, None))


def background(audits: list[Audit], subject: Subject, domain: Domain) -> list[Excerpt]:
    """Sentences in the present tense that describe the subject itself, each saying something new."""
    scored = []
    for audit in audits:
        places = set(stems(" ".join(audit.source.states)))
        for statement in audit.relevant:
            parsed = statement.parsed
            if statement.element not in ("background", "criteria") or not parsed.has("describes", "criteria"):
                continue
            if parsed.has("finding", "method", "earlier_work") or not {"we", "our", "$"}.isdisjoint(parsed.words.words):
                continue
            quotation = excerpt(statement, domain)
            cost = awkwardness(quotation.quote)
            if cost >= 1 or not is_prose(statement) or (subject and subject.share(statement.text) < 0.6):
                continue
            words = set(stems(quotation.quote))
            opens = subject.share(" ".join(quotation.quote.split()[:8]))
            cost += (
                2 * bool(places & words) - parsed.has("describes") - opens + (statement.evidence.table == "findings")
            )
            scored.append((cost, -(audit.source.year or 0), words, quotation))
    kept: list[tuple[set[str], Excerpt]] = []
    for _, _, words, quotation in sorted(scored, key=lambda entry: entry[:2]):
        if len(kept) < 5 and all(len(words & other) < 0.55 * min(len(words), len(other)) for other, _ in kept):
            kept.append((words, quotation))
    return [quotation for _, quotation in kept]
