"""Direct questions on trials: is the doctors' sentence quoted, and is the stated direction right?

    python -m benchmarks.studies CORPUS [--half tuned|held_out] [--every-row] [--misses]

CORPUS is trials.jsonl and cdc.jsonl, ingested with --domain public-health. The first row of each paper in
direction.jsonl is asked. The papers are split in two by a hash of their PMIDs. The answer is taken as the SQL agent
hands it to the writer.
"""

import argparse
import zlib
from collections import Counter
from datetime import date

from benchmarks.labels import SHARED, rows, share
from tieout.contracts.question import Filters
from tieout.contracts.settings import Settings
from tieout.corpus.lookups import SOURCES_SQL, TAGS_SQL, sources_from
from tieout.corpus.reader import open_corpus
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.roles.planner.outline import direct_outline
from tieout.roles.sql_agent.direct import look_up, sheet_for
from tieout.run.engine import builtin_engine
from tieout.run.steps import scope_for

DIRECTIONS = {"increased": "increased", "decreased": "decreased", "no_significant_difference": "no_difference"}


def asked(half, every_row):
    first = {}
    for row in rows(SHARED / "health" / "direction.jsonl"):
        if ("tuned", "held_out")[zlib.crc32(row["external_id"].encode()) % 2] == half:
            first.setdefault(row["id"] if every_row else row["external_id"], row)
    return list(first.values())


def answer(row, corpus):
    text = f"What is the effect of {row['intervention']} on {row['outcome']}, compared with {row['comparator']}?"
    desk = Desk(corpus, corpus.domain, date.today())
    question = refine(text, Filters(), desk)
    scope = scope_for(question, desk, builtin_engine())
    if not (question.parts and scope.included):
        return [], {}
    desk.scope = scope.report_ids
    sources = sources_from(desk.peek(SOURCES_SQL), desk.peek(TAGS_SQL))
    sheet = sheet_for(direct_outline(question, corpus.domain).chapters[0], question, scope, sources, [], desk)
    look_up(sheet)
    return sheet.points, {source.report_id: source.external_id for source in sources}


def is_marked(quote, row):
    """The quotation holds most of a marked span, or lies mostly within one."""
    words = set(quote.split())
    marked = [set(span["text"].split()) for span in row["evidence"]]
    return any(len(words & span) >= 0.8 * min(len(words), len(span)) for span in marked)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--half", choices=["tuned", "held_out"], default="tuned")
    parser.add_argument("--every-row", action="store_true")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    questions, tally = asked(options.half, options.every_row), Counter()
    with open_corpus(Settings(db=options.corpus)) as corpus:
        for row in questions:
            points, papers = answer(row, corpus)
            quotes = [quote for point in points for quote in point.quotes][:5]
            hits = [papers[one.report_id] == row["external_id"] and is_marked(one.text, row) for one in quotes]
            stated = DIRECTIONS.get(points[0].sentence) if points else None
            tally.update(five=any(hits), first=any(hits[:1]), stated=bool(stated), right=stated == row["direction"])
            if options.misses and (not any(hits) or stated not in (None, row["direction"])):
                found = [
                    row["external_id"] in papers.values(),
                    [papers[q.report_id] == row["external_id"] for q in quotes],
                ]
                print(
                    row["intervention"], "|", row["outcome"], "|", row["comparator"], row["direction"], stated, *found
                )
                print("  marked:", row["evidence"][0]["text"][:300], "\n  quoted:", quotes and quotes[0].text[:300])
    share("marked sentence in the first five", tally["five"], len(questions))
    share("marked sentence first", tally["first"], len(questions))
    share("a direction is stated", tally["stated"], len(questions))
    share("and is right", tally["right"], tally["stated"])


if __name__ == "__main__":
    main()
