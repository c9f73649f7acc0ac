"""report.html: one file that works offline, loads nothing, and runs no script but its own."""

import base64
import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2
from jinja2 import BytecodeCache, Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, Template
from jinja2.bccache import Bucket

from tieout.contracts.cache import cache_folder
from tieout.contracts.dossier import Dossier
from tieout.render import assurance as checked
from tieout.render import charts
from tieout.render.layout import arrange, is_total, source_details, without_citations
from tieout.render.text import counted, printable, web_link
from tieout.render.trail import script_json, trail_json

TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Reviewing:
    """What the web app adds when it serves a report: a way back, and in the panel a form and the original pages."""

    run_url: str
    review_url: str
    marks: dict[str, dict[str, object]]
    """The `decision` on each statement reviewed so far, and who made which mark."""
    reviewer: str = ""


def to_html(dossier: Dossier, reviewing: Reviewing | None = None) -> str:
    style = _asset("report.css") + _asset("panel.css") + (_asset("pages.css") if reviewing else "")
    script = _asset("report.js") + (_asset("pages.js") + _asset("review.js") if reviewing else "")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; img-src data:; "
        f"base-uri 'none'; form-action 'none'" + ("; connect-src 'self'" if reviewing else "")
    )
    metrics = {metric.id: metric for metric in dossier.report.metrics}
    page = _template().render(
        report=dossier.report,
        scope=dossier.scope,
        divisions=arrange(dossier),
        drawn={table.id: charts.chart_of(table, metrics) for table in dossier.report.tables},
        cited={source.report_id for source in dossier.report.sources},
        particulars=checked.particulars(dossier),
        found=checked.assurance(dossier),
        trail=trail_json(dossier),
        reviewing=reviewing,
        review=script_json({"url": reviewing.review_url, "marks": reviewing.marks, "reviewer": reviewing.reviewer})
        if reviewing
        else None,
        style=style,
        script=script,
        policy=policy,
    )
    return printable(page)


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_compiled(),
        optimized=False,  # Folding constants costs more than it saves in a template that is used once.
    )
    environment.filters |= {
        "counted": counted,
        "web_link": web_link,
        "details": source_details,
        "uncited": without_citations,
    }
    environment.tests["total"] = is_total
    return environment.get_template("report.html", globals={"checked": checked, "HEIGHT": charts.COLUMN_HEIGHT})


def _compiled() -> BytecodeCache | None:
    """Compiling the templates takes longer than filling them. Jinja notices a change in them, not in options."""
    options = hashlib.sha256(Path(__file__).read_bytes() + jinja2.__version__.encode("ascii")).hexdigest()[:12]
    try:
        (folder := cache_folder() / "templates").mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return _Compiled(str(folder), f"{options}-%s")


class _Compiled(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full or read-only cache only costs time
            super().dump_bytecode(bucket)


@cache
def _asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode("utf-8")).digest()).decode("ascii")
