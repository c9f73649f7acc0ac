"""The model reader. It sees whole sections, and short reports several at a time. What it has read is kept."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Protocol

from tieout.contracts.register import BUILTIN, Document, KeptReading, Reading, words
from tieout.llm.model import Model
from tieout.register import builtin
from tieout.register.documents import documents
from tieout.register.kept import content_of, digest
from tieout.register.pointing import FindingMarking, Part
from tieout.register.store import Register
from tieout.register.studies.pointing import StudyMarking

_CHARACTERS = 16_000
_PARTS = 10
"""The most that one call reads. Its reply must fit too."""
_AT_ONCE = 250
"""Reports that are held in memory."""


class Marking(Protocol):
    """What a model is asked to mark in a report, and the reading that code makes of its marks."""

    prompt: str
    lists: dict[str, Any]
    """The names that the prompt offers."""

    @property
    def reply(self) -> type[Any]:
        """Its `parts` are each a `marked`."""

    @property
    def marked(self) -> type[Any]: ...

    def faults(self, part: Part, marked: Any) -> Iterator[str]: ...

    def reading(self, document: Document, cut: Reading, parts: Sequence[Any], reader: str) -> Reading: ...


def unread_by_model(register: Register, report_ids: Collection[int]) -> Iterator[Document]:
    read = register.kept.digests(register.corpus.domain.name)
    return (one for one in documents(register.corpus, report_ids) if one.texts and content_of(one) not in read)


def read_with_model(
    register: Register, report_ids: Sequence[int], model: Model, progress: Callable[[int], None] = lambda count: None
) -> list[int]:
    """Returns the reports for which it got no usable reply. Each reply is kept as it comes, so a stop loses none."""
    failed: list[int] = []
    for start in range(0, len(report_ids), _AT_ONCE):
        chosen = report_ids[start : start + _AT_ONCE]
        reader = _Reader(register, model, list(unread_by_model(register, chosen)), progress)
        progress(len(chosen) - len(reader.cuts))
        failed += reader.read()
    return failed


class _Reader:
    def __init__(
        self, register: Register, model: Model, found: list[Document], progress: Callable[[int], None]
    ) -> None:
        self._kept, self._domain, self._model, self._progress = register.kept, register.corpus.domain, model, progress
        of_studies = self._domain.manifest.reader == "studies"
        self._marking: Marking = (StudyMarking if of_studies else FindingMarking)(self._domain)
        self._size = min(_CHARACTERS, model.room - len(str(self._marking.lists)))
        self._documents = found
        self.cuts = _built_in_readings(register, found)
        self._parts = {one.report_id: _parts(one, self.cuts[one.report_id], self._size) for one in found}

    def read(self) -> list[int]:
        due = [part for parts in self._parts.values() for part in parts if self._kept.reply(_key(part)) is None]
        self._model.each(self._ask, list(_batches(due, self._size)))
        self._keep(self._documents)
        return [document.report_id for document in self._documents if document.report_id in self._parts]

    def _ask(self, batch: list[Part]) -> None:
        marking = self._marking
        replies = self._model.ask_batches(marking.prompt, marking.reply, batch, check=self._check, **marking.lists)
        marks = [(parts[one.part - 1], one) for parts, reply in replies if reply for one in reply.parts]
        if marks:
            self._kept.add_replies({_key(part): marked.model_dump_json() for part, marked in marks})
        self._keep({part.document.report_id: part.document for part in batch}.values())

    def _keep(self, found: Iterable[Document]) -> None:
        """Those of which every part has been read. One write serves them all: each waits for the disk."""
        if readings := [reading for document in found if (reading := self._finished(document))]:
            self._kept.add(readings)
            self._progress(len(readings))

    def _finished(self, document: Document) -> KeptReading | None:
        parts = self._parts.get(document.report_id, [])
        replies = [reply for part in parts if (reply := self._kept.reply(_key(part)))]
        # Another thread may have been first.
        if len(replies) < len(parts) or self._parts.pop(document.report_id, None) is None:
            return None
        marked = [self._marking.marked.model_validate_json(reply) for reply in replies]
        reading = self._marking.reading(document, self.cuts[document.report_id], marked, self._model.name)
        names = {"external_id": document.external_id, "content": content_of(document), "domain": self._domain.name}
        return KeptReading(**names, reading=reading)

    def _check(self, parts: Sequence[Part], reply: Any) -> None:
        if sorted(marked.part for marked in reply.parts) != list(range(1, len(parts) + 1)):
            raise ValueError(f"give exactly one entry for each part, from 1 to {len(parts)}")
        faults = self._marking.faults
        found = [f"Part {one.part}: {fault}" for one in reply.parts for fault in faults(parts[one.part - 1], one)]
        if found:
            raise ValueError(f"{'; '.join(found[:10])}. Mend these, or leave them out")


def _built_in_readings(register: Register, found: list[Document]) -> dict[int, Reading]:
    """The register has them at hand, but for those that a person or another model has changed."""
    held = register.readings([one.report_id for one in found])
    plain = {number: one for number, (_, one) in held.items() if one.reader == BUILTIN and not one.corrected}
    return {one.report_id: plain.get(one.report_id) or builtin.read(one, register.corpus.domain) for one in found}


def _key(part: Part) -> str:
    return digest(part.document.external_id, part.lines)


def _length(lines: Sequence[tuple[int, str]]) -> int:
    return sum(len(text) + 6 for _, text in lines)


def _parts(document: Document, cut: Reading, size: int) -> list[Part]:
    """A long report is cut between its findings, and within one only where it would not fit."""
    lines = [(place, words(document, statement)) for place, statement in enumerate(cut.statements)]
    sections: list[list[tuple[int, str]]] = [[]]
    for _, grouped in groupby(lines, key=lambda line: cut.statements[line[0]].finding):
        group = list(grouped)
        if _length(sections[-1]) > size / 2 and _length([*sections[-1], *group]) > size:
            sections.append([])
        for line in group:
            if _length([*sections[-1], line]) > size:
                sections.append([])
            sections[-1].append(line)
    sections = [section for section in sections if section]
    return [Part(document, section, whole=len(sections) == 1) for section in sections]


def _batches(parts: list[Part], size: int) -> Iterator[list[Part]]:
    batch: list[Part] = []
    for part in parts:
        if batch and (len(batch) == _PARTS or sum(_length(one.lines) for one in (*batch, part)) > size):
            yield batch
            batch = []
        batch.append(part)
    if batch:
        yield batch
