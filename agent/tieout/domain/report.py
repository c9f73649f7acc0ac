"""report.toml: the outline of a topic report, and every sentence that code writes into one."""

from functools import cache

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.outline import Chapter, Part
from tieout.domain.folder import Domain
from tieout.text.templates import fill


class ChapterWording(Record):
    title: str
    covers: str


class ReportFile(Record):
    outlines: dict[str, list[Part]] = {}
    chapters: dict[Part, ChapterWording] = {}
    sentences: dict[str, str] = {}


class ReportWording:
    def __init__(self, domain: Domain) -> None:
        self._file, self._path = domain.load("report", ReportFile), domain.path("report")
        self._reworded = domain.reworded

    def outline(self, form: str) -> list[Chapter]:
        if form not in self._file.outlines:
            raise self._missing(f"outlines.{form}")
        return [self.chapter(part) for part in self._file.outlines[form]]

    def chapter(self, part: Part) -> Chapter:
        if part not in self._file.chapters:
            raise self._missing(f"chapters.{part}")
        wording = self._file.chapters[part]
        return Chapter(id=part, part=part, title=self._reworded(wording.title), covers=self._reworded(wording.covers))

    def __call__(self, sentence: str, /, **values: object) -> str:
        if sentence not in self._file.sentences:
            raise self._missing(f"sentences.{sentence}")
        try:
            return fill(self._reworded(self._file.sentences[sentence]), **values)
        except (KeyError, ValueError):
            slots = ", ".join(f"{{{name}}}" for name in values) or "none"
            raise UsageError(f"{self._path}: sentences.{sentence} cannot be filled in. Its slots: {slots}.") from None

    def _missing(self, key: str) -> UsageError:
        return UsageError(f"{self._path} has no {key}. Add it, or begin the file with `extend = true`.")


@cache
def report_wording(domain: Domain) -> ReportWording:
    return ReportWording(domain)
