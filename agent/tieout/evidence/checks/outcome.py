"""A clean result turned adverse or the reverse, and a negation lost or added."""

import re
from collections.abc import Iterator
from itertools import groupby

from tieout.contracts.evidence import Evidence
from tieout.evidence.checks.opposites import reversed_word
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import SOUND, UNSOUND, Tone, Word, senses, tones, words_in
from tieout.register.groups import LOSSES
from tieout.text.figures import figures
from tieout.text.stems import stem

Clause = list[Word]


def tones_of(grounds: Grounds, evidence: list[Evidence]) -> set[Tone]:
    found = {tone for item in evidence for tone in tones(grounds.read(item))}
    sums = (each for item in evidence for each in grounds.money(item))
    if "adverse" not in found and any(each.kind in (*LOSSES, "set_aside") for each in sums):
        found.add("adverse")
    return found


def outcome(grounds: Grounds) -> Iterator[str]:
    problem = _made_adverse(grounds) or _made_clean(grounds)
    if not problem and grounds.claim.kind == "fact":
        problem = _negation(grounds) or _ruled_out(grounds) or reversed_word(grounds)
    if problem:
        yield problem


def _made_adverse(grounds: Grounds) -> str | None:
    fact = grounds.claim.kind == "fact"
    if tones(grounds.words) != {"adverse"} or (fact and not any(word.tone for word in grounds.words)):
        return None
    # Each report behind a fact must bear it out. An inference may set a clean audit beside the others.
    adverse = [word.start for word in grounds.words if word.tone or word.negator]
    reports = dict.fromkeys(item.report_id for start in adverse for item in grounds.evidence_at(start))
    groups = [[item for item in grounds.evidence if item.report_id == n] for n in reports]
    for group in groups if fact else [grounds.evidence]:
        if all(item.table != "recommendations" for item in group) and _is_clean(grounds, group):
            return f"The source gives a clean result, and the claim makes it adverse: “{group[0].quote}”"
    return None


def _made_clean(grounds: Grounds) -> str | None:
    if tones(grounds.words) != {"clean"} or grounds.quotations or grounds.metrics or grounds.place.heading:
        return None
    # "64 percent complied" is true of a source that counts only the 36 that did not.
    counted = any(figure.kind in ("percent", "fraction") for figure in figures(grounds.own))
    if counted or _denied_alike(grounds) or re.search(r"\b(?:could|would) have\b", grounds.own):
        return None
    if tones_of(grounds, grounds.evidence) == {"adverse"}:
        finding = next((item for item in grounds.evidence if tones(grounds.read(item))), grounds.evidence[0])
        return f"The source is adverse, and the claim makes it a clean result: “{finding.quote}”"
    if grounds.claim.kind == "fact" and (failed := _not_cleared(grounds)):
        return f"The source clears only a part, and the claim clears this too: “{failed}”"
    return None


def _not_cleared(grounds: Grounds) -> str | None:
    """A failure that a clean claim takes in: it names the matter that failed, or rests on "65 of 100 complied"."""
    if grounds.lexicon.cue("limits").search(grounds.own) or re.search(r"[$£€]|\d of (?:the )?\d", grounds.own):
        return None
    clauses = [(item, clause) for item in grounds.evidence for clause in _clauses(grounds.read(item))]
    failed = [(item, clause) for item, clause in clauses if tones(clause) == {"adverse"}]
    clean = [(item, clause) for item, clause in clauses if "clean" in tones(clause)]
    cleared = {sense for _, clause in clean for sense in senses(clause)}
    for item, clause in failed:
        shared = senses(clause) & senses(grounds.words) - cleared
        if len(shared) > 1 and any(word.sense == SOUND and word.denied for word in clause):
            return _words(item, clause)
    return _words(*failed[0]) if failed and clean and _drops_the_count(grounds, clean) else None


def _drops_the_count(grounds: Grounds, clean: list[tuple[Evidence, Clause]]) -> bool:
    """The source says how many were in order, and the claim gives no number."""
    counted = all(re.search(r"\b\d{1,3}\b", item.quote[: clause[-1].end]) for item, clause in clean)
    return counted and not any(figure.kind == "count" for figure in figures(grounds.own))


def _words(item: Evidence, clause: Clause) -> str:
    return item.quote[clause[0].start : clause[-1].end]


def _denied_alike(grounds: Grounds) -> bool:
    """ "Sums that were not overpayment collections" clears nobody, where the source says so too."""
    cleared = [word for word in grounds.words if word.tone == "clean"]
    return all(
        re.search(r"\b(?:was|were) not $", grounds.own[: word.start])
        and re.search(rf"\b(?:was|were) not (?:\w+ )?{re.escape(word.text)}\b", grounds.quoted)
        for word in cleared
    )


def _is_clean(grounds: Grounds, evidence: list[Evidence]) -> bool:
    clean = False
    for item in evidence:
        found = tones_of(grounds, [item])
        if "adverse" in found or (not found and grounds.claim.kind != "fact"):
            return False
        clean = clean or bool(found)
    return clean


def _clauses(words: tuple[Word, ...]) -> list[Clause]:
    return [list(clause) for _, clause in groupby(words, key=lambda word: word.clause)]


