"""Headings in the sources' own words, for failures of which the domain has no kind.

Each "did not ..." offers its opening as a heading. Another report supports it only with the same verb and all the same
telling words, so the heading is true of every report counted. A report that is alone can head its own finding.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tieout.domain.folder import Domain
from tieout.roles.analyst.quotations import SURE, excerpt, is_result
from tieout.roles.analyst.statements import Statement
from tieout.roles.analyst.wording import from_sign, leans, signs, telling
from tieout.text.stems import STOP_WORDS, stem
from tieout.text.templates import capitalized

_FAILURE = re.compile(
    r"\b(?:(?:did|does|do) not|failed to) ((?:always |\w+[^p ]ly(?<!rely) )*)([a-z]+ [^,;:.()\d$“”\"]+)"
)
_ACRONYM = re.compile(r"\s*\((?:\w+|[A-Z][a-z]+ [a-z]+)\)")
_NO_HEADING_HAS = re.compile(r"^(?:that|this|these|whether|[A-Z]+)$|['’]s$")
_DATED = re.compile(r"^(?:for|during|from|in|as of) .*?\d{4}, (?!through)|^(?:we|our \w+) \w+ that ", re.IGNORECASE)
_EXPLAINED = re.compile(r";|,? because |, (?:which|resulting|as required) | by (?:[a-z]+ ){0,2}\$")
_TOTAL = re.compile(r",? totaling (?:[a-z]+ ){0,2}\$[\d,.]*\d(?: [mb]illion)?(?: \([^()]*\))?,?")
_ONLY_IN_A_SENTENCE = re.compile(r"[\d$:“”\"()]|\b(?:we|our|my|this|these|those|also|may|could|would)\b", re.I)
_HEADING_WORDS = range(5, 23)
_LONGEST = 9
_TELLING = 2


class Clause(NamedTuple):
    statement: Statement
    qualified: bool
    words: list[str]
    """From the verb on."""


class Failure(NamedTuple):
    words: str
    qualified: bool
    """Some report says only that it was not always or not properly done."""
    statements: list[Statement]


def recurring_failures(statements: Iterable[Statement], usual: set[str], domain: Domain) -> Iterator[Failure]:
    """The most widespread first, and no statement twice. The `usual` stems go without saying in this scope."""
    by_verb = defaultdict(list)
    for statement in statements:
        for found in _FAILURE.finditer(" ".join(_ACRONYM.sub("", statement.text).split())):
            words = found[2].split()
            if "vague" not in signs(found[2], domain):
                by_verb[stem(words[0])].append(Clause(statement, bool(found[1]), words[: 2 * _LONGEST]))
    offered = []
    for clauses in by_verb.values():
        for opening in dict.fromkeys(opening for clause in clauses for opening in _openings(clause.words)):
            if len((wanted := telling(opening, domain)) - usual) >= _TELLING:
                offered.append((opening, [one for one in clauses if wanted <= telling(" ".join(one.words), domain)]))
    used: set[Statement] = set()
    for opening, members in sorted(offered, key=lambda pair: (-_reports(pair[1]), -len(pair[0]))):
        if _reports(fresh := [one for one in members if one.statement not in used]) > 1:
            used.update(one.statement for one in fresh)
            yield Failure(opening, any(one.qualified for one in fresh), [one.statement for one in fresh])


def own_heading(statement: Statement, usual: set[str], domain: Domain) -> str:
    """Its main clause, if that tells by itself what failed, in no figures. Otherwise empty."""
    quoted = excerpt(statement, domain)
    is_sure = is_result(statement, domain) if statement.in_full_text else statement.confidence >= SURE
    if quoted.awkward or quoted.lead_in or statement.is_item or statement.element != "condition" or not is_sure:
        return ""
    words = " ".join(_TOTAL.sub("", _ACRONYM.sub("", quoted.quote)).split())
    clause = _EXPLAINED.split(_DATED.sub("", _DATED.sub("", words)))[0]
    told = from_sign("fails", clause, domain)
    fits = len(clause.split()) in _HEADING_WORDS and not _ONLY_IN_A_SENTENCE.search(clause)
    is_specific = len(telling(told, domain) - usual) >= _TELLING and "vague" not in signs(clause, domain)
    return capitalized(clause.rstrip(". ")) if fits and is_specific and not leans(clause, domain) else ""


def _openings(words: list[str]) -> Iterator[str]:
    """Each that ends where a phrase does, and names nobody."""
    for end in range(2, min(len(words), _LONGEST) + 1):
        if words[1] in ("and", "or") or _NO_HEADING_HAS.search(words[end - 1]):
            return
        is_whole = end == len(words) or (
            words[end] in STOP_WORDS and words[end] not in ("of", "and", "or", "the", "to")
        )
        if is_whole and words[end - 1] not in STOP_WORDS:
            yield " ".join("their" if word == "its" else word for word in words[:end])


def _reports(clauses: Iterable[Clause]) -> int:
    return len({clause.statement.report_id for clause in clauses})
