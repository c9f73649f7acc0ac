"""Fits the ranker of the statements that may answer a question, and the model of how sure its choice is.

python -m benchmarks.fit_answers CORPORA    # after fit_questions and fit_described

A statement of a labelled source is right if it holds the labelled words. For an unanswerable question, silence is.
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path

from benchmarks.direct import plain
from benchmarks.fit_described import DOMAIN, KINDS, questions
from benchmarks.fitting import Choices, fit, write, write_ranker
from tieout.contracts.outline import Chapter
from tieout.contracts.question import Filters
from tieout.contracts.settings import Settings
from tieout.corpus.lookups import SOURCES_SQL, TAGS_SQL, sources_from
from tieout.corpus.reader import open_corpus
from tieout.domain.answers import FACT
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.roles.sql_agent.direct import sheet_for
from tieout.roles.sql_agent.direct.likelihood import Likelihood, verdict_of
from tieout.roles.sql_agent.direct.scope import scope_of_parts
from tieout.roles.sql_agent.direct.statements import Reading

MISREAD = 0.25
"""The weight of a question taken for another kind. The model of the kinds has seen these, and errs on new ones."""
CONFUSED = ("amount", "sample", "whether", "digest", "follow_up", "response")
UNANSWERABLE = 0.8
"""The weight of such a question. They were written in greater numbers than they are asked."""
SHORT = 40
"""In a report of no more statements, those that hold the labelled words are all that answer."""
WITHOUT = 0.15
"""The weight of a question asked of such a report without them."""


def sheets(row, corpus):
    """For each part on one audit: its sheet, and the words of which its answer must have one."""
    desk = Desk(corpus, DOMAIN, date.today())
    question = refine(row["question"], Filters(), desk)
    if not question.parts or KINDS.kind(question.parts[0].kind).reports == "topic":
        return
    scope = scope_of_parts(question, desk)
    if not scope.included:
        return
    desk.scope = scope.report_ids
    sources = sources_from(desk.query(SOURCES_SQL, ""), desk.query(TAGS_SQL, ""), DOMAIN)
    meant = [one.report_id for one in sources if one.external_id in row["sources"]]
    groups = (
        row["must"] if len(row["must"]) == len(question.parts) else [[word for group in row["must"] for word in group]]
    )
    for place, (part, words) in enumerate(zip(question.parts, groups, strict=False)):
        if KINDS.kind(part.kind).reports != "topic" and part.kind != "details":
            chapter = Chapter(id=f"part-{place + 1}", part="custom", title="Part")
            yield sheet_for(chapter, question, scope, sources, meant[:1], desk), words


def labelled(row, sheet, words, audits=None):
    odds = Likelihood(sheet, audits)

    def is_right(audit, one):
        if not (one and row["sources"]):
            return not (one or row["sources"])
        is_meant = sheet.sources[audit.report_id].external_id in row["sources"]
        quoted = plain(" ".join(each["text"] for each in audit.whole(one, with_siblings=False)[:3])) + " "
        return is_meant and any(plain(word) in quoted for word in words)

    return odds, [is_right(*option) for option in odds.options]


def case(group, weight, odds, right):
    return group, weight, [audit.features(one) for audit, one in odds.options], right


def again(sheet, audits, without=()):
    """The same readings, for another sheet or with statements taken out."""
    return [
        Reading(sheet, one.report_id, [row for row in one.statements.values() if row not in without], one.marks)
        for one in audits
    ]


def examples(corpora):
    """Each part's likelihoods, and the cases that it gives: as it was read, misread, and without its answer."""
    asked, dice = questions(corpora), random.Random(0)
    for name in sorted({row["corpus"] for row in asked}):
        with open_corpus(Settings(db=str(corpora / f"{name}.duckdb"))) as corpus:
            for row in (row for row in asked if row["corpus"] == name):
                for sheet, words in sheets(row, corpus):
                    group, (odds, right) = (row["sources"] or [row["id"]])[0], labelled(row, sheet, words)
                    cases = [case(group, 1, odds, right)]
                    kind = dice.choice(CONFUSED) if sheet.part.kind == FACT or dice.random() < 0.5 else FACT
                    other = replace(sheet, part=sheet.part.model_copy(update={"kind": kind}))
                    if row["sources"]:
                        cases.append(case(group, MISREAD, *labelled(row, other, words, again(other, odds.audits))))
                    answers = [one for (_, one), is_right in zip(odds.options, right, strict=True) if one and is_right]
                    elements = set(sheet.kind.elements) - {"condition"}
                    if answers and sheet.part.kind != "digest" and len(odds.audits[0].statements) <= SHORT:
                        alike = [one for _, one in odds.options if one and one["element"] in elements]
                        bare = Likelihood(sheet, again(sheet, odds.audits[:1], [*answers, *alike]))
                        cases.append(case(group, WITHOUT, bare, [not one for _, one in bare.options]))
                    yield row, odds, cases


def penalty(name):
    """Wordings and crosses are many, and each is seen seldom."""
    return 3 if "~" in name else 1.5 if ":" in name else 0.5


def gathered(corpora):
    choices, parts = Choices(), []
    for row, odds, cases in examples(corpora):
        own, *_ = [choices.add(*one) for one in cases]
        parts.append((row, odds, own))
    return choices, parts


def rescored(choices, parts, scores):
    """Each part's likelihoods with these scores, and its right statements."""
    for row, odds, own in parts:
        for (audit, one), score in zip(odds.options, scores[own], strict=True):
            audit.scores[one["id"] if one else -1] = score
        marked = zip(odds.options, choices.right[own], strict=True)
        right = {one["id"] for (_, one), is_right in marked if one and is_right}
        yield row, Likelihood(odds.sheet, odds.audits), right


def confidence_of(unseen):
    """Says how the ranker does on reports that it has not seen, and fits the model of when it is right."""
    unseen = [one for one in unseen if one[1].passages]
    answerable = [(odds, right) for row, odds, right in unseen if row["sources"]]
    found = [sum(_has(odds, right, most) for odds, right in answerable) for most in (1, 2, 3)]
    print(
        f"Of {len(answerable)} parts on reports not seen, the answer is in the first 1, 2 and 3 statements for {found}."
    )
    doubts = [odds.doubts() for _, odds, _ in unseen]
    labels = [
        "right" if _has(odds, right, 2) else "wrong" if row["sources"] else "unanswerable"
        for row, odds, right in unseen
    ]
    weights = [UNANSWERABLE if label == "unanswerable" else 1 for label in labels]
    confidence = fit(doubts, labels, [row["id"] for row, _, _ in unseen], strength=0.7, row_weights=weights)
    verdicts = Counter(zip((verdict_of(confidence.probabilities(one)) for one in doubts), labels, strict=True))
    print(*(f"{verdict} and {label}: {count}" for (verdict, label), count in sorted(verdicts.items())), sep="; ")
    return confidence


def _has(odds, right, most):
    return any(one.row["id"] in right for one in odds.passages[:most])


def main():
    choices, parts = gathered(Path(sys.argv[1]))
    ranker, scores = choices.fit(penalty, fewest_groups=6)
    path = DOMAIN.weights_path("answer_sentences")
    write(confidence_of(list(rescored(choices, parts, scores))), path.with_name("answer_confidence.json"))
    write_ranker(ranker, path)


if __name__ == "__main__":
    main()
