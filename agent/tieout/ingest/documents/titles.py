"""A report's title: the largest words on its cover that are not its office, its people, its number or its date."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from tieout.ingest.documents.blocks import LEADERS, MARKER, Block, Document, is_closed
from tieout.ingest.documents.cover import DATE
from tieout.ingest.documents.cues import Cues
from tieout.text.words import words_of

_FILE_NAME = re.compile(r"(?i)\.(?:pdf|docx?|wpd|indd|rtf|txt|qxd|pub)\b|^microsoft |_")
_LEADS_IN = re.compile(r"(?i)\b(?:on|of|the|for|into|and|at|in|(?-i:an?))$")
_ADDRESS = re.compile(
    r"(?i)https?:|www\.|@|\.gov\b|\d{3}[-) .]+\d{3}[-.]\d{4}|[a-z],? \d{5}(?:-\d{4})?$|\b(?:suite|ste|box) \d"
)
_PERSON = re.compile(r"[A-Z][\w’'-]+(?: [A-Z]\.)?(?: [A-Z][\w’'-]+){1,2}(?:,? (?:Jr|JR|Sr|III|CPA|CIA|CFE)\.?)*")
_SENTENCE = re.compile(r" [a-z]{3,}\.(?: |$)|\bpg\. ")
_TRIM = ' "“”,;:|–—-().'
_LARGE = 1.15


@dataclass
class _Run:
    """Lines in one type, one under another."""

    lines: list[Block]
    follows: bool
    """Nothing stands between it and the run before."""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].rank


def title(document: Document, number: str | None, cues: Cues) -> str | None:
    """The file's own title is believed where the cover bears it out, or cannot be read."""
    own = _own(document, number, cues)
    if own and 1 in document.unread and not any(block.page == 1 for block in document.cover):
        return own
    if subject := _subject(document.cover, cues):
        return _tidy(subject, number, cues)
    size, shown = _prominent(document, number, cues)
    kinds = [block.text for block in document.cover[:12] if cues.kind.fullmatch(block.text) and " " in block.text]
    if kinds and shown.count(" ") < 7 and cues.entity.match(shown):  # the cover names only the auditee
        shown = f"{shown}: {kinds[0]}"
    on_cover = _words(" ".join(block.text for block in document.cover[:60]))
    if not shown or not own or len(_words(own) - on_cover) > len(_words(own)) / 5:
        return shown or own or None
    return _better(own, shown, size, cues)


def _better(own: str, shown: str, size: float, cues: Cues) -> str:
    """Of the file's own title and the cover's largest words, when both are on the cover."""
    if cues.division.match(shown) and not _words(shown) <= _words(own):
        return f"{own}, {shown}"
    agrees = len(_words(shown) - _words(own)) <= len(_words(shown)) / 10
    return own if size < _LARGE or shown.count(" ") < 2 or (agrees and (":" in own or len(own) > len(shown))) else shown


def _own(document: Document, number: str | None, cues: Cues) -> str:
    own = _tidy(document.title, number, cues)
    sentence = own.endswith(".") and len(own) > 120
    return (
        "" if _FILE_NAME.search(own) or not 1 < own.count(" ") < 45 or sentence or _is_other(own, None, cues) else own
    )


def _words(text: str) -> set[str]:
    return set(words_of(text.lower()))


def _subject(cover: list[Block], cues: Cues) -> str | None:
    """A letter or a memorandum has its title after "Subject:"."""
    for position, block in enumerate(cover[:40]):
        if block.page == cover[0].page and (label := cues.title_label.match(block.text)):
            text, last = block.text[label.end() :], block
            for following in cover[position + 1 : position + 4]:
                if not 0 < last.indent - following.indent < 17 or re.match(r"\w+:|Dear |Report ", following.text):
                    break
                text, last = f"{text} {following.text}", following
            return text.strip() or None
    return None


def _prominent(document: Document, number: str | None, cues: Cues) -> tuple[float, str]:
    """From the first page with large words, since a letter may come before the title page. With their size."""
    plain = 0.0, ""
    for _, grouped in groupby(document.cover, key=lambda block: block.page):
        lines = list(grouped)
        if not any(line.rank > _LARGE for line in lines):  # with no type to go by, a title comes before all else
            lines = list(takewhile(lambda line: not _opens_text(line.text, cues), lines))
        elif lines[0].page is None:
            lines = list(takewhile(lambda line: not _heads_results(line.text, cues), lines))
        if found := max(_candidates(list(_runs(lines, number, cues))[:12], number, cues), default=None):
            if found[1] > _LARGE:
                return found[1:]
            plain = plain if plain[1] else found[1:]
    return plain


def _heads_results(line: str, cues: Cues) -> bool:
    return (label := cues.label(line)) is not None and label.role in ("results", "findings", "numbered", "appendix")


def _opens_text(line: str, cues: Cues) -> bool:
    label = cues.label(line)
    prose = line.count(" ") > 11 and (
        is_closed(line) or line.count(" ") > 30 or sum(map(str.islower, line.split())) > 9
    )
    return (
        prose or LEADERS.search(line) is not None or (label is not None and label.role != "response" and len(line) < 40)
    )


