"""`tieout check`: the evaluator's checks, for claims that someone else wrote."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tieout.contracts.corpus import Source
from tieout.contracts.errors import UsageError
from tieout.contracts.evaluation import CheckedClaim
from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Claim, ClaimKind
from tieout.contracts.settings import Settings
from tieout.domain.folder import Domain, load_domain
from tieout.evidence.amounts import registered
from tieout.evidence.checks.claim import check_claim, local_states
from tieout.evidence.checks.names import named_in
from tieout.evidence.citations import canonical, cited, cited_numbers, uncited
from tieout.evidence.grounds import Place
from tieout.evidence.passages import best_passages
from tieout.evidence.wording import lexicon, words_in
from tieout.run.check_drafts import BadEntry, Written, read_claims
from tieout.run.check_sources import INLINE, LONGEST, CitedReports, load_cited, sentences_of
from tieout.text.figures import figures

_READ_WHOLE = 40
"""Sentences. In longer evidence nearly any word or figure stands somewhere, so only the likeliest count."""


@dataclass
class _Case:
    id: str
    text: str
    problems: list[str] = field(default_factory=list)
    claim: Claim | None = None
    evidence: list[Evidence] = field(default_factory=list)
    best: Evidence | None = None
    judged: bool = False


def check_file(path: Path, settings: Settings, tell: Callable[[str], None] | None = None) -> list[CheckedClaim]:
    """One result for each claim, in order. A draft's sentences that state no fact and cite nothing have none."""
    tell = tell or (lambda message: None)
    domain = load_domain(settings.vocabulary, settings.domain)
    entries, is_draft = read_claims(path)
    if is_draft:
        stating = [entry for entry in entries if isinstance(entry, Written) and _states_a_fact(entry.claim, domain)]
        if skipped := len(entries) - len(stating):
            tell(f"Not checked: {skipped} sentence{'s' if skipped > 1 else ''} with no citation and no sign of a fact.")
        entries = [*stating]
    if not entries:
        raise UsageError(f"{path} holds no claims to check.")
    reports = load_cited([entry for entry in entries if isinstance(entry, Written)], settings, tell)
    domain = reports.domain or domain
    states = local_states(reports.sources.values(), domain) | reports.local_states
    cases = [_check(entry, number, reports, domain, states) for number, entry in enumerate(entries, 1)]
    if settings.model:
        _judge(cases, reports.sources, settings, domain, tell)
    return [
        CheckedClaim(
            id=case.id,
            supported=not case.problems,
            problems=case.problems,
            claim=case.text,
            passage=case.best.quote if case.best else None,
            report_id=case.best.report_id if case.best and case.best.report_id != INLINE else None,
            page=case.best.page if case.best else None,
            judged=case.judged,
        )
        for case in cases
    ]


def _states_a_fact(sentence: str, domain: Domain) -> bool:
    known = lexicon(domain)
    if cited(sentence) or cited_numbers(sentence) or len(sentence) > LONGEST:
        return True
    if _kind(sentence, domain) == "suggestion" or known.cue("about_the_draft").search(sentence):
        return any(figure.kind == "money" for figure in figures(sentence))
    words = words_in(sentence, known)
    if any(figure.kind not in ("year", "day") and figure.text.lower() != "one" for figure in figures(sentence)):
        return True
    if sentence.endswith(":") or len(words) < 3:
        return False
    named = named_in(sentence, domain, frozenset())
    telling = any(word.tone or word.negator or word.text.endswith("ed") for word in words)
    return bool(named or telling or "“" in sentence or known.cue("telling").search(sentence))


def _kind(sentence: str, domain: Domain) -> ClaimKind:
    plain = uncited(sentence)
    return "suggestion" if plain.endswith("?") or lexicon(domain).cue("steps").match(plain) else "fact"


