"""What code can tell of a paraphrase: its outcome, its hedges, its reach, and whether the evidence speaks of it."""

import re
from collections.abc import Iterator
from itertools import groupby

from tieout.contracts.evidence import Evidence
from tieout.evidence.amounts import LOSSES, sums_in
from tieout.evidence.checks.names import named_in
from tieout.evidence.figures import figures
from tieout.evidence.grounds import Grounds
from tieout.evidence.phrases import flat
from tieout.evidence.wording import CLAUSE_BREAK, Tone, Word, senses, stem, tones, words_in

_SPOKEN_OF = 0.4
"""The share of a fact's words that its evidence must hold."""
_SEVERAL = 3


def _clauses(words: tuple[Word, ...]) -> list[list[Word]]:
    return [list(clause) for _, clause in groupby(words, key=lambda word: word.clause)]


def _tones(grounds: Grounds, evidence: list[Evidence]) -> set[Tone]:
    found = {tone for item in evidence for tone in tones(grounds.read(item))}
    if "adverse" not in found and any(
        each.kind in (*LOSSES, "set_aside")
        for item in evidence
        for each in sums_in(item.quote, grounds.vocabulary, item.context)
    ):
        found.add("adverse")
    return found


def outcome(grounds: Grounds) -> Iterator[str]:
    said, fact = tones(grounds.words), grounds.claim.kind == "fact"
    explicit = {word.tone for word in grounds.words if word.tone}
    if said == {"adverse"} and (explicit or not fact):
        reports = dict.fromkeys(item.report_id for item in grounds.evidence)
        groups = (
            [[item for item in grounds.evidence if item.report_id == n] for n in reports]
            if fact
            else [grounds.evidence]
        )
        for group in groups:
            if all(item.table != "recommendations" and _tones(grounds, [item]) == {"clean"} for item in group):
                yield f"[Report {group[0].report_id}] gives a clean result here, and the claim makes it adverse: “{group[0].quote}”"
                return
    if (
        said == {"clean"}
        and _tones(grounds, grounds.evidence) == {"adverse"}
        and not grounds.quotations
        and not grounds.metrics
    ) and (
        not any(figure.kind in ("percent", "fraction") for figure in figures(grounds.own)) and not grounds.place.heading
    ):
        yield f"The evidence is adverse, and the claim makes it a clean result: “{grounds.evidence[0].quote}”"
        return
    if fact:
        yield from _negations(grounds)
        yield from _contrasts(grounds)


def _negations(grounds: Grounds) -> Iterator[str]:
    theirs = [(item, clause) for item in grounds.evidence for clause in _clauses(grounds.read(item))]
    for mine in _clauses(grounds.words):
        for word in mine:
            if not word.sense or word.sense == "(unsound)":
                continue
            alike = [
                (len(senses(mine) & senses(clause)), item, clause)
                for item, clause in theirs
                if word.sense in senses(clause)
            ]
            best = max((shared for shared, _, _ in alike), default=0)
            close = [(item, clause) for shared, item, clause in alike if shared >= best - 1]
            if best < 2:
                continue
            if word.denied and all(_affirms(clause, word.sense, mine) for _, clause in close):
                yield f"The claim denies “{word.text}”, which the source affirms: “{_words(*close[0])}”"
                return
            if _affirms(mine, word.sense, close[0][1]) and all(_denies(clause, word.sense) for _, clause in close):
                yield f"The claim affirms “{word.text}”, which the source denies: “{_words(*close[0])}”"
                return


def _denies(clause: list[Word], sense: str) -> bool:
    return all(word.denied for word in clause if word.sense == sense)


def _affirms(clause: list[Word], sense: str, other: list[Word]) -> bool:
    """With no negation, and no adverse word of its own that could stand for the other's negation."""
    shared = {stem(word.text) for word in other}
    if any(word.negator or (word.sense == "(unsound)" and stem(word.text) not in shared) for word in clause):
        return False
    if any(word.text.lower() in ("only", "yet", "if", "should", "would", "could", "left", "few") for word in clause):
        return False
    return sense != "(sound)" or any(word.tone == "clean" for word in clause)


def _words(item: Evidence, clause: list[Word]) -> str:
    return item.quote[clause[0].start : clause[-1].end]


def _contrasts(grounds: Grounds) -> Iterator[str]:
    about = " ; ".join([grounds.quoted, *(f"{source.title} ; {source.auditee or ''}" for source in grounds.sources)])
    for entries in grounds.lexicon.contrasts:
        for entry in entries:
            if (said := entry.search(grounds.own)) and not entry.search(about):
                if any(entry.search(flat(item.context)) for item in grounds.evidence):
                    continue
                rivals = [
                    found for other in entries if (found := other.search(about)) and not other.search(grounds.own)
                ]
                if rivals:
                    yield f"The claim says “{said[0]}” where the source says “{rivals[0][0]}”."
                    return


