"""What a report says of itself on its first pages: title, number and date."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from tieout.contracts.names import words_of
from tieout.ingest.dates import is_possible, read_date
from tieout.ingest.documents.blocks import Block, Document, is_closed
from tieout.ingest.documents.cues import Cues

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DATE = re.compile(
    rf"(?<![\w-])(?:{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? ?)?|\d\d? {_MONTH},? |{_MONTH}, |\d\d?[-/]\d\d?[-/])(?:19|20)\d\d(?![\w-])"
    r"|(?<![\w-])(?:19|20)\d\d-\d\d-\d\d(?![\w-])",
    re.I,
)
_NUMBER = re.compile(r"(?<![\w/$.,§-])(?=[\w/.-]*\d\d)[A-Z\d]+(?:[-/.][A-Za-z\d]+)*(?![\w/-]|,\d)")
_NOT_NUMBER = re.compile(
    r"\d{5}-\d{4}|(?:1-)?(?:\d{3}[-.])?\d{3}[-.]\d{4}|\d+/\d+(?:/\d+)?|COVID-19|(?:FY|CY|SFY).*|\d+\.\d+"
)
_YEARS = re.compile(r"(?:19|20)\d\d(?:-(?:19|20)\d\d)?")
_FILE_NAME = re.compile(r"(?i)\.(?:pdf|docx?|wpd|indd|rtf|txt|qxd|pub)\b|^microsoft |_")
_LEADS_IN = re.compile(r"(?i)\b(?:on|of|the|for|into|and|(?-i:an?))$")
_TRIM = ' "“”,;:|–—-'


def report_number(document: Document, cues: Cues) -> str | None:
    """Labelled, or standing alone, or in the running header. Prose names other reports' numbers."""
    scores: Counter[str] = Counter()
    lines = [(block.text, 3 if position < 25 else 1) for position, block in enumerate(document.cover)]
    for text, weight in [*lines, (document.title, 2), *((text, 2) for text in document.furniture[:12])]:
        if len(text) > 300:
            continue
        dates = {match[0] for match in _DATE.finditer(text)}
        for match in _NUMBER.finditer(text):
            number, before = match[0], text[: match.start()]
            label = cues.number_label.search(before[-40:])
            if number in dates or _NOT_NUMBER.fullmatch(number) or len(number) < 3:
                continue
            if _YEARS.fullmatch(number) and not (label and re.search(r"(?i)no\b|number|#", label[0])):
                continue
            coded = (
                len(number) > 5 and "-" in number and (number[0].isalpha() or number.count("-") > 1 or number == text)
            )
            rest = _DATE.sub("", (before[: -len(label[0])] if label else before) + text[match.end() :])
            alone = len(rest.strip(" ().")) < 12 or text.rstrip(" .").endswith(f"({number})")
            if (label or coded) and (alone or weight == 2):
                scores[number] += weight * (1 + bool(label) + alone) * (0.4 if number in scores else 1)  # type: ignore[assignment]
    return scores.most_common(1)[0][0] if scores else None


def published(document: Document, cues: Cues) -> str | None:
    """The first date that stands alone or is labelled as the day of issue; never the period audited."""
    lines = [block.text for block in document.cover] + document.furniture
    dated: list[tuple[int, str]] = []
    for position, text in enumerate(lines):
        for match in _DATE.finditer(text[:400]):
            before, after = text[: match.start()], text[match.end() :]
            above = lines[position - 1] if position and not before and len(lines[position - 1]) < 60 else ""
            if (
                cues.period.search((before or above)[-20:])
                or re.match(r",? *(?:[-–—]|to |through)", after)
                or re.search(r"\d *[-–—] *$", before)
            ):
                continue
            day = read_date(match[0], "dmy" if re.match(r"(?:1[3-9]|[23]\d)[-/]", match[0]) else "mdy")
            alone = len(_NUMBER.sub("", before + after)) < 22 and not after.startswith((".", ","))
            if not day or not is_possible(day):
                continue
            if (
                cues.date_label.search(before[-25:])
                and len(before) < 50
                and before.strip()[:1].isupper()
                and ":" in before
            ):
                dated.append((0, day))
            elif alone or (len(day) == 10 and not before and match[0][0].isdigit()):
                dated.append((0 if position < 30 else 1, day))
            elif position >= len(document.cover) or (position < 12 and len(text) < 90 and not is_closed(text)):
                dated.append((2, day))
    if not dated:
        return None
    first = min(dated, key=lambda found: found[0])[1]
    return next((day for _, day in dated if day.startswith(first) and len(day) == 10), first)


def title(document: Document, number: str | None, cues: Cues) -> str | None:
    """The largest words on the cover. The file's own title is believed where the cover bears it out."""
    own = _tidy(document.title, number, cues)
    if (
        _FILE_NAME.search(own)
        or not 2 < len(own.split()) < 45
        or cues.not_title.fullmatch(own)
        or (own.endswith(".") and len(own) > 120)
    ):
        own = ""
    opening = document.cover[0].page if document.cover else None
    if own and (opening or 1) > 1 and 1 in document.unread:
        return own
    shown = _prominent(document, number, cues)
    subject = _subject(document.cover, cues)
    if subject and (
        not shown
        or not _words(shown) & _words(subject)
        or subject[1:] in shown
        or not any(b.rank for b in document.cover)
    ):
        return _tidy(subject, number, cues)
    if not shown:
        return own or None
    on_cover = _words(" ".join(block.text for block in document.cover[:60]))
    if own and len(_words(own) - on_cover) <= len(_words(own)) / 5:
        if (cues.division.match(shown)) and not _words(shown) <= _words(own):
            return f"{own}, {shown}"
        if len(_words(shown) - _words(own)) <= len(_words(shown)) / 10 and (
            ":" in own or len(own) > len(shown) or not document.cover[0].rank
        ):
            return own
        if len(shown.split()) < 3 or (not any(block.rank for block in document.cover)):
            return own
    return shown


