"""Scripted replies for every prompt of a whole run. They copy from the prompt, and judge nothing."""

import re

from tests.scripted import Scripted

HEADINGS = ["Required controls were not carried out", "Records were not checked against their source"]


def assistant(topic="pharmacy benefit managers", programmes=(), **replies):
    """A server for a run that passes. A keyword replaces the reply of that name."""
    mark = {"reason": "Scripted.", "score": 3}
    criteria = ("question_coverage", "narrative_quality", "actionability", "residual_risk")
    usual = {
        "MarkedParts": marked_parts,
        "QuestionFrame": {"topic": topic, "programmes": list(programmes)},
        "ScopePlan": {"include": f"Audits of {topic}.", "exclude": "Audits of anything else."},
        "Screening": screening,
        "KeptFindings": {"keep": []},
        "PlannedOutline": outline,
        "Move": {},
        "Themes": themes,
        "MergedThemes": {"themes": []},
        "AmendedTheme": {"heading": "", "without": []},
        "WrittenSections": sections,
        "MendedClaims": mended,
        "Rulings": rulings,
        "Appraisal": dict.fromkeys(criteria, mark),
    }
    return Scripted(**usual | replies)


def marked_parts(request):
    """Every statement is a condition, but for those that recommend."""
    parts = []
    for number, part in enumerate(re.split(r"^Part \d+: .*$", request.user, flags=re.MULTILINE)[1:], 1):
        lines = re.findall(r"^(\d+) (.*)", part, re.MULTILINE)
        spans = [
            {"first": int(at), "last": int(at), "element": "recommendation" if "recommend" in text else "condition"}
            for at, text in lines
        ]
        parts.append({"part": number, "outcome": "adverse", "response": "none_recorded", "spans": spans})
    return {"parts": parts}


def screening(request):
    ids = re.findall(r"^(\d+) \| ", request.user, re.MULTILINE)
    return {"reports": [{"id": int(number), "reason": "On the subject.", "keep": True} for number in ids]}


def outline(request):
    parts = re.findall(
        r"^- (\w+): ", request.system.partition("Usual chapters")[2].partition("Others:")[0], re.MULTILINE
    )
    return {"title": "What audits found", "chapters": [chapter(part) for part in parts]}


def chapter(part):
    return {"part": part, "title": "", "covers": "", "look_for": []}


def themes(request):
    adverse = [block for block in request.user.split("\nReport ") if re.match(r"\d+ \|.*\| adverse", block)]
    found = [re.findall(r"^(e\d+) \[auditor, condition\] [A-Z].*\.$", block, re.MULTILINE) for block in adverse]
    ids = [names[0] for names in found if names]
    return {
        "themes": [
            {"heading": heading, "requirement": "the controls that the rules require", "evidence": ids[number::2]}
            for number, heading in enumerate(HEADINGS)
            if ids[number::2]
        ]
    }


def briefs(request):
    """Each section or claim that a writer's prompt gives: its id, its job, and its evidence as (id, text)."""
    shown, *blocks = request.user.split("## id: ")
    texts = dict(re.findall(r"^(e\d+) \[.*?\] (.*)$", shown, re.MULTILINE))
    for block in blocks:
        name, job = re.match(r"(\S+) \((.*?)\)", block).groups()
        named = dict.fromkeys(re.findall(r"\be\d+\b", block))
        yield name, job, [(one, texts[one]) for one in dict.fromkeys([*named, *texts]) if one in texts], block


def quoting(evidence_id, text):
    words = text.translate(str.maketrans('“”"', "‘’'")).rstrip(".")
    return {"text": f"Auditors wrote: “{words}”.", "kind": "fact", "cites": [evidence_id]}


def sections(request):
    written = []
    for name, job, lines, block in briefs(request):
        if job == "summary":
            metric, value = re.search(r"^(studied_reports) = (\d+) ", block, re.MULTILINE).groups()
            sentences = [{"text": f"The answer rests on {value} reports.", "kind": "computed", "cites": [metric]}]
        elif job in ("procedure", "questions"):
            sentences = [{"text": "Ask to see the records.", "kind": "suggestion", "cites": [lines[0][0]]}]
        else:
            sentences = [quoting(*lines[0])] if job in ("theme", "custom") else []
        written.append({"id": name, "sentences": sentences})
    return {"sections": written}


def mended(request):
    return {"claims": [{"id": name, **quoting(*lines[0])} for name, _, lines, _ in briefs(request)]}


def rulings(request):
    ids = re.findall(r"^(\S+) \(\w+; cites", request.user, re.MULTILINE)
    return {"rulings": [{"id": name, "supported": True} for name in ids]}