def _check(
    entry: Written | BadEntry, number: int, reports: CitedReports, domain: Domain, states: frozenset[str]
) -> _Case:
    if isinstance(entry, BadEntry):
        return _Case(entry.id, "", [entry.problem])
    if len(entry.claim) > LONGEST:
        return _Case(entry.id, entry.claim, [f"It is over {LONGEST:,} characters long. Give one sentence at a time."])
    apart = entry.evidence is not None or entry.external_id is not None
    if entry.evidence is not None:
        text = uncited(canonical(entry.claim, dict.fromkeys(cited_numbers(entry.claim), INLINE)))
    elif unknown := [number for number in cited_numbers(entry.claim) if number not in reports.ids]:
        problems = [reports.shared.get(name, f"[{name}] is not in the corpus, or is hidden.") for name in unknown]
        return _Case(entry.id, entry.claim, problems)
    else:
        text = canonical(entry.claim, reports.ids)
    case = _Case(entry.id, entry.claim)
    case.evidence, case.problems = _evidence(entry, text, number, reports, domain)
    if case.problems:
        return case
    case.best = best_passages(uncited(text), case.evidence, domain)[0]
    kind = "fact" if apart else _kind(text, domain)
    case.claim = Claim(id=f"c{number}", text=text, kind=kind, evidence=[item.id for item in case.evidence])
    pool = {item.id: item for item in case.evidence}
    faults, _ = check_claim(
        case.claim,
        pool,
        {},
        reports.sources,
        domain,
        place=Place(cited=apart),
        states=states,
        registered=registered(case.evidence, reports.readings),
    )
    case.problems = [fault.message for fault in faults]
    return case


def _evidence(
    entry: Written, text: str, number: int, reports: CitedReports, domain: Domain
) -> tuple[list[Evidence], list[str]]:
    """The sentences to check a claim against, and what is wrong with how it gives its source."""
    if entry.evidence is not None:
        texts = [entry.evidence] if isinstance(entry.evidence, str) else entry.evidence
        given = [item for row, each in enumerate(texts) for item in sentences_of(each, INLINE, f"inline{number}", row)]
        problems = [] if given else ["Its evidence is empty."]
        return given if len(given) <= _READ_WHOLE else _likeliest(text, given, domain), problems
    if entry.external_id is not None:
        named, problems = reports.named(entry.external_id, entry.finding_index)
        whole = entry.finding_index is not None and len(named) <= _READ_WHOLE
        return named if whole else _likeliest(text, named, domain), problems
    evidence: list[Evidence] = []
    problems = [] if cited(text) else ["It states a fact and cites no report. Add [Report N]."]
    for report_id in cited(text):
        if sentences := reports.sentences.get(report_id):
            evidence += _likeliest(uncited(text), sentences, domain)
        else:
            problems.append(f"[Report {report_id}] is not in the corpus, or is hidden.")
    return evidence, problems


def _likeliest(claim: str, sentences: list[Evidence], domain: Domain) -> list[Evidence]:
    """With the sentences on each side of the best, which often hold the whole of which it gives a part."""
    best = best_passages(claim, sentences, domain)
    if not best:
        return []
    place = sentences.index(best[0])
    around = sentences[max(place - 1, 0) : place + 2]
    around = [item for item in around if (item.table, item.row_id) == (best[0].table, best[0].row_id)]
    return [item for item in sentences if item in best or item in around]


def _judge(
    cases: list[_Case], sources: dict[int, Source], settings: Settings, domain: Domain, tell: Callable[[str], None]
) -> None:
    from tieout.llm.client import connect
    from tieout.roles.evaluator.judge import judge, needs_judging

    due = {case.claim.id: case for case in cases if case.claim and not case.problems and needs_judging(case.claim)}
    evidence = {item.id: item for case in due.values() for item in case.evidence}
    with connect(settings, None, domain=domain, note=tell) as model:
        judgment = judge([case.claim for case in due.values() if case.claim], evidence, {}, sources, model)
    for name in judgment.read:
        due[name].judged = True
    for fault in judgment.faults:
        due[fault.claim_id or ""].problems.append(fault.message)
    if unjudged := len(due) - len(judgment.read):
        tell(f"The model gave no usable judgment of {unjudged} of the claims. They passed the exact checks only.")
