"""Fits the two models that read a question, and prints their accuracy on wordings that they were not fitted on.

python -m benchmarks.fit_questions [--score]
"""

import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from benchmarks.fitting import fit, write
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import load_domain
from tieout.roles.planner.wording import kind_features, name_places, shapes, spans_of, word_features
from tieout.text.stems import STOP_WORDS

DATA = Path(__file__).parent / "data"
DOMAIN = load_domain()
FILLINGS = 3
FOLDS = 5
NARROW = re.compile(
    r"(?i)\b(?:which|who|why|how (?:much|many|often|far)|recs|recommend\w*|agree|top|what %)|^(?:did|was|were)\b"
)
BODIES = (
    "Hospital|Medical Center|University|County|Health Plan|Home Care|School District|Housing Authority|Inc|Clinic|||||"
)
AGENCIES = (
    "CMS|FDA|ACF|the VA|DHS|ODOT|the SBA|HUD|the Department of Revenue|the health authority|the forestry department"
    "|the lottery|the state police|the city|the county|the transit agency|the water board|the Army|that lab|the college"
)
AUDITS = (
    "the {S} {T} audit|the {Y} audit of {W}|the audit of {W}'s {T}|{W}'s {T} audit|the report on {T} at {W}|{N}"
    "|the {T} report|the {Y} {T} review|the {W} audit|OIG's review of {T} in {S}|{W}'s {Y} single audit"
    "|the GAO report on {T}|that {T} audit in {S}|report {N}"
)
TAILS = ("", "", "", "", " services", " claims", " payments", " costs", " grants", " billing", " oversight", " funds")
PROGRAMS = ("", "", "", "", "Medicaid ", "Medicare ")


def wordings():
    kind = None
    for line in (DATA / "question_wordings.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("== "):
            kind = line[3:]
        elif line and not line.startswith("#"):
            yield kind, line
    for line in (DATA / "tuned_questions.jsonl").read_text(encoding="utf-8").splitlines():
        question = json.loads(line)["question"].replace("[", "").replace("]", "")
        yield "list" if question.startswith("Which audits") else "survey", f"={question}"
    for name in ("scope_wordings", "scope_topics"):  # careless and bare wordings of a topic
        for line in (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
            yield from (("survey", f"~{text}") for text in json.loads(line)["wordings"] if not NARROW.search(text))
    for line in (DATA / "tuned_direct.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if row["kind"] != "unanswerable" and "+" not in row["kind"] and " and did " not in row.get("question", ""):
            yield row["kind"], f"={row.get('question') or row['then']}"


def filler(slot, dice):
    """Invented, so that no model learns a real auditee."""
    state = dice.choice(DOMAIN.names.states).name
    name = "".join(dice.choice("bcdfghklmnprstvw") + dice.choice("aeiou") for _ in range(3)).title()
    if slot == "A":
        return dice.choice(AUDITS.split("|"))
    words = {
        "S": state,
        "Y": str(dice.randint(1995, 2025)),
        "N": f"A-0{dice.randint(1, 9)}-{dice.randint(10, 16)}-0{dice.randint(1000, 9999)}",
        "W": dice.choice([state, f"{name} {dice.choice(BODIES.split('|'))}".strip(), dice.choice(AGENCIES.split("|"))]),
        "T": dice.choice(PROGRAMS) + dice.choice(TOPICS) + dice.choice(TAILS),
    }
    return f"[{words[slot]}]"


def filled(wording, dice):
    """The question, and the places of its subject's words."""
    while "{" in wording:
        wording = re.sub(r"\{(\w)\}", lambda found: filler(found[1], dice), wording)
    if dice.random() < 0.3:
        wording = wording.lower().rstrip("?")
    inside = {at for found in re.finditer(r"\[[^]]*\]", wording) for at in range(*found.span())}
    subject = {place for place, (start, _) in enumerate(spans_of(wording)) if start in inside}
    return re.sub(r"[][]", "", wording), subject


def examples():
    dice = random.Random(0)
    for number, (kind, wording) in enumerate(wordings()):
        if wording.startswith("~"):  # one of very many
            yield number, kind, wording[1:], None
            continue
        if wording.startswith("="):  # a real question, whose subject is not marked
            yield from ((number, kind, text, None) for text in (wording[1:], wording[1:], wording[1:].lower()))
            continue
        for _ in range(FILLINGS):
            text, subject = filled(wording, dice)
            yield number, kind, text, None if kind == "fact" else subject


def fit_kinds(rows):
    features = [set(kind_features(text, DOMAIN)) for _, _, text, _ in rows]
    return fit(features, [row[1] for row in rows], [row[0] for row in rows], fewest_groups=2, strength=2)


def fit_words(rows):
    features, labels, groups = [], [], []
    for number, kind, text, subject in rows:
        words, named = shapes(text, DOMAIN), name_places(text)
        for place, word in enumerate(words if subject is not None else ()):
            if not word.isupper() and word not in STOP_WORDS:
                features.append(word_features(words, place, kind, is_name=place in named))
                labels.append("subject" if place in subject else "asking")
                groups.append(number if place in subject else len(groups))  # one wording is enough for an asking word
    return fit(features, labels, groups, fewest_groups=4, strength=2)


def lighter(model, least):
    """Most features say something of a few kinds only."""
    kept = {name: [one if abs(one) >= least / 3 else 0 for one in each] for name, each in model.weights.items()}
    return model.model_copy(update={"weights": {k: v for k, v in kept.items() if max(map(abs, v)) >= least}})


def score(rows):
    wrong = Counter()
    for fold in range(FOLDS):
        model = lighter(fit_kinds([row for row in rows if row[0] % FOLDS != fold]), 0.12)
        for _, kind, text, _ in (row for row in rows if row[0] % FOLDS == fold):
            if (read := model.best(kind_features(text, DOMAIN))[0]) != kind:
                wrong[kind, read] += 1
    print(f"Kind right on unseen wordings: {1 - wrong.total() / len(rows):.1%}", wrong.most_common(12))


KNOWN = thesaurus(DOMAIN)
TOPICS = sorted({phrase for name in KNOWN.terms.subjects for phrase in KNOWN.same(name)})

if __name__ == "__main__":
    ROWS = list(examples())
    print(f"{len({row[0] for row in ROWS}):,} wordings")
    if "--score" in sys.argv:
        score(ROWS)
    folder = DOMAIN.path("answers").parent / "weights"
    write(lighter(fit_kinds(ROWS), 0.12), folder / "question_kinds.json")
    write(fit_words(ROWS), folder / "question_words.json")
