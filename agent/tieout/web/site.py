"""What every page has at hand: the settings, the work in progress, and the runs by the names in their addresses."""

import re
import threading
from dataclasses import dataclass, field

from flask import abort, current_app, request

from tieout.contracts.corpus import Ingested
from tieout.contracts.run import Run
from tieout.contracts.settings import Settings
from tieout.corpus.reader import Corpus, open_corpus
from tieout.ingest.locate import with_corpus
from tieout.run.driver import advance
from tieout.run.folder import RunFolder, list_runs
from tieout.run.stored_settings import settings_of
from tieout.web.jobs import Job, Jobs

PAGE = 25
"""Entries on one page of a list."""


@dataclass(frozen=True)
class Site:
    settings: Settings
    """As given. With no `db`, the corpus is the sample until the first upload."""
    token: str | None = None
    running: Jobs[Run] = field(default_factory=Jobs)
    uploads: Jobs[Ingested] = field(default_factory=Jobs)
    reading: Jobs[None] = field(default_factory=Jobs)
    """Of the whole corpus, into the register."""
    deciding: threading.Lock = field(default_factory=threading.Lock)

    def corpus_settings(self) -> Settings:
        return with_corpus(self.settings)

    def corpus(self) -> Corpus:
        return open_corpus(self.corpus_settings())

    def run_settings(self, folder: RunFolder) -> Settings:
        return settings_of(folder.run(), self.settings)

    def folders(self) -> dict[str, RunFolder]:
        """Newest first. A run is only ever looked up here: no path is made from an address."""
        root = self.settings.runs.resolve()
        inside = (folder for folder in list_runs(self.settings.runs) if folder.path.resolve().is_relative_to(root))
        return {self.key(folder): folder for folder in inside}

    def folder(self, key: str) -> RunFolder:
        return self.folders().get(key) or abort(404, "There is no such run.")

    def key(self, folder: RunFolder) -> str:
        """The run's name in an address, after that of its batch if it has one."""
        return "~".join(folder.path.relative_to(self.settings.runs).parts)

    def carry_on(self, folder: RunFolder) -> Job[Run]:
        settings = self.run_settings(folder)
        return self.running.begin(self.key(folder), lambda job: advance(folder, settings, cancel=job.cancel))

    def state(self, folder: RunFolder) -> tuple[str, Run]:
        """A run's status, with `waiting` and `interrupted` told apart from the others."""
        # In this order: a job that ends in between has already written the run that is then read.
        working = self.running.working(self.key(folder))
        run = folder.run()
        if run.finished and not (working and run.repeats):  # a refresh may yet begin a revision
            return run.status, run
        if working or (run.status == "running" and folder.busy()):
            return "running", run
        if run.status == "running":
            return "interrupted", run
        return "waiting" if run.waiting_at else "stopped", run


def site() -> Site:
    found: Site = current_app.extensions["tieout"]
    return found


def page_number() -> int:
    return min(max(1, request.args.get("page", 1, type=int)), 1_000_000)


def listed(text: str, *, commas: bool = False) -> list[str]:
    """The items of a field that takes several. Commas part them only if asked: auditors' names hold commas."""
    return [item.strip() for item in re.split(r"[;,\n]" if commas else r"[;\n]", text) if item.strip()]