def hedges(grounds: Grounds) -> Iterator[str]:
    """Hedges on what happened. Those on figures are checked with the figures."""
    lexicon = grounds.lexicon
    absolute = lexicon.cue("absolutes").search(grounds.own)
    if (
        absolute
        and not lexicon.cue("absolutes").search(grounds.quoted)
        and not re.match(r"\w*[ ]?\d", grounds.own[absolute.end() :])
    ) and (limit := lexicon.cue("limits").search(grounds.quoted)):
        yield f"The claim says “{absolute[0].strip()}” where the source says “{limit[0]}”. Keep the source's limit."
    if (
        grounds.quotations
        or lexicon.cue("doubts").search(grounds.beside)
        or lexicon.cue("cautions").search(grounds.beside)
    ):
        return
    doubted: list[tuple[str, set[str]]] = []
    firm: set[str] = set()
    for item in grounds.evidence:
        words = grounds.read(item)
        governed: set[Word] = set()
        for doubt in lexicon.cue("doubts").finditer(flat(item.quote)):
            after = [word for word in words if word.start >= doubt.end()]
            reach = [word for word in after if word.clause == after[0].clause and word.sense][:4]
            doubted.append((doubt[0], senses(reach[:1]) | {"*" + sense for sense in senses(reach)}))
            governed |= set(reach)
        firm |= senses([word for word in words if word not in governed])
    mine = senses(grounds.words)
    for doubt_word, marks in doubted:
        head = {mark for mark in marks if not mark.startswith("*")}
        only_doubted = {mark[1:] for mark in marks if mark.startswith("*")} - firm
        if (head & mine & only_doubted and (len(marks) < 3 or len({m[1:] for m in marks} & mine) > 1)) or len(
            only_doubted & mine
        ) > 1:
            yield f"The source says “{doubt_word}”, and the claim states it as certain. Keep the hedge."
            return


def done(grounds: Grounds) -> Iterator[str]:
    """A recommendation, or a remedy that no source mentions, told as something done."""
    lexicon, own = grounds.lexicon, grounds.own
    if any(lexicon.cue("done_statuses").search(item.status or "") for item in grounds.evidence):
        return
    findings = [flat(item.quote) for item in grounds.evidence]
    later = lexicon.cue("afterwards").search(own)
    for remedy in lexicon.remedies:
        told = next((found for found in remedy.finditer(own) if _happened(grounds, own, found)), None)
        if told and not any(_happened(grounds, text, found) for text in findings for found in remedy.finditer(text)):
            if grounds.claim.kind == "fact" or later:
                yield f"No cited source says that this was done (“{told[0]}”). Say what was found or recommended."
                return
    if later and not lexicon.cue("afterwards").search(grounds.quoted) and not lexicon.cue("recommending").search(own):
        if not any(
            _happened(grounds, t, f) for t in findings for remedy in lexicon.remedies for f in remedy.finditer(t)
        ):
            yield f"No cited source says what happened afterwards (“{later[0]}”)."
            return
    if grounds.claim.kind == "fact" and all(item.table == "recommendations" for item in grounds.evidence):
        asked = {word.text.lower() for item in grounds.evidence for word in grounds.read(item)}
        roots = {stem(word) for word in asked}
        past = [
            w
            for w in grounds.words
            if w.sense and w.text.endswith("ed") and w.text.lower() not in asked and stem(w.text) in roots
        ]
        if past and not lexicon.cue("recommending").search(grounds.beside) and "adverse" not in tones(grounds.words):
            yield f"The evidence is a recommendation, and the claim tells it as done (“{past[0].text}”)."


def _happened(grounds: Grounds, text: str, verb: re.Match[str]) -> bool:
    """Not denied, asked for, or a mere adjective ("the revised rate")."""
    start = max(text.rfind(". ", 0, verb.start()), 0)
    lead = CLAUSE_BREAK.split(text[start : verb.start()])[-1]
    if re.search(r"\b(?:the|an?|its|their|be|being|of|for|with|yet to have|and|or|from) $", lead) and not lead.endswith(
        "and "
    ):
        return False
    if re.match(r" (?:by (?:the )?(?:law|statute|section)|under|in (?:the|section))\b", text[verb.end() :]):
        return False
    close = " ".join(lead.split()[-7:])
    if any(word.negator for word in words_in(close, grounds.lexicon)):
        return False
    return not (
        grounds.lexicon.cue("recommending").search(lead)
        or re.search(r"\b(?:if|had it|whether|may|might)\b", lead, re.I)
    )


