"""What recurs in this scope, whether or not the vocabulary knows it.

Every clause that states a failure offers its own openings as headings. A report supports one only through a clause
with the same verb and the same telling words, so the heading is true of every report counted.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from tieout.corpus.search.index import stems, variants
from tieout.domain.folder import Domain
from tieout.register.deficiencies import deficiencies, general_stems
from tieout.roles.analyst.audits import Audit, Statement
from tieout.roles.analyst.candidates import Candidate, Mention, failures
from tieout.roles.analyst.clauses import PAID_FOR, Clause, failure_clauses, payment_clauses, request_clause

_MOST = 40
_DEALING = frozenset({"comply", "meet", "claim", "claimed", "pay", "paid", "make", "made", "billed", "received"})
"""Verbs that say that a rule was broken, and leave open which."""
_FILLERS = re.compile(r"\b(?:all|some|certain|several|many|any) (?:of )?|\b(?:these|those|such) | in place\b")


def recurring_failures(audits: Sequence[Audit], topic: str, domain: Domain) -> list[Candidate]:
    clauses = [
        clause
        for audit in audits
        for statement in failures(audit)
        for clause in (*failure_clauses(statement), *payment_clauses(statement))
    ]
    by_id = {audit.id: audit for audit in audits}
    actors = {word: name for name, words in deficiencies(domain).actors.items() for word in words}
    found = []
    in_titles = Counter(stem for audit in audits for stem in set(stems(audit.source.title)))
    usual = {stem for stem, times in in_titles.items() if times > max(len(audits) / 3, 2)}
    other_names = {stem for wording in variants(topic, domain) for stem in stems(wording)}
    asked = other_names & (usual | set(stems(topic)))
    usual |= other_names
    places = set(stems(" ".join(state for audit in audits for state in audit.source.states)))
    common = other_names | places | {stem for stem, times in in_titles.items() if times > max(len(audits) / 6, 2)}
    for model, cut, members in _recurring(clauses, asked, usual, domain, actors):
        states = {state for clause in members for state in by_id[_report(clause)].source.states}
        if model.lead == PAID_FOR:
            if not topic or _adds_to(model, cut, common, domain):
                found.append(_payments(model, cut, members))
        else:
            who = None if _is_thing(model, actors) else _who(members, actors, len(states))
            found.append(_failure(model, cut, members, who))
    return found


def recurring_requests(requests: Iterable[Statement], domain: Domain) -> list[Candidate]:
    found = []
    for model, cut, members in _recurring(list(filter(None, map(request_clause, requests))), set(), set(), domain, {}):
        wording = _wording(model, cut).replace(" its ", " the ")
        found.append(_candidate(wording, "", members))
    return found


def _recurring(
    clauses: Sequence[Clause], topic: set[str], usual: set[str], domain: Domain, actors: dict[str, str]
) -> list[tuple[Clause, int, list[Clause]]]:
    """The best-supported wordings: each as a clause, where it is cut, and the clauses that say the same.

    The words of the `topic` go without saying in a scope, and those `usual` in its titles make no theme alone.
    """
    general = general_stems(domain)
    same = {_stem(verb): _stem(verbs[0]) for verbs in deficiencies(domain).same_verbs for verb in verbs}
    holding: dict[tuple[str, str], set[int]] = defaultdict(set)
    offered: dict[tuple[str, frozenset[str]], list[tuple[Clause, int]]] = defaultdict(list)
    for number, clause in enumerate(clauses):
        words, verb = clause.words.words, _stem(clause.words.words[clause.verb])
        action = same.get(verb, verb) if clause.lead or verb == "lack" else f"wrongly {verb}"
        thing = _stems(words, clause.subject[-1:]) if _is_thing(clause, actors) else set()
        if clause.lead == PAID_FOR:
            action, verb = PAID_FOR, "have"
        elif thing:
            action = f"{action} of {min(thing)}"
        for stem in thing | _stems(words, range(clause.verb + 1, min(clause.end + 3, len(words)))):
            holding[action, stem].add(number)
        if clause.lead.startswith("w") and not thing:
            continue
        for cut in clause.cuts:
            needed = thing | _stems(words, range(clause.verb + 1, cut))
            telling = (needed | {verb}) - general - {"have"}
            enough = len(telling) >= 2 or (clause.lead == PAID_FOR and len(needed) >= 2)
            if enough and telling - topic - usual and not _has_name(clause, cut):
                # In "personal care services", a word that is general alone says which care.
                named = _stems(words, range(clause.verb + 1, cut - 1)) if clause.lead == PAID_FOR else set()
                wanted = (needed - general | named) - topic or needed - general or needed
                offered[action, frozenset(wanted)].append((clause, cut))

    supported = []
    for (action, required), wordings in offered.items():
        members = set.intersection(*(holding[action, stem] for stem in required))
        reports = len({_report(clauses[number]) for number in members})
        if reports > 1 or len(required) > 1:
            supported.append((reports * (1 + 0.15 * min(len(required), 5)), members, wordings))
    chosen: list[tuple[Clause, int, list[Clause]]] = []
    used: set[int] = set()
    for _, members, wordings in sorted(supported, key=lambda entry: -entry[0]):
        if len(chosen) < _MOST and len(members & used) < 0.5 * len(members):
            used |= members
            said = Counter(_wording(*wording).lower() for wording in wordings)
            model, cut = min(wordings, key=lambda w: (-said[_wording(*w).lower()], w[1] - w[0].verb))
            chosen.append((model, cut, [clauses[number] for number in sorted(members)]))
    return chosen


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return "".join(stems(word)) or (word if word == "have" else "")


def _stems(words: list[str], places: range) -> set[str]:
    return {stem for place in places if words[place].isalpha() and (stem := _stem(words[place]))} - {"have", "certain"}


def _report(clause: Clause) -> int:
    return clause.statement.evidence.report_id


def _has_name(clause: Clause, cut: int) -> bool:
    """A heading is for every auditee, so it has no possessive name in it, and nothing that points back."""
    return bool(re.search(r"[A-Z]\w+['’]s\b|\bthis\b", clause.spelt(range(clause.verb, cut))))


def _is_thing(clause: Clause, actors: dict[str, str]) -> bool:
    """Whether the subject is something like "case files", and not the auditee."""
    if not clause.subject:
        return False
    last = clause.subject[-1]
    written = clause.spelt(range(last, last + 1))
    common = written.islower() or (last == 1 and written.istitle() and written.endswith("s") and "were" in clause.lead)
    return common and clause.words.words[last] not in actors and (bool(actors) or clause.lead.startswith("w"))


def _wording(clause: Clause, cut: int) -> str:
    said = clause.spelt(range(clause.verb + (clause.lead == PAID_FOR), cut))
    plain = said.startswith(("have ", "comply ", "meet ")) or re.search(r"accordance|timely|correctly|on time", said)
    manner = "" if plain and clause.lead else clause.manner.replace("timely", "promptly")
    return _FILLERS.sub("", f"{manner} {said}".strip())


def _who(members: Sequence[Clause], actors: dict[str, str], states: int) -> str:
    """Those who failed, in the plural: by their kind where the clauses agree on it."""
    # A state's name may be a contractor's short name too, so only the word "state" tells.
    named = Counter(
        "states" if "state" in words else actors[words[-1]]
        for clause in members
        if (words := [clause.words.words[place] for place in clause.subject]) and words[-1] in actors
    )
    who, times = named.most_common(1)[0] if named else ("auditees", 0)
    agreed = times >= 0.8 * named.total() and times >= len(members) / 2
    return who if agreed and (who != "states" or states > 1) else "auditees"


def _failure(model: Clause, cut: int, members: list[Clause], who: str | None) -> Candidate:
    """With no `who`, the subject is the clause's own."""
    manners = Counter(clause.manner for clause in members if clause.manner)
    wording = _wording(model, cut)
    if manners and model.lead and model.words.words[model.verb] not in ("have", "comply", "meet"):
        # What was not done at all was not done properly either, so the qualified wording is true of every report.
        manner = next(iter(manners)) if len(manners) == 1 else "properly"
        wording = _wording(model._replace(manner=manner), cut)
    always = " always" if model.lead and any(clause.sometimes for clause in members) else ""
    alone = len({_report(clause) for clause in members}) == 1
    if who is None:
        subject = _shared_subject(model, members)
    elif alone:
        subject = "the auditee"
    else:
        subject, wording = who, re.sub(r"\bits\b", "their", wording)
    lead = f" {model.lead}{always}" if model.lead else ""
    plain = re.sub(r"\b(?:its|their)\b", "the", wording)
    if model.lead.startswith("w"):
        requirement = f"controls to ensure that {subject} {'are' if 'were' in model.lead else 'is'} {plain}"
    elif re.match(r"(?:have|lacked|establish\w*|implement\w*|develop\w*) ", plain):
        requirement = plain.split(" ", 1)[1]
    elif model.lead == "did not" and who is None and subject.endswith("s"):
        requirement = f"controls to ensure that {subject} {plain}"
    elif model.lead == "did not":
        requirement = f"procedures to {plain}"
    else:
        requirement = f"controls over {model.spelt(range(model.verb + 1, cut)).removeprefix('its ')}"
    # An overstated claim is the effect of a failure, whichever it was.
    vague = model.words.words[model.verb] in _DEALING or bool(re.match(r"overstated (?:\w+ )?claims? ", wording))
    return replace(_candidate(f"{subject}{lead} {wording}", requirement, members), broad=vague)