def _negation(grounds: Grounds) -> str | None:
    """A word that one text denies and the other affirms, in the clauses that say most nearly the same."""
    theirs = [(item, clause, senses(clause)) for item in grounds.evidence for clause in _clauses(grounds.read(item))]
    for mine in _asserted(grounds):
        said = senses(mine)
        for word in (word for word in mine if word.sense and word.sense != UNSOUND):
            alike = [(len(said & held), item, clause) for item, clause, held in theirs if word.sense in held]
            # The very word counts before its synonyms.
            alike = [each for each in alike if any(stem(w.text) == stem(word.text) for w in each[2])] or alike
            if problem := _contradicted(grounds, word, mine, alike):
                return problem
    return None


def _asserted(grounds: Grounds) -> list[Clause]:
    """The claim's clauses, less "the audit found" and those that may speak of the rest of what the source counts."""
    shares = [
        each.start
        for each in figures(grounds.own)
        # A rate, "the 90 percent match", is no share of what was counted.
        if each.kind in ("percent", "fraction") and not grounds.own[: each.start].endswith(("the ", " a "))
    ]
    opening = grounds.lexicon.cue("attribution").match(grounds.own)
    clauses = _clauses(tuple(word for word in grounds.words if not opening or word.start >= opening.end()))
    return [] if 0 in shares else [c for c in clauses if not any(c[0].start <= at <= c[-1].end for at in shares)]


def _contradicted(grounds: Grounds, word: Word, mine: Clause, alike: list[tuple[int, Evidence, Clause]]) -> str | None:
    """`alike` are the source's clauses that have the word, each with how many senses it shares with the claim's."""
    best = max((shared for shared, _, _ in alike), default=0)
    if best < 2:
        return None
    close = [(item, clause) for shared, item, clause in alike if shared >= best - 1]
    if word.denied and not _has_opposite(grounds, word) and all(_affirms(grounds, c, word, mine) for _, c in close):
        return f"The claim denies “{word.text}”, which the source affirms: “{_words(*close[0])}”"
    # A free paraphrase has many ways to deny without a negator: "kept them from", "in ways that broke".
    if len(senses(mine) - senses(words_in(grounds.about, grounds.lexicon))) > 2:
        return None
    # The source finds one thing in order and another not, and the claim may speak of the first.
    if word.sense == SOUND and any(shared >= 3 and tones(other) == {"clean"} for shared, _, other in alike):
        return None
    if _affirms(grounds, mine, word, close[0][1]) and all(_denies(other, word) for _, other in close):
        return f"The claim affirms “{word.text}”, which the source denies: “{_words(*close[0])}”"
    return None


def _ruled_out(grounds: Grounds) -> str | None:
    """A fault that the source names only to say that it found none, though it is adverse on other matters."""
    for word in (word for word in grounds.words if word.sense == UNSOUND and word.tone == "adverse"):
        uses = [(item, w) for item in grounds.evidence for w in grounds.read(item) if stem(w.text) == stem(word.text)]
        if uses and all(each.tone == "clean" for _, each in uses):
            item, use = uses[0]
            mine = [each for each in grounds.words if each.clause == word.clause]
            theirs = [each for each in grounds.read(item) if each.clause == use.clause]
            if len(senses(mine) & senses(theirs)) >= 3 and not any(each.negator for each in mine):
                return f"The source found no “{use.text}”: “{_words(item, theirs)}”"
    return None


def _has_opposite(grounds: Grounds, word: Word) -> bool:
    """ "Lacked support" is "unsupported", and "did not comply" is the end of "55 complied, but 45 did not"."""
    if re.search(r"\b(?:did|was|were|had) not[.;]|\b(?:not|failed to): ", grounds.quoted):
        return True
    # In "no material error" and "no pension contributions", what is denied comes later.
    if grounds.own[: word.start].endswith("no ") and any(w.sense and w.start == word.end + 1 for w in grounds.words):
        return True
    return bool(re.search(rf"\b(?:un|in|im|non-?){re.escape(stem(word.text))}", grounds.quoted, re.I))


def _denies(clause: Clause, word: Word) -> bool:
    same = [each for each in clause if stem(each.text) == stem(word.text)]
    return all(each.denied for each in same or clause if each.sense == word.sense)


def _affirms(grounds: Grounds, clause: Clause, word: Word, other: Clause) -> bool:
    if _has_negation(grounds, clause, word, other):
        return False
    alike = [each for each in clause if each.sense == word.sense]
    if all(each.unrealised for each in alike) and not all(e.unrealised for e in other if e.sense == word.sense):
        return False
    return word.sense != SOUND or any(each.tone == "clean" for each in alike)


def _has_negation(grounds: Grounds, clause: Clause, word: Word, other: Clause) -> bool:
    """A negator, or an adverse word of its own that could stand for the other's negation."""
    first = next((each.start for each in clause if each.sense == word.sense), clause[-1].end)
    if any(each.negator and not (each.unrealised and each.start > first) for each in clause):
        return True
    shared = {stem(each.text) for each in other}
    own = [each for each in clause if stem(each.text) not in shared]
    return any(each.sense == UNSOUND or each.text.lower() in grounds.lexicon.half_negators for each in own)