def reach(grounds: Grounds) -> Iterator[str]:
    """One audit stretched into "states commonly"."""
    lexicon, own = grounds.lexicon, grounds.own
    wide, habit, plural = (lexicon.cue(name).search(own) for name in ("widespread", "habitual", "many_states"))
    if not (wide or habit or plural):
        return
    counted = [grounds.pool[name] for metric in grounds.metrics for name in metric.evidence if name in grounds.pool]
    sources = grounds.sources_of([*grounds.evidence, *counted])
    states = {state for source in sources for state in source.states}
    spread = len(states) + sum(not source.states for source in sources)
    spread = max([spread, *(m.value for m in grounds.metrics if m.unit == "states" and isinstance(m.value, int))])
    about = " ; ".join([grounds.quoted, *(source.title for source in sources)])
    if spread >= _SEVERAL or (grounds.metrics and not counted and not any(m.unit == "states" for m in grounds.metrics)):
        return
    if lexicon.cue("widespread").search(about) or (lexicon.cue("many_states").search(about) and not states):
        return
    named = any(each.kind in ("state", "place") for each in named_in(own, grounds.vocabulary, grounds.local_states))
    past = any(word.text.endswith("ed") or word.text in ("did", "was", "were", "had", "paid") for word in grounds.words)
    if (
        habit
        and not plural
        and (
            named
            or len(sources) >= _SEVERAL
            or (past and habit[0].lower() in ("often", "frequently", "repeatedly", "common"))
        )
    ):
        habit = None
    if habit and habit[0].lower() in about.lower():
        habit = None
    if plural and (
        spread > 1 or grounds.place.heading or grounds.claim.kind != "fact" or lexicon.cue("many_states").search(about)
    ):
        plural = None
    if wide and spread > 1 and re.match(r"several|multiple|other", wide[0], re.I):
        wide = None
    if stretched := wide or habit or plural:
        basis = " and ".join(sorted(states)) or f"{len(sources)} report{'s' if len(sources) != 1 else ''}"
        yield f"“{stretched[0]}” goes beyond the evidence, which covers only {basis}. Say whose finding it is."


def support(grounds: Grounds) -> Iterator[str]:
    """A fact, or a cause, that the evidence does not speak of."""
    lexicon, own = grounds.lexicon, grounds.own
    about = " ; ".join(
        [grounds.quoted, *(f"{s.title} ; {s.auditee or ''} ; {s.auditor or ''}" for s in grounds.sources)]
    )
    known = {sense for item in grounds.evidence for sense in senses(grounds.read(item))}
    known |= {
        sense
        for source in grounds.sources
        for sense in senses(words_in(f"{source.title} {source.auditee or ''}", lexicon))
    }
    if "adverse" in _tones(grounds, grounds.evidence):
        known |= {"(sound)", "(unsound)"}
    skipped = [(f.start, f.end) for f in figures(own)] + [
        (n.start, n.end) for n in named_in(own, grounds.vocabulary, grounds.local_states)
    ]
    words = [word for word in grounds.words if word.sense and not any(a <= word.start < b for a, b in skipped)]
    because = lexicon.cue("because").search(own)
    for cause in (*lexicon.accusations, *(lexicon.causes if because else ())):
        if (said := cause.search(own)) and not cause.search(about):
            yield f"The cited evidence says nothing of “{said[0]}”. Say only what the auditors said."
            return
    if because:
        clause = next((word.clause for word in words if word.start >= because.end()), None)
        given = senses([word for word in words if word.start >= because.end() and word.clause == clause])
        given -= {"(sound)", "(unsound)"}
        needed = 0.3 if lexicon.cue("because").search(grounds.quoted) else 0.5
        if len(given) > 1 and _share(given, known) < needed:
            yield f"The cited evidence does not give this cause: “{own[because.start() :].strip(' .')}”."
            return
    mine = senses(words)
    quoted = sum(len(quotation.text.split()) for quotation in grounds.quotations) // 2
    tied = sum(figure.kind != "year" for figure in figures(own))
    if (
        len(mine) >= (4 if grounds.place.row else 2)
        and (_share(mine, known) * len(mine) + quoted + tied) / (len(mine) + quoted + tied) < _SPOKEN_OF
    ):
        absent = ", ".join(list(dict.fromkeys(word.text for word in words if word.sense not in known))[:6])
        yield f"The cited evidence does not speak of this ({absent}). Cite evidence that does, or withdraw it."


def _share(mine: set[str], known: set[str]) -> float:
    """Words that begin alike count as one: the stemmer keeps "comply" from "compliance"."""
    beginnings = {sense[:5] for sense in known if len(sense) >= 5}
    return sum(sense in known or sense[:5] in beginnings for sense in mine) / len(mine)
