"""A report's number and its date of issue."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tieout.ingest.documents.blocks import Document, is_closed
from tieout.ingest.documents.cues import Cues
from tieout.text.dates import MONTH, is_possible, read_date

_BEFORE_YEAR = rf"{MONTH} (?:\d\d?(?:st|nd|rd|th)?,? ?)?|\d\d? {MONTH},? |{MONTH}, |\d\d?[-/]\d\d?[-/]"
DATE = re.compile(rf"(?<![\w-])(?:(?:{_BEFORE_YEAR})(?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d)(?![\w-])", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"(?<![\w/$.,§-])(?=[\w/.-]{0,30}\d\d)[A-Z\d]+(?:[-/.][A-Za-z\d]+)*(?![\w/-]|,\d)")
_NOT_NUMBER = re.compile(
    r"\d{5}-\d{4}|(?:1-)?(?:\d{3}[-.])?\d{3}[-.]\d{4}|\d+/\d+(?:/\d+)?|COVID-19|(?:FY|CY|SFY).*|\d+\.\d+"
)
_YEARS = re.compile(r"(?:19|20)\d\d(?:-(?:19|20)\d\d)?")
_QUARTER_ENDS = ("-03-31", "-06-30", "-09-30", "-12-31")


def report_number(document: Document, cues: Cues) -> str | None:
    """Labelled, or standing alone, or in the running header. Prose names other reports' numbers."""
    scores: dict[str, float] = defaultdict(float)
    lines = [(block.text, 3 if position < 25 else 1) for position, block in enumerate(document.cover)]
    for text, weight in [
        *lines,
        (document.title, 2),
        *((text, 2) for text in document.furniture[:12] if text != document.title),
    ]:
        for number, labelled, alone in _numbers(text, cues) if len(text) < 300 else ():
            if alone or weight == 2:
                score = weight * (1 + labelled + alone) * (0.4 if number in scores else 1)
                scores[number] += score
    return max(scores, key=scores.__getitem__, default=None)


def _numbers(text: str, cues: Cues) -> Iterator[tuple[str, bool, bool]]:
    """Each that could be a report's, whether it has a label, and whether the line says little else."""
    for match in _NUMBER.finditer(text):
        number, before = match[0], text[: match.start()]
        label = cues.number_label.search(before[-40:])
        if len(number) < 3 or DATE.fullmatch(number) or _NOT_NUMBER.fullmatch(number):
            continue
        if _YEARS.fullmatch(number) and not (label and re.search(r"(?i)no\b|number|#", label[0])):
            continue
        coded = len(number) > 5 and "-" in number and (number[0].isalpha() or number.count("-") > 1 or number == text)
        if label or coded:
            rest = DATE.sub("", (before[: -len(label[0])] if label else before) + text[match.end() :])
            yield number, bool(label), len(rest.strip(" ().")) < 12 or text.rstrip(" .").endswith(f"({number})")


def published(document: Document, cues: Cues) -> str | None:
    """The first date that stands alone or is labeled as the day of issue; never the period audited."""
    dated = list(_cover_dates(document, cues))
    if not dated or min(dated)[0] > 1:
        latest = max((day for _, day in dated), default="")
        dated += [(1, day) for day in _signed(document, cues) if day > latest]
    if not dated:
        return None
    first = min(dated, key=lambda found: found[0])[1]
    return next((day for _, day in dated if day.startswith(first) and len(day) == 10), first)


def _cover_dates(document: Document, cues: Cues) -> Iterator[tuple[int, str]]:
    """The dates on the cover and in the running headers, ranked from 0 for the likeliest to 3."""
    lines = [block.text for block in document.cover] + document.furniture
    for position, text in enumerate(lines):
        above = lines[position - 1] if position and len(lines[position - 1]) < 60 else ""
        for day, before, after in _dates(text[:400], above, cues):
            alone = len(_NUMBER.sub("", before + after)) < 22 and not after.startswith((".", ","))
            if cues.date_label.search(before[-25:]) and len(before) < 50 and before[:1].isupper():
                yield 0, day
            elif alone or (not before and text[0].isdigit()):
                # The last day of a quarter, alone on a cover, is more often the date of the accounts.
                yield 2 if day.endswith(_QUARTER_ENDS) else 0 if position < 30 else 1, day
            elif position >= len(document.cover) or (position < 12 and len(text) < 90 and not is_closed(text)):
                yield 3, day


def _dates(text: str, above: str, cues: Cues) -> Iterator[tuple[str, str, str]]:
    """Each date that bounds no period, with the words before and after it."""
    for match in DATE.finditer(text) if _YEAR.search(text) else ():
        before, after = text[: match.start()], text[match.end() :]
        if (
            cues.event.search(before[-40:])
            or cues.period.search((before or above)[-20:])
            or re.search(r"\d *[-–—] *$", before[-6:])
        ):
            continue
        day = read_date(match[0], "dmy" if re.match(r"(?:1[3-9]|[23]\d)[-/]", match[0]) else "mdy")
        if day and is_possible(day) and not re.match(r",? *(?:[-–—] *\w+ \d|to |through)", after):
            yield day, before, after


def _signed(document: Document, cues: Cues) -> list[str]:
    """An opinion on financial statements is dated under its signature."""
    short = (block.text for block in document.blocks[:150] if len(block.text) < 200 and block.text[-1].isdigit())
    days = (day for text in short for day, _, after in _dates(text, "", cues) if not after and len(day) == 10)
    return [day for day in days if not day.endswith(_QUARTER_ENDS) and not day.endswith("-01")][:1]
