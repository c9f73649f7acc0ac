"""How well the scope agrees with labelled topics, however they are worded. Borderline reports count neither way.

python -m benchmarks.scope               # the held-out topics and absent subjects, against every target
python -m benchmarks.scope --set shared  # the twelve shared questions, on which nothing is fitted
python -m benchmarks.scope --model NAME --base-url URL --only "food safety"
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from statistics import mean, median

from benchmarks import labels
from benchmarks.labels import DATA, SHARED
from benchmarks.scope_cases import MAIN, ingested
from tieout.contracts.question import Filters
from tieout.contracts.settings import Settings, load_settings
from tieout.corpus.reader import Corpus, open_corpus
from tieout.ingest.manage import hide, unhide
from tieout.run.scoping import scope_of

QUESTIONS = {"shared": SHARED / "checks" / "scope_questions.jsonl"}
HELD_OUT, ABSENT = DATA / "held_out_scope.jsonl", DATA / "held_out_scope_absent.jsonl"
AT_LEAST = {"mean F1": 0.87, "F1 on": 0.80, "overlap": 0.85, "absent": 0.90}
AT_MOST = {"wordings that lose": 0.05, "other reports": 0.02}
"""By how the name of a measure starts."""

Measures = dict[str, list[float]]


def studied(question: str, settings: Settings, corpus: Corpus) -> list[str]:
    return [entry.external_id for entry in scope_of(question, Filters(), settings, corpus).included]


def measure_topic(topic: dict, settings: Settings, corpus: Corpus, measures: Measures) -> list[list[str]]:
    relevant, scopes = set(topic["relevant"]), []
    for wording in topic["wordings"]:
        started = time.process_time()
        scopes.append(studied(wording, settings, corpus))
        measures["CPU seconds"].append(time.process_time() - started)
        taken = set(scopes[-1]) - set(topic["borderline"])
        right = len(taken & relevant)
        for name in ("mean F1", f"F1 on {topic['corpus']}"):
            measures[name].append(2 * right / (len(taken) + len(relevant)))
        measures["wordings that lose more than half"].append(right < len(relevant) / 2)
        print(f"{measures['mean F1'][-1]:5.2f} {right:4} of {len(relevant):3}, in {len(taken):3}  {wording[:100]}")
    if overlaps := [len({*one} & {*other}) / (len({*one, *other}) or 1) for one, other in combinations(scopes, 2)]:
        measures["overlap between wordings"].append(mean(overlaps))
    return scopes


def change_on_hiding(question: str, before: list[str], settings: Settings) -> float:
    """Of the other reports in either scope, the share that is in only one. The best match is the one hidden."""
    hide(settings, before[0])
    with open_corpus(settings) as corpus:
        after = set(studied(question, settings, corpus))
    unhide(settings, before[0])
    return len(after ^ {*before[1:]}) / len(after | {*before[1:]})


def measure_corpus(
    topics: list[dict], absent: list[dict], settings: Settings, measures: Measures, *, hides: bool
) -> None:
    with open_corpus(settings) as corpus:
        firsts = [(topic["wordings"][0], measure_topic(topic, settings, corpus, measures)[0]) for topic in topics]
        for row in absent:
            found = studied(row["question"], settings, corpus)
            measures["absent subjects with no evidence"].append(not found)
            print(f"absent {len(found):18}  {row['question'][:100]}")
    for question, scope in firsts:
        if hides and len(scope) > 1:
            measures["other reports that change on hiding one"].append(change_on_hiding(question, scope, settings))


def summarise(measures: Measures) -> bool:
    """Whether every target is met."""
    met = True
    print()
    for name, values in sorted(measures.items()):
        value = median(values) if name == "CPU seconds" else mean(values)
        least, most = (
            next((t for start, t in side.items() if name.startswith(start)), None) for side in (AT_LEAST, AT_MOST)
        )
        is_met = (least is None or round(value, 2) >= least) and (most is None or round(value, 3) <= most)
        target = f"at least {least}" if least else f"at most {most}" if most else ""
        print(f"{name:42}{value:6.3f} of {len(values):3}  {target}{'' if is_met else ': missed'}")
        met = met and is_met
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", choices=["held-out", *QUESTIONS], default="held-out")
    parser.add_argument("--only", default="", help="words that a topic's wordings must have. Nothing is then hidden")
    parser.add_argument("--corpora", type=Path, help="a folder of the ingested corpora, which is copied")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    options = parser.parse_args()

    is_held_out = options.set == "held-out"
    rows = labels.rows(HELD_OUT if is_held_out else QUESTIONS[options.set])
    topics = rows if is_held_out else [row | {"corpus": MAIN, "wordings": [row["question"]]} for row in rows]
    topics = [topic for topic in topics if options.only.lower() in " ".join(topic["wordings"]).lower()]
    is_whole = is_held_out and not options.only
    absent, measures = labels.rows(ABSENT) if is_whole else [], defaultdict(list)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.corpora:
            shutil.copytree(options.corpora, folder, dirs_exist_ok=True)
        for name in sorted({row["corpus"] for row in (*topics, *absent)}):
            settings = load_settings(db=ingested(name, folder).db, model=options.model, base_url=options.base_url)
            own = ([row for row in rows if row["corpus"] == name] for rows in (topics, absent))
            measure_corpus(*own, settings, measures, hides=is_whole and not options.model)
    return int(not summarise(measures))


if __name__ == "__main__":
    sys.exit(main())
