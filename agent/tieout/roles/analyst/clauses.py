"""The clauses of a sentence that say what was not done, cut so that they can stand as a heading.

This is English grammar and no knowledge of auditing, so it works on any corpus and with an empty vocabulary.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from tieout.roles.analyst.audits import Statement
from tieout.text.cues import ITEM, Cue, Words
from tieout.text.dates import MONTH_NAMES


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SOMETIMES = _set("always consistently fully routinely regularly all some certain completely often")
DETERMINERS = _set("the a an its their his her these those this such any each every all some certain many most several")
_PREPOSITIONS = _set(
    "to for from with of in on by at as into over under through during within before after between against about "
    "prior regarding related associated relating concerning necessary required needed upon among per than "
    "without"
)
_JOINS = _set("and or nor")
_STOPS = _set(
    ", ; : # $ because but although however while whereas which who whose when where until unless once if so since "
    "thereby resulting totaling totalling including did does do could would we our also thus therefore pursuant due "
    "one two three four five six seven eight nine ten pg pgs"
) | {ITEM, *map(str.lower, MONTH_NAMES)}
_FINITE = _set("was were is are had has have may might can will should must")
_VERBAL = _FINITE | {"did", "do", "does"}
_RELATIVE = _set("that whether what how it they them there")
_TAKES_CLAUSE = _set("ensure assure verify determine confirm show demonstrate require know")
_UNFINISHED = (
    _PREPOSITIONS
    | _JOINS
    | DETERMINERS
    | _FINITE
    | _RELATIVE
    | _set("be been being not other both only more accordance compliance order addition place part")
)
_AWAITS_PREPOSITION = _set(
    "relevant subsequent applicable similar specific consistent contrary attributable pertinent subject eligible "
    "ineligible responsible available appropriate sufficient equal comparable compliant"
)
_MISDEEDS = _set("overstated understated overclaimed underclaimed overcharged overreported underreported lacked")
_CHOICES = _set("used included omitted excluded counted applied")
"""Verbs that state a failure when they come after "because"."""
_WRONGLY = _set("incorrectly improperly inappropriately erroneously inaccurately")
_DEALINGS = _set("made claimed billed paid received reported submitted")
_WRONG = _set("incorrect inaccurate erroneous excess excessive duplicate invalid outdated")
_VERBS = _MISDEEDS | _CHOICES | _WRONGLY | _DEALINGS
_NEGATIONS = {
    **{(verb, "not"): "did not" for verb in ("did", "does", "do")},
    **{(verb, "not"): "had not" for verb in ("had", "has", "have")},
    **{(verb, "not"): f"{verb} not" for verb in ("was", "were")},
    ("failed", "to"): "did not",
}
_CONCEDES = _set("while although though if whether unless concluding")
_NEEDS_TO = _set("limit restrict compare reduce")
_HOW = {
    "properly": ["in accordance", "in compliance", "according to", "correctly", "properly", "accurately"],
    "promptly": ["timely", "on time", "promptly", "within #"],
}
_NO_AUDITEE = _set("we # $ review reviews audit study estimate estimates")
_LONGEST = 13
_COUNTED = DETERMINERS | _set("# one two three four five six seven eight nine ten remaining of unallowable")
_PERIODS = _set(
    "period periods year years fiscal calendar quarter quarters month months fy fys cy cys sfy sfys our audit which"
)
PAID_FOR = "paid for"


class Clause(NamedTuple):
    statement: Statement
    subject: range
    lead: str
    """ "did not", "were not", or nothing before a verb that is itself a failure."""
    manner: str
    verb: int
    end: int
    cuts: list[int]
    """Where it can stop and still be grammatical."""
    sometimes: bool

    @property
    def words(self) -> Words:
        return self.statement.parsed.words

    @property
    def cue(self) -> Cue:
        return Cue("", max(self.verb - 2, 1), self.end)

    def spelt(self, places: range) -> str:
        """As the source has it, without asides in brackets."""
        words, text = self.words, ""
        for place in places:
            between = words.text[words.ends[place - 1] : words.starts[place]]
            text += (between if between in ("-", "/") else " ") + words.text[words.starts[place] : words.ends[place]]
        return text[1:]


def failure_clauses(statement: Statement) -> Iterator[Clause]:
    words = statement.parsed.words.words
    for place in range(1, len(words) - 2):
        if (lead := _lead(statement, place)) is None or (subject := _subject(statement.parsed.words, place)) is None:
            continue
        starts = [place + 2 if lead else place]
        if words[starts[0]] == ITEM:
            starts = [later + 1 for later in range(starts[0], len(words)) if words[later] == ITEM]
        yield from filter(None, (_clause(statement, subject, lead, start) for start in starts))


def _lead(statement: Statement, place: int) -> str | None:
    """How a failure opens at this word, if one does: "did not", or nothing where the verb says it all."""
    words = statement.parsed.words.words
    word, following = words[place : place + 2]
    if not _CONCEDES.isdisjoint(takewhile(lambda earlier: earlier != ",", reversed(words[:place]))):
        return None
    if (lead := _NEGATIONS.get((word, following))) is None:
        if word not in _VERBS or words[place - 1] in _UNFINISHED - _JOINS - _RELATIVE:
            return None
        if word in _CHOICES and statement.element == "cause" and following not in _PREPOSITIONS:
            return "" if "because" in words[:place] else None
        if word in _DEALINGS or word in _CHOICES:
            return "" if following in _WRONG else None
    return (lead or "") if any(cue.start <= place < cue.end for cue in statement.parsed.faults) else None


def request_clause(statement: Statement) -> Clause | None:
    """A recommendation that opens with its verb, or has it after "should"."""
    words = statement.parsed.words.words
    if "should" in words[:12]:
        return _clause(statement, range(0), "should", words.index("should") + 1)
    if (
        len(words) < 3
        or words[1] in _UNFINISHED | _STOPS
        or words[2] in ("through", "by")
        or words[1].endswith(("ed", "ing"))
    ):
        return None
    return None if statement.evidence.table != "recommendations" else _clause(statement, range(0), "should", 1)


def payment_clauses(statement: Statement) -> Iterator[Clause]:
    """What an improper payment was for. The word "for" stands in the place of the verb."""
    words = statement.parsed.words.words
    for start in sorted({cue.start for cue in statement.parsed.cues if cue.name == "improper_payment"}):
        for place in range(start, min(start + 14, len(words) - 2)):
            if words[place] in (";", ITEM, "because"):
                break
            first = next((n for n in range(place + 1, len(words)) if words[n] not in _COUNTED), place)
            if words[place] == "for" and _PERIODS.isdisjoint(words[first : first + 2]):
                cuts, end = _cuts(words, first - 1, passive=False)
                if cuts and words[first] not in _UNFINISHED:
                    yield Clause(statement, range(0), PAID_FOR, "", first - 1, end, cuts, sometimes=False)
                break


def _subject(sentence: Words, verb: int) -> range | None:
    """The noun phrase before the verb: empty after a comma or "and", and None if it is surely not to be had."""
    words = sentence.words
    end = verb - (words[verb - 1] in ("also", "still"))
    relative = words[end - 1] in ("that", "which", "who")
    end -= relative
    start = end
    while start > 1 and words[start - 1] not in _STOPS | _UNFINISHED | {"found", "noted", "determined"}:
        start -= 1
    opening = start
    while opening > 1 and words[opening - 1] in DETERMINERS:
        opening -= 1
    if words[end - 1] in _NO_AUDITEE or (relative and (start == end or words[end - 1].endswith("ed"))):
        return None
    # In "claims for services were not", the last noun is not the subject.
    if relative or words[opening - 1] not in _PREPOSITIONS:
        return range(start, end)
    return range(0) if words[opening - 1] == "of" or sentence.text[sentence.starts[end - 1]].isupper() else None


def _clause(statement: Statement, subject: range, lead: str, verb: int) -> Clause | None:
    words = statement.parsed.words.words
    sometimes, manner = False, ""
    while verb < len(words) and (words[verb] in SOMETIMES or _is_adverb(words[verb]) or words[verb] == "yet"):
        sometimes = sometimes or words[verb] in SOMETIMES
        manner = manner if words[verb] in SOMETIMES | {"yet", "currently"} else words[verb]
        verb += 1
    if verb >= len(words) or (words[verb] in _UNFINISHED | _STOPS and words[verb] != "have"):
        return None
    if words[verb] in ("appear", "seem"):
        return None
    if lead not in ("did not", "should") and not words[verb].endswith(
        ("ed", "ble", "ate", "ent", "ive", "paid", "made")
    ):
        return None
    cuts, end = _cuts(words, verb, passive=lead.startswith("w"))
    sometimes = sometimes or not SOMETIMES.isdisjoint(
        words[max(subject.start - 1, 0) : end] if subject else words[verb:end]
    )
    # "Did not claim costs in accordance with the rules" must not be cut down to "did not claim costs".
    rest = f" {' '.join(takewhile(lambda word: word not in (';', ITEM, 'because', 'not'), words[verb + 1 :]))} "
    if lead not in ("", "should") and not manner:
        manner = next((how for how, signs in _HOW.items() if any(f" {sign} " in rest for sign in signs)), "")
    text, starts = statement.text, statement.parsed.words.starts
    cuts = [cut for cut in cuts if cut == len(words) or text[starts[cut] - 1] != "-"]
    if words[verb] in _NEEDS_TO:
        cuts = [cut for cut in cuts if "to" in words[verb:cut]]
    return Clause(statement, subject, lead, manner, verb, end, cuts, sometimes) if cuts else None


def _is_adverb(word: str) -> bool:
    return word.endswith("ly") and not word.endswith("ply") and word != "rely"


def _cuts(words: list[str], verb: int, *, passive: bool) -> tuple[list[int], int]:
    cuts: list[int] = []
    awaits_verb = False
    for place in range(verb + 1, min(len(words), verb + _LONGEST) + 1):
        word, last = words[place] if place < len(words) else ";", words[place - 1]
        opens_clause = word in ("that", "whether") and last in _TAKES_CLAUSE
        if last in ("ensure", "assure") and not opens_clause and not _VERBAL.isdisjoint(words[place : place + 16]):
            return cuts, place
        stops = word in _STOPS or (word in _RELATIVE and not opens_clause) or (word in _FINITE and not awaits_verb)
        # A comma or a figure may stand inside a phrase: "accurate, complete records", "its 2009 report".
        inside = word in ("#", "$") or (word == "," and place < verb + 3) or (word in _FINITE and not awaits_verb)
        dangles = last in _UNFINISHED or (last.endswith(("ed", "ing", "ly")) and words[place - 2] not in _FINITE)
        dangles = dangles and not (passive and place == verb + 1) and not (last.endswith("ing") and stops)
        dangles = dangles or (last in _AWAITS_PREPOSITION and word in _PREPOSITIONS)
        breaks = stops or (word in _PREPOSITIONS and word not in ("of", "than", "as")) or _is_participle(words, place)
        purpose = words[place - 2] == "to" or (last in _TAKES_CLAUSE and place == verb + 1)
        if breaks and not (inside or dangles or awaits_verb or purpose) and (passive or place > verb + 1):
            cuts.append(place)
        if stops:
            return cuts, place
        awaits_verb = opens_clause or (awaits_verb and word not in _FINITE)
    return cuts, min(len(words), verb + _LONGEST)


def _is_participle(words: list[str], place: int) -> bool:
    """ "Costs claimed for" can stop at "costs"."""
    follows = words[place + 1] if place + 1 < len(words) else ";"
    return words[place].endswith("ed") and words[place - 1].endswith("s") and follows in _PREPOSITIONS
