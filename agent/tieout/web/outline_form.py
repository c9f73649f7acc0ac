"""An outline while it is being edited. Unlike an Outline, it may be incomplete."""

from dataclasses import dataclass, field
from itertools import count
from typing import Self, get_args

from pydantic import ValidationError
from werkzeug.datastructures import MultiDict

from tieout.contracts.base import explain
from tieout.contracts.errors import UsageError
from tieout.contracts.outline import Chapter, Outline, Part, Subsection
from tieout.web.site import listed


@dataclass
class Heading:
    title: str = ""
    covers: str = ""
    look_for: str = ""

    @classmethod
    def of(cls, part: Chapter | Subsection) -> Self:
        return cls(part.title, part.covers, "; ".join(part.look_for))

    def fields(self) -> dict[str, object]:
        return {
            "title": self.title.strip(),
            "covers": self.covers.strip(),
            "look_for": listed(self.look_for, commas=True),
        }


@dataclass
class ChapterForm:
    id: str
    part: str
    heading: Heading
    subsections: list[Heading] = field(default_factory=list)


@dataclass
class OutlineForm:
    title: str
    chapters: list[ChapterForm]

    @classmethod
    def of(cls, outline: Outline) -> Self:
        chapters = [
            ChapterForm(chapter.id, chapter.part, Heading.of(chapter), [*map(Heading.of, chapter.subsections)])
            for chapter in outline.chapters
        ]
        return cls(outline.title, chapters)

    @classmethod
    def sent(cls, form: "MultiDict[str, str]") -> Self:
        """A chapter's fields are named after its id. They come first for the chapter, then for each subsection."""
        chapters = []
        for name in form.getlist("chapter"):
            columns = (form.getlist(f"{name}.{column}") for column in ("title", "covers", "look_for"))
            heading, *subsections = [Heading(*row) for row in zip(*columns, strict=False)] or [Heading()]
            chapters.append(ChapterForm(name, form.get(f"{name}.part", "custom"), heading, subsections))
        return cls(form.get("title", ""), chapters)

    @property
    def spare_parts(self) -> list[str]:
        used = {chapter.part for chapter in self.chapters}
        return ["custom", *(part for part in get_args(Part) if part not in used and part != "custom")]

    def rearrange(self, action: str, new_part: str) -> None:
        """Carry out a button: `add`, or `up`, `down`, `remove` or `divide` with a chapter's id."""
        verb, _, name = action.partition(" ")
        ids = [chapter.id for chapter in self.chapters]
        if verb == "add":
            fresh = next(f"chapter-{number}" for number in count(len(ids) + 1) if f"chapter-{number}" not in ids)
            closing = bool(ids) and self.chapters[-1].part == "reading"
            self.chapters.insert(len(ids) - closing, ChapterForm(fresh, new_part, Heading()))
        elif name in ids:
            at = ids.index(name)
            if verb == "divide":
                self.chapters[at].subsections.append(Heading())
            elif verb == "remove":
                del self.chapters[at]
            elif verb in ("up", "down"):
                self.chapters.insert(max(0, at - 1) if verb == "up" else at + 1, self.chapters.pop(at))

    def outline(self) -> Outline:
        """A subsection left wholly blank is dropped."""
        if not self.title.strip():
            raise UsageError("The report needs a title.")
        chapters = []
        for number, chapter in enumerate(self.chapters, 1):
            subsections = [part.fields() for part in chapter.subsections if any(part.fields().values())]
            if not all(fields["title"] for fields in (chapter.heading.fields(), *subsections)):
                raise UsageError(f"Chapter {number} and each of its subsections need a title.")
            chapters.append(
                {"id": chapter.id, "part": chapter.part, "subsections": subsections} | chapter.heading.fields()
            )
        try:
            return Outline.model_validate({"title": self.title.strip(), "chapters": chapters})
        except ValidationError as error:
            raise UsageError(explain(error)) from None