def _runs(lines: list[Block], number: str | None, cues: Cues) -> Iterator[_Run]:
    run: _Run | None = None
    for position, line in enumerate(lines):
        last = run.lines[-1] if run else None
        below = lines[position + 1].text if position + 1 < len(lines) else ""
        led = last is not None and _LEADS_IN.search(last.text) and not DATE.search(line.text)
        if not led and (
            _is_other(line.text, number, cues) or (_PERSON.fullmatch(line.text) and cues.post.fullmatch(below))
        ):
            yield from filter(None, [run])
            run = None
        elif run and _goes_on(run.lines[-1], line):
            run.lines.append(line)
        else:
            yield from filter(None, [run])
            near = last is not None and 0 < last.indent - line.indent < 36 * max(last.rank, line.rank)
            run = _Run([line], follows=near)
    yield from filter(None, [run])


def _goes_on(last: Block, line: Block) -> bool:
    step = last.indent - line.indent
    # "Review", "of" and "the District" may stand on three lines, spaced apart.
    if (line.text.partition(" ")[0] == "of" or _LEADS_IN.fullmatch(last.text)) and 0 < step < 80:
        return True
    alike = abs(last.rank - line.rank) < 0.06 and (last.kind == line.kind or not line.rank)
    return alike and 0 < step < (32 * line.rank or 13) and not is_closed(last.text.rstrip(":"))


def _candidates(runs: list[_Run], number: str | None, cues: Cues) -> Iterator[tuple[float, float, str]]:
    """How much each run looks like a title, its size, and its words with any that lead into them or follow."""
    for position, run in enumerate(runs):
        text = _tidy(run.text, number, cues)
        words, heading = len(text.split()), run.lines[0].kind == "heading"
        prose = words > 45 or (run.size < 1.2 and _SENTENCE.search(text)) or MARKER.match(text)
        if words < 2 or prose or text[0].islower():
            continue
        if position:
            text = _lead_in(runs[position - 1], run) + text
        if position + 1 < len(runs) and len((after := runs[position + 1]).text) < 200:
            if run.text.endswith(":") or _LEADS_IN.search(text):
                text = f"{text}{':' * run.text.endswith(':')} {_tidy(after.text, number, cues)}"
            elif after.follows and run.size > after.size > _LARGE and after.text.count(" ") > 2:
                text = f"{text}: {_tidy(after.text, number, cues)}"
        weight = (run.size or 1) ** 1.3 * (1.1 if heading and run.size else 1) * min(words + 2, 10)
        yield weight * (1 - position / (60 if run.size > _LARGE else 25)), run.size, text


def _lead_in(before: _Run, run: _Run) -> str:
    if len(before.text) >= 60:
        return ""
    if _LEADS_IN.search(before.text) or (before.text.endswith(":") and before.size > _LARGE):
        return f"{before.text} "
    return f"{before.text}: " if run.follows and before.size > run.size > _LARGE else ""


def _is_other(text: str, number: str | None, cues: Cues) -> bool:
    """A line of the cover that gives the office, a person, an address, the date, the number or the kind of document."""
    rest = DATE.sub("", text.replace(number, "") if number else text).strip(_TRIM)
    if rest != text.strip(_TRIM) and (len(rest) < 10 or (len(rest) < 25 and cues.number_label.search(rest))):
        return True
    if cues.not_title.fullmatch(rest) or cues.kind.fullmatch(rest) or re.match(r"(?i)(?:to|from|date):", rest):
        return True
    if (
        _ADDRESS.search(rest)
        or LEADERS.search(text[-16:])
        or (len(rest) < 30 and (label := cues.label(rest)) and label.role != "response")
    ):
        return True
    if any(rest.lower().removeprefix("u.s. ") == name.lower() for name in cues.departments.values()):
        return True
    named = (found for pattern in (*cues.offices, cues.post) if (found := pattern.search(rest)))
    return any(
        len(left := rest.replace(found[0], "").split()) < 4 and not any(map(str.islower, left[:1])) for found in named
    )


def _tidy(text: str, number: str | None, cues: Cues) -> str:
    """Without the number, the date and the office's name that a file's title or a web page's heading adds."""
    if number:
        text = re.sub(rf"(?:\b(?:Audit|Report)(?: No\.)? )?\(?{re.escape(number)}\)?\.?", "", text)
    text = re.sub(r"^\d\d-\d\d-\d{4}|\d\d-\d\d-\d{4} *$", "", text.strip())
    for pattern in cues.offices if text.startswith(("Department of", "U.S. Department of")) else ():
        if (office := pattern.search(text)) and office.start() < 60 and text[office.end() :].count(" ") > 3:
            text = text[office.end() :]
    text = max(text.split(" | "), key=len)
    if site := re.match(r"[A-Z/]{3,12}[,-] ?(?i:audit|report) ?-+", text):
        text = text[site.end() :]
    text = " ".join(text.split()).strip(" ,;:|–—-")
    if text.startswith(('"', "“")) and text.endswith(('"', "”")):
        text = text[1:-1].strip(" ,")
    return text