def _adds_to(model: Clause, cut: int, common: set[str], domain: Domain) -> bool:
    """Whether it says more about what was paid for than the question did. A place is no deficiency."""
    words = [model.spelt(range(place, place + 1)) for place in range(model.verb + 1, cut)]
    said = set(stems(" ".join(word for word in words if not word.istitle())))
    return bool(said - common - general_stems(domain))


def _payments(model: Clause, cut: int, members: list[Clause]) -> Candidate:
    """It says where the money went wrong and not how, so it gives way to any theme that does."""
    things = _wording(model, cut)
    doubted = any(clause.statement.parsed.has("doubt") for clause in members)
    heading = f"Payments for {things} were questioned" if doubted else f"Improper payments were made for {things}"
    return replace(_candidate(heading, f"checks that claims for {things} are allowable", members), broad=True)


def _shared_subject(model: Clause, members: Sequence[Clause]) -> str:
    """As much of the subject as every clause has, without an owner's name."""
    start = model.subject[-1]
    while start > model.subject.start and all(model.words.words[start - 1] in c.words.words for c in members):
        if not model.spelt(range(start - 1, start)).replace("-", "").isalpha():
            break
        start -= 1
    subject = model.spelt(range(start, model.subject.stop))
    subject = subject.lower() if start == 1 and subject[1:].islower() else subject
    return subject if subject.endswith("s") or model.words.words[model.subject.start - 1] != "the" else f"the {subject}"


def _candidate(heading: str, requirement: str, members: Iterable[Clause]) -> Candidate:
    candidate = Candidate(heading[:1].upper() + heading[1:], requirement)
    for clause in members:
        candidate.add(Mention(clause.statement, clause.cue))
    return candidate