def _words(text: str) -> set[str]:
    return set(words_of(text.lower()))


def _subject(cover: list[Block], cues: Cues) -> str | None:
    """A letter or a memorandum has its title after "Subject:"."""
    for position, block in enumerate(cover[:40]):
        if block.page in (None, cover[0].page) and (label := cues.title_label.match(block.text)):
            text, last = block.text[label.end() :], block
            for following in cover[position + 1 : position + 4]:
                if not 0 < last.indent - following.indent < 17 or re.match(r"\w+:|Dear |Report ", following.text):
                    break
                text, last = f"{text} {following.text}", following
            return text.strip() or None
    return None


def _prominent(document: Document, number: str | None, cues: Cues) -> str | None:
    for _, grouped in groupby(document.cover, key=lambda block: block.page):
        lines = list(grouped)
        candidates = list(_candidates(lines, number, cues))
        if candidates:
            return max(candidates, key=lambda candidate: candidate[0])[1]
    return None


def _candidates(lines: list[Block], number: str | None, cues: Cues) -> Iterator[tuple[float, str]]:
    """Runs of lines in one type, each with how much it looks like a title."""
    typeset = any(block.indent < 0 or block.page for block in lines)
    runs: list[list[Block]] = []
    last = None
    for block in lines:
        if _is_other(block.text, number, cues) and not (
            last and _LEADS_IN.search(last.text) and not _DATE.search(block.text)
        ):
            last = None
            continue
        near = last and 0 < last.indent - block.indent < (32 * block.rank or 13)
        if (
            last
            and typeset
            and near
            and abs(last.rank - block.rank) < 0.06
            and (last.kind == block.kind or not block.rank)
            and not is_closed(last.text.rstrip(":"))
        ):
            runs[-1].append(block)
        else:
            runs.append([block])
        last = block
    for position, run in enumerate(runs[:12]):
        text = _tidy(" ".join(block.text for block in run), number, cues)
        before = runs[position - 1] if position else []
        after = runs[position + 1] if position + 1 < len(runs) else []
        lead = " ".join(block.text for block in before)
        if len(lead) < 40 and (_LEADS_IN.search(lead) or (lead.endswith(":") and before[0].kind == "heading")):
            text = f"{lead} {text}"
        if after and (run[-1].text.endswith(":") or _LEADS_IN.search(text)) and len(after) < 5:
            text = f"{text}{':' * run[-1].text.endswith(':')} {_tidy(' '.join(block.text for block in after), number, cues)}"
        words = len(text.split())
        prose = words > 45 or (text.endswith(".") and words > 12 and run[0].kind != "heading" and run[0].rank < 1.2)
        if words > 1 and not prose and not text[0].islower():
            size = run[0].rank or 1
            yield (
                size
                * (1.1 if run[0].kind == "heading" and run[0].rank else 1)
                * min(words + 2, 10)
                * (1 - position / 60),
                text,
            )


def _is_other(text: str, number: str | None, cues: Cues) -> bool:
    """A line of the cover that gives the office, the date, the number or the kind of document."""
    rest = _DATE.sub("", text.replace(number, "") if number else text).strip(_TRIM + "().")
    if rest != text.strip(_TRIM + "().") and (len(rest) < 5 or cues.number_label.search(rest) and len(rest) < 25):
        return True
    if (
        cues.not_title.fullmatch(rest)
        or cues.kind.fullmatch(rest)
        or re.match(r"https?:|www\.|(?i:to|from|date):", rest)
    ):
        return True
    if (label := cues.label(rest)) and len(rest) < 30 and label.role != "response":
        return True
    if any(rest.lower().removeprefix("u.s. ") == name.lower() for name in cues.departments.values()):
        return True
    office = next((found for pattern in cues.offices if (found := pattern.search(rest))), None)
    return office is not None and len(rest.replace(office[0], "").split()) < 4


def _tidy(text: str, number: str | None, cues: Cues) -> str:
    """Without the number, the date and the office's name that a file's title or a web page's heading adds."""
    if number:
        text = re.sub(rf"(?:\b(?:Audit|Report)(?: No\.)? )?\(?{re.escape(number)}\)?\.?", "", text)
    text = re.sub(r"^\d\d-\d\d-\d{4}|\d\d-\d\d-\d{4} *$", "", text.strip())
    for pattern in cues.offices:
        office = pattern.search(text)
        if (
            office
            and text.startswith(("Department of", "U.S. Department of"))
            and office.start() < 60
            and text[office.end() :].count(" ") > 3
        ):
            text = text[office.end() :]
    text = text.partition(" | ")[0] if len(text.partition(" | ")[0]) > 25 else text
    if site := re.match(r"[A-Z/]{3,12}[,-] ?(?i:audit|report) ?-+", text):
        text = text[site.end() :]
    text = " ".join(text.split()).strip(" ,;:|–—-")
    if text.startswith(('"', "“")) and text.endswith(('"', "”")):
        text = text[1:-1].strip(" ,")
    return text
